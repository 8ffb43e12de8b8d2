package uint_test

import (
	"context"
	"math"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/uint"
)

func TestVerdictsOfEachKindOfProperty(t *testing.T) {
	needZ3(t) // it judges the ties
	m := ramp(t)
	x, corner := m.Sample(0), []float64{4, 1, 1}
	far := map[string]uint.Interval{"a": {Min: 10, Max: 11}}
	for _, c := range []struct {
		property uint.Property
		option   uint.Option
		want     uint.Verdict
	}{
		{uint.Perturbation(x, 0.0625, "a"), uint.Unlimited(), uint.Holds}, // exactly at the limit
		{uint.Perturbation(x, 0.0626, "a"), uint.Unlimited(), uint.Violated},
		{uint.Perturbation(x, 0.25, "a"), uint.Tolerance(1.5), uint.Holds},
		{uint.Perturbation(x, 0.2, "a"), uint.Option{}, uint.Holds},
		{uint.Perturbation(x, 0.25, "a"), uint.Option{}, uint.Violated},
		{uint.Perturbation([]float64{0, 0, 0}, 0.3, "load"), uint.Clip(), uint.Holds},
		{uint.Perturbation(corner, 0), uint.Option{}, uint.Holds},
		{uint.Missing(x, "load[-1]"), uint.Option{}, uint.Holds},
		{uint.Missing(x, "load[:1]"), uint.Option{}, uint.Violated},
		{uint.Extreme(far, "out >= 9"), uint.Unlimited(), uint.Holds},
		{uint.Extreme(far, "out <= 11"), uint.Unlimited(), uint.Violated},
		{uint.Extreme(far, "out <= 11"), uint.Option{}, uint.Vacuous},
		{uint.Formula("true", "out >= 0"), uint.Option{}, uint.Holds},
		{uint.Formula("true", "out > 0"), uint.Option{}, uint.Violated},
		{uint.Formula("true", "true"), uint.Option{}, uint.Holds},
		{uint.Formula("a > 2 && load >= 0.5", "out > 2"), uint.Option{}, uint.Holds},
		{uint.Formula(`a + 2*"load[0]" < 0.5`, "out <= 0.1"), uint.Option{}, uint.Holds},
		{uint.Formula("a > 5", "out < 0"), uint.Option{}, uint.Vacuous},
		{uint.Formula("a + load_1 > 5.5", "out < 0"), uint.Option{}, uint.Vacuous},
		{uint.Formula("out > 6", "a < 0"), uint.Option{}, uint.Vacuous},
		{uint.Implies(uint.Near(x, 0.01), uint.SameDecision(x)), uint.Option{}, uint.Holds},
		{uint.Implies(uint.Near(corner, 0.1), uint.Between("out", 0, 5.5)), uint.Unlimited(), uint.Violated},
		{uint.Implies(uint.Near(corner, 0.1), uint.Between("out", 0, 5.5)), uint.Option{}, uint.Holds},
		{uint.Implies(uint.AtMost(map[string]float64{"a": 1, "load": 2}, 1.2), uint.Decides(0)), uint.Option{}, uint.Holds},
		{uint.Implies(uint.Or(uint.Where("a < 0.1"), uint.Where("a > 3")), uint.Not(uint.Between("out", 1.2, 1.9))), uint.Option{}, uint.Holds},
		{uint.Implies(uint.Condition{}, uint.AtLeast(map[string]float64{"out": 1, "a": -1}, -0.9)), uint.Option{}, uint.Violated},
	} {
		for _, engine := range []uint.Engine{uint.Native, uint.Z3, uint.PlainZ3} {
			got := must(uint.Verify(m, c.property, c.option, uint.Using(engine), uint.RealArithmetic()))(t)
			if got.Verdict != c.want || (got.Witness != nil) != (c.want == uint.Violated) || !strings.HasPrefix(got.String(), c.want.String()) {
				t.Errorf("want %s, but got %v", c.want, got)
			}
			// A runtime's rounding leaves open only what has no room.
			exact := got
			got = must(uint.Verify(m, c.property, c.option, uint.Using(engine)))(t)
			if got.Verdict != c.want && (got.Reason != uint.Rounding || got.RealVerdict != c.want || exact.Margin.Lower > 0) {
				t.Errorf("by default, want %s, but got %v", c.want, got)
			}
		}
	}
}

func TestMarginIsBracketedUnlessDeclined(t *testing.T) {
	m := ramp(t)
	holds, fails := uint.Perturbation(m.Sample(0), 0.025, "a"), uint.Missing(m.Sample(0), "a")
	matches(t, "the default margin", must(uint.Verify(m, holds, ideal()))(t).Margin, 0.15)
	if got := must(uint.Verify(m, holds, ideal(uint.NoMargin())))(t).Margin; got != (uint.Bracket{Upper: math.Inf(1)}) {
		t.Errorf("got the margin %v, want only its sign", got)
	}
	worst := must(uint.Verify(m, fails, ideal(uint.ExactMargin())))(t)
	if matches(t, "the exact margin", worst.Margin, -2.75); worst.Witness.Input[0] != 4 {
		t.Errorf("the witness %v is not the worst", worst.Witness.Input)
	}
}

