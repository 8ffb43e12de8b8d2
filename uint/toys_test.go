package uint_test

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

func build(t testing.TB, inputs int, d uint.Description, network func(b *graph.Builder) graph.ID) *uint.Model {
	t.Helper()
	b := graph.NewBuilder(inputs)
	d.Name = "toy"
	return must(uint.ModelOfGraph(must(b.Finish(network(b)))(t), d, uint.UserFile, ""))(t)
}

// ideal adds the options for the papers' idealisation, in which answers are exact numbers.
func ideal(options ...uint.Option) uint.Option {
	return uint.Options(uint.RealArithmetic(), uint.Unlimited(), uint.Options(options...))
}

// exactly evaluates m in real arithmetic.
func exactly(t testing.TB, m *uint.Model, x []float64) []float64 {
	t.Helper()
	return must(m.EvalAll([][]float64{x}, uint.RealArithmetic()))(t)[0].Output
}

// ramp is out = relu(a + 2*load_1 - 1) + 0*load_2, with a tolerance of 0.25. Its answers can be worked out by hand.
func ramp(t testing.TB) *uint.Model {
	return build(t, 3, uint.Description{
		Features: []uint.Feature{
			{Name: "a", Max: 4, Values: []float64{0, 1, 2, 4}},
			{Name: "load_2", Group: "load", Step: 2, Max: 1},
			{Name: "load_1", Group: "load", Step: 1, Max: 1},
		},
		Outputs: []uint.Output{{Name: "out"}}, Tolerance: 0.25,
		Samples: [][]float64{{1, 0.5, 0.5}, {1, 0, 0.53125}, {4, 1, 0.25}},
	}, func(b *graph.Builder) graph.ID {
		return b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), []float64{1, 0, 2}, []float64{-1}))
	})
}

// squareOf is a model of u and v in [-1, 1].
func squareOf(t testing.TB, d uint.Description, network func(b *graph.Builder) graph.ID) *uint.Model {
	d.Features = []uint.Feature{{Name: "u", Min: -1, Max: 1}, {Name: "v", Min: -1, Max: 1}}
	return build(t, 2, d, network)
}

// randomClassifier has 3 inputs in [-1, 1], 6 ReLUs and 3 classes, and one sample.
func randomClassifier(t testing.TB, seed uint64) *uint.Model {
	rng := rand.New(rand.NewPCG(seed, 1))
	draw := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = float64(float32(2*rng.Float64() - 1))
		}
		return values
	}
	side := uint.Feature{Min: -1, Max: 1}
	d := uint.Description{Features: []uint.Feature{side, side, side}, Samples: [][]float64{draw(3)}}
	return build(t, 3, d, func(b *graph.Builder) graph.ID {
		hidden := b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), draw(3*6), draw(6)))
		return b.Dense(hidden, draw(6*3), draw(3))
	})
}

func needZ3(t testing.TB) {
	t.Helper()
	if _, err := z3.Find(); err != nil {
		testenv.Skip(t, "%v", err)
	}
}

func refuses(t *testing.T, cause string) func(_ any, err error) {
	return func(_ any, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got the error %v, want one with %q", err, cause)
		}
	}
}

func write(t testing.TB, path, content string) string {
	t.Helper()
	must(0, os.WriteFile(path, []byte(content), 0o600))(t)
	return path
}
