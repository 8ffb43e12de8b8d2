package uint_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/uint"
)

func (r row) property(t testing.TB) uint.Property {
	if r.cells["epsilon"] == "" {
		return uint.Missing(r.x, r.features()...)
	}
	return uint.Perturbation(r.x, r.number(t, "epsilon"), r.features()...)
}

// verdictMatches checks the verdict in a column, if the row has one.
func (r row) verdictMatches(t *testing.T, column string, options ...uint.Option) *uint.Result {
	t.Helper()
	if r.cells[column] == "" {
		return nil
	}
	got := must(uint.Verify(r.m, r.property(t), ideal(options...)))(t)
	if got.Verdict.String() != r.cells[column] {
		t.Fatalf("%s is %s, but got %v", column, r.cells[column], got)
	}
	if got.Verdict == uint.Violated {
		decidesOtherwise(t, r.m, got.Reference, got.Witness, got.Region)
	}
	return got
}

func TestRobustnessMatchesTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		if r.cells["max_violation"] == "" {
			r.verdictMatches(t, "verdict", uint.NoMargin())
		} else {
			got := r.verdictMatches(t, "verdict", uint.ExactMargin())
			matches(t, "the margin", got.Margin, -r.number(t, "max_violation"))
		}
		r.verdictMatches(t, "verdict_clipped", uint.Clip(), uint.NoMargin())
		r.verdictMatches(t, "verdict_discrete", uint.Discrete(), uint.NoMargin())
	}, "adversarial_aurora.csv", "adversarial_pensieve.csv", "missing_aurora.csv", "missing_aurora_pairs.csv", "missing_pensieve.csv")
}

func TestBaselineQueriesMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) { r.verdictMatches(t, "exact_verdict") }, "z3_baseline.csv")
}

// extremeValues reads the box of a row.
func (r row) extremeValues() map[string]uint.Interval {
	features := strings.Join(r.features(), "+")
	if r.cells["model"] != "pensieve" {
		return map[string]uint.Interval{features: {Min: 0.99, Max: 1}}
	}
	top := 0.541
	if strings.Contains(r.cells["box"], "upper bound") {
		top = math.Inf(1)
	}
	return map[string]uint.Interval{
		"prev_bitrate": {Min: math.Inf(-1), Max: 1850.0 / 4300}, "buffer": {Min: 0.4, Max: 0.4}, features: {Min: 0.54, Max: top},
	}
}

func TestExtremeValuesMatchTheReference(t *testing.T) {
	claims := map[string]struct {
		formula string
		broken  func(y []float64) bool
	}{
		"y >= 0":     {"rate >= 0", func(y []float64) bool { return y[0] < 0 }},
		"|y| >= 0.5": {"abs(rate) >= 0.5", func(y []float64) bool { return math.Abs(y[0]) < 0.5 }},
		"argmax = 3": {"argmax == 3", func(y []float64) bool { return max(y[0], y[1], y[2], y[4], y[5]) > y[3] }},
	}
	eachRow(t, func(t *testing.T, r row) {
		claim := claims[r.cells["property"]]
		got := must(uint.Verify(r.m, uint.Extreme(r.extremeValues(), claim.formula), ideal(uint.Discrete(), uint.NoMargin())))(t)
		if got.Verdict.String() != r.cells["verdict"] || !claim.broken(exactly(t, r.m, got.Witness.Input)) {
			t.Fatalf("want %s, but got %v", r.cells["verdict"], got)
		}
		if r.cells["y_min"] != "" {
			outputs := must(uint.OutputRange(r.m, uint.Between(r.cells["group"], 0.99, 1), ideal(uint.TimeLimit(5*time.Minute))))(t).Outputs
			matches(t, "the least output", outputs[0].Least, r.number(t, "y_min"))
			matches(t, "the greatest output", outputs[0].Greatest, r.number(t, "y_max"))
		}
	}, "extreme_values.csv")
}

func TestFigure4SlicesMatchTheReference(t *testing.T) {
	eachRow(t, func(t *testing.T, r row) {
		from, to := r.number(t, "x1_same_from"), r.number(t, "x1_same_to")
		slice := append([]float64{r.number(t, "x0"), from/2 + to/2}, r.x[2:]...)
		width := r.m.Features[1].Max - r.m.Features[1].Min
		for end, way := range map[float64]uint.Option{from: uint.OnlyDown("1"), to: uint.OnlyUp("1")} {
			got := must(uint.Counterfactual(r.m, slice, uint.Not(uint.SameDecision(r.x)), ideal(uint.Features("1"), way)))(t)
			if math.Abs(end-r.m.Features[1].Max) < 1e-8 && math.IsInf(got.Distance.Lower, 1) {
				continue // the slice reaches the end of the range
			}
			matches(t, "the way to an end", uint.Bracket{Lower: got.Distance.Lower * width, Upper: got.Distance.Upper * width}, math.Abs(end-slice[1]))
		}
	}, "figure4_slices.csv")
}
