package uint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// String gives the verdict, the property, the margin and any witness.
func (r *Result) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *Result) Summary() card.Card {
	c := r.newCard(r, Settled, cmp.Or(r.Statement, "the property"))
	c.Verdict = r.Verdict.String()
	r.describeAnswer(&c)
	switch r.Verdict {
	case Unknown:
		c.Add("why", r.Why())
	case Vacuous:
		c.Add("why", "no input meets its conditions, so it says nothing about the model")
	case Holds, Violated:
	}
	switch {
	case len(r.Parts) > 0:
		r.describeParts(&c)
	case r.Verdict == Vacuous:
	case r.Table != nil:
		r.describeEntries(&c)
	default:
		r.describeRegion(&c)
	}
	return c
}

func (r *Result) describeAnswer(c *card.Card) {
	c.Answer.Verdict, c.Answer.Statement, c.Answer.Reason = r.Verdict.String(), r.Statement, unlessSettled(r.Reason)
	r.Model.answerWith(c, r.Witness)
	if decimal.Finite(r.RoundingBound) {
		c.Answer.RoundingBound = r.RoundingBound
	}
	if r.Reason == Rounding {
		c.Answer.RealVerdict = r.RealVerdict.String()
	}
}

// describeParts gives a row to each part. The text also has the counterexample of the first that is violated.
func (r *Result) describeParts(c *card.Card) {
	c.Table = card.NewTable("part", "verdict", "margin")
	c.Table.Phrase = "%[2]s:\t%[1]s"
	c.Record("verdict of all", r.Verdict)
	for _, part := range r.Parts {
		c.Table.Add(part.Statement, part.Verdict, part.marginCell())
		if part.Verdict == Violated && c.Listed == nil {
			c.Listed = append([]*card.Table{c.Table}, (&Result{r.Run, part}).Summary().TablesInText()...)
		}
	}
}

// describeEntries gives a row to each entry that fails. The text also has the worst counterexample.
func (r *Result) describeEntries(c *card.Card) {
	t := r.Table
	r.describeMargin(c)
	c.Add("failing entries", fmt.Sprintf("%d of %d", len(t.Failures), len(t.Excess)))
	if len(t.Undecided) > 0 {
		c.Add("undecided", fmt.Sprint(len(t.Undecided)))
	}
	failures := card.NewTable("entry", "range", "left by at least").With(card.LowerBound, "left by at least")
	failures.Phrase = "entry %s\tleaves %s\tby at least %s"
	for _, f := range t.Failures {
		failures.Add(f.Entry, f.Range, t.Excess[f.Entry].Lower)
	}
	if r.Witness != nil {
		r.Model.describeWitness(c, "counterexample", r.Reference, r.Witness, r.Region)
		c.Listed = []*card.Table{failures, c.Table}
	}
	c.Table = failures
}

// describeRegion tabulates the counterexample, or else the values that the property covers.
func (r *Result) describeRegion(c *card.Card) {
	r.describeMargin(c)
	describeDecision(c, r.Reference, r.Witness)
	if r.Witness != nil {
		if r.Other != nil {
			c.Add("the other model gives", r.Other.Decision)
			c.Answer.OtherOutput, c.Answer.OtherDecision = r.Other.Output, r.Other.Decision
		}
		c.AddDetail("replayed", r.replayed())
		r.Model.describeWitness(c, "counterexample", r.Reference, r.Witness, r.Region)
	} else {
		r.describeCovered(c)
	}
	if r.Curve != nil {
		r.describeCurve(c)
	}
	if r.Trace != nil {
		r.describeTrace(c)
	}
}

// describeCovered gives a row to each feature, with those that the property leaves free first.
func (r *Result) describeCovered(c *card.Card) {
	var held []int
	for i, side := range r.Region[:min(len(r.Region), len(r.Model.Features))] {
		if side.Min < side.Max {
			c.Features = append(c.Features, i)
		} else {
			held = append(held, i)
		}
	}
	c.Table, c.Layout = card.NewTable("feature", "covered", "range").With(card.Proved, "covered"), card.Neither
	c.Table.Quiet, c.Table.QuietAre = len(held), heldByProperty
	for _, i := range slices.Concat(c.Features, held) {
		f := r.Model.Features[i]
		c.Table.Add(f.label(), f.span(r.Region[i]), f.span(Interval{f.Min, f.Max}))
	}
}

