package portfolio

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// manyWeights is the size of a layer's linear forms from which intervals cost next to nothing beside them.
const manyWeights = 1 << 24

// intervalsFirst spares an inner engine the cases of a wide network that plain interval arithmetic refutes.
// That needs no form in the inputs, which for an image has thousands of weights for each neuron.
type intervalsFirst struct{ inner engine.Engine }

// wide reports whether some region frees so many inputs that the widest layer has manyWeights.
func wide(g *graph.Graph, q *query.Query) bool {
	widest := 0
	for _, n := range g.Nodes {
		if n.Op == graph.Apply || n.Op == graph.MatMul {
			widest = max(widest, n.Size)
		}
	}
	return widest*q.Inputs >= manyWeights && slices.ContainsFunc(q.Regions, func(r query.Region) bool { return widest*len(r.Box().Free()) >= manyWeights })
}

// Decide implements engine.Engine.
func (e intervalsFirst) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if wide(g, q) && leastMargin(ctx, g, q) > 0 {
		return engine.Answer{Status: engine.Unsat, Proved: len(q.Regions)}, nil
	}
	return e.inner.Decide(ctx, g, q)
}

// Minimize implements engine.Engine. Intervals are all that a quick look at a positive margin gets.
func (e intervalsFirst) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if goal.Effort > 0 && goal.Objective == nil && wide(g, q) {
		if least := leastMargin(ctx, g, q); least > 0 {
			return engine.Optimum{Bracket: engine.Bracket{Lower: least, Upper: math.Inf(1)}, Reason: engine.Stopped}, nil
		}
	}
	return e.inner.Minimize(ctx, g, q, goal)
}

// leastMargin bounds the query's margin from below. It gives up, with -Inf, at the first case that may be met.
func leastMargin(ctx context.Context, g *graph.Graph, q *query.Query) float64 {
	least := math.Inf(1)
	for _, r := range q.Regions {
		if r.Empty() {
			continue
		} else if ctx.Err() != nil {
			return math.Inf(-1)
		}
		box := replay.Over(g, r.Lo, r.Hi)
		for _, atoms := range r.Cases {
			greatest := math.Inf(-1)
			objective, _ := atoms.Margin(q.Inputs)
			for _, f := range objective {
				lo, _ := box.Range(f)
				greatest = max(greatest, lo) // NaN, for an undefined output, stays
			}
			if least = min(least, greatest); !(least > 0) {
				return math.Inf(-1)
			}
		}
	}
	return least
}
