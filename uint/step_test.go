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

const sharedCases = "../testdata/cases/"

// shaper sees the length of a queue and the last arrivals, and decides to hold or to send.
func shaper(seed int) *uint.Model {
	d := uint.Description{
		Name: "shaper", Features: []uint.Feature{{Name: "queue", Max: 20, Whole: true}, {Name: "seen", Max: 2}}, Outputs: []uint.Output{{Name: "hold"}, {Name: "send"}},
	}
	b := graph.NewBuilder(2)
	centred := b.Dense(b.Input(), []float64{0.5, 0, 0, 1}, []float64{-1, -1})
	return uint.Must(uint.ModelOfGraph(random.Finish(b, b.Inline(random.New(seed).Stack(graph.Func{}, 2, 5, 2), centred)), d, uint.UserFile, ""))
}

// In a bucket of four tokens, which the policy does not see, sending three packets takes two, and a step without gains one.
func tokenBucket() uint.Step {
	const sends = `decision == "send" && tokens >= 2`
	return uint.Step{
		State: map[string]uint.Interval{"tokens": {Min: 2, Max: 2}}, Choose: map[string]uint.Interval{"arrivals": {Max: 2}}, Whole: []string{"arrivals"},
		Set: map[string]string{
			"tokens": "ifelse(" + sends + ", tokens - 2, min(tokens + 1, 4))", "queue": "ifelse(" + sends + ", max(queue - 3, 0), queue) + arrivals", "seen": "arrivals",
		},
	}
}

type bucketState struct{ queue, seen, tokens float64 }

func (s bucketState) after(m *uint.Model, arrivals float64) bucketState {
	if y := uint.Must(m.Eval([]float64{s.queue, s.seen})); y[1] > y[0] && s.tokens >= 2 {
		return bucketState{max(s.queue-3, 0) + arrivals, arrivals, s.tokens - 2}
	}
	return bucketState{s.queue + arrivals, arrivals, min(s.tokens+1, 4)}
}

// streaks tries every run, and returns the fewest and the most steps, up to a limit, that one starts with that pass the test.
func (s bucketState) streaks(m *uint.Model, limit int, test func(bucketState) bool) (fewest, most int) {
	if limit == 0 || !test(s) {
		return 0, 0
	}
	fewest = limit
	for arrivals := range 3 {
		a, b := s.after(m, float64(arrivals)).streaks(m, limit-1, test)
		fewest, most = min(fewest, 1+a), max(most, 1+b)
	}
	return fewest, most
}

// checkBucketRun simulates a trace from its picks alone.
func checkBucketRun(t *testing.T, m *uint.Model, s bucketState, r *uint.Result, good func(bucketState) bool) {
	t.Helper()
	for i, p := range r.Trace.Points {
		if i > 0 {
			s = s.after(m, r.Trace.Picks[0].Values[i-1])
		}
		if s != (bucketState{p.Input[0], p.Input[1], r.Trace.State[0].Values[i]}) || len(p.Input) != 2 || good(s) != r.Trace.Meets[i] || len(r.Trace.Picks[0].Values) != len(r.Trace.Points)-1 {
			t.Errorf("step %d should be %v: %s", i+1, s, r)
		}
	}
}

func TestATokenBucketAgreesWithEveryRun(t *testing.T) {
	const k = 5
	start, seen := bucketState{2, 1, 2}, map[string]int{}
	conditions := []struct {
		text string
		good func(bucketState) bool
	}{
		{"queue <= 6", func(s bucketState) bool { return s.queue <= 6 }},
		{"tokens > 0 || queue < 2", func(s bucketState) bool { return s.tokens > 0 || s.queue < 2 }},
		{"tokens != 4", func(s bucketState) bool { return s.tokens != 4 }},
	}
	for seed := range 36 {
		m, c, from := shaper(seed), conditions[seed%3], uint.Near([]float64{2, 1}, 0)
		safe, longest := start.streaks(m, k, c.good)
		r := settled(t, m, uint.Always(from, tokenBucket(), uint.Where(c.text), k), map[bool]uint.Verdict{true: uint.Holds, false: uint.Violated}[safe == k])
		if checkBucketRun(t, m, start, r, c.good); r.Trace.Steps > safe || r.Trace.Tight && r.Trace.Steps != safe {
			t.Errorf("seed %d: %d steps are safe, but %s", seed, safe, r)
		}
		seen[fmt.Sprint("always ", r.Verdict)]++
		r = settled(t, m, uint.Eventually(from, tokenBucket(), uint.Not(uint.Where(c.text)), k), map[bool]uint.Verdict{true: uint.Holds, false: uint.Violated}[longest < k])
		if checkBucketRun(t, m, start, r, func(s bucketState) bool { return !c.good(s) }); longest < k && (r.Trace.Steps != longest+1 || !r.Trace.Tight) {
			t.Errorf("seed %d: the longest wait is %d, but %s", seed, longest, r)
		}
		seen[fmt.Sprint("eventually ", r.Verdict)]++
	}
	if len(seen) != 4 {
		t.Errorf("not every kind of answer was seen: %v", seen)
	}
}

