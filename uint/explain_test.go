package uint_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

// encloses checks a bracket on a number that is known exactly.
func encloses(t *testing.T, what string, got uint.Bracket, want float64) {
	t.Helper()
	if matches(t, what, got, want); got.Lower > want || got.Upper < want {
		t.Errorf("%s is %v, outside [%v, %v]", what, want, got.Lower, got.Upper)
	}
}

func TestImportanceRanksAndMayFindNoAttack(t *testing.T) {
	m := ramp(t)
	got := must(uint.Importance(m, m.Sample(0), ideal(uint.MaxEpsilon(8))))(t)
	if names := []string{got.Ranking[0].Name, got.Ranking[1].Name, got.Ranking[2].Name}; !slices.Equal(names, []string{"a", "load_1", "load_2"}) {
		t.Fatalf("the ranking is %v", names)
	}
	encloses(t, "a's power", got.Ranking[0].Epsilon, 0.0625)
	encloses(t, "load_1's power", got.Ranking[1].Epsilon, 0.125)
	matches(t, "the joint power", got.Together.Epsilon, 0.25/6)
	if none := got.Ranking[2]; none.Epsilon != (uint.Bracket{Lower: 8, Upper: math.Inf(1)}) || !strings.Contains(got.String(), "none up to 8") {
		t.Errorf("got %v", got)
	}
	if clipped := must(uint.Radius(m, m.Sample(0), ideal(uint.Features("load_2"), uint.Clip())))(t); !math.IsInf(clipped.Epsilon.Lower, 1) {
		t.Errorf("got %v", clipped)
	}
	encloses(t, "the discrete radius", must(uint.Radius(m, m.Sample(0), ideal(uint.Features("a"), uint.Discrete())))(t).Epsilon, 0.25)
}

func TestRadiusIsSoundFarFromTheOrigin(t *testing.T) {
	d := uint.Description{Features: []uint.Feature{{Min: 1 << 20, Max: 1<<20 + 3}}, Tolerance: 0.75}
	m := build(t, 1, d, func(b *graph.Builder) graph.ID { return b.Binary(graph.Sub, b.Input(), b.Const(1<<20)) })
	encloses(t, "the radius", must(uint.Radius(m, []float64{1<<20 + 1}, ideal()))(t).Epsilon, 0.25)
}

func TestSensitivityAndRangesFindBothExtremes(t *testing.T) {
	m := ramp(t)
	got := must(uint.Sensitivity(m, m.Sample(0), 0.5, ideal()))(t)
	encloses(t, "the least change", got.Changes[0].Least, -1) // the ramp ends at zero
	encloses(t, "the greatest change", got.Changes[0].Greatest, 2)
	encloses(t, "the greatest joint change", got.Together.Greatest, 3)
	outputs := must(uint.OutputRange(m, uint.Where("a + 4*load_1 <= 3 && a >= 2"), ideal()))(t)
	encloses(t, "the least output", outputs.Outputs[0].Least, 1)
	encloses(t, "the greatest output", outputs.Outputs[0].Greatest, 2)
	if empty := must(uint.OutputRange(m, uint.Where("a > 9")))(t); !empty.Empty || outputs.Empty {
		t.Errorf("got %v and %v", empty, outputs)
	}
}

func TestCounterfactualKeepsToItsLimits(t *testing.T) {
	m := ramp(t)
	x, higher := m.Sample(0), uint.Where("out >= 1.5")
	for name, c := range map[string]struct {
		options []uint.Option
		want    float64
		changed []int
	}{
		"by range":     {nil, 0.125, []int{0}},
		"frozen":       {[]uint.Option{uint.Frozen("a")}, 0.25, []int{2}},
		"one way":      {[]uint.Option{uint.OnlyDown("a"), uint.OnlyUp("load")}, 0.25, []int{2}},
		"discrete":     {[]uint.Option{uint.Discrete(), uint.Features("a")}, 0.25, []int{0}},
		"by deviation": {[]uint.Option{uint.Distance(uint.L1MAD), uint.Frozen("a")}, 8, []int{2}},
		"greatest":     {[]uint.Option{uint.Distance(uint.LInf), uint.Frozen("load_2")}, 0.5 / 6, []int{0, 2}},
	} {
		got := must(uint.Counterfactual(m, x, higher, ideal(c.options...)))(t)
		if matches(t, name, got.Distance, c.want); !slices.Equal(slices.Sorted(slices.Values(got.Changed)), c.changed) || got.Witness.Output[0] < 1.5 {
			t.Errorf("%s: got %v", name, got)
		}
	}
	for _, options := range [][]uint.Option{{uint.OnlyDown("a", "load")}, {uint.Frozen("a+load")}, {uint.Features("load_2"), uint.Distance(uint.LInf)}} {
		if got := must(uint.Counterfactual(m, x, higher, ideal(options...)))(t); !math.IsInf(got.Distance.Lower, 1) || got.Reason != uint.Settled {
			t.Errorf("want a proof that there is none, but got %v", got)
		}
	}
	encloses(t, "the distance to itself", must(uint.Counterfactual(m, x, uint.SameDecision(x), ideal()))(t).Distance, 0)
}

