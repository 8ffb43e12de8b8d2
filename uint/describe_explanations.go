package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
)

// rankingRows is how many rows of a table are as tall as the tallest plot of bars beside it.
const rankingRows = 18

// isNone says whether it is proved that there is no attack up to the lower end of Epsilon.
func (a Attack) isNone() bool {
	return math.IsInf(a.Epsilon.Lower, 1) || a.Reason == Settled && math.IsInf(a.Epsilon.Upper, 1)
}

// String gives the least attack power and its witness.
func (r *RadiusResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *RadiusResult) Summary() card.Card {
	power := knownEnds(r.Epsilon)
	if r.isNone() {
		power = words.NoneUpTo(r.Epsilon.Lower)
	}
	c := r.newCard(r, r.Reason, fmt.Sprintf("Least change of %s that alters the decision", r.Name))
	c.Opening = fmt.Sprintf("least ε at which %s can change the decision (%s): %s", r.Name, r.Reference.Decision, power)
	c.Add("ε, as a share of each range", power)
	describeDecision(&c, &r.Reference, r.Witness)
	if r.Witness != nil {
		c.Record("least ε", r.Epsilon)
		r.Model.describeWitness(&c, "attack", &r.Reference, r.Witness, nil)
	} else {
		c.Table, c.Layout = card.NewTable("features", "least ε").Add(r.Name, r.Epsilon), card.Neither
	}
	c.Answer.Bracket = jsonBracket(r.Epsilon)
	r.Model.answerWith(&c, r.Witness)
	return c
}

// String gives the ranking.
func (r *ImportanceResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *ImportanceResult) Summary() card.Card {
	reason := r.Together.Reason
	t := card.NewTable("rank", "feature", "least ε", "decision there")
	t.Add(nil, "all together", r.Together.Epsilon, r.Together.outcome())
	var ranking []card.Attack
	for i, a := range r.Ranking {
		reason = max(reason, a.Reason)
		t.Add(i+1, a.Name, a.Epsilon, a.outcome())
		ranking = append(ranking, card.Attack{Name: a.Name, Indices: a.Indices, Rank: i + 1, Bracket: jsonBracket(a.Epsilon), Reason: unlessSettled(a.Reason)})
	}
	slices.SortStableFunc(ranking, func(a, b card.Attack) int { return slices.Compare(a.Indices, b.Indices) })
	c := r.newCard(r, reason, "Feature importance: the less change it takes, the more a feature matters")
	c.Add("decision", r.Reference.Decision)
	c.Table, t.Shown = t, rankingRows
	c.Answer.Bracket, c.Answer.Reason, c.Answer.Importance = jsonBracket(r.Together.Epsilon), unlessSettled(r.Together.Reason), ranking
	r.Model.answerWith(&c, r.Together.Witness)
	return c
}

// outcome gives the decision that the attack leads to, or says why there is none.
func (a Attack) outcome() string {
	switch {
	case a.Witness != nil:
		return a.Witness.Decision
	case a.isNone():
		return words.NoneUpTo(a.Epsilon.Lower)
	}
	return "none found yet"
}

// String gives the changes, the greatest first.
func (r *SensitivityResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *SensitivityResult) Summary() card.Card {
	reason := r.Together.Reason
	t := card.NewTable("feature", "least change", "greatest change").Add("all together", r.Together.Least, r.Together.Greatest)
	for _, change := range r.Changes {
		reason = max(reason, change.Reason)
		t.Add(change.Name, change.Least, change.Greatest)
	}
	c := r.newCard(r, reason, fmt.Sprintf("Sensitivity of %s when a feature moves by ±%s of its range", r.Watched, stated(r.Epsilon)))
	c.Add("decision", r.Reference.Decision)
	c.Table, t.Shown = t, rankingRows
	c.Answer.Bracket, c.Answer.Reason = card.NewBracket(r.Together.Least.Lower, r.Together.Greatest.Upper), unlessSettled(r.Together.Reason)
	return c
}

// String gives the range of each output.
func (r *RangeResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *RangeResult) Summary() card.Card {
	reason := Settled
	t := card.NewTable("output", "least", "greatest")
	for j, e := range r.Outputs {
		reason = max(reason, e.Reason)
		t.Add(words.WithUnit(r.Model.Outputs[j].Name, r.Model.Outputs[j].Unit), e.Least, e.Greatest)
	}
	c := r.newCard(r, reason, "Range of the outputs")
	c.Add("region", r.Statement)
	if r.Empty {
		c.Verdict, c.Answer.Vacuous = Vacuous.String(), true
		c.Add("why", "the region has no input")
		return c
	}
	c.Table = t
	return c
}

