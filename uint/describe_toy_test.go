package uint

import "github.com/uintlab/uintlab/internal/support/card"

// SlopeResult is a kind of result that only tests know. This file is all that it has.
type SlopeResult struct {
	Run
	Steepest Bracket
	Reason   Reason
}

func (r *SlopeResult) String() string { return card.Text(r) }

func (r *SlopeResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Steepest slope")
	c.Add("slope", knownEnds(r.Steepest))
	c.Table = card.NewTable("output", "slope").Add(r.Model.Outputs[0].Name, r.Steepest)
	c.Answer.Bracket = jsonBracket(r.Steepest)
	return c
}
