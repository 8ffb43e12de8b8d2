package uint

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// String gives the size, and the first rows.
func (d *Data) String() string { return card.Text(d) }

// Summary is for UINT Lab's own packages.
func (d *Data) Summary() card.Card {
	const mostColumns = 12
	if d.check() != nil {
		return card.Card{Headline: "empty data"}
	}
	f := d.frame
	c := card.Card{Headline: DataInfo{Name: d.name, Rows: len(d.rows), Weighted: f.Weight >= 0}.String(), Layout: card.TableOnly, Excerpt: true}
	columns := slice.Span(0, min(f.Width, mostColumns))
	for k, column := range []int{f.Label, f.Weight} {
		if column >= mostColumns {
			columns = append(columns, column)
		}
		if column >= 0 {
			c.Add([]string{"label", "weight"}[k], d.heading(column))
		}
	}
	c.Add("columns", fmt.Sprint(f.Width))
	c.Add("left out", strings.Join(f.LeftOut, "; "))
	c.Table = card.NewTable(append([]string{"row"}, slice.Map(columns, d.heading)...)...)
	c.Table.Title = "The first rows"
	for _, row := range d.rows[:min(len(d.rows), 5)] {
		c.Table.Add(append([]any{int(row)}, slice.Map(columns, func(column int) any {
			text := f.Text(int(row), column)
			if v, err := strconv.ParseFloat(text, 64); err == nil && number(v) == decimal.Exact(v) {
				return v
			}
			return words.OneLine(text)
		})...)...)
	}
	return c
}

// ratio prints a share such as 183/200 as 91.5%. Its bracket is one float64 wide only because that has no binary form.
func ratio(b Bracket) Bracket {
	for _, end := range []float64{b.Lower, b.Upper} {
		if math.Nextafter(b.Lower, 1) == b.Upper && 0 < end && end < 1 && number(end) == decimal.Exact(end) {
			return Bracket{Lower: end, Upper: end}
		}
	}
	return b
}

func (d DataInfo) describe(c *card.Card) {
	c.Add("data", d.String())
	c.Add("left out of the data", strings.Join(d.LeftOut, "; "))
}

// String gives the share at each epsilon, and the most fragile rows.
func (r *ShareResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *ShareResult) Summary() card.Card {
	const named = 5
	c := r.newCard(r, r.Reason, strings.ToUpper(r.Measure[:1])+r.Measure[1:]+": "+r.Statement)
	r.Data.describe(&c)
	if r.Matching < r.Data.Rows {
		c.Add("premise met by", count(r.Matching, "row"))
	}
	if r.Matching == 0 && r.Reason == Settled {
		c.Verdict, c.Answer.Vacuous = Vacuous.String(), true
		c.Add("why", "no row meets its premise, so the data says nothing of it")
		return c
	}
	if r.Curve[len(r.Curve)-1].Epsilon > 0 && r.Moved.Name != "" {
		c.Add("moving", r.Moved.Name+", by up to ε of each range")
	}
	c.Add("most fragile", words.First(len(r.Fragile), named, func(k int) string { return r.Fragile[k].place() }))
	c.Table = card.NewTable("ε", "share", "proved", "refuted", "undecided").With(card.Share, "share")
	for _, at := range r.Curve {
		c.Table.Add(at.Epsilon, ratio(at.Share), at.Proved, at.Refuted, at.Undecided)
		c.Answer.Accuracy = append(c.Answer.Accuracy, card.Accuracy{
			Epsilon: at.Epsilon, Lower: at.Share.Lower, Upper: at.Share.Upper, Proved: at.Proved, Refuted: at.Refuted, Undecided: at.Undecided,
		})
	}
	c.Answer.Statement, c.Answer.Rows = r.Statement, r.Matching
	for _, row := range r.Fragile {
		c.Answer.Fragile = append(c.Answer.Fragile, card.Fragile{Row: row.Row, Line: row.Line, Bracket: jsonBracket(row.Epsilon)})
	}
	return c
}

func (r Row) place() string {
	if r.Line > 0 {
		return fmt.Sprint("line ", r.Line)
	}
	return fmt.Sprint("row ", r.Row)
}

// String gives the ranking.
func (r *GlobalImportanceResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *GlobalImportanceResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Importance over the data: the less change it takes, the more a feature matters")
	r.Data.describe(&c)
	c.Table = card.NewTable("feature", "least ε, a tenth", "median", "nine tenths", "can alter", "in the anchor").With(card.Share, "can alter", "in the anchor")
	c.Table.Shown = rankingRows
	cell := func(b Bracket) any {
		if math.IsInf(b.Upper, 1) && b.Lower >= r.MaxEpsilon {
			return words.NoneUpTo(b.Lower)
		}
		return b
	}
	for _, in := range r.Ranking {
		c.Table.Add(in.Name, cell(in.Tenth), cell(in.Median), cell(in.NineTenths), ratio(in.Attacked), ratio(in.Anchored))
	}
	c.Layout = card.FoldedTable
	c.Listed = []*card.Table{c.Table}
	return c
}

// String gives the rules.
func (r *EnvelopeResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *EnvelopeResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, fmt.Sprintf("Safe envelope: within %s it is proved that %s", count(len(r.Rules), "rule"), r.Statement))
	if len(r.Rules) == 0 {
		c.Headline = "No safe envelope was found in which " + r.Statement
	}
	c.Add("covers", percents(ratio(r.Covers))+" of the rows")
	c.Add("the property holds on", percents(ratio(r.Holds)))
	r.Data.describe(&c)
	if len(r.Rules) > 0 {
		c.Add("every rule also needs", words.First(len(r.Bounds), 8, func(i int) string {
			return fmt.Sprint(r.Model.Features[i].Name, " in ", r.Model.Features[i].span(r.Bounds[i]))
		}))
	}
	c.Table = card.NewTable("rule", "conditions", "covers", "adds").With(card.Share, "covers", "adds")
	for k, rule := range r.Rules {
		c.Table.Add(k+1, rule.Formula, ratio(rule.Covers), ratio(rule.Adds))
	}
	c.Answer.Statement, c.Answer.Bracket = r.Statement, jsonBracket(r.Covers)
	return c
}
