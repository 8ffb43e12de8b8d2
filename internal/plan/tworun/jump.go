package tworun

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// mostBisections limits the evaluations that are spent on finding one line's jumps.
const mostBisections = 1 << 14

// switchesOf returns the graph of all the discrete choices that g makes, or nil if it makes none.
func switchesOf(g *graph.Graph) *graph.Graph {
	b, renamed := graph.NewBuilder(g.Inputs()), make([]graph.ID, len(g.Nodes))
	var switches []graph.ID
	for id := 1; id < len(g.Nodes); id++ {
		node := g.Nodes[id]
		renamed[id] = b.Copy(node, renamed)
		if node.Op == graph.Select {
			switches = append(switches, b.Select(renamed[node.Args[0]], b.Const(1), b.Const(0)))
		} else if node.Op == graph.Forest || node.Op == graph.Apply && node.Func.Kind.Stairs() {
			switches = append(switches, renamed[id])
		}
	}
	if switches == nil {
		return nil
	}
	choices, _ := b.Finish(b.Concat(switches...)) // copies of sound nodes cannot fail
	return choices
}

// aroundJumps returns places just before and after each change of choice between
// the stops. A small jump down would otherwise hide in the rise from one stop to the next.
func (l line) aroundJumps(ctx context.Context, stops []float64) (found []float64) {
	if ctx.Err() != nil {
		return nil
	}
	left := mostBisections
	choices := func(at float64) []float64 {
		left--
		resource.BudgetOf(ctx).Spend(l.evalWork)
		return replay.Eval(l.switches, l.input(at))
	}
	var bisect func(lo, hi float64, atLo, atHi []float64)
	bisect = func(lo, hi float64, atLo, atHi []float64) {
		if left <= 0 || ctx.Err() != nil || slices.Equal(atLo, atHi) {
			return
		}
		middle := float64(float32(lo/2 + hi/2))
		if !(lo < middle && middle < hi) {
			found = append(found, lo, hi)
			return
		}
		atMiddle := choices(middle)
		bisect(lo, middle, atLo, atMiddle)
		bisect(middle, hi, atMiddle, atHi)
	}
	before := choices(stops[0])
	for k := 1; k < len(stops) && ctx.Err() == nil; k++ {
		after := choices(stops[k])
		bisect(stops[k-1], stops[k], before, after)
		before = after
	}
	return found
}
