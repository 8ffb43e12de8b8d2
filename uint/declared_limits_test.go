package uint_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func says(t *testing.T, statement string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(statement, part) {
			t.Errorf("%q is not in %q", part, statement)
		}
	}
}

func TestAttacksKeepToTheLimits(t *testing.T) {
	m := must(models.Pensieve())(t)
	outside := func(options ...uint.Option) (attacks, count int) {
		for _, a := range must(uint.Importance(m, m.Sample(0), options...))(t).Ranking {
			for i := 0; a.Witness != nil && i < len(m.Features); i++ {
				if f, v := m.Features[i], a.Witness.Input[i]; v < f.Min || v > f.Max || f.Values != nil && !slices.Contains(f.Values, v) {
					count++
				}
			}
			if a.Witness != nil {
				attacks++
			}
		}
		return attacks, count
	}
	if attacks, count := outside(); attacks == 0 || count > 0 {
		t.Errorf("%d of %d attacks break a limit", count, attacks)
	}
	if _, count := outside(uint.Unlimited()); count < 20 {
		t.Errorf("without limits, only %d attacks break one", count)
	}
}

// request is y0 = size + 10*read + 20*write + 40*flush, for a whole size up to 9 and one operation.
func request(t *testing.T) *uint.Model {
	d := uint.Description{Tolerance: 5, Features: []uint.Feature{
		{Name: "size", Max: 9, Whole: true}, {Name: "read", OneHot: "op"}, {Name: "write", OneHot: "op"}, {Name: "flush", OneHot: "op"},
	}}
	return build(t, 4, d, func(b *graph.Builder) graph.ID { return b.Dense(b.Input(), []float64{1, 10, 20, 40}, []float64{0}) })
}

func TestOneCategoryIsOnInEveryQuestion(t *testing.T) {
	m, x := request(t), []float64{2, 1, 0, 0}
	settled(t, m, uint.Formula("true", "y0 >= 9.5 && y0 <= 49.5 && (y0 <= 29.5 || y0 >= 39.5)"), uint.Holds)
	settled(t, m, uint.Formula("true", "y0 <= 49.5"), uint.Violated, uint.Unlimited())
	settled(t, m, uint.Formula("read == 1 && write == 1", "y0 < 0"), uint.Vacuous)
	settled(t, m, uint.Always(uint.Near(x, 0), uint.Step{}, uint.Where("y0 >= 9.5 && y0 <= 49.5"), uint.Forever), uint.Holds)
	if w := must(uint.Counterfactual(m, x, uint.Where("y0 >= 30.5")))(t).Witness; !slices.Equal(w.Input, []float64{2, 0, 0, 1}) {
		t.Errorf("the counterfactual is %v", w.Input)
	}
	if ranking := must(uint.Importance(m, x))(t).Ranking; len(ranking) != 2 || ranking[1].Name != "op" || ranking[0].Witness.Input[0] != 8 {
		t.Errorf("the ranking is %+v", ranking)
	}
	wantChance(t, must(uint.Probability(m, uint.Formula("true", "y0 < 24.5")))(t), 0.5, 1e-3)
	refuses(t, "name the set, op")(uint.Verify(m, uint.Missing(x, "read")))
}

func TestAStepKeepsToTheLimits(t *testing.T) {
	rising := uint.Always(uint.Between("x0", 0, 0), setting("x0 + 0.3"), uint.Where("y0 < 1.1"), 8)
	says(t, settled(t, echo(), rising, uint.Holds).Statement, "the step keeps x0 within the limits")
	settled(t, echo(), rising, uint.Violated, uint.Unlimited())
	wide := uint.Step{Choose: map[string]uint.Interval{"x0": {Max: 5}}}
	says(t, settled(t, echo(), uint.Always(uint.And(), wide, uint.Where("y0 < 1.1"), 3), uint.Holds).Statement, "cut by limits to x0 <= 1")
}

// logged is y0 = rtt + loss, with a log in which rtt runs from 10 to 100 and loss is always 0.
func logged(t *testing.T) *uint.Model {
	d := uint.Description{Features: []uint.Feature{{Name: "rtt"}, {Name: "loss"}}, Tolerance: 200, Samples: [][]float64{{10, 0}, {100, 0}}}
	return build(t, 2, d, func(b *graph.Builder) graph.ID { return b.Sum(b.Input(), 2) })
}

func TestDataCutsNothingThatWasStated(t *testing.T) {
	m := logged(t)
	settled(t, m, uint.Formula("50 <= rtt <= 500", "y0 < 300"), uint.Violated)
	settled(t, m, uint.Perturbation(m.Sample(1), 3, "rtt"), uint.Violated)
	says(t, settled(t, m, uint.Formula("rtt >= 50", "y0 < 300"), uint.Holds).Statement, "bounds from data: rtt <= 100, loss = 0")
	wantChance(t, must(uint.Probability(m, uint.Formula("true", "y0 < 100"), uint.Normal("rtt", 100, 50)))(t), 0.5, 1e-3)
	wantChance(t, must(uint.Probability(m, uint.Formula("true", "y0 < 100"), uint.Histogram("rtt", []float64{0, 400}, []float64{1})))(t), 0.25, 1e-3)
	limited := redescribed(t, m, func(d *uint.Description) { d.Features[0].Min, d.Features[0].Max = math.Inf(-1), 200 })
	says(t, settled(t, limited, uint.Formula("50 <= rtt <= 500", "y0 < 300"), uint.Holds).Statement, "cut by limits to rtt <= 200")
}

func TestAFeatureWithNoWidthCannotBeMoved(t *testing.T) {
	m := logged(t)
	for _, p := range []uint.Property{uint.Monotone{Lower: "loss"}, uint.Perturbation(m.Sample(0), 0.1, "loss"), uint.Missing(m.Sample(0), "loss")} {
		refuses(t, "loss is 0 in all the data")(uint.Verify(m, p))
	}
	refuses(t, "loss is 0 in all the data")(uint.Boundary(m, m.Sample(0), "rtt", "loss"))
	settled(t, m, uint.Monotone{Lower: "loss", Within: uint.Between("loss", 0, 1)}, uint.Violated)
}

func TestExplanationsKeepToAGivenCondition(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 0.5}, func(b *graph.Builder) graph.ID { return b.Sum(b.Input(), 2) })
	x, given := []float64{0, 0}, uint.Given(uint.Where("abs(v) <= 0.1"))
	matches(t, "the radius", must(uint.Radius(m, x))(t).Epsilon, 0.125)
	matches(t, "the given radius", must(uint.Radius(m, x, given))(t).Epsilon, 0.2)
	matches(t, "the change", must(uint.Sensitivity(m, x, 0.25, given))(t).Together.Greatest, 0.6)
	matches(t, "the anchor", must(uint.Anchor(m, x, given))(t).Size, 1)
	r := must(uint.Counterfactual(m, x, uint.Where("y0 >= 1"), uint.Given(uint.Where("v >= 3*u")), uint.Distance(uint.LInf)))(t)
	matches(t, "the distance", r.Distance, 0.375)
	says(t, r.String(), "given v >= 3*u")
	refuses(t, "does not meet the given condition")(uint.Radius(m, []float64{0, 1}, given))
	refuses(t, "speaks of outputs")(uint.Radius(m, x, uint.Given(uint.Where("y0 < 1"))))
}