func TestABucketIsNeverOverdrawn(t *testing.T) {
	from := uint.Where("queue <= 3")
	if r := settled(t, shaper(1), uint.Always(from, tokenBucket(), uint.Where("0 <= tokens <= 4"), uint.Forever), uint.Holds); r.Trace.Induction == 0 {
		t.Error(r)
	}
	careless := tokenBucket()
	careless.Set["tokens"] = "ifelse(tokens >= 1, tokens - 2, tokens + 3)"
	if r := settled(t, shaper(1), uint.Always(from, careless, uint.Where("tokens >= 0"), uint.Forever), uint.Violated); !slices.Equal(r.Trace.State[0].Values, []float64{2, 0, 3, 1, -1}) {
		t.Error(r)
	}
}

// The state and the picks are real numbers here, so runs are sampled, and Z3 is asked too.
func TestAHiddenLevelAgreesWithSimulationAndZ3(t *testing.T) {
	needZ3(t)
	const k = 3
	step := uint.Step{
		State: map[string]uint.Interval{"level": {Min: 0.25, Max: 0.5}, "leak": {Max: 0.125}}, Choose: map[string]uint.Interval{"inflow": {Max: 0.25}}, Keep: []string{"x1"},
		Set: map[string]string{"level": "ifelse(y0 + 0.5 > level, level + inflow, level/2) - leak", "x0": "next(level)/2"},
	}
	seen := map[uint.Verdict]int{}
	for seed := range 12 {
		s := random.New(seed)
		m, limit := onCube(s.Stack(graph.Func{}, 2, 3, 1), uint.Automatic), 0.51+0.03*float64(seed)
		after := func(x []float64, level, leak, inflow float64) ([]float64, float64) {
			if exactly(t, m, x)[0]+0.5 > level {
				level = 2 * (level + inflow)
			}
			return []float64{(level/2 - leak) / 2, x[1]}, level/2 - leak
		}
		p := uint.Always(uint.Where("abs(x) <= 0.2"), step, uint.Where(fmt.Sprint("level < ", limit)), k)
		r := settled(t, m, p, must(uint.Verify(m, p, uint.Using(uint.Z3), uint.RealArithmetic()))(t).Verdict, uint.RealArithmetic())
		if seen[r.Verdict]++; r.Verdict == uint.Violated {
			x, leak, level := r.Trace.Points[0].Input, r.Trace.State[0].Values[0], r.Trace.State[1].Values[0]
			for _, inflow := range r.Trace.Picks[0].Values {
				x, level = after(x, level, leak, inflow)
			}
			if level < limit-1e-12 || level < 0.25 {
				t.Errorf("seed %d: the picks lead to %v: %v", seed, level, r)
			}
			continue
		}
		for range 100 {
			first := s.Point([]float64{-0.2, -0.2, 0.25, 0}, []float64{0.2, 0.2, 0.5, 0.125})
			for x, level, n := first[:2], first[2], 1; n < k; n++ {
				if x, level = after(x, level, first[3], 0.25*math.Sqrt(s.Float64())); level >= limit {
					t.Fatalf("seed %d: a run reaches %v, but %v", seed, level, r)
				}
			}
		}
	}
	if seen[uint.Holds] < 2 || seen[uint.Violated] < 2 || len(seen) > 2 {
		t.Errorf("verdicts: %v", seen)
	}
}

