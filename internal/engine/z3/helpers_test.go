package z3

import (
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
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
func randomNetwork(seed int, sizes ...int) *graph.Graph {
	return random.New(seed).Stack(graph.Func{}, sizes...)
}
