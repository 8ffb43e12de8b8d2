package uint_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/uint"
)

// echo returns its only input.
func echo() *uint.Model { return onCube(reluLayers(1, []float64{1}, []float64{0}), uint.Automatic) }

func setting(formula string) uint.Step { return uint.Step{Set: map[string]string{"x0": formula}} }

// withHistory makes a group "h" of m's first features, which take only the given values, if any.
func withHistory(m *uint.Model, length int, values ...float64) *uint.Model {
	d := m.Description()
	for i := range length {
		d.Features[i].Group, d.Features[i].Step, d.Features[i].Values = "h", i, values
	}
	return uint.Must(m.Describe(d))
}

// feedback shifts a history of two, and feeds the chosen class into the third feature.
func feedback() uint.Step {
	return uint.Step{Shift: []string{"h"}, Set: map[string]string{"x2": "clip(0.5*x2 + pick(argmax, -0.75, 0.25, 0.75))"}}
}

func afterFeedback(m *uint.Model, x []float64, choice float64) []float64 {
	y := uint.Must(m.Eval(x))
	return []float64{x[1], choice, min(max(0.5*x[2]+[]float64{-0.75, 0.25, 0.75}[slices.Index(y, slices.Max(y))], -1), 1)}
}

// longestStreak tries every run, and returns the most steps, up to a limit, that one starts with that all pass the test.
// With shortest set, it returns the fewest.
func longestStreak(m *uint.Model, x []float64, limit int, shortest bool, test func(y []float64) bool) int {
	if limit == 0 || !test(uint.Must(m.Eval(x))) {
		return 0
	}
	a, b := longestStreak(m, afterFeedback(m, x, -1), limit-1, shortest, test), longestStreak(m, afterFeedback(m, x, 1), limit-1, shortest, test)
	if shortest {
		return 1 + min(a, b)
	}
	return 1 + max(a, b)
}

func checkRun(t *testing.T, m *uint.Model, r *uint.Result, good func(y []float64) bool) {
	t.Helper()
	for i, p := range r.Trace.Points {
		if good(uint.Must(m.Eval(p.Input))) != r.Trace.Meets[i] {
			t.Errorf("step %d is marked wrongly: %s", i+1, r)
		}
		if i > 0 && !slices.Equal(p.Input, afterFeedback(m, r.Trace.Points[i-1].Input, p.Input[1])) {
			t.Errorf("step %d does not follow from the last: %s", i+1, r)
		}
	}
}

func TestTemporalAgreesWithEveryRun(t *testing.T) {
	const k = 5
	start, seen := []float64{1, -1, 0.125}, map[string]int{}
	for seed := range 60 {
		m, class := withHistory(onCube(random.New(seed).Stack(graph.Func{}, 3, 6, 3), uint.Argmax), 2, -1, 1), seed%3
		chosen := func(y []float64) bool { return y[class] == slices.Max(y) }
		notChosen := func(y []float64) bool { return !chosen(y) }
		from, q := uint.Near(start, 0), uint.Decides(float64(class))

		safe, want := longestStreak(m, start, k, true, notChosen), uint.Violated
		if safe == k {
			want = uint.Holds
		}
		r := settled(t, m, uint.Always(from, feedback(), uint.Not(q), k), want, uint.Discrete())
		if checkRun(t, m, r, notChosen); r.Trace.Steps > safe || r.Trace.Tight && r.Trace.Steps != safe {
			t.Errorf("seed %d: %d steps are safe, but %s", seed, safe, r)
		}
		seen[fmt.Sprint("always ", want, safe > 0)]++

		wait, want := longestStreak(m, start, k, false, notChosen), uint.Holds
		if wait == k {
			want = uint.Violated
		}
		r = settled(t, m, uint.Eventually(from, feedback(), q, k), want, uint.Discrete())
		if checkRun(t, m, r, chosen); want == uint.Holds && (r.Trace.Steps != wait+1 || !r.Trace.Tight) {
			t.Errorf("seed %d: the longest wait is %d, but %s", seed, wait, r)
		}
		seen[fmt.Sprint("eventually ", want, wait > 0)]++
	}
	if len(seen) != 6 {
		t.Errorf("not every kind of answer was seen: %v", seen)
	}
}

