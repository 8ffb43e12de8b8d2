package uint_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

func nearlyEqual(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(u, v float64) bool { return math.Abs(u-v) <= 1e-5 })
}

// The outputs are onnxruntime's.
func TestExportedNetworksAreEvaluatedAndProved(t *testing.T) {
	for name, want := range map[string][]float64{
		"gelu":              {1.1299479, -2.2521393},
		"gelu_new_exporter": {1.3300776, -1.5133128},
		"gru":               {0.32482547, -1.1350101},
		"lstm":              {1.4974234, -0.2706197},
		"int8_static":       {2.534264, -2.0274112},
		"masked_actions":    {0.9999937, 6.3429056e-06, 0.0},
		"selu_hardswish":    {1.7340662, -1.4183738},
		"log_probabilities": {-0.034824967, -3.374783},
	} {
		t.Run(name, func(t *testing.T) {
			m := exported(t, name)
			if got := must(m.Eval(m.Sample(0)))(t); !nearlyEqual(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
			for epsilon, verdict := range map[float64]uint.Verdict{0.02: uint.Holds, 0.1: uint.Violated} {
				if r := must(uint.Verify(m, uint.Perturbation(m.Sample(0), epsilon), uint.NoMargin()))(t); r.Verdict != verdict {
					t.Errorf("got %v", r)
				}
			}
		})
	}
}

func TestAStockPolicyDecidesByItsAction(t *testing.T) {
	m, x := must(uint.Load("../testdata/cases/odd/sb3_ppo.onnx"))(t), []float64{0.5, -1, 0.25, 2}
	if got, want := must(m.Eval(x))(t), []float64{1, 0.26348874, -0.68900156}; !nearlyEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	near := uint.Where("abs(x0 - 0.5) <= 0.01 && abs(x1 + 1) <= 0.01 && x2 == 0.25 && x3 == 2")
	if r := must(uint.Verify(m, uint.Implies(near, uint.SameDecision(x))))(t); r.Verdict != uint.Holds {
		t.Errorf("got %v", r)
	}
}

func TestAMaskedActionIsNeverChosen(t *testing.T) {
	m := exported(t, "masked_actions")
	for _, claim := range []string{"argmax != 2", "y2 == 0"} {
		if r := must(uint.Verify(m, uint.Formula("op_read >= 0", claim)))(t); r.Verdict != uint.Holds {
			t.Errorf("got %v", r)
		}
	}
}

// Both outputs are x in steps of a tenth, but the second reaches each level later.
func TestTiesOfQuantisedOutputsAreDecided(t *testing.T) {
	m := build(t, 1, uint.Description{Features: []uint.Feature{{Min: -3, Max: 3}}}, func(b *graph.Builder) graph.ID {
		levels := b.Apply(graph.Func{Kind: graph.Nearest}, b.Binary(graph.Sub, b.Feed(b.Input(), graph.Float32), b.Const(0, 0.25)))
		levels = b.Binary(graph.Min, b.Binary(graph.Max, levels, b.Const(-128)), b.Const(127))
		defer b.RoundFrom(b.Next(), graph.Float32, 0)
		return b.Binary(graph.Mul, levels, b.Const(float64(float32(0.1))))
	})
	for claim, verdict := range map[string]uint.Verdict{"y0 >= y1": uint.Holds, "argmax == 0": uint.Holds, "y0 > y1": uint.Violated, "y0 <= y1": uint.Violated} {
		if r := must(uint.Verify(m, uint.Formula("x0 >= -3", claim)))(t); r.Verdict != verdict {
			t.Errorf("got %v", r)
		}
	}
}

// gated has the state h0 and h1, of which each moves a share of the way to tanh of x or of h0, as in a GRU.
func gated(t *testing.T) *uint.Model {
	free := func(name string) uint.Feature {
		return uint.Feature{Name: name, Group: "h", Min: math.Inf(-1), Max: math.Inf(1)}
	}
	d := uint.Description{
		Features: []uint.Feature{{Name: "x", Min: -2, Max: 2}, free("h0"), free("h1")},
		Outputs:  []uint.Output{{Name: "y"}, {Name: "next0"}, {Name: "next1"}}, Tolerance: 1,
	}
	d.Features[2].Step = 1
	return build(t, 3, d, func(b *graph.Builder) graph.ID {
		defer b.RoundFrom(b.Next(), graph.Float32, 0)
		h, candidate := b.Slice(b.Input(), 1, 3), b.Apply(graph.Func{Kind: graph.Tanh}, b.Slice(b.Input(), 0, 2))
		kept := b.Apply(graph.Func{Kind: graph.Sigmoid}, b.Gather([]int32{2, 0}, b.Input()))
		next := b.Binary(graph.Add, candidate, b.Binary(graph.Mul, kept, b.Binary(graph.Sub, h, candidate)))
		return b.Concat(b.Sum(next, 2), next)
	})
}

func TestAStepCarriesAState(t *testing.T) {
	m, rest := gated(t), uint.Where("h == 0")
	step := uint.Step{Carry: map[string]string{"h0": "next0", "h1": "next1"}}
	r := must(uint.Verify(m, uint.Always(rest, step, uint.Where("y < 0.9"), 8)))(t)
	if r.Verdict != uint.Violated || len(r.Trace.Points) < 3 {
		t.Fatalf("got %v", r)
	}
	for k, p := range r.Trace.Points[1:] {
		if before := must(m.Eval(r.Trace.Points[k].Input))(t); !nearlyEqual(p.Input[1:], before[1:]) {
			t.Errorf("step %d does not follow from the last: %v", k+2, r)
		}
	}
	// The state never passes tanh(2) and the tanh of that, whose sum is 1.71.
	if r := must(uint.Verify(m, uint.Always(rest, step, uint.Where("y < 1.75"), uint.Forever)))(t); r.Verdict != uint.Holds {
		t.Errorf("got %v", r)
	}
	if r := must(uint.Verify(m, uint.Always(rest, step, uint.Where("y < 1.6"), uint.Forever), uint.TimeLimit(time.Second)))(t); r.Verdict == uint.Holds {
		t.Errorf("got %v", r)
	}
	step.Choose = map[string]uint.Interval{"x": {Min: 1, Max: 2}}
	if r := must(uint.Verify(m, uint.Eventually(rest, step, uint.Where("h0 > 0.3"), 5)))(t); r.Verdict != uint.Holds || r.Trace.Steps < 3 {
		t.Errorf("got %v", r)
	}
}

func TestAStateIsCarriedWholeOrNotAtAll(t *testing.T) {
	m := exported(t, "actor_critic")
	for want, step := range map[string]uint.Step{
		"their sizes are 7 and 3": {Carry: map[string]string{"input": "logits"}},
		"which is no output":      {Carry: map[string]string{"load": "queue_depth"}},
		"in two ways":             {Carry: map[string]string{"load": "value"}, Keep: []string{"load"}},
		"use Carry":               {Set: map[string]string{"input": "logits"}},
	} {
		if _, err := uint.Chain(m, step, 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	d := m.Description()
	for i := 4; i < 7; i++ {
		d.Features[i].Group, d.Features[i].Step = "op", i-4
	}
	chain := must(uint.Chain(must(m.Describe(d))(t), uint.Step{Carry: map[string]string{"op": "logits"}, Keep: []string{"size_bytes", "queue_depth", "prev_lat_us", "load"}}, 2, uint.Unlimited()))(t)
	first := must(m.Eval(m.Sample(0)))(t)
	want := slices.Concat(first, must(m.Eval(slices.Concat(m.Sample(0)[:4], first[:3])))(t))
	if got := must(chain.Eval(m.Sample(0)))(t); !nearlyEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
