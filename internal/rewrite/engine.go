package rewrite

import (
	"context"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
)

// Engine gives an inner engine only the part of a graph that a query needs. Its witnesses have all the outputs again.
type Engine struct{ Inner solve.Engine }

// For returns the part of g that decides which inputs meet q.
func For(g *graph.Graph, q *query.Query) *graph.Graph {
	g, _ = DropSoftmax(DropUnused(g, q), q)
	return g
}

// Decide implements solve.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (solve.Answer, error) {
	part := For(g, q)
	answer, err := e.Inner.Decide(ctx, part, q)
	if w := answer.Witness; w != nil && part != g {
		w.Y = replay.Eval(g, w.X)
	}
	return answer, err
}

// Minimize implements solve.Engine.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal solve.Goal) (solve.Optimum, error) {
	part := DropUnused(g, q, goal.Objective...)
	found, err := e.Inner.Minimize(ctx, part, q, goal)
	if w := found.Witness; w != nil && part != g {
		w.Y = replay.Eval(g, w.X)
	}
	return found, err
}