func TestTemporalAgreesWithZ3(t *testing.T) {
	needZ3(t)
	seen := map[uint.Verdict]int{}
	for seed := range 16 {
		m := withHistory(onCube(random.New(seed).Stack(graph.Func{}, 3, 3, 1), uint.Automatic), 2)
		step := uint.Step{Shift: []string{"h"}, Choose: map[string]uint.Interval{"noise": {Min: 0, Max: 0.25}}, Keep: []string{"x2"},
			Set: map[string]string{"h": "clip(y0 + noise)"}}
		x := []float64{0.5, 0.5, 0}
		from, q := uint.Near(x, 0.05), uint.Between("y0", uint.Must(m.Eval(x))[0]-0.4, uint.Must(m.Eval(x))[0]+0.4)
		for _, p := range []uint.Property{uint.Always(from, step, q, 3), uint.Eventually(from, step, uint.Not(q), 3)} {
			want := uint.Must(uint.Verify(m, p, uint.Using(uint.Z3))).Verdict
			settled(t, m, p, want)
			seen[want]++
		}
	}
	if seen[uint.Holds] < 3 || seen[uint.Violated] < 3 {
		t.Errorf("verdicts: %v", seen)
	}
}

func TestInductionNeedsAsManyStepsAsTheLoopRemembers(t *testing.T) {
	// The two features swap places, and the output sees only one.
	m := onCube(reluLayers(2, []float64{1, 0}, []float64{0}), uint.Automatic)
	step := uint.Step{Set: map[string]string{"x0": "0.9*x1", "x1": "0.9*x0"}}
	from := uint.Where("x0 + x1 <= 0.5 && x0 >= 0 && x1 >= 0")
	if r := settled(t, m, uint.Always(from, step, uint.Where("y0 <= 0.6"), uint.Forever), uint.Holds); r.Trace.Steps != uint.Forever {
		t.Error(r)
	}
	// Here the box around the start holds bad states, so the claim has to carry itself.
	from = uint.Where("x0 + 10*x1 <= 0.5 && x1 >= 0 && x1 - x0 <= 0.5")
	step.Set = map[string]string{"x0": "0.9*x1", "x1": "abs(x0)*1.05"}
	if r := settled(t, m, uint.Always(from, step, uint.Where("abs(y0) <= 0.51"), 6), uint.Holds); r.Trace.Steps != 6 {
		t.Error(r)
	}
	step.Set = map[string]string{"x0": "clip(0.9*x1)", "x1": "clip(x0*1.1)"}
	if r := settled(t, m, uint.Always(from, step, uint.Where("abs(y0) <= 0.51"), uint.Forever), uint.Holds); r.Trace.Induction != 2 {
		t.Error(r)
	}
}

func TestInductionAssumesNoRange(t *testing.T) {
	// The claim is true all over the feature's range, which the run leaves after more steps than are simulated.
	r := settled(t, echo(), uint.Always(uint.Between("x0", 0, 0), setting("x0 + 1/32"), uint.Where("y0 < 1.7"), uint.Forever), uint.Violated, ideal())
	if len(r.Trace.Points) != 56 || !r.Trace.Tight {
		t.Error(r)
	}
	// A value from beyond the range takes two steps to reach the output.
	m := withHistory(onCube(reluLayers(3, []float64{1, 0, 0}, []float64{0}), uint.Automatic), 3)
	step := uint.Step{Shift: []string{"h"}, Choose: map[string]uint.Interval{"h": {Min: 0, Max: 3}}}
	if r = settled(t, m, uint.Always(uint.And(), step, uint.Where("abs(y0 - 2.1) > 0.1"), uint.Forever), uint.Violated, ideal()); len(r.Trace.Points) != 4 {
		t.Error(r)
	}
}

func TestInductionDoesNotProveWhatOnlyAnUnsteadyRunBreaks(t *testing.T) {
	// The output is |x0 - x1| + |x1 - x2|, which no steady choice, as in a simulation, takes past 1.
	zigzag := reluLayers(3, []float64{1, -1, 0, 0, -1, 1, 1, -1, 0, 0, -1, 1}, make([]float64, 4), []float64{1, 1, 1, 1}, []float64{0})
	p := uint.Always(uint.Between("h", 0, 0), uint.Step{Shift: []string{"h"}}, uint.Where("y0 < 3.5"), uint.Forever)
	if r := settled(t, withHistory(onCube(zigzag, uint.Automatic), 3), p, uint.Violated); len(r.Trace.Points) != 4 || !r.Trace.Tight {
		t.Error(r)
	}
}

