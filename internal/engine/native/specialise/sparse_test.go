package specialise

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// sparseGraph has two convolutions along a line, two layers that are nearly all zeros, and a dense one.
func sparseGraph(s random.Source, width int) (*graph.Graph, error) {
	b, x := graph.NewBuilder(width), graph.ID(0)
	layer := func(weights []float64, d graph.Dims) {
		sums := b.Binary(graph.Add, b.MatMul(x, b.Const(weights...), d), b.Const(s.Normal(d.M*d.N, 0.3)...))
		x = b.Apply(graph.Func{Kind: graph.Relu}, sums)
	}
	for range 2 {
		windows := make([]int32, 0, 2*width)
		for k := range cap(windows) {
			windows = append(windows, int32((k/4*2+k%4)%width))
		}
		x = b.Gather(windows, x)
		layer(s.Normal(8, 1), graph.Dims{Batch: 1, M: width / 2, K: 4, N: 2})
	}
	for range 2 {
		weights := make([]float64, width*width)
		for k := range width {
			weights[k*width+k], weights[k*width+s.IntN(width)] = s.NormFloat64(), s.NormFloat64()
		}
		layer(weights, graph.Dims{Batch: 1, M: 1, K: width, N: width})
	}
	return b.Finish(b.MatMul(x, b.Const(s.Normal(2*width, 1)...), graph.Dims{Batch: 1, M: 1, K: width, N: 2}))
}

// On the narrowest box nearly every ReLU is stable, so a lost weight cannot hide in a relaxation.
func TestWideSparseGraphsStayWithinTheirBounds(t *testing.T) {
	for seed := range 12 {
		s := random.New(seed)
		g, err := sparseGraph(s, 2*manyVars)
		if err != nil {
			t.Fatal(err)
		}
		sparse := rewrite.SkipZeros(g)
		if sparse == g {
			t.Fatal("no layer counts as sparse")
		}
		lo := s.Normal(g.Inputs(), 1)
		hi := slices.Clone(lo)
		for i := range hi {
			hi[i] += []float64{1e-4, 0.05, 1}[seed%3]
		}
		for _, form := range []*graph.Graph{g, sparse} {
			result, err := compile(t, form, lo, hi)
			if err != nil {
				t.Fatal(err)
			}
			checkNet(t, s, g, result.Net, lo, hi, query.Box{Lo: lo, Hi: hi}.Free(), func([]float64) bool { return true })
		}
	}
}
