package models_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// anyModel loads a shipped model, or one of either paper.
func anyModel(t testing.TB, name string) *uint.Model {
	t.Helper()
	load := models.Load
	if strings.Contains(name, "/") {
		testenv.Published(t)
		t.Setenv("UINTLAB_CACHE", t.TempDir())
	}
	if stem, ok := strings.CutPrefix(name, "nn4sys/"); ok {
		load, name = datasets.Model, stem
	}
	m, err := load(name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// exactly evaluates m in real arithmetic.
func exactly(m *uint.Model, x []float64) []float64 {
	return uint.Must(m.EvalAll([][]float64{x}, uint.RealArithmetic()))[0].Output
}

func goodLink(m *uint.Model) uint.Step {
	return uint.Must(models.AuroraStep(m, uint.Interval{Min: -0.01, Max: 0.01}, uint.Interval{Min: 1, Max: 1.01}, uint.Interval{Min: 1, Max: 1}))
}

func streaming(m *uint.Model, lo, hi float64) uint.Step {
	return uint.Must(models.PensieveStep(m, uint.Interval{Min: lo, Max: hi}))
}

type systemCase struct {
	name, model string
	want        uint.Verdict
	property    func(m *uint.Model) uint.Property
}

func systemCases() []systemCase {
	rising := func(*uint.Model) uint.Property { return uint.Monotone{Raise: "key"} }
	backsOff := func(m *uint.Model) uint.Property {
		return uint.Monotone{Lower: "send_ratio[-1]", Within: uint.Near(m.Sample(0), 0.05)}
	}
	class := func(m *uint.Model) uint.Property {
		return uint.Monotone{Raise: "throughput[-1]", Within: uint.Near(m.Sample(0), 0.02)}
	}
	score := func(m *uint.Model) uint.Property {
		return uint.Monotone{Raise: "throughput[-1]", Output: "4300 kbps", Within: uint.Near(m.Sample(0), 0.02)}
	}
	recovers := func(m *uint.Model) uint.Property {
		return uint.Eventually(uint.Near(m.Sample(0), 0.01), goodLink(m), uint.Where("rate > 0"), 15)
	}
	keepsRising := func(m *uint.Model) uint.Property {
		calm := uint.And(uint.Between("latency_inflation", -0.01, 0.01), uint.Between("latency_ratio", 1, 1.01), uint.Between("send_ratio", 1, 1.05))
		return uint.Always(calm, goodLink(m), uint.Where("rate > 0"), uint.Forever)
	}
	climbs := func(m *uint.Model) uint.Property {
		return uint.Eventually(uint.Near(m.Sample(0), 0.01), streaming(m, 0.45, 0.5), uint.Where("argmax == 4 || argmax == 5"), 15)
	}
	neverLowest := func(lo, hi float64) func(*uint.Model) uint.Property {
		return func(m *uint.Model) uint.Property {
			return uint.Always(uint.Near(m.Sample(0), 0.01), streaming(m, lo, hi), uint.Where("argmax != 0"), 8)
		}
	}
	return []systemCase{
		{"rising", "nn4sys/lindex", uint.Violated, rising},
		{"rising", "nn4sys/lindex_deep", uint.Violated, rising},
		{"rising", "rmi", uint.Violated, rising},
		{"backs off", "aurora", uint.Holds, backsOff},
		{"backs off", "uint/aurora0", uint.Violated, backsOff},
		{"class", "pensieve", uint.Holds, class},
		{"class", "uint/pensieve", uint.Holds, class},
		{"class anywhere", "pensieve", uint.Violated, func(*uint.Model) uint.Property { return uint.Monotone{Raise: "throughput"} }},
		{"score", "uint/pensieve", uint.Holds, score},
		{"recovers", "aurora", uint.Holds, recovers},
		{"keeps rising", "aurora", uint.Holds, keepsRising},
		{"keeps rising", "uint/aurora0", uint.Violated, keepsRising},
		{"climbs", "uint/pensieve", uint.Holds, climbs},
		{"fast link", "pensieve", uint.Holds, neverLowest(0.45, 0.5)},
		{"fast link", "uint/pensieve", uint.Holds, neverLowest(0.45, 0.5)},
		{"slow link", "pensieve", uint.Violated, neverLowest(0.05, 0.06)},
		{"slow link", "uint/pensieve", uint.Violated, neverLowest(0.07, 0.08)},
		{"link below the limits", "uint/pensieve", uint.Vacuous, neverLowest(0.05, 0.06)},
	}
}

func (c systemCase) check(t testing.TB, m *uint.Model) {
	if r := uint.Must(uint.Verify(m, c.property(m))); r.Verdict != c.want {
		t.Errorf("want %s, got %s", c.want, r)
	}
}

func TestSystemsProperties(t *testing.T) {
	for _, c := range systemCases() {
		t.Run(c.model+" "+c.name, func(t *testing.T) { c.check(t, anyModel(t, c.model)) })
	}
}

func BenchmarkSystemsProperties(b *testing.B) {
	for _, c := range systemCases() {
		b.Run(c.model+" "+c.name, func(b *testing.B) {
			m := anyModel(b, c.model)
			for b.Loop() {
				c.check(b, m)
			}
		})
	}
}

func TestPublishedIndexesHaveFallingPieces(t *testing.T) {
	for name, want := range map[string][2]int{"nn4sys/lindex": {5, 87}, "nn4sys/lindex_deep": {6, 236}} {
		c := uint.Must(uint.Verify(anyModel(t, name), uint.Monotone{Raise: "key"})).Curve
		if got := [2]int{len(c.Falling), c.Pieces}; got != want {
			t.Errorf("%s: falling and all pieces are %v, want %v", name, got, want)
		}
	}
}

// checkConstants asks of each query whether widening its first predicate, if
// that is an inequality, never lowers the estimate. It compares with a grid.
func checkConstants(t *testing.T, m *uint.Model, queries [][]float64) {
	t.Helper()
	const less, greater, constant = 3*14 + 9, 3*14 + 11, 3*14 + 12
	name, seen := m.Features[constant].Name, map[uint.Verdict]int{}
	for _, x := range queries {
		if x[less]+x[greater] == 0 {
			continue
		}
		p := uint.Monotone{Raise: name, Within: uint.Near(x, 1, name)}
		if x[greater] == 1 {
			p.Raise, p.Lower = "", name
		}
		r := uint.Must(uint.Verify(m, p, uint.Clip()))
		seen[r.Verdict]++
		var estimates []float64
		for y, step := slices.Clone(x), 0.0; step <= 50; step++ {
			y[constant] = math.Abs(x[greater] - step/50)
			estimates = append(estimates, uint.Must(m.Eval(y))[0]+1e-12*step)
		}
		if r.Verdict == uint.Holds && !slices.IsSorted(estimates) || r.Verdict == uint.Violated && r.Witness.Output[0] >= r.Reference.Output[0] {
			t.Error(r)
		}
	}
	if seen[uint.Holds] == 0 || seen[uint.Violated] == 0 || seen[uint.Unknown] > 0 {
		t.Errorf("verdicts: %v", seen)
	}
	t.Log(seen)
}

func TestCardinalityIsCheckedOnItsRealConstant(t *testing.T) {
	shipped := anyModel(t, "cardinality")
	checkConstants(t, shipped, shipped.Samples)
	m := anyModel(t, "nn4sys/mscn_128d")
	q := uint.Must(vnnlib.Read(context.Background(), uint.Must(datasets.Path("mscn_128d_1.vnnlib")), len(m.Features), 1))
	var queries [][]float64
	for _, r := range q.Regions[:60] {
		queries = append(queries, r.Lo)
	}
	checkConstants(t, m, queries)
}

func TestPensievesChoiceFeedsBack(t *testing.T) {
	for _, name := range []string{"pensieve", "uint/pensieve"} {
		m := anyModel(t, name)
		r := uint.Must(uint.Verify(m, uint.Eventually(uint.Near(m.Sample(0), 0), streaming(m, 0.2, 0.3), uint.Or(), 6)))
		if len(r.Trace.Points) != 6 {
			t.Fatal(r)
		}
		for i, p := range r.Trace.Points[:5] {
			x, next, class := p.Input, r.Trace.Points[i+1].Input, slices.Index(p.Output, slices.Max(p.Output))
			download := min(x[18+class]/next[9]/10, m.Features[17].Max)
			want := slices.Concat([]float64{m.Features[0].Values[class], min(max(x[1]-download, 0)+0.4, m.Features[1].Max)},
				x[3:10], next[9:10], x[11:18], []float64{download}, x[18:24], []float64{x[24] - 1.0/48})
			if !slices.EqualFunc(next, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
				t.Errorf("%s, step %d is\n%v, want\n%v", name, i+2, next, want)
			}
		}
	}
}

func TestStepsFitBothPapersLayouts(t *testing.T) {
	aurora, pensieve := anyModel(t, "nn4sys/aurora_small_simple"), anyModel(t, "nn4sys/pensieve_small_simple")
	if chain := uint.Must(uint.Chain(aurora, goodLink(aurora), 5)); len(chain.Features) != 30+4*3 {
		t.Error(chain)
	}
	if chain := uint.Must(uint.Chain(pensieve, streaming(pensieve, 1, 2), 5)); len(chain.Features) != 48+4 {
		t.Error(chain)
	}
	if _, err := models.PensieveStep(aurora, uint.Interval{Min: 1, Max: 2}); err == nil || !strings.Contains(err.Error(), "no group prev_bitrate") {
		t.Errorf("error %v", err)
	}
	if _, err := models.PensieveStep(pensieve, uint.Interval{Max: 2}); err == nil || !strings.Contains(err.Error(), "must be positive") {
		t.Errorf("error %v", err)
	}
}

func TestDualAndChainMatchThePublishedOnes(t *testing.T) {
	built := map[string]*uint.Model{}
	for _, size := range []string{"small", "mid", "big"} {
		m := anyModel(t, "nn4sys/aurora_"+size+"_simple")
		built["aurora_"+size+"_parallel"] = uint.Must(uint.Dual(m))
		built["aurora_"+size+"_concat"] = uint.Must(datasets.Generate(datasets.Recipe{Template: "aurora-4", Model: m, Count: 1})).Model
	}
	for name, m := range built {
		x := random.New(1).Normal(len(m.Features), 1)
		if got, want := exactly(m, x), exactly(anyModel(t, "nn4sys/"+name), x); math.Abs(got[0]-want[0]) > 1e-12 {
			t.Errorf("%s gives %v, and its rebuilt twin %v", name, want, got)
		}
	}
	compared := 0
	for _, row := range testenv.Rows(t, testenv.Reference("nn4sysbench", "instances.csv")) {
		if m := built[strings.TrimSuffix(row["onnx"][strings.LastIndex(row["onnx"], "/")+1:], ".onnx")]; m != nil {
			r := uint.Must(uint.Verify(m, uint.Spec(testenv.Published(t, "Khoury-srg/NN4SysBench", row["vnnlib"])), uint.NoMargin()))
			if compared++; r.Verdict != map[string]uint.Verdict{"sat": uint.Violated, "unsat": uint.Holds}[row["expected"]] {
				t.Errorf("want %s, got %s", row["expected"], r)
			}
		}
	}
	if compared != 60 {
		t.Errorf("%d cases were compared", compared)
	}
}

// The published chain multiplies the steps' factors on the rate, and adds each step's change to the next latency ratio.
func TestAChainOfStepsHasThePublishedChainsFactors(t *testing.T) {
	gain := float64(float32(0.025))
	chain := uint.Must(uint.Chain(anyModel(t, "nn4sys/aurora_small_simple"), uint.Step{
		Choose: map[string]uint.Interval{"given": {Min: -9, Max: 9}},
		Set:    map[string]string{"latency_ratio_10": fmt.Sprint("given + rate*", gain)},
	}, 5))
	states := append(random.New(2).Normal(150, 1), 1)
	x := slices.Clone(states[:30])
	for step, state := range slices.Collect(slices.Chunk(states[30:150], 30)) {
		x = slices.Concat(x, []float64{state[19] + float64(min(step, 1))}, state[:19], state[20:])
	}
	product := 1.0
	for _, rate := range exactly(chain, x) {
		product *= 1 + gain*rate
	}
	if want := exactly(anyModel(t, "nn4sys/aurora_small_concat"), states)[0]; math.Abs(product-want) > 1e-12 {
		t.Errorf("the product is %v, want %v", product, want)
	}
}

func ExampleAuroraStep() {
	m := uint.Must(models.Aurora())
	idle := uint.Must(models.AuroraStep(m, uint.Interval{Min: -0.01, Max: 0.01}, uint.Interval{Min: 1, Max: 1.01}, uint.Interval{Min: 1, Max: 1}))
	r := uint.Must(uint.Verify(m, uint.Eventually(uint.Near(m.Sample(0), 0.01), idle, uint.Where("rate > 0"), 15)))
	fmt.Println(r.Verdict, "within", r.Trace.Steps, "steps")
	// Output: holds within 3 steps
}

func ExamplePensieveStep() {
	m := uint.Must(models.Pensieve())
	slow := uint.Must(models.PensieveStep(m, uint.Interval{Min: 0.05, Max: 0.06}))
	r := uint.Must(uint.Verify(m, uint.Always(uint.Near(m.Sample(0), 0.01), slow, uint.Where("argmax != 0"), 8)))
	fmt.Println(r.Verdict, "at step", len(r.Trace.Points))
	// Output: violated at step 2
}