func TestSpecFilesCanBeVacuous(t *testing.T) {
	const declared = `(declare-const X_0 Real) (declare-const X_1 Real) (declare-const X_2 Real) (declare-const Y_0 Real)
		(assert (and (>= X_0 0) (<= X_0 1) (>= X_1 0) (<= X_1 1) (>= X_2 0) (<= X_2 1)))`
	for assertions, want := range map[string]uint.Verdict{
		"(assert (>= Y_0 1.5))":                           uint.Violated,
		"(assert (>= Y_0 2.5))":                           uint.Holds,
		"(assert (>= Y_0 2.5)) (assert (<= X_0 X_1))":     uint.Holds,
		"(assert false)":                                  uint.Vacuous,
		"(assert (>= Y_0 0)) (assert (< 1 0))":            uint.Vacuous,
		"(assert (or false (> Y_0 Y_0)))":                 uint.Vacuous,
		"(assert (or false (>= Y_0 2.5)))":                uint.Holds,
		"(assert (< X_0 0.5)) (assert (> X_0 0.5))":       uint.Vacuous,
		"(assert (< X_0 X_1)) (assert (< X_1 X_0))":       uint.Vacuous,
		"(assert (or (> X_0 1) (< X_1 0)))":               uint.Vacuous,
		"(assert (>= Y_0 0)) (assert (>= X_0 2))":         uint.Vacuous,
		"(assert (>= Y_0 0)) (assert (>= (+ X_0 X_1) 3))": uint.Vacuous,
	} {
		path := write(t, filepath.Join(t.TempDir(), "p.vnnlib"), declared+assertions)
		if got := must(uint.Verify(ramp(t), uint.Spec(path)))(t); got.Verdict != want {
			t.Errorf("%s: want %s, but got %v", assertions, want, got)
		}
	}
}

func TestSoftmaxClassifiersAreComparedByTheirLogits(t *testing.T) {
	m := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Softmax(b.Input(), 2) })
	x := []float64{0.5, 0}
	matches(t, "the margin", must(uint.Verify(m, uint.Perturbation(x, 0.1), ideal()))(t).Margin, 0.1)
	got := must(uint.Verify(m, uint.Perturbation(x, 0.2), ideal()))(t)
	if y := got.Witness.Output; got.Witness.Decision != "y1" || math.Abs(y[0]+y[1]-1) > 1e-12 {
		t.Errorf("the witness should have the model's own outputs: %+v", got.Witness)
	}
	matches(t, "the change", must(uint.Sensitivity(m, x, 0.1, ideal()))(t).Together.Greatest, 0.2)
	matches(t, "the share", must(uint.Boundary(m, x, "u", "v", ideal()))(t).Share, 0.5)
	matches(t, "the distance", must(uint.Counterfactual(m, x, uint.Decides(1), ideal()))(t).Distance, 0.25)
}

func TestArgminPicksTheLeastOutput(t *testing.T) {
	m := squareOf(t, uint.Description{Rule: uint.Argmin}, func(b *graph.Builder) graph.ID { return b.Input() })
	got := must(uint.Verify(m, uint.Implies(uint.Where("u < v - 0.1"), uint.Decides(0))))(t)
	radius := must(uint.Radius(m, []float64{0.5, 0}))(t)
	if got.Verdict != uint.Holds || radius.Reference.Decision != "y1" {
		t.Errorf("got %v and %v", got, radius)
	}
	matches(t, "the radius", radius.Epsilon, 0.125)
}

func TestSweepsFillTheirCells(t *testing.T) {
	m := ramp(t)
	signs := func(s *uint.Sweep) string {
		var text string
		for _, cell := range s.Cells {
			text += cell.Verdict.String()[:1]
		}
		return strings.Join(s.RowLabels, ",") + " " + text
	}
	if got := signs(must(uint.SweepEpsilon(m, m.Sample(0), []float64{0.01, 0.1, 0.2}, ideal(uint.ByGroup())))(t)); got != "a,load hvvhhv" {
		t.Errorf("the grid is %q", got)
	}
	pairs := must(uint.SweepPairs(m, m.Sample(0), ideal()))(t)
	if got := signs(pairs); got != "a,load_2,load_1 vvvhvv" || pairs.Count(uint.Holds) != 1 || !strings.Contains(pairs.String(), "5 violated") {
		t.Errorf("the pairs are %q, or\n%v", got, pairs)
	}
}

