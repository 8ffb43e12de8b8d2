package portfolio

import (
	"context"

	"github.com/uintlab/uintlab/internal/graph/rewrite"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// pruning gives an inner engine only the part of a graph that a query needs. Its witnesses have all the outputs again.
type pruning struct{ inner engine.Engine }

// Decide implements engine.Engine.
func (e pruning) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	part := rewrite.For(g, q)
	answer, err := e.inner.Decide(ctx, part, rewrite.BetweenLevels(g, q))
	if w := answer.Witness; w != nil && part != g {
		w.Y = replay.Eval(g, w.X)
	}
	return answer, err
}

// Minimize implements engine.Engine.
func (e pruning) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	part := rewrite.DropUnused(g, q, goal.Objective...)
	if goal.Objective != nil { // or else the comparisons are the objective
		q = rewrite.BetweenLevels(g, q)
	}
	found, err := e.inner.Minimize(ctx, part, q, goal)
	if w := found.Witness; w != nil && part != g {
		w.Y = replay.Eval(g, w.X)
	}
	return found, err
}
