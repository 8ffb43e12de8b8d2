package replay

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

func TestAStoppedReplayLeavesATieInDoubt(t *testing.T) {
	b := graph.NewBuilder(1)
	g, err := b.Finish(b.Dense(b.Input(), []float64{3}, []float64{-1.5}))
	if err != nil {
		t.Fatal(err)
	}
	atMostZero := query.Case{{Linear: query.Linear{Terms: []query.Term{{Var: 1, Coef: 1}}}}}
	q := &query.Query{Inputs: 1, Outputs: 1, Regions: []query.Region{{Lo: []float64{0}, Hi: []float64{1}, Cases: []query.Case{atMostZero}}}}
	ctx, cancel := context.WithCancel(t.Context())
	if Until(ctx).Check(g, q, 0, 0, []float64{0.5}) == nil {
		t.Error("the tie is not settled in time")
	}
	cancel()
	if Until(ctx).Check(g, q, 0, 0, []float64{0.5}) != nil {
		t.Error("exact arithmetic went on after the end")
	}
	if Until(ctx).Check(g, q, 0, 0, []float64{0.25}) == nil {
		t.Error("a plain witness is lost")
	}
}

func TestAStoppedReplayFallsBackOnFloat64(t *testing.T) {
	// Intervals cannot tell the divisor, 2^-53 at x = 1, from zero.
	g := built(t, 1, func(b *graph.Builder, x graph.ID) graph.ID {
		return b.Binary(graph.Div, b.Const(1, 2), b.Dense(x, []float64{1}, []float64{0x1p-53 - 1}))
	})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r, x := Until(ctx), []float64{1}
	if _, _, ok := r.Enclose(g, x); ok {
		t.Error("the outputs are enclosed without exact arithmetic")
	}
	if y := r.Outputs(g, x); !slices.Equal(y, []float64{0x1p53, 0x1p54}) || r.Winner(g, x) != 1 {
		t.Errorf("got %v, and the winner %d", y, r.Winner(g, x))
	}
}

// tied returns a network of dense layers whose output only exact arithmetic shows to be zero, and a query whose case 1 needs that.
func tied(t testing.TB, width, depth int, f graph.Kind) (*graph.Graph, *query.Query) {
	random := rand.New(rand.NewPCG(1, 1))
	b := graph.NewBuilder(1)
	x := b.Input()
	for range depth {
		weights := make([]float64, (b.Size(x)+1)*width)
		for i := range weights {
			weights[i] = float64(float32(random.NormFloat64() / math.Sqrt(float64(width))))
		}
		x = b.Apply(graph.Func{Kind: f}, b.Dense(x, weights[width:], weights[:width]))
	}
	total := b.Sum(x, width)
	g, err := b.Finish(b.Binary(graph.Sub, total, total))
	if err != nil {
		t.Fatal(err)
	}
	return g, against(0, 0, 1)
}

func TestExactArithmeticEndsWithoutAContext(t *testing.T) {
	x := []float64{0.5}
	if small, q := tied(t, 100, 3, graph.Relu); Check(small, q, 0, 1, x) == nil {
		t.Error("the tie of a small network is not settled")
	}
	large, q := tied(t, 1500, 4, graph.Relu)
	if Check(large, q, 0, 1, x) != nil {
		t.Error("exact arithmetic went on past its limit")
	}
	if lo, hi, ok := Enclose(large, x); !ok || lo[0] > 0 || hi[0] < 0 {
		t.Errorf("0 is enclosed by %v and %v", lo, hi)
	}
	if Until(context.Background()).Check(large, q, 0, 1, x) == nil {
		t.Error("the limit holds for a caller with a context too")
	}
}

// BenchmarkGivingUp shows the time that workBudget stands for.
func BenchmarkGivingUp(b *testing.B) {
	for name, c := range map[string]struct {
		width, depth int
		f            graph.Kind
	}{"wide": {1500, 4, graph.Relu}, "deep": {60, 2000, graph.Relu}, "smooth": {300, 30, graph.Tanh}} {
		g, _ := tied(b, c.width, c.depth, c.f)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if y := run(Replayer{}.rationals(), g, []float64{0.5}); y[0].defined() {
					b.Fatal("the network is not too large")
				}
			}
		})
	}
}
