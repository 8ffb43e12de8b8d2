package uint

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
)

// String gives both worst errors, and where they are.
func (r *WorstErrorResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *WorstErrorResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Worst error of an index of "+count(len(r.Errors), "key"))
	c.AddDetail("on the keys", knownEnds(r.OnKeys.Error))
	c.AddDetail("anywhere", knownEnds(r.Anywhere.Error))
	c.Table = card.NewTable("lookups", "worst error", "at or after key", "input", "output").With(card.Witness, "input")
	c.Table.Add(r.OnKeys.row("the keys")...).Add(r.Anywhere.row("anywhere")...)
	c.Layout = card.FoldedTable
	return c
}

func (w Worst) row(lookups string) []any {
	if w.Witness == nil {
		return []any{lookups, w.Error}
	}
	return []any{lookups, w.Error, w.Key, w.Witness.Input[0], w.Witness.Output[0]}
}

// String gives the chance, and the verdict on any threshold.
func (r *ProbabilityResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *ProbabilityResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Probability that "+cmp.Or(r.Statement, "the property holds"))
	// The JSON answers a specification, which states the bad case and so is met where the property fails.
	c.Answer.Bracket, c.Answer.Vacuous = jsonBracket(r.Fails), r.Verdict == Vacuous
	if r.Verdict == Vacuous {
		c.Verdict = r.Verdict.String()
		c.Add("why", "its premise has no chance of being met, so it says nothing about the model")
		return c
	}
	c.Opening = fmt.Sprintf("probability %s that %s", percents(r.Holds), r.Statement)
	if r.Threshold < 1 {
		c.Verdict, c.Headline = r.Verdict.String(), fmt.Sprintf("With probability at least %s, %s", stated(r.Threshold), r.Statement)
		c.Opening += fmt.Sprintf("\nat least %s: %s", stated(r.Threshold), r.Verdict)
	}
	c.Opening += "\ninputs: " + cmp.Or(r.drawnHow(), "not read")
	c.Add("holds with", percents(r.Holds))
	c.Add("inputs", r.drawnHow())
	if rows := r.onRows(); rows != "" {
		c.Opening += "\nin the data: " + rows
		c.Add("in the data", rows)
	}
	c.Add("from", fmt.Sprintf("%d boxes", r.Boxes))
	if m := r.Map; m != nil && m.Counterexample != nil {
		c.Add("map", "a slice, with "+count(m.Others, "other feature")+" as in a counterexample")
	} else if m != nil && m.Others > 0 {
		c.Add("map", "a slice through the middle of "+count(m.Others, "other feature"))
	}
	c.Table = card.NewTable("the property", "probability").With(card.Share, "probability").Add("holds", r.Holds).Add("fails", r.Fails)
	c.Listed = []*card.Table{} // the opening has the chance
	return c
}

// drawnHow says how far the distribution is from that of any data.
func (r *ProbabilityResult) drawnHow() string {
	if r.Distribution == "" {
		return ""
	} else if strings.HasPrefix(r.Distribution, joint) {
		return r.Distribution + "; spread evenly within each bin"
	}
	return r.Distribution + "; each feature is drawn on its own, and not from data"
}

func (r *ProbabilityResult) onRows() string {
	switch {
	case r.Rows == 0:
		return ""
	case r.Matching == 0:
		return "none of " + count(r.Rows, "row") + " meets its premise"
	case r.Matching == r.Rows:
		return "it holds on " + percents(ratio(r.OnRows)) + " of " + count(r.Rows, "row")
	}
	return "it holds on " + percents(ratio(r.OnRows)) + " of the " + count(r.Matching, "matching row")
}

// String gives the share, and the number of units of each kind.
func (r *UnitsResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *UnitsResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Units in which "+cmp.Or(r.Statement, "the property holds"))
	if len(r.Cells) == 0 {
		c.Add("holds on", percents(r.Share)+" of the box")
		return c
	}
	// The counts give the shares exactly, where r.Share is a rounding error wider.
	units := len(r.Cells) * len(r.Cells[0])
	share := func(least, most int) Bracket {
		return Bracket{Lower: float64(least) / float64(units), Upper: float64(most) / float64(units)}
	}
	c.Add("holds on", percents(share(r.Count(Safe), units-r.Count(Unsafe)))+" of the box")
	if r.Others > 0 {
		c.Add("each unit spans", count(r.Others, "other feature"))
	}
	c.Table = card.NewTable("kind", "units", "share").With(card.Share, "share")
	for _, kind := range []Safety{Safe, Unsafe, Mixed, Undecided} {
		n := r.Count(kind)
		c.Table.Add(kind.String(), n, share(n, n))
	}
	return c
}

// String gives both rates.
func (r *RatesResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *RatesResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "A filter that accepts where "+r.Statement)
	c.Table = card.NewTable("error", "inputs", "of", "rate").With(card.Share, "rate")
	c.Table.Phrase = "%[1]s:\t%[4]s\t%[2]s of %[3]s"
	add := func(name string, rate Rate) {
		if rate.Total > 0 {
			c.AddDetail(name, percents(rate.Share))
			c.Table.Add(name, len(rate.Wrong), rate.Total, rate.Share)
		}
	}
	add("false positives", r.FalsePositives)
	add("false negatives", r.FalseNegatives)
	return c
}
