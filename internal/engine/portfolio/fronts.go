package portfolio

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// foldingFronts gives an inner engine trees whose thresholds have absorbed their features' rounding. It replays the witnesses on the graph as loaded.
type foldingFronts struct{ inner engine.Engine }

// Decide implements engine.Engine.
func (e foldingFronts) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if !g.HasForest() || !g.Rounded() {
		return e.inner.Decide(ctx, g, q)
	}
	answer, err := e.inner.Decide(ctx, rewrite.FoldFronts(g, q), q)
	if w := answer.Witness; w != nil {
		if answer.Witness = replay.Until(ctx).Prefer32(g, q, w.Region, w.Case, w.X); answer.Witness == nil {
			answer.Status, answer.Reason = engine.Unknown, engine.Rounding
		}
	}
	if err == nil && answer.Reason == engine.Rounding {
		var exact engine.Answer
		exact, err = e.inner.Decide(ctx, g.Real(), rounding.Exactly(q))
		answer.Real = exact.Status
	}
	return answer, err
}

// Minimize implements engine.Engine.
func (e foldingFronts) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if !g.HasForest() || !g.Rounded() {
		return e.inner.Minimize(ctx, g, q, goal)
	}
	found, err := e.inner.Minimize(ctx, rewrite.FoldFronts(g, q), q, goal)
	if w := found.Witness; w != nil {
		one, region, objective := *q, q.Regions[w.Region], goal.Objective
		constraints := region.Cases[w.Case]
		if objective == nil {
			objective, constraints = constraints.Margin(q.Inputs)
		}
		region.Cases = []query.Case{constraints}
		one.Regions = []query.Region{region}
		if found.Witness, found.Upper = (replay.Replayer{}).Attain(g, &one, 0, 0, w.X, objective); found.Upper < math.Inf(1) {
			found.Witness.Region, found.Witness.Case = w.Region, w.Case
		} else {
			found.Witness, found.Reason = nil, engine.Rounding
		}
	}
	return found, err
}
