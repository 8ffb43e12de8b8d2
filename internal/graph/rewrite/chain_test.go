package rewrite_test

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// randomChain shifts, scales and clips one input, in real arithmetic, in float32, or with each step pinned.
func randomChain(s random.Source) *graph.Graph {
	b := graph.NewBuilder(1)
	x := b.Input()
	for range s.IntN(4) {
		operand := b.Const(s.Normal(1, 2)...)
		if op := []graph.Op{graph.Add, graph.Sub, graph.Mul, graph.Div, graph.Max, graph.Min}[s.IntN(6)]; op != graph.Div && s.IntN(2) == 0 {
			x = b.Binary(op, operand, x)
		} else {
			x = b.Binary(op, x, operand)
		}
	}
	g := random.Finish(b, x)
	switch s.IntN(3) {
	case 1:
		g = g.In(graph.Float32)
	case 2:
		b = g.In(graph.Float32).Extend()
		g = random.Finish(b, b.Pinned(b.Next()-1))
	}
	return g
}

func TestEveryRunIsOnItsSideOfABorder(t *testing.T) {
	exact := 0
	for seed := range 3000 {
		s := random.New(seed)
		g := randomChain(s)
		chain, cut := rewrite.ChainOf(g, g.Output, 0), graph.Cut{At: float64(s.IntN(2)) * s.Normal(1, 2)[0], Above: s.IntN(2) == 0}
		border := chain.Border(cut)
		if border.Low == border.High {
			exact++
		}
		for side, end := range []graph.Cut{border.Low, border.High} {
			x, above := end.At, side == 1
			if end.Under(x) != above {
				x = math.Nextafter(x, math.Inf(2*side-1))
			}
			if math.IsInf(end.At, 0) {
				x = float64(2*side-1) * -100
				if end.Under(x) != above {
					continue
				}
			}
			if z := replay.Eval(g, []float64{x})[0]; g.Rounded() && cut.Under(z) != (above != chain.Falls) {
				t.Errorf("seed %d: %v lies outside the border %v of %v, but gives %v", seed, x, border, cut, z)
			}
			if lo, hi, _ := replay.Enclose(g, []float64{x}); cut.Under(lo[0]) == cut.Under(hi[0]) && cut.Under(lo[0]) != (above != chain.Falls) {
				t.Errorf("seed %d: %v lies outside the border %v of %v, but gives %v to %v", seed, x, border, cut, lo, hi)
			}
		}
	}
	if exact < 1000 {
		t.Errorf("only %d borders are exact", exact)
	}
}
