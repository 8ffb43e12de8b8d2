package uint_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

func TestEnginesAgreeOnASampleOfTheAuroraRows(t *testing.T) {
	needZ3(t)
	rng, finished, asked := rand.New(rand.NewPCG(1, 2)), 0, 0
	for _, file := range []string{"adversarial_aurora.csv", "missing_aurora.csv", "missing_aurora_pairs.csv"} {
		rows := referenceRows(t, file)
		for range 4 {
			r := rows[rng.IntN(len(rows))]
			got := must(uint.Verify(r.m, r.property(t), ideal(uint.Using(uint.Z3), uint.NoMargin(), uint.TimeLimit(5*time.Second))))(t)
			if asked++; got.Reason == uint.TimedOut {
				continue
			}
			if finished++; got.Verdict != must(uint.Verify(r.m, r.property(t), ideal()))(t).Verdict {
				t.Errorf("%s, %s: the native engine disagrees with %v", file, r.name, got)
			}
		}
	}
	if 3*finished < 2*asked {
		t.Errorf("z3 finished only %d of %d", finished, asked)
	}
}

// brackets gives one example of each explanation of x, in which the named features move.
func brackets(t *testing.T, m *uint.Model, target uint.Condition, engine uint.Engine, a, b string) map[string]uint.Bracket {
	x, using, moved := m.Sample(0), uint.Using(engine), uint.Features(a, b)
	return map[string]uint.Bracket{
		"margin":         must(uint.Verify(m, uint.Perturbation(x, 0.05, a, b), ideal(using, uint.ExactMargin())))(t).Margin,
		"importance":     must(uint.Importance(m, x, ideal(using, moved, uint.Clip())))(t).Ranking[0].Epsilon,
		"sensitivity":    must(uint.Sensitivity(m, x, 0.01, ideal(using, moved)))(t).Together.Greatest,
		"anchor":         must(uint.Anchor(m, x, ideal(using, moved)))(t).Size,
		"counterfactual": must(uint.Counterfactual(m, x, target, ideal(using, moved)))(t).Distance,
		"boundary":       must(uint.Boundary(m, x, a, b, ideal(using)))(t).Share,
	}
}

func agree(t *testing.T, native, z3 map[string]uint.Bracket) {
	t.Helper()
	for name, a := range native {
		b := z3[name]
		if a != b && !(a.Lower <= b.Upper && b.Lower <= a.Upper && b.Upper-b.Lower <= agreement && a.Upper-a.Lower <= agreement) {
			t.Errorf("%s: the native engine has [%v, %v], and z3 [%v, %v]", name, a.Lower, a.Upper, b.Lower, b.Upper)
		}
	}
}

func TestEnginesAgreeOnEachExplanationOfAurora(t *testing.T) {
	needZ3(t)
	m := published(t, "aurora0")
	explain := func(e uint.Engine) map[string]uint.Bracket { return brackets(t, m, uint.Decides(2.5), e, "0", "1") }
	agree(t, explain(uint.Native), explain(uint.Z3))
}

func TestEnginesAgreeOnRandomNetworks(t *testing.T) {
	needZ3(t)
	for seed := range uint64(2) {
		m := randomClassifier(t, seed)
		explain := func(e uint.Engine) map[string]uint.Bracket {
			return brackets(t, m, uint.Not(uint.SameDecision(m.Sample(0))), e, "x0", "x2")
		}
		agree(t, explain(uint.Native), explain([]uint.Engine{uint.Z3, uint.PlainZ3}[seed%2]))
	}
}

func TestEnginesAgreeOnAnchorRanges(t *testing.T) {
	needZ3(t)
	m := ramp(t)
	native, z3 := must(uint.AnchorRanges(m, m.Sample(0), ideal()))(t), must(uint.AnchorRanges(m, m.Sample(0), ideal(uint.Using(uint.Z3))))(t)
	for k, s := range native.Spans {
		if other := z3.Spans[k]; max(s.Min-other.Min, other.Min-s.Min, s.Max-other.Max, other.Max-s.Max) > 1e-3 {
			t.Errorf("the engines differ:\n%v\n%v", native, z3)
		}
	}
}

func TestZ3ShowsItsFormulaAndRefusesCurves(t *testing.T) {
	m := ramp(t)
	stable := uint.Perturbation(m.Sample(0), 0.01)
	pruned, plain := must(uint.SMTLIB(m, stable, ideal()))(t), must(uint.SMTLIB(m, stable, ideal(uint.Using(uint.PlainZ3))))(t)
	if !strings.Contains(plain, "(ite ") || strings.Contains(pruned, "(ite ") || !strings.Contains(pruned, "(check-sat") {
		t.Errorf("only the plain formula should have the stable ReLU:\n%s\n%s", plain, pruned)
	}
	curved := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID {
		return b.Sum(b.Apply(graph.Func{Kind: graph.Tanh}, b.Input()), 2)
	})
	refuses(t, "tanh")(uint.SMTLIB(curved, uint.Formula("true", "y0 < 1"), ideal()))
}
