// Package relative restates two inputs that must stay close as one input and their difference.
//
// In the inputs x and x', closeness is a thin diagonal band of a wide box, which bounds on boxes cannot see and an
// attack seldom hits. In x and δ = x' - x it is a narrow box, and twin neurons have close arguments all over it.
package relative

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Engine implements engine.Engine. It passes a query with no close inputs on as it is.
type Engine struct{ Inner engine.Engine }

// shrinkings scale a witness's differences in turn, since adding one to its input rounds, and may break its bound.
var shrinkings = [...]float64{1, 1 - 0x1p-36, 1 - 0x1p-24, 1 - 0x1p-12, 1 - 0x1p-4}

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	c, err := changeOf(g, q)
	if err != nil || c == nil {
		return e.Inner.Decide(ctx, g, q)
	}
	answer, err := e.Inner.Decide(ctx, c.graph, c.query)
	answer.Near = c.restored(answer.Near, 1)
	if w := answer.Witness; w != nil {
		for _, share := range shrinkings {
			if answer.Witness = replay.Until(ctx).Prefer32(g, q, w.Region, w.Case, c.restored(w, share).X); answer.Witness != nil {
				return answer, err
			}
		}
		return e.Inner.Decide(ctx, g, q)
	}
	// The new box reaches a little past the old one, where the network may be undefined.
	if err == nil && answer.Reason == engine.Undefined {
		return e.Inner.Decide(ctx, g, q)
	}
	return answer, err
}

// Minimize implements engine.Engine.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	c, err := changeOf(g, q)
	if err != nil || c == nil || goal.Distance != nil {
		return e.Inner.Minimize(ctx, g, q, goal)
	}
	changed := goal
	changed.Objective = nil
	for _, f := range goal.Objective {
		changed.Objective = append(changed.Objective, c.linear(f))
	}
	found, err := e.Inner.Minimize(ctx, c.graph, c.query, changed)
	if err == nil && found.Reason == engine.Undefined {
		return e.Inner.Minimize(ctx, g, q, goal)
	}
	found.Near = c.restored(found.Near, 1)
	if w := found.Witness; w != nil {
		found.Witness, found.Upper = c.attain(g, q, w, goal.Objective)
		if found.Witness == nil && found.Reason == engine.Settled {
			found.Reason = engine.Tie
		}
	}
	return found, err
}

// attain replays the best input of a minimum on the original graph. It takes no context, as a search that was stopped still owes its witness.
func (c *change) attain(g *graph.Graph, q *query.Query, w *engine.Witness, objective query.Objective) (*engine.Witness, float64) {
	constrained, region := *q, q.Regions[w.Region]
	constraints := region.Cases[w.Case]
	if objective == nil {
		objective, constraints = constraints.Margin(q.Inputs)
	}
	region.Cases = []query.Case{constraints}
	constrained.Regions = []query.Region{region}
	for _, share := range shrinkings {
		if own, upper := (replay.Replayer{}).Attain(g, &constrained, 0, 0, c.restored(w, share).X, objective); own != nil && upper < math.Inf(1) {
			own.Region, own.Case = w.Region, w.Case
			return own, upper
		}
	}
	return nil, math.Inf(1)
}
