package uint_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/uint"
)

// onCube names g's inputs x0, x1, …, each from -1 to 1.
func onCube(g *graph.Graph, rule uint.Rule) *uint.Model {
	features := slices.Repeat([]uint.Feature{{Min: -1, Max: 1}}, g.Inputs())
	return uint.Must(uint.ModelOfGraph(g, uint.Description{Name: "cube", Features: features, Rule: rule}, uint.UserFile, ""))
}

// reluLayers stacks dense layers, each given as its weights and then its biases.
func reluLayers(inputs int, layers ...[]float64) *graph.Graph {
	b := graph.NewBuilder(inputs)
	x := b.Dense(b.Input(), layers[0], layers[1])
	for k := 2; k < len(layers); k += 2 {
		x = b.Dense(b.Apply(graph.Func{}, x), layers[k], layers[k+1])
	}
	return random.Finish(b, x)
}

// dipping is x0 + x1, but falls by 0.25 as x0 goes from 0.25 to 0.5.
func dipping() *uint.Model {
	return onCube(reluLayers(2, []float64{1, 1, 1, 1, 0, 0}, []float64{2, -0.25, -0.5}, []float64{1, -2, 2}, []float64{-2}), uint.Automatic)
}

func settled(t *testing.T, m *uint.Model, p uint.Property, want uint.Verdict, options ...uint.Option) *uint.Result {
	t.Helper()
	r, err := uint.Verify(m, p, options...)
	if err != nil {
		t.Fatal(err)
	}
	if r.Verdict != want {
		t.Fatalf("want %s, got %s", want, r)
	}
	return r
}

// watchedBy returns the number that p is about.
func watchedBy(m *uint.Model, p uint.Monotone, x []float64) float64 {
	switch y := uint.Must(m.Eval(x)); {
	case p.Output != "" || len(y) == 1:
		return y[0]
	case m.Rule == uint.Argmin:
		return float64(slices.Index(y, slices.Min(y)))
	default:
		return float64(slices.Index(y, slices.Max(y)))
	}
}

// checkPair checks a violation of p, which moves only single features, with nothing but Eval.
func checkPair(t *testing.T, m *uint.Model, p uint.Monotone, r *uint.Result) {
	t.Helper()
	first, second := r.Reference.Input, r.Witness.Input
	for i, f := range m.Features {
		change := second[i] - first[i]
		if change > 0 && f.Name != p.Raise || change < 0 && f.Name != p.Lower || max(math.Abs(first[i]), math.Abs(second[i])) > 1 {
			t.Errorf("%s goes from %v to %v", f.Name, first[i], second[i])
		}
	}
	if fall := watchedBy(m, p, first) - watchedBy(m, p, second); !(fall > p.Tolerance-1e-12) {
		t.Errorf("it falls by %v: %s", fall, r)
	}
}

func TestMonotoneAgreesWithZ3(t *testing.T) {
	needZ3(t)
	seen := map[string]int{}
	for seed := range 90 {
		s := random.New(seed)
		p := uint.Monotone{Raise: "x0", Within: uint.Between("x1", 0, 0.5)}
		m, kind := onCube(s.Stack(graph.Func{}, 3, 4, 3), uint.Argmax+uint.Rule(seed%2)), "class"
		if seed%3 > 0 {
			p.Output, p.Tolerance, kind = "y0", float64(seed%3-1)*0.2, fmt.Sprint("output ", seed%3)
		}
		switch seed % 5 {
		case 0:
			p.Lower = "x2"
		case 1:
			p.Within = uint.Where("x0 + x1 <= 0 && y1 >= -0.5")
		case 2:
			p.Within = uint.Where("x0 <= -0.5 || x0 >= 0.75")
		}
		want := uint.Must(uint.Verify(m, p, uint.Using(uint.Z3))).Verdict
		if r := settled(t, m, p, want); want == uint.Violated {
			checkPair(t, m, p, r)
		}
		seen[kind+" "+want.String()]++
	}
	for _, kind := range []string{"class", "output 1", "output 2"} {
		if seen[kind+" holds"] == 0 || seen[kind+" violated"] == 0 {
			t.Errorf("%s did not get both verdicts: %v", kind, seen)
		}
	}
}