func TestAnInterruptIsNoError(t *testing.T) {
	m := ramp(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	x, stop := m.Sample(0), uint.Context(ctx)
	verdict := must(uint.Verify(m, uint.Formula("a > 1", "out > 0"), stop))(t)
	anchor, spans := must(uint.Anchor(m, x, stop))(t), must(uint.AnchorRanges(m, x, stop))(t)
	boundary, distance := must(uint.Boundary(m, x, "a", "load_1", stop))(t), must(uint.Counterfactual(m, x, uint.Decides(3), stop))(t)
	for i, reason := range []uint.Reason{
		verdict.Reason, anchor.Reason, spans.Reason, distance.Reason,
		must(uint.Radius(m, x, stop))(t).Reason,
		must(uint.Importance(m, x, stop))(t).Ranking[0].Reason,
		must(uint.Sensitivity(m, x, 0.1, stop))(t).Together.Reason,
		must(uint.OutputRange(m, uint.Where("a > 1"), stop))(t).Outputs[0].Reason,
		must(uint.SweepPairs(m, x, stop))(t).Cells[0].Reason,
	} {
		if reason != uint.Interrupted {
			t.Errorf("call %d ended with %q", i, reason)
		}
	}
	// What is known by then is still true.
	if verdict.Verdict != uint.Unknown || anchor.Size != (uint.Bracket{Upper: 3}) || spans.Spans[0].Interval != (uint.Interval{Min: 1, Max: 1}) ||
		boundary.Share.Lower > 0.13 || boundary.Share.Upper < 0.11 || distance.Distance != (uint.Bracket{Upper: math.Inf(1)}) {
		t.Errorf("got\n%v\n%v\n%v\n%v\n%v", verdict, anchor, spans, boundary, distance)
	}
	if got := must(uint.Verify(m, uint.Missing(x), uint.TimeLimit(1)))(t); got.Reason != uint.TimedOut {
		t.Errorf("after a nanosecond: %v", got)
	}
}

func TestIllPosedQuestionsAreRefusedWithTheCause(t *testing.T) {
	m := ramp(t)
	x, bare := m.Sample(0), must(m.Describe(uint.Description{}))(t)
	refuses(t, `no feature or group "laod"; the nearest names are load`)(uint.Verify(m, uint.Missing(x, "laod")))
	refuses(t, `column 1: toy has no feature, group or output "uot"`)(uint.Verify(m, uint.Formula("true", "uot > 0")))
	refuses(t, "load has 2 steps")(uint.Verify(m, uint.Missing(x, "load[-3:]")))
	refuses(t, "count from 0 to 2")(uint.Verify(m, uint.Missing(m.Sample(3))))
	refuses(t, "has 1 value")(uint.Verify(m, uint.Missing([]float64{1})))
	refuses(t, "NaN for load_2")(uint.Radius(m, []float64{1, math.NaN(), 1}))
	refuses(t, "epsilon is -1")(uint.Verify(m, uint.Perturbation(x, -1)))
	refuses(t, "property is nil")(uint.Verify(m, nil))
	refuses(t, "model is empty")(uint.Verify(&uint.Model{}, uint.Missing(x)))
	refuses(t, "give it a tolerance")(uint.Verify(bare, uint.Missing(x)))
	refuses(t, "x0 has no range")(uint.Verify(bare, uint.Missing(x), uint.Tolerance(1)))
	refuses(t, "x1 has no range")(uint.Verify(bare, uint.Formula("0 < x0 < 1", "y0 < 1")))
	refuses(t, "Verify has no use for the option Frozen")(uint.Verify(m, uint.Missing(x), uint.Frozen("a")))
	refuses(t, "cannot be negative")(uint.Verify(m, uint.Missing(x), uint.Threads(-1)))
	refuses(t, "absent.vnnlib")(uint.Verify(m, uint.Spec("absent.vnnlib")))
	refuses(t, "about 2 inputs")(uint.Verify(m, uint.PropertyOfQuery("p", &query.Query{Inputs: 2}, false)))
	refuses(t, "one is needed")(uint.Boundary(m, x, "a", "load"))
	refuses(t, "two different")(uint.Boundary(m, x, "a", "0"))
	refuses(t, "has no width")(uint.Boundary(m, x, "a", "load_1", uint.Window("a", 1, 1)))
	refuses(t, "in two parts")(uint.Anchor(m, x, uint.Features("load", "load_1")))
	refuses(t, "a is no anchor")(uint.AnchorRanges(m, x, uint.Features("a")))
	refuses(t, "no class 3")(uint.Counterfactual(randomClassifier(t, 0), x, uint.Decides(3)))
	refuses(t, "need data")(uint.Counterfactual(randomClassifier(t, 0), x, uint.Decides(1), uint.Distance(uint.L1MAD)))
}

func TestAFaultBecomesAnError(t *testing.T) {
	m := ramp(t)
	damaged := uint.PropertyOfQuery("p", &query.Query{Inputs: 3, Outputs: 1, Regions: []query.Region{{}}}, false)
	refuses(t, "internal error")(uint.Verify(m, damaged))
	refuses(t, "internal error")(uint.VerifyAll(m, slices.Repeat([]uint.Property{damaged}, 3)))
}

// Under another "or", the choices must be multiplied out.
func TestAFormulaThatOutgrowsTheMemoryIsUnknown(t *testing.T) {
	m, choices := ramp(t), strings.Repeat("(a + out < 1 || a - out > 2) && ", 17)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(1 << 20))
	if r := must(uint.Verify(m, uint.Formula("a > 100 || "+choices+"true", "out < 9")))(t); r.Verdict != uint.Unknown || r.Reason != uint.OutOfMemory {
		t.Errorf("got %s", r)
	}
}
