package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Each result describes itself in a method Summary. Its text, its card in a notebook, its table and
// its JSON all come from that. This file has what the descriptions share.

// newCard starts the description of a result, which says so if it was left open.
func (r Run) newCard(result card.Result, reason Reason, headline string) card.Card {
	c := card.Card{
		Subject: result, Headline: headline, Unfinished: reason != Settled, Closing: r.closing(reason),
		Source: fmt.Sprintf("%s, %s · %s · %s", r.Model.Name, r.Model.Origin, r.Method(), words.Duration(r.Elapsed)),
		Answer: card.Answer{
			Version: card.Version, Reason: unlessSettled(reason), Engine: r.Engine.String(), Seconds: r.Elapsed.Seconds(),
			Model: r.Model.Name, Origin: nameOf(r.Model.Origin, "file", "published", "shipped", "built"), SHA256: r.Model.SHA256,
			RealArithmetic: r.RealArithmetic, Unlimited: r.Unlimited,
		},
	}
	c.AddDetail("inputs", r.Scope)
	c.AddDetail("stopped", unlessSettled(reason))
	return c
}

// closing ends a text with what was left open, and with the model that it is about.
func (r Run) closing(reason Reason) (lines []string) {
	if reason != Settled {
		lines = append(lines, "not finished: "+reason.String())
	}
	if r.Scope != "" {
		lines = append(lines, "inputs: "+r.Scope)
	}
	return append(lines, fmt.Sprintf("model %s (%s), %s", r.Model.Name, r.Model.Origin, r.Method()))
}

func unlessSettled(r Reason) string {
	if r == Settled {
		return ""
	}
	return r.String()
}

// knownEnds prints a bracket, but leaves out an end of which nothing is known.
func knownEnds(b Bracket) string {
	switch lower, upper := decimal.Finite(b.Lower), decimal.Finite(b.Upper); {
	case lower && upper:
		return b.String()
	case lower:
		return "at least " + decimal.Down(b.Lower, decimal.Digits)
	case upper:
		return "at most " + decimal.Up(b.Upper, decimal.Digits)
	}
	return ""
}

func jsonBracket(b Bracket) *card.Bracket { return card.NewBracket(b.Lower, b.Upper) }

func (f Feature) label() string { return words.WithUnit(f.Name, f.Unit) }

// describeWitness puts a witness on the card, with the features that tell something first.
// The reference and the region may be nil.
func (info Info) describeWitness(c *card.Card, what string, reference, witness *Point, region []Interval) {
	order, telling := info.tellingFirst(reference, witness, region)
	c.Features = order[:telling]
	c.Table = info.witnessTable(what, order, reference, witness, region)
	switch c.Table.Quiet = len(order) - telling; {
	case reference != nil:
		c.Table.QuietAre = "with no change"
	case region != nil:
		c.Table.QuietAre = heldByProperty
	default:
		c.Table.QuietAre = "with the value 0"
	}
}

// tellingFirst orders the features of a witness, and says how many of them tell something. With a
// reference those are the ones that moved, the farthest first. Otherwise they are the ones that the
// region leaves free, or without a region the ones that are not zero.
func (info Info) tellingFirst(reference, witness *Point, region []Interval) (order []int, telling int) {
	weights := make([]float64, len(info.Features))
	for i, f := range info.Features {
		switch {
		case reference != nil:
			move := math.Abs(witness.Input[i] - reference.Input[i])
			if width := f.Max - f.Min; f.Categories != nil {
				move = min(move, 1)
			} else if decimal.Finite(width) && width > 0 {
				move /= width
			}
			weights[i], _ = strconv.ParseFloat(words.Brief(move), 64) // moves that look equal keep the model's order
		case region != nil && region[i].Min < region[i].Max, region == nil && (witness.Input[i] != 0 || f.Categories != nil):
			weights[i] = 1
		}
	}
	order = slice.Span(0, len(weights))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	return order, slice.Count(weights, func(w float64) bool { return w > 0 })
}

// witnessTable has a row for each of the features.
func (info Info) witnessTable(what string, features []int, reference, witness *Point, region []Interval) *card.Table {
	t := card.NewTable("feature", what).With(card.Witness, what)
	t.Lead, t.Phrase = fmt.Sprintf("%s, which gives %s:", what, witness.Decision), "%[1]s\t%[2]s"
	switch {
	case reference != nil:
		t.Columns, t.Phrase = []string{"feature", "given", what, "change"}, changePhrase
	case region != nil:
		t.Columns = append(t.Columns, "allowed")
	case slices.Contains(witness.Input, 0):
		t.Lead = fmt.Sprintf("%s, which gives %s, with 0 for the features not listed:", what, witness.Decision)
	}
	for _, i := range features {
		switch f, found := info.Features[i], witness.Input[i]; {
		case reference != nil:
			t.Add(f.label(), f.cell(reference.Input[i]), f.cell(found), f.change(reference.Input[i], found))
		case region != nil:
			t.Add(f.label(), f.cell(found), f.span(region[i]))
		default:
			t.Add(f.label(), f.cell(found))
		}
	}
	return t
}

const (
	changePhrase   = "%[1]s\t%[2]s → %[3]s"
	heldByProperty = "that the property holds still"
)

// describeDecision adds the decision at the reference and at the witness. Either may be nil.
func describeDecision(c *card.Card, reference, witness *Point) {
	var decisions []string
	if reference != nil {
		decisions = append(decisions, reference.Decision)
	}
	if witness != nil {
		decisions = append(decisions, witness.Decision)
	}
	c.AddDetail("decision", strings.Join(decisions, " → "))
}

// answerWith puts the witness in the JSON answer, if there is one.
func (info Info) answerWith(c *card.Card, witness *Point) {
	if witness != nil {
		c.Answer.Input, c.Answer.Output, c.Answer.Decision = witness.Input, witness.Output, witness.Decision
		c.Answer.Categories = info.categoriesAt(witness.Input)
	}
}

// Summary is for UINT Lab's own packages. It describes the model by its groups of features.
func (m *Model) Summary() card.Card {
	c := card.Card{Subject: m, Headline: cmp.Or(m.Name, "an empty model"), Source: m.Name + ", " + m.Origin.String()}
	if m.SHA256 != "" {
		c.Source += fmt.Sprintf(" · SHA-256 %.12s", m.SHA256)
	}
	outputs := slice.Map(m.Outputs, func(o Output) string { return words.WithUnit(o.Name, o.Unit) })
	c.Add("features", fmt.Sprint(len(m.Features)))
	c.Add("samples", fmt.Sprint(len(m.Samples)))
	c.Add("outputs", words.List(outputs, card.Rows))
	c.Add("decision", m.RuleText())
	c.Add("left out of the data", m.LeftOut.String())
	c.Table, c.Layout = card.NewTable("group", "features", "range"), card.TableOnly
	for _, group := range m.groups() {
		first, last := m.Features[slices.Min(group.Indices)], m.Features[slices.Max(group.Indices)]
		span, which := Interval{first.Min, first.Max}, first.Name
		for _, i := range group.Indices {
			span = Interval{min(span.Min, m.Features[i].Min), max(span.Max, m.Features[i].Max)}
		}
		values := first.span(span)
		if len(group.Indices) > 1 {
			which, values = which+fmt.Sprintf(" … %s (%d)", last.Name, len(group.Indices)), span
		}
		c.Table.Add(words.WithUnit(group.Name, first.Unit), which, values)
	}
	return c
}