// The class that a sigmoid decides is that of its logit against zero, for which Z3 needs no sigmoid.
func TestMonotoneLooksThroughAClassifiersSigmoid(t *testing.T) {
	needZ3(t)
	seen, moved := map[uint.Verdict]int{}, false
	for seed := range 40 {
		logit := random.New(seed).Stack(graph.Func{}, 2, 3, 3, 1)
		headed := func(rule uint.Rule, head func(b *graph.Builder, z, sigmoid graph.ID) graph.ID) *uint.Model {
			b := logit.Extend()
			return onCube(random.Finish(b, head(b, logit.Output, b.Apply(graph.Func{Kind: graph.Sigmoid}, logit.Output))), rule)
		}
		p := uint.Monotone{Raise: "x0"}
		plain := headed(uint.Argmax, func(b *graph.Builder, z, _ graph.ID) graph.ID { return b.Concat(b.Const(0), z) })
		want := uint.Must(uint.Verify(plain, p, uint.Using(uint.Z3))).Verdict
		both := headed(uint.Argmax, func(b *graph.Builder, _, y graph.ID) graph.ID {
			return b.Concat(b.Binary(graph.Sub, b.Const(1), y), y)
		})
		if r := settled(t, both, p, want); want == uint.Violated {
			checkPair(t, both, p, r)
		}
		scored := headed(uint.AboveThreshold, func(_ *graph.Builder, _, y graph.ID) graph.ID { return y })
		settled(t, scored, p, want)

		// The logit of 0.75 is log 3.
		shifted := headed(uint.Argmax, func(b *graph.Builder, z, _ graph.ID) graph.ID { return b.Concat(b.Const(math.Log(3)), z) })
		d := scored.Description()
		d.Threshold = 0.75
		atThreshold := uint.Must(uint.Verify(shifted, p, uint.Using(uint.Z3))).Verdict
		settled(t, uint.Must(scored.Describe(d)), p, atThreshold)
		moved = moved || atThreshold != want

		// The first class's probability rises just where the logit falls.
		falls := uint.Must(uint.Verify(plain, uint.Monotone{Lower: "x0", Output: "y1"}, uint.Using(uint.Z3))).Verdict
		settled(t, both, uint.Monotone{Raise: "x0", Output: "y0"}, falls)
		seen[want]++
		seen[falls]++
	}
	if seen[uint.Holds] == 0 || seen[uint.Violated] == 0 || !moved {
		t.Errorf("the verdicts are %v, and the threshold changes one: %v", seen, moved)
	}
}

// scikit-learn wrote this file. Sampling finds a slope of at least 0.3 along the queue, and a few negative ones along the writes.
func TestMonotoneSettlesAnExportedClassifierOverAllItsFeatures(t *testing.T) {
	m := uint.Must(uint.Load("../notebooks/latency/network.onnx"))
	settled(t, m, uint.Monotone{Raise: "queue"}, uint.Holds)
	r := settled(t, m, uint.Monotone{Raise: "writes_kb"}, uint.Violated)
	if first, second := r.Reference.Input, r.Witness.Input; second[1] <= first[1] ||
		uint.Must(m.Eval(first))[1] <= 0.5 || uint.Must(m.Eval(second))[1] > 0.5 {
		t.Errorf("the class does not fall from %v to %v", first, second)
	}
}

func TestMonotoneMeasuresADip(t *testing.T) {
	m := dipping()
	r := settled(t, m, uint.Monotone{Raise: "x0", Tolerance: 0.2}, uint.Violated, ideal(uint.ExactMargin()))
	if c := r.Curve; c.Feature != "x0" || c.Pieces != 3 || len(c.Falling) != 1 || c.Falling[0] != (uint.Interval{Min: 0.25, Max: 0.5}) {
		t.Errorf("curve along %s: %d pieces, falling %v", c.Feature, c.Pieces, c.Falling)
	}
	if math.Abs(r.Margin.Lower+0.05) > 1e-6 || math.Abs(r.Margin.Upper+0.05) > 1e-6 {
		t.Errorf("margin %v, want -0.05", r.Margin)
	}
	settled(t, m, uint.Monotone{Raise: "x0", Tolerance: 0.26}, uint.Holds, ideal())
	settled(t, m, uint.Monotone{Raise: "x0"}, uint.Holds, ideal(uint.Tolerance(0.26)))
	settled(t, m, uint.Monotone{Raise: "x0+x1", Within: uint.Between("x0", -1, 0.2)}, uint.Holds, ideal())
	settled(t, m, uint.Monotone{Lower: "x0", Within: uint.Between("x0", 0.3, 0.4)}, uint.Holds, ideal())
	settled(t, m, uint.Monotone{Raise: "x0", Within: uint.Where("x0 > 2")}, uint.Vacuous)
	// Each side is monotone by itself, but a pair may have an input on either.
	settled(t, m, uint.Monotone{Raise: "x0", Within: uint.Where("x0 <= 0.24 || x0 >= 0.51")}, uint.Violated, ideal())
}

