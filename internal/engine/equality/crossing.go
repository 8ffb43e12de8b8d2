package equality

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// between bisects, in real arithmetic, from an input with f <= 0 to one with f >= 0. It returns an input next to a zero
// crossing that it has proved, or nil.
func (e equality) between(ctx context.Context, g *graph.Graph, below, above []float64) *engine.Witness {
	exact, f := g.Real(), e.atoms()[e.below].Linear
	f.Slack = 0
	value := func(x []float64) float64 { return f.At(slices.Concat(x, replay.Eval(exact, x))) }
	// Rounding may mislead the last steps, so the earlier pairs are kept to fall back on.
	pairs := [][2][]float64{{below, above}}
	for len(pairs) < 128 && ctx.Err() == nil {
		pair := pairs[len(pairs)-1]
		middle := make([]float64, len(below))
		for i, a := range pair[0] {
			middle[i] = a + (pair[1][i]-a)/2
		}
		if slices.Equal(middle, pair[0]) || slices.Equal(middle, pair[1]) {
			break
		} else if value(middle) <= 0 {
			pair[0] = middle
		} else {
			pair[1] = middle
		}
		pairs = append(pairs, pair)
	}
	const mostBack = 16
	for k := len(pairs) - 1; k >= max(0, len(pairs)-mostBack); k -= 3 {
		if !e.crosses(ctx, exact, pairs[k]) {
			continue
		}
		x := pairs[k][0]
		if math.Abs(value(pairs[k][1])) < math.Abs(value(x)) {
			x = pairs[k][1]
		}
		if w := replay.Until(ctx).Check(g, e.query, e.region, e.c, x); w != nil {
			return w
		}
		return &engine.Witness{X: x, Y: replay.Eval(g, x), Region: e.region, Case: e.c, Beside: true}
	}
	return nil
}

// crosses reports whether some input on the segment between a pair provably meets the case. The other atoms must hold on the
// whole segment; for those that read only inputs, both ends are enough.
func (e equality) crosses(ctx context.Context, g *graph.Graph, pair [2][]float64) bool {
	segment := query.PointBox(pair[0]).Including(pair[1])
	box := replay.Continuous(g, segment.Lo, segment.Hi)
	for k, atom := range e.atoms() {
		if least, _ := box.Range(atom.Linear); math.IsNaN(least) ||
			k != e.below && k != e.above && atom.Reads(g.Inputs()) && !box.Meets(query.Case{atom}) {
			return false
		}
	}
	for side, dropped := range []int{e.above, e.below} {
		q := e.without(dropped, g, pair[0])
		for k := range q.Regions[0].Cases[0] {
			q.Regions[0].Cases[0][k].Slack = 0
		}
		if replay.Until(ctx).Check(g, q, 0, 0, pair[side]) == nil {
			return false
		}
	}
	return true
}
