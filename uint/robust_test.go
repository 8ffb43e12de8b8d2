package uint_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// onUnitSquare returns a seeded network of two features from 0 to 1.
func onUnitSquare(t *testing.T, seed, outputs int) *uint.Model {
	d := uint.Description{Features: []uint.Feature{{Name: "a", Max: 1}, {Name: "b", Max: 1}}}
	return build(t, 2, d, func(b *graph.Builder) graph.ID {
		return b.Inline(random.New(seed).Stack(graph.Func{}, 2, 5, 4, outputs), b.Binary(graph.Sub, b.Binary(graph.Mul, b.Input(), b.Const(8)), b.Const(4)))
	})
}

// onGrid returns the greatest distance between neighbours of a grid with a step of 1/64.
func onGrid(t *testing.T, m *uint.Model, distance func(a, b uint.Point) float64) (greatest float64) {
	var inputs [][]float64
	for k := range 65 * 65 {
		inputs = append(inputs, []float64{float64(k/65) / 64, float64(k%65) / 64})
	}
	points := must(m.EvalAll(inputs, uint.RealArithmetic()))(t)
	for k, p := range points {
		for _, step := range []int{1, 64, 65, 66} {
			if k+step < len(points) && math.Abs(p.Input[1]-points[k+step].Input[1]) < 0.5 {
				greatest = max(greatest, distance(p, points[k+step]))
			}
		}
	}
	return greatest
}

func TestTheGreatestChangeAgreesWithAGridAndWithZ3(t *testing.T) {
	needZ3(t)
	for seed := range 2 {
		m, p := onUnitSquare(t, seed, 1), uint.Robust{Epsilon: 1.0 / 64}
		apart := func(a, b uint.Point) float64 { return math.Abs(a.Output[0] - b.Output[0]) }
		r := must(uint.GreatestChange(m, p, uint.RealArithmetic()))(t)
		if seen := onGrid(t, m, apart); r.Reason != uint.Settled || seen > r.Change.Upper+1e-12 || r.Change.Upper-r.Change.Lower > 1e-6 || apart(*r.First, *r.Second) < r.Change.Lower-1e-12 {
			t.Fatalf("seed %d: the grid has %v, but %v", seed, seen, r)
		}
		for share, want := range map[float64]uint.Verdict{0.999: uint.Violated, 1.001: uint.Holds} {
			p.Change = share * r.Change.Upper
			for _, options := range []uint.Option{uint.Options(), uint.Options(uint.Using(uint.Z3), uint.RealArithmetic())} {
				if got := must(uint.Verify(m, p, options, uint.NoMargin()))(t); got.Verdict != want {
					t.Errorf("seed %d, at %v of the greatest change: %v", seed, share, got)
				}
			}
		}
	}
}

func TestTheGreatestJumpOfTheClassAgreesWithAGridAndWithZ3(t *testing.T) {
	needZ3(t)
	jumps := map[float64]bool{}
	for seed := range 8 {
		m, p := onUnitSquare(t, seed, 4), uint.Robust{Epsilon: 1.0 / 64}
		places := func(a, b uint.Point) float64 {
			return math.Abs(float64(slices.Index(m.Classes, a.Decision) - slices.Index(m.Classes, b.Decision)))
		}
		r := must(uint.GreatestChange(m, p))(t)
		if seen := onGrid(t, m, places); r.Change.Lower != r.Change.Upper || seen > r.Change.Upper || r.First != nil && places(*r.First, *r.Second) != r.Change.Lower {
			t.Fatalf("seed %d: the grid has %v, but %v", seed, seen, r)
		}
		jumps[r.Change.Upper] = true
		for change, want := range map[float64]uint.Verdict{r.Change.Upper - 1: uint.Violated, r.Change.Upper: uint.Holds} {
			if p.Change = change; change >= 0 && must(uint.Verify(m, p, uint.Using(uint.Z3), uint.RealArithmetic(), uint.NoMargin()))(t).Verdict != want {
				t.Errorf("seed %d: for Z3, %v places is not %v", seed, change, want)
			}
		}
	}
	if len(jumps) < 2 {
		t.Errorf("every network has the same greatest jump: %v", jumps)
	}
}