func TestMonotoneMarginIsTheFallWhereTheRegionLimitsTheOutput(t *testing.T) {
	// Both inputs of the worst pair are nearer to the limits on y0 than the fall is large.
	p := uint.Monotone{Raise: "x0", Within: uint.And(uint.Between("x1", 0, 0), uint.Between("y0", -0.01, 0.26))}
	encloses(t, "the margin", settled(t, dipping(), p, uint.Violated, uint.ExactMargin()).Margin, -0.25)
}

func TestMonotoneStepsOverIllegalValues(t *testing.T) {
	d := dipping().Description()
	d.Features[0].Values = []float64{-1, 0, 1}
	m, p := uint.Must(dipping().Describe(d)), uint.Monotone{Raise: "x0", Tolerance: 0.01}
	settled(t, m, p, uint.Holds, uint.Discrete())
	d.Features[0].Values = []float64{-1, 0.2, 0.55}
	if r := settled(t, uint.Must(m.Describe(d)), p, uint.Violated, uint.Discrete()); r.Reference.Input[0] != 0.2 || r.Witness.Input[0] != 0.55 {
		t.Error(r)
	}
}

func TestMonotoneByConstructionHoldsWhereItIsFlat(t *testing.T) {
	s, b := random.New(1), graph.NewBuilder(20)
	x := b.Input()
	for _, layer := range []struct {
		width int
		kind  graph.Kind
	}{{40, graph.Relu}, {40, graph.Tanh}, {40, graph.Relu}, {1, graph.Sigmoid}} {
		weights := s.Normal(b.Size(x)*layer.width, 0.05)
		for i, w := range weights {
			weights[i] = math.Abs(w)
		}
		x = b.Apply(graph.Func{Kind: layer.kind}, b.Dense(x, weights, s.Normal(layer.width, 1)))
	}
	m := onCube(random.Finish(b, x), uint.Automatic)
	settled(t, m, uint.Monotone{Raise: "x0+x7"}, uint.Holds)
	settled(t, m, uint.Monotone{Lower: "x0"}, uint.Violated)
}

func TestMonotoneSeesAJumpThatNoSlopeShows(t *testing.T) {
	b := graph.NewBuilder(1)
	saw := b.Binary(graph.Sub, b.Input(), b.Apply(graph.Func{Kind: graph.Floor}, b.Input()))
	settled(t, onCube(random.Finish(b, saw), uint.Automatic), uint.Monotone{Raise: "x0", Tolerance: 0.5}, uint.Violated)
}

func TestMonotoneDoesNotHoldAcrossAPole(t *testing.T) {
	// -1/x rises wherever it has a slope.
	b := graph.NewBuilder(2)
	m := onCube(random.Finish(b, b.Binary(graph.Div, b.Const(-1), b.Sum(b.Input(), 2))), uint.Automatic)
	settled(t, m, uint.Monotone{Raise: "x0", Within: uint.Where("x0 >= 0.25 && x1 >= 0")}, uint.Holds)
	for _, within := range []string{"true", "x1 == 0", "x1 == 0 && (x0 <= -0.5 || x0 >= 0.5)", "x0 + x1 <= -0.5 || x0 + x1 >= 0.5"} {
		settled(t, m, uint.Monotone{Raise: "x0", Within: uint.Where(within)}, uint.Violated)
	}
}

