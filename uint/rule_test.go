package uint_test

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

// exported loads one of the models of a log of disk requests.
func exported(t *testing.T, name string) *uint.Model {
	const folder = "../testdata/cases/exports/"
	return must(must(uint.Load(folder + name + ".onnx"))(t).WithData(folder + "log.csv"))(t)
}

func redescribed(t *testing.T, m *uint.Model, edit func(d *uint.Description)) *uint.Model {
	d := m.Description()
	edit(&d)
	return must(m.Describe(d))(t)
}

func TestTheDecisionIsTheLabel(t *testing.T) {
	for name, classes := range map[string][]string{"mlp_names": {"fair", "fast", "slow"}, "mlp_tiers": {"1", "2", "3"}} {
		m := exported(t, name)
		at := must(m.EvalAll(m.Samples[:1]))(t)[0]
		scores := at.Output[len(at.Output)-3:]
		class := slices.Index(scores, slices.Max(scores))
		if !slices.Equal(m.Classes, classes) || at.Decision != classes[class] {
			t.Fatalf("%s has the classes %v, and decides %+v", name, m.Classes, at)
		}
		for claim, want := range map[string]uint.Verdict{
			`decision == "` + at.Decision + `"`: uint.Holds, `output_label != "` + at.Decision + `"`: uint.Violated,
			"argmax == " + "012"[class:class+1]: uint.Holds,
		} {
			settled(t, m, uint.Implies(uint.Near(at.Input, 1e-5), uint.Where(claim)), want)
		}
		if w := must(uint.Radius(m, at.Input))(t).Witness; w.Decision == at.Decision || !slices.Contains(classes, w.Decision) {
			t.Errorf("%s: the attack gives %q", name, w.Decision)
		}
	}
	tiers := exported(t, "mlp_tiers")
	settled(t, tiers, uint.Implies(uint.Near(tiers.Sample(0), 0), uint.Decides(2)), uint.Holds)
	refuses(t, "its labels are 1, 2, 3")(uint.Counterfactual(tiers, tiers.Sample(0), uint.Decides(0)))
}

func TestSeveralTensorsAreNotGuessedAt(t *testing.T) {
	m := exported(t, "actor_critic")
	x := m.Sample(0)
	refuses(t, `"logits" (3 values), "value" (1 value): choose`)(uint.Radius(m, x))
	settled(t, m, uint.Implies(uint.Near(x, 0), uint.Where("value > 19 && logits < 1")), uint.Holds)
	actor := redescribed(t, m, func(d *uint.Description) { d.Decider = "logits" })
	if r := must(uint.Radius(actor, x))(t); r.Reference.Decision != "y1" || r.Witness.Decision == "y3" {
		t.Error(r)
	}
}

func TestAToleranceAppliesToEachOutput(t *testing.T) {
	m := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Input() })
	p := uint.Perturbation([]float64{0.9, 0}, 0.1, "v")
	settled(t, m, p, uint.Holds)
	settled(t, m, p, uint.Violated, uint.Tolerance(0.1))
	settled(t, redescribed(t, m, func(d *uint.Description) { d.Tolerance = 0.1 }), p, uint.Violated)
	refuses(t, "both the rule argmax and a tolerance")(uint.Verify(redescribed(t, m, func(d *uint.Description) { d.Rule, d.Tolerance = uint.Argmax, 0.1 }), p))
}

func TestAThresholdDecidesOneScore(t *testing.T) {
	sigmoid := func(b *graph.Builder) graph.ID {
		return b.Apply(graph.Func{Kind: graph.Sigmoid}, b.Slice(b.Input(), 0, 1))
	}
	m := squareOf(t, uint.Description{Rule: uint.AboveThreshold}, sigmoid)
	r := must(uint.Radius(m, []float64{0.5, 0}))(t)
	if encloses(t, "the radius", r.Epsilon, 0.25); r.Reference.Decision != "y0 > 0.5" || r.Witness.Decision != "y0 <= 0.5" {
		t.Error(r)
	}
	settled(t, squareOf(t, uint.Description{Threshold: 0.9}, sigmoid), uint.Implies(uint.And(), uint.Decides(0)), uint.Holds)
}

func TestOfTiedScoresTheFirstWins(t *testing.T) {
	m := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID { return b.Apply(graph.Func{}, b.Input()) })
	settled(t, m, uint.Formula("u <= 0 && v <= -0.1", "argmax == 0"), uint.Holds)
	settled(t, m, uint.Formula("u <= -0.5 && v >= u + 0.1", "argmax == 1"), uint.Violated)
	settled(t, m, uint.Missing([]float64{-0.5, 0.5}, "v"), uint.Violated)
}