func TestTemporalEdges(t *testing.T) {
	q := uint.Where("y0 > 0")
	settled(t, echo(), uint.Always(uint.Where("x0 > 2"), uint.Step{}, q, 3), uint.Vacuous)
	settled(t, echo(), uint.Always(q, uint.Step{}, uint.Where("y0 > -0.5"), 1), uint.Holds)
	settled(t, echo(), uint.Always(q, uint.Step{}, uint.Where("y0 > -0.5"), 2), uint.Violated) // the environment picks x0
	settled(t, echo(), uint.Always(q, uint.Step{Keep: []string{"x0"}}, uint.And(), uint.Forever), uint.Holds)
	settled(t, echo(), uint.Eventually(q, uint.Step{}, uint.Or(), 4), uint.Violated)
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for _, p := range []uint.Property{uint.Always(q, uint.Step{}, q, uint.Forever), uint.Eventually(q, uint.Step{}, q, 3), uint.Monotone{Lower: "x0"}} {
		if r := settled(t, echo(), p, uint.Unknown, uint.Context(ended)); r.Reason != uint.Interrupted {
			t.Error(r)
		}
	}
}

func TestStepExpressions(t *testing.T) {
	m := withHistory(onCube(reluLayers(3, []float64{0, 0, 0, 0, 1, 0}, []float64{0, 1}), uint.Argmax), 2)
	for formula, want := range map[string]float64{
		"-x0 + 2*(h - 1)/4":          -3 + 2*(5-1)/4.0,
		"h[0] + h[-1] + \"x2\"":      3 + 5 + 0.5,
		"min(x0, x1, 4) + max(7, h)": 3 + 7,
		"abs(y0 - y1)":               0.5,
		"clip(x1) + clip(-x1)/4":     0.75,
		"h[argmax] + h[x2 - 2]":      5 + 3,
		"pick(argmax + 1, 1, 2, 4)":  4,
		"next(h) + next(h[0] * 2)":   9 + 10,
	} {
		chain := uint.Must(uint.Chain(m, uint.Step{Shift: []string{"h"}, Set: map[string]string{"x2": formula}}, 2, ideal()))
		if y := uint.Must(chain.Eval([]float64{3, 5, 0.5, 9})); math.Abs(y[2]-want) > 1e-12 {
			t.Errorf("%s is %v, want %v", formula, y[2], want)
		}
	}
}

func TestTemporalMistakesAreExplained(t *testing.T) {
	m := withHistory(dipping(), 2)
	for want, step := range map[string]uint.Step{
		`no feature or group "g"`:     {Shift: []string{"g"}},
		"x1 is shifted twice":         {Shift: []string{"h", "h"}},
		"in two ways":                 {Keep: []string{"x0"}, Set: map[string]string{"x0": "1"}},
		`no feature or group "nose"`:  {Choose: map[string]uint.Interval{"nose": {}}},
		"no interval to choose x0":    {Choose: map[string]uint.Interval{"x0": {Min: 1}}},
		"x0 depends on itself":        {Set: map[string]string{"x0": "next(x1)", "x1": "next(x0)"}},
		"next output is not known":    setting("next(y0)"),
		"argmax needs":                setting("argmax"),
		"column 5: the functions are": setting("1 + sqrt(2)"),
		"whole number from -2 to 1":   setting("h[2]"),
		"expected operand":            setting("1 +"),
		"finite number":               setting("1e999"),
		"joined by + - * /":           setting("x0 > 1"),
	} {
		if _, err := uint.Verify(m, uint.Always(uint.And(), step, uint.And(), 2)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
	for _, k := range []int{0, 257, uint.Forever} {
		if _, err := uint.Verify(m, uint.Eventually(uint.And(), uint.Step{}, uint.And(), k)); err == nil {
			t.Errorf("%d steps are accepted", k)
		}
	}
}

func ExampleAlways() {
	step := uint.Step{Choose: map[string]uint.Interval{"noise": {Min: -0.1, Max: 0.1}}, Set: map[string]string{"x0": "0.5*y0 + noise"}}
	r := uint.Must(uint.Verify(echo(), uint.Always(uint.Between("x0", 0, 0.1), step, uint.Where("abs(y0) <= 0.25"), uint.Forever)))
	fmt.Println(r.Verdict, "-", r.Trace)
	// Output: holds - proved for every step, by induction over 1 step
}

func ExampleEventually() {
	step := uint.Step{Set: map[string]string{"x0": "y0 / 2"}}
	r := uint.Must(uint.Verify(echo(), uint.Eventually(uint.Between("x0", 0, 1), step, uint.Where("y0 < 0.1"), 10)))
	fmt.Println(r.Verdict, "within", r.Trace.Steps)
	// Output: holds within 5
}

func ExampleChain() {
	chain := uint.Must(uint.Chain(echo(), uint.Step{Set: map[string]string{"x0": "y0 / 2"}}, 3))
	fmt.Println(chain.Eval([]float64{1}))
	// Output: [1 0.5 0.25] <nil>
}
