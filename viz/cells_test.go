package viz

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

func TestShownNumbersStayTrue(t *testing.T) {
	m, x := toy()
	run, given := uint.Run{Model: m.Info}, uint.Point{Input: x}
	found := &uint.Point{Input: []float64{0.50000001, 0.5, 0.5}}
	wide, proved := uint.Bracket{Lower: 0.1239999, Upper: 0.7650001}, uint.Interval{Min: 0.1234561, Max: 0.7654329}
	attack := uint.Attack{Epsilon: wide, Reason: uint.TimedOut}
	failing := &uint.TableOutcome{Excess: []uint.Bracket{wide}, Failures: []uint.Failure{{}}}
	for _, c := range []struct {
		value           any
		extension, want string
	}{
		{uint.Result{Outcome: uint.Outcome{Margin: uint.Bracket{Lower: wide.Lower, Upper: math.Inf(1)}}}, ".html", "at least 0.123999"},
		{uint.Result{Outcome: uint.Outcome{Margin: uint.Bracket{Lower: math.Inf(-1), Upper: wide.Upper}}}, ".html", "at most 0.765001"},
		{uint.Result{Run: run, Outcome: uint.Outcome{Witness: found}}, ".html", ">0.50000001<"},
		{uint.Result{Run: run, Outcome: uint.Outcome{Region: []uint.Interval{proved}}}, ".md", "0.123457, 0.765432"},
		{uint.Result{Outcome: uint.Outcome{Table: failing}}, ".md", " 0.123999 |"},
		{uint.CounterfactualResult{Run: run, Reference: given, Witness: found, Changed: []int{0}}, ".md", "0.50000001"},
		{uint.CounterfactualResult{Run: run, Reference: given, Witness: found, Changed: []int{0}}, ".tex", `$\approx$0.5 & 1e-8`},
		{uint.ImportanceResult{Together: attack}, ".tex", "{[}0.123999, 0.765001{]}"},
		{uint.ImportanceResult{Together: attack}, ".csv", "0.1239999,0.7650001"},
		{uint.ImportanceResult{Together: attack}, ".svg", ">0.123 to 0.766<"},
		{uint.RangeResult{Run: run, Outputs: []uint.Extremes{{Least: wide, Greatest: wide}}}, ".svg", ">0.123 to 0.766<"},
		{uint.AnchorRangesResult{Run: run, Reference: given, Spans: []uint.Span{{Interval: proved}}}, ".md", "0.123457, 0.765432"},
		{uint.ProbabilityResult{Holds: uint.Bracket{Lower: 0.9999999, Upper: 0.9999999}}, ".md", " 99.99999% |"},
		{[]uint.Bracket{wide, {Lower: 1.0 / 3, Upper: 1.0 / 3}}, ".tex", `$\approx$0.333333`},
	} {
		wantParts(t, saved(t, c.value, c.extension), c.want)
	}
}

func TestValuesOfTheCatalogueShowAsCards(t *testing.T) {
	m, _ := toy()
	card := models.Card{Model: hostile, Task: "sorting", Baseline: "FIFO", Scores: []models.Score{{Measure: "time", Learned: 2, Baseline: 1}}}
	for _, v := range []any{&card, &models.Playback{Card: card}} {
		wantParts(t, wellFormed(t, uint.Must(htmlOf(v))), "sorting", "FIFO wins on: time", hostile)
		wantParts(t, saved(t, v, ".csv"), "measure,learned,FIFO,\ntime,2,1,0\n")
	}
	repaired := &models.Repaired{Model: m, Result: &uint.Result{}, Rounds: []models.Round{{Verdict: uint.Violated, Counterexamples: 3}}}
	wantParts(t, saved(t, repaired, ".csv"), "0,violated,3,0\n")
}

func htmlOf(v any) (string, error) {
	html, _, err := render(v)
	return html, err
}

func TestASweepOfThousandsOfRowsCanBeSaved(t *testing.T) {
	s := uint.Sweep{RowLabels: slices.Repeat([]string{"row"}, 5000), ColumnLabels: []string{"a", "b"}, Cells: []uint.Cell{{Row: 4999}}}
	wantParts(t, saved(t, s, ".svg"), "unknown")
}
