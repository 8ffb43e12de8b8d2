package uint_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func TestAnIndexOverTimestampsFailsAsARuntimeRunsIt(t *testing.T) {
	const start = 1_700_000_000
	d := uint.Description{Features: []uint.Feature{{Name: "key", Min: start, Max: start + 2000}}}
	m := build(t, 1, d, func(b *graph.Builder) graph.ID { return b.Binary(graph.Sub, b.Input(), b.Const(start)) })
	var keys, positions []float64
	want := 0
	for k := range 2000 {
		if keys, positions = append(keys, start+float64(k)), append(positions, float64(k)); math.Abs(float64(float32(keys[k])-start)-positions[k]) > 60 {
			want++
		}
	}
	settled(t, m, uint.ErrorBound(keys, positions, 60), uint.Holds, uint.RealArithmetic())
	if r := settled(t, m, uint.ErrorBound(keys, positions, 60), uint.Violated); len(r.Table.Failures) != want || r.Table.Undecided != nil {
		t.Errorf("want %d failures: %v", want, r)
	}
}

func TestWhatOnlyRealArithmeticProvesIsUnknown(t *testing.T) {
	// The two sums differ in their order, which a runtime is free to choose.
	m := onCube(reluLayers(6, []float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, []float64{0, 0}), uint.Automatic)
	r := settled(t, m, uint.Formula("true", "y0 - y1 < 1e-12"), uint.Unknown)
	if r.Reason != uint.Rounding || r.RealVerdict != uint.Holds || !(r.RoundingBound > 1e-7 && r.RoundingBound < 1e-4) {
		t.Error(r)
	}
	says(t, r.String(), "how a runtime rounds", "by up to", "in real arithmetic the verdict is holds")
}

func TestAFallWithinTheRoundingIsNoViolation(t *testing.T) {
	m := onCube(reluLayers(1, []float64{1, 1}, []float64{2, 0}, []float64{1, -1 - 2e-11}, []float64{0}), uint.Automatic)
	settled(t, m, uint.Monotone{Raise: "x0"}, uint.Violated, uint.RealArithmetic())
	r := settled(t, m, uint.Monotone{Raise: "x0"}, uint.Holds)
	if says(t, r.Statement, "but for a runtime's rounding of at most"); !(r.RoundingBound > 2e-11 && r.RoundingBound < 1e-4) {
		t.Error(r)
	}
}

func TestARealFallThatRuntimesMayMissIsUnknown(t *testing.T) {
	// The output falls by 2e-4, in a sum of terms of 3000.
	weights := [][]float64{{1, 1, 1, 1, 1, 1}, {3001, 3002, 3003, 3004, 3005, 3006}, {1, -1, 1, -1, 1, -1.0001}, {0}}
	m := onCube(reluLayers(1, weights...), uint.Automatic)
	if r := settled(t, m, uint.Monotone{Raise: "x0"}, uint.Unknown); r.Reason != uint.Rounding || r.RealVerdict != uint.Violated {
		t.Error(r)
	}
}

func TestACounterexampleReplaysInTheFilesTypes(t *testing.T) {
	m := must(models.Aurora())(t)
	r := settled(t, m, uint.Perturbation(m.Sample(0), 0.05, "send_ratio"), uint.Violated)
	if y := must(m.Eval(r.Witness.Input))(t); !r.Float32 || math.Abs(y[0]-r.Reference.Output[0]) <= m.Tolerance {
		t.Error(r)
	}
}

// Carried by the weights' magnitudes, the rounding of these twelve layers would be greater than the output.
func TestADeepNetworkIsChargedThroughTheRelaxation(t *testing.T) {
	sizes := []int{2, 24, 24, 24, 24, 24, 24, 24, 24, 24, 24, 24, 1}
	m := onCube(random.New(3).Stack(graph.Func{}, sizes...), uint.Automatic)
	near := uint.Near([]float64{0.3, -0.2}, 1e-3)
	top := must(uint.OutputRange(m, near, uint.RealArithmetic()))(t).Outputs[0].Greatest.Upper
	settled(t, m, uint.Implies(near, uint.Where(fmt.Sprint("y0 <= ", top+0.01*math.Abs(top)))), uint.Holds)
}

func TestNearlyAllPerturbationsOfThePaperStillHold(t *testing.T) {
	held, kept := 0, 0
	eachRow(t, func(t *testing.T, r row) {
		if r.cells["verdict"] == "holds" {
			if held++; must(uint.Verify(r.m, r.property(t), uint.NoMargin()))(t).Verdict == uint.Holds {
				kept++
			}
		}
	}, "adversarial_aurora.csv", "adversarial_pensieve.csv")
	if 100*kept < 99*held {
		t.Errorf("%d of %d hold", kept, held)
	}
}

func TestAnEqualityIsReachedByContinuity(t *testing.T) {
	m := randomClassifier(t, 1)
	level := must(m.Eval([]float64{0.1, 0.2, 0.3}))(t)[0] + 1e-3/3
	r := settled(t, m, uint.Formula("true", fmt.Sprint("y0 != ", level)), uint.Violated, uint.RealArithmetic())
	if math.Abs(r.Witness.Output[0]-level) > 1e-12 {
		t.Error(r)
	}
	// A staircase passes a half, and never takes it.
	stairs := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Sum(b.Apply(graph.Func{Kind: graph.Floor}, b.Input()), 2) })
	settled(t, stairs, uint.Formula("true", "y0 != 0.5"), uint.Holds, uint.RealArithmetic())
}

func TestBoundsFollowFromConstraints(t *testing.T) {
	m := build(t, 2, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Dense(b.Input(), []float64{1, 2}, []float64{0}) })
	for region, top := range map[string]float64{"x >= 0 && x0 + x1 <= 1": 2, "abs(x0 + x1) <= 1 && abs(x0 - x1) <= 2": 2.5} {
		settled(t, m, uint.Formula(region, fmt.Sprint("y0 < ", top+0.01)), uint.Holds)
		settled(t, m, uint.Formula(region, fmt.Sprint("y0 < ", top-0.01)), uint.Violated)
	}
	refuses(t, "has no range")(uint.Verify(m, uint.Formula("x0 + x1 <= 1", "y0 < 9")))
}

func TestIndependentAlternativesAreNotMultipliedOut(t *testing.T) {
	const n = 40
	b := graph.NewBuilder(n)
	m := onCube(random.Finish(b, b.Sum(b.Input(), n)), uint.Automatic)
	var either []string
	for i := range n {
		either = append(either, fmt.Sprintf("(x%d <= -0.99 || x%[1]d >= 0.99)", i))
	}
	region := strings.Join(either, " && ")
	settled(t, m, uint.Formula(region, "y0 < 40.5"), uint.Holds)
	settled(t, m, uint.Formula(region, "y0 < 38.5 || y0 > 39.1"), uint.Holds)
	for _, v := range settled(t, m, uint.Formula(region, "abs(y0 - 10) > 0.1"), uint.Violated).Witness.Input {
		if math.Abs(v) < 0.99 {
			t.Errorf("the witness has %v", v)
		}
	}
}

func TestAnExactMarginIsAboutAsNarrowAsTheRounding(t *testing.T) {
	rule := uint.Formula("send_ratio > 2 && latency_ratio < 1.01", "rate < 0")
	for threads := 1; threads <= 4; threads++ {
		if r := must(uint.Verify(must(models.Aurora())(t), rule, uint.ExactMargin(), uint.Threads(threads)))(t); r.Margin.Upper-r.Margin.Lower > 0.01*-r.Margin.Upper {
			t.Errorf("on %d threads the margin is %v", threads, r.Margin)
		}
	}
}