func TestMonotoneFindsATinyJumpOnASteepRise(t *testing.T) {
	b := graph.NewBuilder(1)
	stairs := b.Apply(graph.Func{Kind: graph.Floor}, b.Binary(graph.Mul, b.Input(), b.Const(2.7)))
	m := onCube(random.Finish(b, b.Binary(graph.Sub, b.Input(), b.Binary(graph.Mul, stairs, b.Const(1e-5)))), uint.Automatic)
	checkPair(t, m, uint.Monotone{Raise: "x0"}, settled(t, m, uint.Monotone{Raise: "x0"}, uint.Violated))
}

func TestTwoRuns(t *testing.T) {
	m := dipping() // its slope along x0 is 1 or -1
	p := uint.TwoRuns{Vary: "x0", Given: "abs(second_x0 - first_x0) <= 0.1", Then: "abs(second_y0 - first_y0) <= 0.101"}
	settled(t, m, p, uint.Holds)
	p.Then = "abs(second_y0 - first_y0) <= 0.09"
	r := settled(t, m, p, uint.Violated)
	first, second := r.Reference, r.Witness
	if first.Input[1] != second.Input[1] || math.Abs(first.Input[0]-second.Input[0]) > 0.1 || math.Abs(first.Output[0]-second.Output[0]) <= 0.09 {
		t.Error(r)
	}
	p.Given = "second_x0 >= first_x0 + 3"
	settled(t, m, p, uint.Vacuous)

	classifier := onCube(reluLayers(2, []float64{1, -1, 0.1, 0}, []float64{0, 0}), uint.Argmax)
	same := uint.TwoRuns{Vary: "x1", Then: "abs(first_class - second_class) < 0.5"}
	settled(t, classifier, same, uint.Violated)
	same.Within = uint.Between("x0", 0.1, 1)
	settled(t, classifier, same, uint.Holds)
}

func TestDualIsTheDifferenceOfTwoCopies(t *testing.T) {
	dual := uint.Must(uint.Dual(dipping()))
	if y := uint.Must(dual.Eval([]float64{0.25, 1, 0.5, 0})); y[0] != 1.25 {
		t.Errorf("difference %v", y)
	}
	settled(t, dual, uint.Formula("first_x0 >= 0.9 && second_x0 <= 0 && first_x1 >= second_x1", "difference_y0 > 0"), uint.Holds)
}

func TestTwoRunMistakesAreExplained(t *testing.T) {
	several := onCube(random.New(1).Stack(graph.Func{}, 2, 2), uint.WithinTolerance)
	for want, p := range map[string]uint.Property{
		"to Raise or to Lower":    uint.Monotone{},
		`no feature or group "z"`: uint.Monotone{Raise: "z"},
		"both raised and lowered": uint.Monotone{Raise: "x0+x1", Lower: "x1"},
		"name one as the Output":  uint.Monotone{Raise: "x0"},
		`no output "y7"`:          uint.Monotone{Raise: "x0", Output: "y7"},
		"must be zero or more":    uint.Monotone{Raise: "x0", Tolerance: math.NaN()},
		"as its Then":             uint.TwoRuns{},
		"first_y0 or second_y0":   uint.TwoRuns{Then: "y0 > 0"},
	} {
		if _, err := uint.Verify(several, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func ExampleMonotone() {
	m := dipping()
	r := uint.Must(uint.Verify(m, uint.Monotone{Raise: "x0"}))
	fmt.Println(r.Verdict, "on", r.Curve.Falling)
	fmt.Println(uint.Must(uint.Verify(m, uint.Monotone{Raise: "x1"})).Verdict)
	// Output:
	// violated on [[0.25, 0.5]]
	// holds
}

func ExampleTwoRuns() {
	p := uint.TwoRuns{Vary: "x1", Given: "abs(second_x1 - first_x1) <= 0.1", Then: "abs(second_y0 - first_y0) <= 0.2"}
	fmt.Println(uint.Must(uint.Verify(dipping(), p)).Verdict)
	// Output: holds
}

func ExampleDual() {
	dual := uint.Must(uint.Dual(dipping()))
	fmt.Println(dual.Features[2].Name, dual.Outputs[0].Name)
	// Output: second_x0 difference_y0
}