// The product of Aurora's absolute weights bounds this change by 5.5e-5.
func TestATinyMoveIsProvedToChangeLittle(t *testing.T) {
	p := uint.TwoRuns{Vary: "send_ratio", Given: "abs(second_send_ratio - first_send_ratio) <= 1e-6", Then: "abs(second_rate - first_rate) <= 0.01"}
	if r := must(uint.Verify(must(models.Aurora())(t), p))(t); r.Verdict != uint.Holds {
		t.Error(r)
	}
}

func TestARobustSaysWhatItLacks(t *testing.T) {
	m := onUnitSquare(t, 0, 1)
	refuses(t, "needs a Change")(uint.Verify(m, uint.Robust{Epsilon: 0.1}))
	refuses(t, "over zero")(uint.Verify(m, uint.Robust{Change: 1}))
	refuses(t, "zero or more")(uint.Verify(m, uint.Robust{Epsilon: 0.1, Change: -1}))
	refuses(t, "no feature or group")(uint.Verify(m, uint.Robust{Vary: "c", Epsilon: 0.1, Change: 1}))
	refuses(t, "a Robust or an Agrees")(uint.GreatestChange(m, uint.Formula("true", "y0 > 0")))
	nowhere := uint.Robust{Epsilon: 0.1, Change: 1, Within: uint.Where("a >= 0.6 && a <= 0.4")}
	if r := must(uint.Verify(m, nowhere))(t); r.Verdict != uint.Vacuous || !must(uint.GreatestChange(m, nowhere))(t).Empty {
		t.Error(r)
	}
}

func TestVersionsDifferByWhatTheReferenceSays(t *testing.T) {
	const folder = "../testdata/cases/pairs/"
	for _, row := range testenv.Rows(t, folder+"cases.csv") {
		m, other := must(uint.Load(folder+row["first"]))(t), must(uint.Load(folder+row["second"]))(t)
		least, most := must(strconv.ParseFloat(row["at_least"], 64))(t), must(strconv.ParseFloat(row["at_most"], 64))(t)
		enough := max(most/3, 1.01*least)
		if r := must(uint.Verify(m, uint.Agrees(other), uint.Tolerance(enough)))(t); r.Verdict != uint.Holds {
			t.Error(r)
		}
		r := must(uint.Verify(m, uint.Agrees(other), uint.Tolerance(0.99*least)))(t)
		if r.Verdict != uint.Violated || !strings.Contains(r.String(), "the other model gives") ||
			!slices.Equal(r.Other.Output, must(other.Eval(r.Witness.Input))(t)) || math.Abs(r.Other.Output[0]-r.Witness.Output[0]) <= 0.99*least {
			t.Error(r)
		}
		if least == most { // it is exact, to six digits
			if r := must(uint.GreatestChange(m, uint.Agrees(other)))(t); r.Change.Lower > least+1e-6 || r.Change.Upper < least-1e-6 || r.Change.Upper > 1.01*least {
				t.Error(r)
			}
		}
	}
}

// versions are two classifiers of the unit square, which choose their second class where a is over 0.5 and 0.75.
func versions(t *testing.T) (first, second *uint.Model) {
	above := func(border float64) *uint.Model {
		d := uint.Description{Features: []uint.Feature{{Name: "a", Max: 1}, {Name: "b", Max: 1}}}
		return build(t, 2, d, func(b *graph.Builder) graph.ID {
			return b.Dense(b.Input(), []float64{0, 1, 0, 0}, []float64{border, 0})
		})
	}
	return above(0.5), above(0.75)
}

func TestTwoClassifiersDifferOnAKnownStrip(t *testing.T) {
	m, other := versions(t)
	if r := must(uint.Verify(m, uint.Agrees(other)))(t); r.Verdict != uint.Violated || r.Witness.Decision != "y1" || r.Other.Decision != "y0" {
		t.Error(r)
	}
	if r := must(uint.Verify(m, uint.Agrees(other, uint.Where("a <= 0.49 || a >= 0.76"))))(t); r.Verdict != uint.Holds {
		t.Error(r)
	}
	if r := must(uint.Probability(m, uint.Agrees(other)))(t); r.Fails.Lower > 0.25 || r.Fails.Upper < 0.25 || r.Fails.Upper > 0.252 || r.Map.Count(uint.Unsafe) == 0 {
		t.Error(r)
	}
	if r := must(uint.GreatestChange(m, uint.Agrees(other), uint.Tolerance(1)))(t); r.Change.Lower > 0.25 || r.Change.Upper < 0.25 || r.Change.Upper > 0.2501 {
		t.Error(r)
	}
}

