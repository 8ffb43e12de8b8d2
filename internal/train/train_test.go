package train

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func draw(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for k := range x {
		x[k] = rng.NormFloat64()
	}
	return x
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// everyOperation builds small networks that between them use each operation after a trained layer.
func everyOperation() map[string]*graph.Graph {
	type head func(b *graph.Builder, x, y graph.ID) graph.ID
	heads := map[string]head{
		"gather": func(b *graph.Builder, x, y graph.ID) graph.ID {
			return b.Gather([]int32{7, 0, 0, 9, 5}, x, b.Input(), y)
		},
		"sum":     func(b *graph.Builder, x, _ graph.ID) graph.ID { return b.Sum(x, 2) },
		"softmax": func(b *graph.Builder, x, _ graph.ID) graph.ID { return b.Softmax(x, 2) },
		"select":  func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Select(b.Input(), x, y) },
		"product": func(b *graph.Builder, x, y graph.ID) graph.ID {
			return b.MatMul(x, y, graph.Dims{Batch: 2, M: 2, K: 1, N: 2})
		},
		"batched weights": func(b *graph.Builder, x, _ graph.ID) graph.ID {
			return b.MatMul(x, b.Const(draw(seeded(), 12)...), graph.Dims{Batch: 2, M: 1, K: 2, N: 3})
		},
	}
	for name, op := range map[string]graph.Op{"add": graph.Add, "sub": graph.Sub, "mul": graph.Mul, "div": graph.Div, "max": graph.Max, "min": graph.Min} {
		heads[name] = func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Binary(op, x, y) }
	}
	for name, f := range map[string]graph.Func{
		"relu": {}, "leaky": {Param: 0.1}, "tanh": {Kind: graph.Tanh}, "sigmoid": {Kind: graph.Sigmoid}, "exp": {Kind: graph.Exp},
		"cube": {Kind: graph.Pow, Param: 3}, "sin": {Kind: graph.Sin}, "cos": {Kind: graph.Cos}, "floor": {Kind: graph.Floor},
	} {
		heads[name] = func(b *graph.Builder, x, _ graph.ID) graph.ID { return b.Apply(f, x) }
	}
	heads["log"] = func(b *graph.Builder, x, _ graph.ID) graph.ID {
		return b.Apply(graph.Func{Kind: graph.Log}, b.Binary(graph.Mul, x, x))
	}
	for _, step := range random.All {
		for kind := graph.Floor + 1; kind.Known(); kind++ {
			if step.Name == kind.Traits().Name {
				heads[step.Name] = step.Build
			}
		}
	}
	graphs := map[string]*graph.Graph{}
	for name, h := range heads {
		b, rng := graph.NewBuilder(4), seeded() // afresh, so that the map's order changes nothing
		x, y := b.Dense(b.Input(), draw(rng, 16), draw(rng, 4)), b.Dense(b.Input(), draw(rng, 4), draw(rng, 2))
		graphs[name] = must(b.Finish(h(b, x, y)))
	}
	return graphs
}

func TestPredictionsEqualTheReplay(t *testing.T) {
	for name, g := range everyOperation() {
		x := draw(seeded(), 4)
		want := replay.Eval(g, x)
		for k, got := range Predictor(g)(x) {
			if !(math.Abs(got-want[k]) <= 1e-9*max(1, math.Abs(got))) {
				t.Errorf("%s: output %d is %v, want %v", name, k, got, want[k])
			}
		}
	}
}

func checkSlopes(t *testing.T, name string, values, grad []float64, f func() float64) {
	t.Helper()
	const h = 1e-6
	for k, v := range values {
		values[k] = v + h
		above := f()
		values[k] = v - h
		below := f()
		values[k] = v
		if want := (above - below) / (2 * h); !(math.Abs(grad[k]-want) <= 1e-4*max(1, math.Abs(want))) {
			t.Errorf("%s: slope %d is %v, and differences give %v", name, k, grad[k], want)
		}
	}
}

func TestGradientsEqualFiniteDifferences(t *testing.T) {
	const batch = 3
	for name, g := range everyOperation() {
		var chosen []graph.ID
		for _, p := range parameters(g) {
			chosen = append(chosen, p.nodes...)
		}
		tp := newTape(g, batch, chosen)
		for k := range tp.values[0] {
			tp.values[0][k] = math.Sin(float64(k+1)) / 2 // small, or the loss after exp would swamp its differences
		}
		targets := slices.Collect(slices.Chunk(draw(seeded(), batch*g.Outputs()), g.Outputs()))
		loss := func() float64 { tp.forward(); return tp.backward(Squared, targets) }
		for _, id := range chosen {
			loss()
			checkSlopes(t, name, tp.values[id], slices.Clone(tp.grads[id]), loss)
		}
	}
}

