package random

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Tree returns a tree of at most the given depth, with so many values in each leaf. Its cuts are multiples of 1/4 from -1 to 1.
func (s Source) Tree(features, depth, width int) *graph.Tree {
	if depth == 0 || s.IntN(8) == 0 {
		return &graph.Tree{Values: s.Normal(width, 0.5)}
	}
	quarter := func() float64 { return float64(s.IntN(9)-4) / 4 }
	cuts := []graph.Cut{{At: quarter(), Above: s.IntN(2) == 0}}
	if s.IntN(8) == 0 {
		cuts = nil
		for _, v := range slices.Compact(slices.Sorted(slices.Values([]float64{quarter(), quarter()}))) {
			cuts = append(cuts, graph.Cut{At: v, Above: true}, graph.Cut{At: v})
		}
	}
	return graph.Fork(s.IntN(features), cuts, s.Tree(features, depth-1, width), s.Tree(features, depth-1, width))
}

// Ensemble adds so many trees on some features, and returns their sums.
func (s Source) Ensemble(b *graph.Builder, features graph.ID, trees, depth, outputs int) graph.ID {
	list := make([]*graph.Tree, trees)
	for k := range list {
		list[k] = s.Tree(b.Size(features), depth, outputs)
	}
	return b.Sum(b.Transpose(b.Forest(features, list), trees, outputs), trees)
}

// Coarse returns a source whose numbers are multiples of 1/4, which make ties common.
func (s Source) Coarse() Source {
	s.grain = coarse
	return s
}