func TestConditionalsAreThoseOfGo(t *testing.T) {
	// The outputs are a and b, and the model ignores op.
	d := uint.Description{Features: []uint.Feature{{Name: "a"}, {Name: "b"}, {Name: "op", Categories: []string{"read", "write"}}}, Outputs: []uint.Output{{Name: "low"}, {Name: "high"}}}
	for whole, grid := range map[bool][]float64{true: {-1, 0, 1, 2}, false: {-1, 0.75, 1, 1.25}} {
		d.Features[0].Whole, d.Features[1].Whole = whole, whole
		m := build(t, 3, d, func(b *graph.Builder) graph.ID { return b.Slice(b.Input(), 0, 2) })
		for condition, want := range map[string]func(a, b, op float64) bool{
			"a >= b":                       func(a, b, _ float64) bool { return a >= b },
			"a > b":                        func(a, b, _ float64) bool { return a > b },
			"a <= 1":                       func(a, _, _ float64) bool { return a <= 1 },
			"2*a < b + 1":                  func(a, b, _ float64) bool { return 2*a < b+1 },
			"a/2 >= 0.75":                  func(a, _, _ float64) bool { return a/2 >= 0.75 },
			"a == b || !(a != 1 && b > 0)": func(a, b, _ float64) bool { return a == b || a == 1 || b <= 0 },
			`decision == "high"`:           func(a, b, _ float64) bool { return b > a },
			`low != decision && a*b >= 0`:  func(a, b, _ float64) bool { return b > a && a*b >= 0 },
			"argmax == 0":                  func(a, b, _ float64) bool { return a >= b },
			`next(op) == "write"`:          func(_, _, op float64) bool { return op == 1 },
			"ifelse(a > 0, a, b) >= 1":     func(a, b, _ float64) bool { return a >= 1 || a <= 0 && b >= 1 },
		} {
			chain := must(uint.Chain(m, uint.Step{Keep: []string{"b", "op"}, Set: map[string]string{"a": "ifelse(" + condition + ", 7, 9)"}}, 2))(t)
			for i := range 32 {
				a, b, op := grid[i%4], grid[i/4%4], float64(i/16)
				if got := must(chain.Eval([]float64{a, b, op}))(t)[2]; (got == 7) != want(a, b, op) || got != 7 && got != 9 {
					t.Errorf("%s gives %v at a = %v, b = %v, op = %v", condition, got, a, b, op)
				}
			}
		}
	}
}

func TestAStateIsWholeOnlyWhileEveryUpdateKeepsItSo(t *testing.T) {
	// The first is whole only if the second is, which it stops being.
	step := uint.Step{State: map[string]uint.Interval{"a": {}, "b": {}}, Set: map[string]string{"a": "b", "b": "b + 0.25"}}
	if r := settled(t, echo(), uint.Always(uint.And(), step, uint.Where("a <= 0"), 3), uint.Violated); !slices.Equal(r.Trace.State[0].Values, []float64{0, 0, 0.25}) {
		t.Error(r)
	}
	step.Whole = []string{"b"} // and so is rounded
	if r := settled(t, echo(), uint.Always(uint.And(), step, uint.Where("a <= 0"), 3), uint.Holds); !strings.Contains(r.Statement, "the step keeps b") {
		t.Error(r)
	}
	// The user's own input may lie between the legal values.
	between := uint.Near([]float64{0.25}, 0)
	settled(t, withHistory(echo(), 1, 0, 1), uint.Always(between, uint.Step{Keep: []string{"x0"}}, uint.Where("x0 <= 0"), 2), uint.Violated)
}

func TestConditionsKeepTheirMeaningBesideAHiddenState(t *testing.T) {
	m, x := ramp(t), []float64{1, 0.5, 0.5}
	step := uint.Step{Keep: []string{"a", "load"}, State: map[string]uint.Interval{"s": {Min: 5, Max: 6}}}
	for _, from := range []uint.Condition{uint.Near(x, 0), uint.Near(x, 0.01), uint.Where("x <= 1"), uint.Where("s - a > 5.25")} {
		r := settled(t, m, uint.Always(from, step, uint.Where("s < 5.5"), 2), uint.Violated)
		if s := r.Trace.State[0].Values[0]; len(r.Witness.Input) != 3 || len(r.Region) > 3 || s < 5.5 || s > 6 || !strings.Contains(r.String(), "s in [5, 6]") {
			t.Error(r)
		}
	}
	settled(t, m, uint.Always(uint.Near(x, 0.01), step, uint.And(uint.SameDecision(x), uint.Near(x, 0.02)), 2), uint.Holds)
	settled(t, m, uint.Always(uint.Where("s < 4"), step, uint.Or(), 2), uint.Vacuous)
	step.Keep, step.Set = []string{"a", "load_2"}, map[string]string{"load_1": "s/8"}
	chain := must(uint.Chain(m, step, 2))(t)
	if f := chain.Features[3]; f.Name != "s" || f.Min != 5 || !slices.Equal(must(chain.Eval([]float64{1, 0, 0, 6}))(t), []float64{0, 1.5}) {
		t.Error(chain)
	}
}