func (r *Result) replayed() string {
	switch {
	case r.Nearest:
		return "it comes nearest to the equality"
	case !r.RealArithmetic:
		return "in the file's number types, however a runtime rounds"
	case r.Float32:
		return "in real arithmetic and in float32"
	}
	return "in real arithmetic"
}

// describeCurve turns the table of the witness into one of both inputs, headed by the output that falls.
func (r *Result) describeCurve(c *card.Card) {
	if r.Curve.Pieces > 0 {
		c.Add("wrong-way pieces", fmt.Sprintf("%d of %d", len(r.Curve.Falling), r.Curve.Pieces))
	}
	t := c.Table.With(card.Witness, "first", "second")
	t.Columns, t.Lead = []string{"", "first", "second", "change"}, "before the change: "+r.Reference.Decision+"\n"+t.Lead
	if j := slices.IndexFunc(r.Model.Outputs, func(o Output) bool { return o.Name == r.Curve.Output }); j >= 0 {
		first, second := r.Reference.Output[j], r.Witness.Output[j]
		t.Rows = slices.Insert(t.Rows, 0, []any{r.Curve.Output, first, second, second - first})
	}
}

// String counts the verdicts, and shows a sign for each cell.
func (s *Sweep) String() string { return card.Text(s) }

// Summary is for UINT Lab's own packages.
func (s *Sweep) Summary() card.Card {
	c := s.newCard(s, Settled, cmp.Or(s.Title, "Sweep"))
	var counts []string
	for _, v := range []Verdict{Holds, Violated, Unknown, Vacuous} {
		n := s.Count(v)
		if n > 0 {
			c.Add(v.String(), fmt.Sprintf("%d of %d", n, len(s.Cells)))
		}
		if n > 0 || v == Holds {
			counts = append(counts, fmt.Sprintf("%d %s (%s)", n, v, v.sign()))
		}
	}
	c.Opening = s.Title + ": " + joined(counts)
	c.Table, c.Layout = card.NewTable(s.RowHeading, "verdict", "margin"), card.TableOnly
	if len(s.ColumnLabels) > 1 {
		c.Opening += fmt.Sprintf("\ncolumns: %s %s", s.ColumnHeading, list(s.ColumnLabels))
		c.Table, c.Layout = card.NewTable(s.RowHeading, s.ColumnHeading, "verdict", "margin"), card.FoldedTable
	}
	reason := Settled
	for _, cell := range s.Cells {
		reason = max(reason, cell.Reason)
		if len(s.ColumnLabels) > 1 {
			c.Table.Add(s.RowLabels[cell.Row], s.ColumnLabels[cell.Column], cell.Verdict, cell.marginCell())
		} else {
			c.Table.Add(s.RowLabels[cell.Row], cell.Verdict, cell.marginCell())
		}
	}
	c.Listed, c.Closing = []*card.Table{s.signs()}, s.closing(reason)
	return c
}

// signs is the grid of verdicts, which the text has in place of the picture.
func (s *Sweep) signs() *card.Table {
	grid := make([][]string, len(s.RowLabels))
	for row := range grid {
		grid[row] = slices.Repeat([]string{" "}, max(1, len(s.ColumnLabels)))
	}
	for _, cell := range s.Cells {
		grid[cell.Row][cell.Column] = cell.Verdict.sign()
	}
	t := &card.Table{Columns: []string{"verdicts", s.RowHeading}, Phrase: "%s\t%s"}
	for row, signs := range grid {
		t.Add(strings.Join(signs, " "), s.RowLabels[row])
	}
	return t
}

func (v Verdict) sign() string { return nameOf(v, "?", "+", "x", "o") }