func TestLossesReturnTheirGradients(t *testing.T) {
	for name, loss := range map[string]Loss{"squared": Squared, "logistic": Logistic, "cross-entropy": CrossEntropy, "regret": Regret(0.3), "negated": Negated(CrossEntropy)} {
		y, target, grad := []float64{0.5, -2, 1}, []float64{0.2, 0.1, 0.7}, make([]float64, 3)
		loss(y, target, grad)
		checkSlopes(t, name, y, grad, func() float64 { return loss(y, target, make([]float64, 3)) })
	}
}

func TestALossOfSomeSharesReturnsItsGradient(t *testing.T) {
	loss, y, target, grad := Among([]int{2, 0}, OfShares), []float64{0.25, -2, 0.9}, []float64{1, 0.1, 0}, make([]float64, 3)
	if got, want := loss(y, target, grad), -math.Log(0.25)+2.1*2.1-math.Log(0.1); math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
	checkSlopes(t, "among", y, grad, func() float64 { return loss(y, target, make([]float64, 3)) })
}

func absoluteDifference(rng *rand.Rand) (data Examples) {
	for range 500 {
		x := draw(rng, 2)
		data.Add(x, math.Abs(x[0]-x[1]))
	}
	return data
}

func TestFitLearnsRepeatablyAndLeavesItsArgument(t *testing.T) {
	data, start := absoluteDifference(seeded()), must(NewStack(seeded(), 2, 8, 1).Graph())
	fit := func() *graph.Graph {
		return must(Fit(t.Context(), start, data, Plan{Loss: Squared, Steps: 1500, Batch: 16, Rate: 0.02, Rand: seeded()}))
	}
	g := fit()
	if got := Predictor(g)([]float64{1, -0.5})[0]; math.Abs(got-1.5) > 0.02 {
		t.Errorf("|1 + 0.5| was learned as %v", got)
	}
	if !reflect.DeepEqual(g, fit()) {
		t.Error("the same seed gave other weights")
	}
	if !reflect.DeepEqual(start, must(NewStack(seeded(), 2, 8, 1).Graph())) {
		t.Error("the graph that was passed in has changed")
	}
}

func TestSharedLayersStayTied(t *testing.T) {
	b, shared := graph.NewBuilder(3), NewStack(seeded(), 1, 4, 1)
	rows, single := shared.Build(b, b.Slice(b.Input(), 0, 2), graph.Func{}), shared.Build(b, b.Slice(b.Input(), 2, 3), graph.Func{})
	g := must(b.Finish(b.Concat(rows, single)))
	if Count(g) != 13 {
		t.Errorf("counted %d parameters in a shared 1-4-1 stack", Count(g))
	}
	var data Examples
	data.Add([]float64{1, 1, 1}, 0, 3, 6)
	g = Rounded(must(Fit(t.Context(), g, data, Plan{Loss: Squared, Steps: 500, Batch: 1, Rate: 0.05, Rand: seeded()})))
	for _, y := range Predictor(g)(data.X[0]) {
		if math.Abs(y-3) > 0.01 || Count(g) != 13 {
			t.Errorf("tied copies must all give the mean target 3: got %v, with %d parameters", y, Count(g))
		}
	}
}

func TestScalesFoldIntoTheLayers(t *testing.T) {
	s, x := NewStack(seeded(), 2, 5, 1), []float64{30, -2}
	in, out := []Scale{{20, 10}, {-1, 0.5}}, Scale{7, 3}
	g := must(s.Graph(in...))
	want := Predictor(g)(x)[0]*3 + 7
	s = StackOf(g)
	s[0].Absorb(in)
	s[1].Emit(out)
	if got := Predictor(must(s.Graph()))(x)[0]; math.Abs(got-want) > 1e-12 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFitRefusesWhatItCannotDo(t *testing.T) {
	data, g := absoluteDifference(seeded()), must(NewStack(seeded(), 2, 4, 1).Graph())
	plan := Plan{Loss: Squared, Steps: 10, Batch: 4, Rate: 0.01, Rand: seeded()}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ended, g, data, plan); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
	if _, err := Fit(t.Context(), must(graph.NewBuilder(2).Finish(0)), data, plan); err == nil {
		t.Error("a network with no weights was trained")
	}
	if _, err := Fit(t.Context(), g, Examples{[][]float64{{1e200, 0}}, [][]float64{{1e300}}}, plan); err == nil {
		t.Error("an infinite loss went unnoticed")
	}
}
