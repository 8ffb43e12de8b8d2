package tensor

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// Constant returns the elements of t, if they are stored in the graph.
func (b *Builder) Constant(t Tensor) ([]float64, bool) { return b.g.Constant(t.ID) }

// Fixed reports whether t is the same for every input of the network.
func (b *Builder) Fixed(t Tensor) bool {
	_, stored := b.Constant(t)
	return stored || b.alone(t) != nil
}

// alone returns the graph that computes t, or nil if that reads the input.
func (b *Builder) alone(t Tensor) *graph.Graph {
	b.spend(int(b.g.Next()) / 16) // for the time that it takes
	g, err := b.g.Finish(t.ID)
	refuse.Unless(err == nil, "%w", err)
	for _, n := range g.Nodes {
		for _, a := range n.Args {
			if a == 0 {
				return nil
			}
		}
	}
	if g.Output == 0 {
		return nil
	}
	return g
}

// Known returns the elements of a tensor that does not depend on the input. Arithmetic on floats rounds at each step, as when
// a runtime folds constants.
func (b *Builder) Known(t Tensor, role string) []float64 {
	if data, stored := b.Constant(t); stored {
		return data
	}
	g := b.alone(t)
	refuse.Unless(g != nil, "the %s must be constant, and not depend on the network's input", role)
	b.spend(int(replay.EvalWork(g)) + g.Inputs())
	data := replay.Eval(g, make([]float64, g.Inputs()))
	for _, v := range data {
		refuse.Unless(v-v == 0, "the %s holds NaN or an infinity", role)
	}
	return data
}

// Enclosed bounds what any runtime makes of a tensor that is Known.
func (b *Builder) Enclosed(t Tensor) (lo, hi []float64) {
	g := b.alone(t).Fused()
	lo, hi, ok := replay.Enclose(g, make([]float64, g.Inputs()))
	refuse.Unless(ok, "a constant may be undefined")
	return lo, hi
}

// Ints returns the elements of a constant that serves as sizes or positions.
// Huge ones, which stand for "to the end", are cut to a size that cannot overflow.
func (b *Builder) Ints(t Tensor, role string) []int {
	data := b.Known(t, role)
	b.Reserve(valueBytes * len(data))
	list := make([]int, len(data))
	for i, v := range data {
		if v != math.Floor(v) {
			refuse.Now("the %s must be whole, not %v", role, v)
		}
		list[i] = int(min(max(v, math.MinInt32), math.MaxInt32))
	}
	return list
}
