package smt

import (
	"math/rand/v2"
	"testing"

	"github.com/uintlab/uintlab/internal/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testenv"
)

var encodings = []Engine{{Plain: false}, {Plain: true}}

func needZ3(t testing.TB) string {
	t.Helper()
	path, err := Find()
	if err != nil {
		testenv.Skip(t, "%v", err)
	}
	return path
}

// model builds a network's output from its input.
type model func(b *graph.Builder, x graph.ID) graph.ID

func (m model) graph(t testing.TB, inputs int) *graph.Graph {
	t.Helper()
	b := graph.NewBuilder(inputs)
	g, err := b.Finish(m(b, b.Input()))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func applying(kind graph.Kind, param float64) model {
	return func(b *graph.Builder, x graph.ID) graph.ID { return b.Apply(graph.Func{Kind: kind, Param: param}, x) }
}

// combining applies op to two inputs.
func combining(op graph.Op) model {
	return func(b *graph.Builder, x graph.ID) graph.ID { return b.Binary(op, b.Slice(x, 0, 1), b.Slice(x, 1, 2)) }
}

func (m model) then(next model) model {
	return func(b *graph.Builder, x graph.ID) graph.ID { return next(b, m(b, x)) }
}

var (
	identity model = func(_ *graph.Builder, x graph.ID) graph.ID { return x }
	softmax  model = func(b *graph.Builder, x graph.ID) graph.ID { return b.Softmax(x, b.Size(x)) }
	relu           = applying(graph.Relu, 0)
)

// randomNetwork has dense layers of the given sizes, input first, with ReLUs between them.
func randomNetwork(t testing.TB, seed uint64, sizes ...int) *graph.Graph {
	random := rand.New(rand.NewPCG(seed, 1))
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(float32(random.NormFloat64()))
		}
		return values
	}
	return model(func(b *graph.Builder, x graph.ID) graph.ID {
		for i, size := range sizes[1:] {
			if i > 0 {
				x = relu(b, x)
			}
			x = b.Dense(x, draw(sizes[i]*size), draw(size))
		}
		return x
	}).graph(t, sizes[0])
}

// badWhen returns the query for a formula over x and y.
func badWhen(t testing.TB, g *graph.Graph, text string) *query.Query {
	t.Helper()
	f, err := formula.Parse(text, formula.Scope{Inputs: g.Inputs(), Outputs: g.Outputs()})
	if err != nil {
		t.Fatal(err)
	}
	q, err := logic.Expand(t.Context(), f, g.Inputs(), g.Outputs())
	if err != nil {
		t.Fatal(err)
	}
	return q
}
