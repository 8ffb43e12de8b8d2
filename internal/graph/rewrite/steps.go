package rewrite

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
)

// StepSigns is Tangent for a graph with trees, whose slopes mean nothing but their signs. A tree gets a slope of each sign in
// which it may step, and rounding keeps a slope, as it keeps the order of numbers. It is for [NeverNegative].
func StepSigns(g *graph.Graph, input int, speed float64) (*graph.Graph, error) {
	return tangent(g, input, speed, true)
}

// steps returns the signs of the steps of a forest's values, given the slopes of its features.
func (d deriver) steps(forest graph.Node, dx graph.ID) graph.ID {
	features := d.Size(dx)
	// The first rows are for the steps up, and the others for the steps down.
	weights, slot := make([]float64, 2*features*forest.Size), 0
	var values func(t *graph.Tree, k int) (least, greatest float64)
	values = func(t *graph.Tree, k int) (least, greatest float64) {
		if t.IsLeaf() {
			return t.Values[k], t.Values[k]
		}
		least, greatest = values(t.Sides[0], k)
		lo, hi := values(t.Sides[1], k)
		if hi > least || len(t.Cuts) > 1 {
			weights[t.Feature*forest.Size+slot] = 1
		}
		if lo < greatest || len(t.Cuts) > 1 {
			weights[(features+t.Feature)*forest.Size+slot] = -1
		}
		return math.Min(least, lo), math.Max(greatest, hi)
	}
	for _, t := range forest.Trees {
		for k := range t.Width() {
			values(t, k)
			slot++
		}
	}
	return d.MatMul(d.Concat(dx, dx), d.Const(weights...), graph.Dims{Batch: 1, M: 1, K: 2 * features, N: forest.Size})
}
