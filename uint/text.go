package uint

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/uintlab/uintlab/internal/support/decimal"
)

// A page collects the lines of a result. Tabs align columns.
type page struct{ lines []string }

func (p *page) add(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// rows adds n indented rows, or as many as fit a screen.
func (p *page) rows(n int, row func(i int) string) {
	for i := range min(n, screen) {
		p.add("  %s", row(i))
	}
	if n > screen {
		p.add("  and %d more", n-screen)
	}
}

// end closes the page with what was left open, and with the model that it is about.
func (p *page) end(r Run, reason Reason) string {
	if reason != Settled {
		p.add("not finished: %s", reason)
	}
	if r.Scope != "" {
		p.add("inputs: %s", r.Scope)
	}
	p.add("model %s (%s), %s", r.Model.Name, r.Model.Origin, r.Method())
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(aligned, strings.Join(p.lines, "\n"))
	_ = aligned.Flush() // a Builder does not fail
	return text.String()
}

// orIncomplete is deferred by the String of a result, which may be nil, or have fields that a user has changed.
func orIncomplete(text *string) {
	if recover() != nil {
		*text = "an incomplete result"
	}
}

// changes lists the features in which to differs from from. A witness keeps every digit, or it might not replay.
func (p *page) changes(info Info, features []int, from, to []float64) {
	p.rows(len(features), func(k int) string {
		i := features[k]
		return fmt.Sprintf("%s\t%s → %s", info.Features[i].Name, number(from[i]), decimal.Exact(to[i]))
	})
}

// String gives the verdict, the property, the margin and any witness.
func (r *Result) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("%s: %s", r.Verdict, r.Statement)
	switch r.Verdict {
	case Vacuous:
		p.add("no input is in the region, so this says nothing about the model")
	case Unknown:
		p.add("why: %s", r.Why())
	}
	if m := r.Margin; m.Lower != 0 && !notFinite(m.Lower) || m.Upper != 0 && !notFinite(m.Upper) {
		p.add("margin: %s", m)
	}
	if r.Trace != nil {
		r.Trace.describe(&p)
	} else if r.Witness != nil {
		r.witness(&p)
	}
	if r.Curve != nil {
		r.Curve.describe(&p, r.Reference)
	}
	if r.Table != nil {
		r.Table.describe(&p)
	}
	p.rows(len(r.Parts), func(i int) string { return fmt.Sprintf("%s:\t%s", r.Parts[i].Verdict, r.Parts[i].Statement) })
	return p.end(r.Run, Settled)
}

func (r *Result) witness(p *page) {
	x := r.Witness.Input
	p.add("counterexample, which gives %s:", r.Witness.Decision)
	features := slices.DeleteFunc(firstN(len(x)), func(i int) bool {
		if r.Reference != nil {
			return r.Reference.Input[i] == x[i]
		}
		return r.Region != nil && r.Region[i].Min == r.Region[i].Max
	})
	if r.Reference != nil {
		p.changes(r.Model, features, r.Reference.Input, x)
		return
	}
	p.rows(len(features), func(k int) string { return r.Model.Features[features[k]].Name + "\t" + decimal.Exact(x[features[k]]) })
}

// String counts the verdicts, and shows a sign for each cell.
func (s *Sweep) String() (text string) {
	defer orIncomplete(&text)
	var p page
	var counts []string
	for _, v := range []Verdict{Holds, Violated, Vacuous, Unknown} {
		if n := s.Count(v); n > 0 || v == Holds {
			counts = append(counts, fmt.Sprintf("%d %s (%s)", n, v, v.sign()))
		}
	}
	p.add("%s: %s", s.Title, joined(counts))
	if len(s.ColumnLabels) > 1 {
		p.add("columns: %s %s", s.ColumnHeading, list(s.ColumnLabels))
	}
	signs := make([][]string, len(s.RowLabels))
	for row := range signs {
		signs[row] = slices.Repeat([]string{" "}, len(s.ColumnLabels))
	}
	reason := Settled
	for _, cell := range s.Cells {
		signs[cell.Row][cell.Column], reason = cell.Verdict.sign(), max(reason, cell.Reason)
	}
	p.rows(len(signs), func(row int) string { return strings.Join(signs[row], " ") + "\t" + s.RowLabels[row] })
	return p.end(s.Run, reason)
}

func (v Verdict) sign() string { return nameOf(v, "?", "+", "x", "o") }

// power says the least attack power.
func (a Attack) power() string {
	switch {
	case math.IsInf(a.Epsilon.Lower, 1):
		return "none"
	case a.Witness == nil && a.Reason == Settled:
		return "none up to " + decimal.Down(a.Epsilon.Lower, decimal.Digits)
	}
	return a.Epsilon.String()
}

