package graph_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
)

// expect builds a graph on as many inputs as x has, and checks its outputs there.
func expect(t *testing.T, x, want []float64, build func(b *graph.Builder, x graph.ID) graph.ID) *graph.Graph {
	t.Helper()
	b := graph.NewBuilder(len(x))
	g, err := b.Finish(build(b, b.Input()))
	if err != nil {
		t.Fatal(err)
	}
	if got := replay.Eval(g, x); !slices.Equal(got, want) {
		t.Errorf("at %v: got %v, want %v", x, got, want)
	}
	return g
}

func TestDataMovementIsFolded(t *testing.T) {
	g := expect(t, []float64{1, 2, 3, 4, 5, 6}, []float64{24, 32}, func(b *graph.Builder, x graph.ID) graph.ID {
		b.Apply(graph.Func{}, x) // not needed
		return b.Binary(graph.Add, b.Slice(b.Transpose(b.Concat(x), 2, 3), 1, 3), b.Slice(b.Concat(b.Fill(2, 20), b.Const(30)), 1, 3))
	})
	if len(g.Nodes) != 4 {
		t.Errorf("want an input, a gather, a constant and a sum; got %+v", g.Nodes)
	}
}

func TestAConstantFactorMovesToTheRight(t *testing.T) {
	g := expect(t, []float64{1, 2, 3, 4}, []float64{31, 42, 1, 2, 3, 4}, func(b *graph.Builder, x graph.ID) graph.ID {
		return b.MatMul(b.Const(1, 10, 1, 0, 0, 1), x, graph.Dims{Batch: 1, M: 3, K: 2, N: 2})
	})
	for _, n := range g.Nodes {
		if n.Op == graph.MatMul && g.Nodes[n.Args[1]].Op != graph.Const {
			t.Error("the right factor is not constant")
		}
	}
}

func TestInlineChainsCopies(t *testing.T) {
	step := expect(t, []float64{1, 2}, []float64{2, 4}, func(b *graph.Builder, x graph.ID) graph.ID {
		return b.Dense(x, []float64{0, 1, 1, 1}, []float64{0, 1})
	})
	expect(t, []float64{1, 2}, []float64{4, 7}, func(b *graph.Builder, x graph.ID) graph.ID { return b.Inline(step, b.Inline(step, x)) })
}

func TestMisuseIsReportedByFinish(t *testing.T) {
	for want, misuse := range map[string]func(b *graph.Builder) graph.ID{
		"do not match":         func(b *graph.Builder) graph.ID { return b.Binary(graph.Add, 0, b.Const(1, 2)) },
		"two arguments":        func(b *graph.Builder) graph.ID { return b.Binary(graph.Sum, 0, 0) },
		"element 3 is asked":   func(b *graph.Builder) graph.ID { return b.Slice(0, 2, 4) },
		"do not fit a product": func(b *graph.Builder) graph.ID { return b.MatMul(0, 0, graph.Dims{Batch: 1, M: 1, K: 2, N: 1}) },
		"into runs of 0":       func(b *graph.Builder) graph.ID { return b.ArgMax(0, 0) },
		"into runs of 2":       func(b *graph.Builder) graph.ID { return b.Fold(graph.Max, 0, 2) },
		"into runs of 9":       func(b *graph.Builder) graph.ID { return b.Pick(0, 0, 3) },
	} {
		b := graph.NewBuilder(3)
		if _, err := b.Finish(b.Apply(graph.Func{}, misuse(b))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTournamentsOfEveryWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for width := 1; width <= 13; width++ {
		x := make([]float64, 20*width)
		for i := range x {
			x[i] = float64(random.IntN(4)) // few values, so many ties
		}
		var least, first []float64
		for run := range slices.Chunk(x, width) {
			least, first = append(least, slices.Min(run)), append(first, float64(slices.Index(run, slices.Max(run))))
		}
		expect(t, x, least, func(b *graph.Builder, x graph.ID) graph.ID { return b.Fold(graph.Min, x, width) })
		expect(t, x, first, func(b *graph.Builder, x graph.ID) graph.ID { return b.ArgMax(x, width) })
	}
}

func TestPickTakesTheNearestCandidate(t *testing.T) {
	for count := 1; count <= 13; count++ {
		var index, options, want []float64
		for at := -1; at <= count; at++ {
			for _, off := range []float64{-0.4, 0, 0.4} {
				first := len(options) + 2*min(max(at, 0), count-1)
				index, want = append(index, float64(at)+off), append(want, float64(first), float64(first+1))
				for range 2 * count {
					options = append(options, float64(len(options)))
				}
			}
		}
		expect(t, index, want, func(b *graph.Builder, x graph.ID) graph.ID { return b.Pick(x, b.Const(options...), count) })
	}
}