// One network under two descriptions decides in two ways, so it must not be proved to agree with itself.
func TestAModelThatWasDescribedOtherwiseIsNotCompared(t *testing.T) {
	classifier, _ := versions(t)
	for cause, c := range map[string]struct {
		m             *uint.Model
		first, second uint.Description
	}{
		"outputs in one order": {classifier, uint.Description{Rule: uint.Argmax, Outputs: []uint.Output{{Name: "go"}, {Name: "stop"}}},
			uint.Description{Rule: uint.Argmax, Outputs: []uint.Output{{Name: "stop"}, {Name: "go"}}}},
		"decides by": {classifier, uint.Description{Rule: uint.Argmax}, uint.Description{Rule: uint.Argmin}},
		"threshold": {onUnitSquare(t, 0, 1), uint.Description{Rule: uint.AboveThreshold, Threshold: 0.5},
			uint.Description{Rule: uint.AboveThreshold, Threshold: 0.75}},
	} {
		c.first.Features = c.m.Features
		m := must(c.m.Describe(c.first))(t)
		refuses(t, cause)(uint.Verify(m, uint.Agrees(must(c.m.Describe(c.second))(t))))
	}
}

func TestModelsThatDoNotMatchAreNotCompared(t *testing.T) {
	m, other := versions(t)
	swapped := must(other.Describe(uint.Description{Features: []uint.Feature{{Name: "b"}, {Name: "a"}}}))(t)
	refuses(t, "in one order")(uint.Verify(m, uint.Agrees(swapped)))
	for _, names := range [][]uint.Feature{{{Name: "B"}, {Name: "A"}}, {{Name: "rtt"}, {Name: "loss"}}} {
		refuses(t, "describe both with one name")(uint.Verify(m, uint.Agrees(must(other.Describe(uint.Description{Features: names}))(t))))
	}
	refuses(t, "2 features and 2 outputs")(uint.Verify(m, uint.Agrees(onUnitSquare(t, 0, 1))))
	refuses(t, "the model is empty")(uint.Verify(m, uint.Agrees(nil)))
	refuses(t, "give it a tolerance")(uint.Verify(onUnitSquare(t, 0, 1), uint.Agrees(onUnitSquare(t, 1, 1))))
}

func TestIntervalsSettleATinyPerturbationOfAnImage(t *testing.T) {
	m := must(uint.Load("../testdata/cases/odd/conv64.onnx"))(t)
	var r *uint.Result
	if used := testenv.Allocated(func() { r = must(uint.Verify(m, uint.Perturbation(m.Sample(0), 1e-6)))(t) }); r.Verdict != uint.Holds || used > 200<<20 {
		t.Errorf("after allocating %d MiB: %v", used>>20, r)
	}
}

// As products of two computed matrices, these would be more than the engine takes.
func TestAGroupedConvolutionIsALinearLayer(t *testing.T) {
	d := graph.Dims{Batch: 2, M: 576, K: 144, N: 32}
	m := build(t, 1, uint.Description{Features: []uint.Feature{{Max: 1}}}, func(b *graph.Builder) graph.ID {
		weights := slices.Concat(slices.Repeat([]float64{0x1p-8}, d.K*d.N), slices.Repeat([]float64{-0x1p-9}, d.K*d.N))
		sums := b.MatMul(b.Gather(make([]int32, d.Batch*d.M*d.K), b.Input()), b.Const(weights...), d)
		return b.Elements(sums, []int{0, b.Size(sums) - 1})
	})
	r := must(uint.OutputRange(m, uint.Where("true"), uint.RealArithmetic()))(t)
	if rise, fall := r.Outputs[0].Greatest, r.Outputs[1].Least; math.Abs(rise.Upper-0.5625) > 1e-6 || math.Abs(fall.Lower+0.28125) > 1e-6 {
		t.Error(r)
	}
}