// String gives the anchor, and why each part is needed.
func (r *AnchorResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *AnchorResult) Summary() card.Card {
	t := card.NewTable("pinned", "value", "if it is freed")
	var pinned []int
	for _, pin := range r.Pins {
		var value any = count(len(pin.Indices), "feature")
		if len(pin.Indices) == 1 {
			value = r.Model.Features[pin.Indices[0]].cell(r.Reference.Input[pin.Indices[0]])
		}
		freed := "not yet shown to matter"
		if pin.Witness != nil {
			freed = "can give " + pin.Witness.Decision
		}
		t.Add(pin.Name, value, freed)
		pinned = append(pinned, pin.Indices...)
	}
	among, rest := count(len(r.Model.Features), "feature"), "whatever the others do"
	if len(r.Fixed) > 0 {
		among, rest = count(len(r.Model.Features)-len(r.Fixed), "chosen feature"), fmt.Sprintf("while the %d left out stay as given", len(r.Fixed))
	}
	c := r.newCard(r, r.Reason, fmt.Sprintf("Anchor: pinning %d of %s keeps the decision, %s", len(pinned), among, rest))
	c.Opening = fmt.Sprintf("%s\ndecision: %s\nleast size: %s", c.Headline, r.Reference.Decision, r.Size)
	c.Add("decision", r.Reference.Decision)
	c.Add("fewest pins", r.Size.String())
	c.Record("fewest pins", r.Size)
	c.Table = t
	c.Answer.Bracket, c.Answer.Anchor = jsonBracket(r.Size), pinned
	return c
}

// String returns "[min, max]", rounded inwards so that it is still proved.
func (s Span) String() string { return decimal.Inward(s.Min, s.Max) }

// String gives the box.
func (r *AnchorRangesResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *AnchorRangesResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, fmt.Sprintf("Anchor ranges: a box over %s keeps the decision, whatever the others do", count(len(r.Spans), "feature")))
	c.Add("decision", r.Reference.Decision)
	if r.Samples > 0 {
		c.Add("covers", fmt.Sprintf("%d of %s", r.Covered, count(r.Samples, "sample")))
	}
	c.Table = card.NewTable("feature", "given", "keeps the decision").With(card.Proved, "keeps the decision")
	c.Table.Phrase = "%[1]s\tis in %[3]s"
	for _, span := range r.Spans {
		f := r.Model.Features[span.Feature]
		c.Table.Add(f.label(), f.cell(card.At(r.Reference.Input, span.Feature)), f.span(span.Interval))
	}
	return c
}

// String gives the distance and the changes.
func (r *CounterfactualResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *CounterfactualResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Closest counterfactual")
	c.Answer.Bracket = jsonBracket(r.Distance)
	c.Add("target", r.Target)
	if math.IsInf(r.Distance.Lower, 1) {
		c.Headline = "No counterfactual: it is proved that no allowed input meets the target"
		c.Add("decision", r.Reference.Decision)
		return c
	}
	c.Add("distance", fmt.Sprintf("%s (%s)", knownEnds(r.Distance), r.Metric))
	c.Record("distance", r.Distance)
	if r.Witness == nil {
		c.Add("found", "none yet")
		return c
	}
	c.Headline += ": change " + count(len(r.Changed), "feature")
	describeDecision(&c, &r.Reference, r.Witness)
	c.Features, c.Table = r.Changed, r.Model.witnessTable("counterfactual", r.Changed, &r.Reference, r.Witness, nil)
	r.Model.answerWith(&c, r.Witness)
	return c
}

// String gives each decision's share of the window.
func (r *BoundaryResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *BoundaryResult) Summary() card.Card {
	x, y := r.Model.Features[r.Features[0]], r.Model.Features[r.Features[1]]
	c := r.newCard(r, r.Reason, fmt.Sprintf("Decision boundary of %s and %s", x.Name, y.Name))
	c.Opening = fmt.Sprintf("decisions for %s in %v and %s in %v:", x.Name, x.span(r.Window[0]), y.Name, y.span(r.Window[1]))
	c.Add("decision", r.Reference.Decision)
	c.Add("kept on", percents(r.Share)+" of the window")
	if r.Pieces > 0 {
		c.Add("exact, from", count(r.Pieces, cmp.Or(r.Piece, "linear piece")))
	}
	c.Table = card.NewTable("decision", "share of the window").With(card.Share, "share of the window")
	c.Table.Phrase = "%s\t%s"
	found := *c.Table // like the picture, the text leaves out the decisions that have no area
	for _, a := range r.Areas {
		c.Table.Add(a.Decision, a.Share)
		if a.Same || len(a.Polygons) > 0 {
			found.Add(a.Decision, a.Share)
		}
	}
	c.Listed = []*card.Table{&found}
	c.Answer.Bracket = jsonBracket(r.Share)
	return c
}