// String gives the least attack power and its witness.
func (r *RadiusResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("least ε at which %s can change the decision (%s): %s", r.Name, r.Reference.Decision, r.power())
	if w := r.Witness; w != nil {
		p.add("attack, which gives %s:", w.Decision)
		moved := slices.DeleteFunc(slices.Clone(r.Indices), func(i int) bool { return w.Input[i] == r.Reference.Input[i] })
		p.changes(r.Model, moved, r.Reference.Input, w.Input)
	}
	return p.end(r.Run, r.Reason)
}

// String gives the ranking.
func (r *ImportanceResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("least ε that changes the decision (%s), most important first:", r.Reference.Decision)
	p.rows(len(r.Ranking), func(i int) string { return r.Ranking[i].Name + "\t" + r.Ranking[i].power() })
	p.add("together: %s", r.Together.power())
	reason := r.Together.Reason
	for _, a := range r.Ranking {
		reason = max(reason, a.Reason)
	}
	return p.end(r.Run, reason)
}

func (e Extremes) span() string { return fmt.Sprintf("from %s to %s", e.Least, e.Greatest) }

// String gives the changes, the greatest first.
func (r *SensitivityResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("change of %s for ε = %s:", r.Watched, stated(r.Epsilon))
	p.rows(len(r.Changes), func(i int) string { return r.Changes[i].Name + "\t" + r.Changes[i].span() })
	p.add("together: %s", r.Together.span())
	reason := r.Together.Reason
	for _, change := range r.Changes {
		reason = max(reason, change.Reason)
	}
	return p.end(r.Run, reason)
}

// String gives the range of each output.
func (r *RangeResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("outputs where %s:", r.Statement)
	if r.Empty {
		p.add("none, since no input is in the region")
		return p.end(r.Run, Settled)
	}
	p.rows(len(r.Outputs), func(j int) string { return r.Model.Outputs[j].Name + "\t" + r.Outputs[j].span() })
	reason := Settled
	for _, output := range r.Outputs {
		reason = max(reason, output.Reason)
	}
	return p.end(r.Run, reason)
}

// String gives the anchor, and why each part is needed.
func (r *AnchorResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("an anchor of size %d keeps the decision (%s); least size: %s", len(r.Pins), r.Reference.Decision, r.Size)
	p.rows(len(r.Pins), func(i int) string {
		if w := r.Pins[i].Witness; w != nil {
			return r.Pins[i].Name + "\twithout it, the decision can be " + w.Decision
		}
		return r.Pins[i].Name + "\tnot shown to be needed"
	})
	if len(r.Fixed) > 0 {
		p.add("%s left out, and held fixed", count(len(r.Fixed), "feature"))
	}
	return p.end(r.Run, r.Reason)
}

// String returns "[min, max]", rounded inwards so that it is still proved.
func (s Span) String() string { return decimal.Inward(s.Min, s.Max) }

// String gives the box.
func (r *AnchorRangesResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("the decision (%s) is kept wherever the other features are, as long as:", r.Reference.Decision)
	p.rows(len(r.Spans), func(i int) string {
		return r.Model.Features[r.Spans[i].Feature].Name + "\tis in " + r.Spans[i].String()
	})
	p.add("this covers %d of %s", r.Covered, count(r.Samples, "sample"))
	return p.end(r.Run, r.Reason)
}

// String gives the distance and the changes.
func (r *CounterfactualResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	if math.IsInf(r.Distance.Lower, 1) {
		p.add("there is no allowed input for which %s", r.Target)
		return p.end(r.Run, r.Reason)
	}
	p.add("distance (%s) to an input for which %s: %s", r.Metric, r.Target, r.Distance)
	if r.Witness != nil && len(r.Changed) > 0 {
		p.add("counterfactual, which gives %s:", r.Witness.Decision)
		p.changes(r.Model, r.Changed, r.Reference.Input, r.Witness.Input)
	}
	return p.end(r.Run, r.Reason)
}

// String gives each decision's share of the window.
func (r *BoundaryResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("decisions for %s in %s and %s in %s:",
		r.Model.Features[r.Features[0]].Name, r.Window[0], r.Model.Features[r.Features[1]].Name, r.Window[1])
	areas := slices.DeleteFunc(slices.Clone(r.Areas), func(a Area) bool { return len(a.Polygons) == 0 && !a.Same })
	p.rows(len(areas), func(i int) string {
		return areas[i].Decision + "\t" + areas[i].Share.percent()
	})
	return p.end(r.Run, r.Reason)
}