func TestAnchorsAreLeastAmongAllSubsets(t *testing.T) {
	for seed := range uint64(40) {
		m := randomClassifier(t, seed)
		x, least := m.Sample(0), 3
		for pinned := range 7 {
			features := slices.DeleteFunc([]int{0, 1, 2}, func(i int) bool { return pinned>>i&1 == 0 })
			if must(uint.Verify(m, uint.Missing(x, unpinned(m, features)...)))(t).Verdict == uint.Holds {
				least = min(least, len(features))
			}
		}
		got := must(uint.Anchor(m, x))(t)
		encloses(t, "the size", got.Size, float64(least))
		eachPinIsNeeded(t, m, got)
	}
}

func TestAnchorRangesHoldAndCannotBeWidened(t *testing.T) {
	models := []*uint.Model{ramp(t)}
	for seed := range uint64(20) {
		models = append(models, randomClassifier(t, seed))
	}
	for _, m := range models {
		x := m.Sample(0)
		got := must(uint.AnchorRanges(m, x, ideal()))(t)
		holds := func(spans []uint.Span) bool {
			var box []uint.Condition
			for _, s := range spans {
				box = append(box, uint.Between(m.Features[s.Feature].Name, s.Min, s.Max))
			}
			return must(uint.Verify(m, uint.Implies(uint.And(box...), uint.SameDecision(x)), ideal()))(t).Verdict == uint.Holds
		}
		if !holds(got.Spans) || got.Reason != uint.Settled || got.Covered == 0 {
			t.Fatalf("the box is not proved: %v", got)
		}
		for k, s := range got.Spans {
			f, lower, higher := m.Features[s.Feature], slices.Clone(got.Spans), slices.Clone(got.Spans)
			lower[k].Min -= 1.1e-4 * (f.Max - f.Min)
			higher[k].Max += 1.1e-4 * (f.Max - f.Min)
			if s.Min > f.Min && (s.Below == nil || holds(lower)) || s.Max < f.Max && (s.Above == nil || holds(higher)) {
				t.Errorf("%s can be widened: %v", f.Name, got)
			}
		}
	}
	if got := must(uint.AnchorRanges(models[0], models[0].Sample(0), ideal()))(t); got.Covered != 2 || got.Samples != 3 {
		t.Errorf("want 2 of 3 samples covered: %v", got)
	}
}

func TestBoundaryPolygonsHoldTheirDecision(t *testing.T) {
	for seed := range uint64(10) {
		m := randomClassifier(t, seed)
		got, total := must(uint.Boundary(m, m.Sample(0), "x2", "x0", uint.Window("x0", -3, 2)))(t), 0.0
		for class, area := range got.Areas {
			total += area.Share.Lower
			for _, polygon := range area.Polygons {
				inside := m.Sample(0)
				inside[2], inside[0] = 0, 0
				for _, corner := range polygon {
					inside[2] += corner[0] / float64(len(polygon))
					inside[0] += corner[1] / float64(len(polygon))
				}
				if y := must(m.Eval(inside))(t); y[class] < slices.Max(y)-1e-12 {
					t.Errorf("seed %d: %v is given to class %d, but has the outputs %v", seed, inside, class, y)
				}
			}
		}
		if total > 1 || got.Pieces == 0 || total < 1-agreement && got.Share.Upper-got.Share.Lower < agreement {
			t.Errorf("seed %d: the shares add up to %v: %v", seed, total, got)
		}
	}
}

func TestCurvedBoundaryIsBracketed(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 0.25}, func(b *graph.Builder) graph.ID {
		return b.Sum(b.Apply(graph.Func{Kind: graph.Pow, Param: 2}, b.Input()), 2)
	})
	got := must(uint.Boundary(m, []float64{0, 0}, "u", "v"))(t)
	if disc := math.Pi / 16; got.Share.Lower > disc || got.Share.Upper < disc || got.Share.Upper-got.Share.Lower > 0.0101 || len(got.Undecided) == 0 {
		t.Errorf("want a disc of share %v, but got %v", disc, got)
	}
}