func TestAStepReadsTheLabelOfAnExportedClassifier(t *testing.T) {
	for name, slow := range map[string]string{"xgboost": "1", "mlp_names": `"slow"`} {
		m := must(must(uint.Load(sharedCases + "exports/" + name + ".onnx"))(t).WithData(sharedCases + "exports/log.csv"))(t)
		step := uint.Step{
			Keep: []string{"0+1+2+3+4+5+6"}, State: map[string]uint.Interval{"streak": {}}, Set: map[string]string{"streak": "ifelse(decision == " + slow + ", streak + 1, 0)"},
		}
		seen := map[uint.Verdict]bool{}
		for _, p := range must(m.EvalAll(m.Samples[:12]))(t) {
			want := map[bool]uint.Verdict{true: uint.Violated, false: uint.Holds}[p.Decision == strings.Trim(slow, `"`)]
			seen[settled(t, m, uint.Always(uint.Near(p.Input, 0), step, uint.Where("streak < 2"), 4), want).Verdict] = true
		}
		if len(seen) != 2 {
			t.Errorf("%s gave only %v", name, seen)
		}
	}
}

func TestMistakesInAStatefulStepAreExplained(t *testing.T) {
	state := func(name string, start uint.Interval) uint.Step {
		return uint.Step{State: map[string]uint.Interval{name: start}}
	}
	setting := func(formula string) uint.Step {
		return uint.Step{State: map[string]uint.Interval{"s": {}}, Set: map[string]string{"s": formula}}
	}
	for want, step := range map[string]uint.Step{
		"queue needs another name":         state("queue", uint.Interval{}),
		"argmax needs another name":        state("argmax", uint.Interval{}),
		"needs a name of letters":          state("a+b", uint.Interval{}),
		"s cannot start in [1, 0]":         state("s", uint.Interval{Min: 1}),
		`"seen" cannot be in Whole`:        {Whole: []string{"seen"}},
		`"z"; the nearest names are s`:     {State: map[string]uint.Interval{"s": {}}, Set: map[string]string{"z": "1"}},
		"no range to clip to":              setting("clip(s)"),
		"is written ifelse":                setting("s > 1 ? 1 : 0"),
		"written ifelse(condition":         setting("if(s > 1, 1, 0)"),
		"column 8: expected a condition":   setting("ifelse(s, 1, 0)"),
		"a comparison stands in ifelse":    setting("ifelse(0 < s < 1, 1, 0)"),
		`decision is never "sned"`:         setting(`ifelse(decision == "sned", 1, 0)`),
		"have no order":                    setting(`ifelse(decision > "hold", 1, 0)`),
		"the next output is not known yet": setting(`ifelse(next(decision) == "hold", 1, 0)`),
	} {
		refuses(t, want)(uint.Verify(shaper(0), uint.Always(uint.And(), step, uint.And(), 2)))
	}
}

func TestATemporalVerdictSaysWhereItStartsAndWhatIsProved(t *testing.T) {
	m, halve := ramp(t), uint.Step{Keep: []string{"a", "load_2"}, Set: map[string]string{"load_1": "load_1/2"}}
	for _, c := range []struct {
		p     uint.Property
		wants []string
	}{
		{uint.Always(uint.Near(m.Sample(0), 0.01), halve, uint.Where("out > 0.4"), 5), []string{"violated", "from sample 0, where every feature moves", "breaks the condition at step 3, and none does sooner"}},
		{uint.Always(uint.Near([]float64{2, 0, 1}, 0), halve, uint.Where("out > 0.4"), 5), []string{"from the input (a = 2, load_2 = 0, load_1 = 1)", "meets the condition for 5 steps"}},
		{uint.Eventually(uint.Near(m.Sample(0), 0), halve, uint.Where("out < 0.4"), 5), []string{"within 3 steps, and no fewer will do"}},
		{uint.Eventually(uint.Where("a == 4"), halve, uint.Where("out < 0.4"), 5), []string{"from any input where a == 4", "misses the condition for 5 steps"}},
	} {
		text := must(uint.Verify(m, c.p))(t).String()
		if strings.Contains(text, "proved") || slices.ContainsFunc(c.wants, func(want string) bool { return !strings.Contains(text, want) }) {
			t.Errorf("want %q in\n%s", c.wants, text)
		}
	}
}
