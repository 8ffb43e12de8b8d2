package viz

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

func probabilityView(r *uint.ProbabilityResult) view {
	w := resultView(r.Run, r.Reason, "Probability that "+cmp.Or(r.Statement, "the property holds"))
	if r.Verdict == uint.Vacuous {
		w.badge = badgeOf(r.Verdict)
		w.with("why", "its premise has no chance of being met, so it says nothing about the model")
		return w
	}
	if r.Threshold < 1 {
		w.badge = badgeOf(r.Verdict)
		w.headline = fmt.Sprintf("With probability at least %s, %s", decimal.Stated(r.Threshold), r.Statement)
	}
	w.with("holds with", percent(r.Holds))
	w.with("inputs", r.Distribution)
	w.with("from", fmt.Sprintf("%d boxes", r.Boxes))
	w.table = NewTable("", "the property", "probability").holding(shares, "probability").Add("holds", r.Holds).Add("fails", r.Fails)
	if r.Map != nil {
		w.figure = mapFigure(r.Model, r.Map)
		if r.Map.Others > 0 {
			w.with("map", "a slice through the middle of "+count(r.Map.Others, "other feature"))
		}
	}
	return w
}

func unitsView(r *uint.UnitsResult) view {
	w := resultView(r.Run, r.Reason, "Units in which "+cmp.Or(r.Statement, "the property holds"))
	if len(r.Cells) == 0 {
		w.with("holds on", percent(r.Share)+" of the box")
		return w
	}
	// The counts give the shares exactly, where r.Share is a rounding error wider.
	units := len(r.Cells) * len(r.Cells[0])
	shareOf := func(least, most int) uint.Bracket {
		return uint.Bracket{Lower: float64(least) / float64(units), Upper: float64(most) / float64(units)}
	}
	w.with("holds on", percent(shareOf(r.Count(uint.Safe), units-r.Count(uint.Unsafe)))+" of the box")
	if r.Others > 0 {
		w.with("each unit spans", count(r.Others, "other feature"))
	}
	w.table = NewTable("", "kind", "units", "share").holding(shares, "share")
	for _, kind := range []uint.Safety{uint.Safe, uint.Unsafe, uint.Mixed, uint.Undecided} {
		n := r.Count(kind)
		w.table.Add(kind.String(), n, shareOf(n, n))
	}
	w.figure = mapFigure(r.Model, &r.Map)
	return w
}

// The kinds differ in lightness too, so that a map reads without colour.
var safetyColours = []struct {
	kind   uint.Safety
	colour color.NRGBA
}{
	{uint.Safe, rgb(0x8fd3bd)}, {uint.Unsafe, vermilion}, {uint.Mixed, rgb(0xf7e9a0)},
	{uint.Undecided, rgb(0x4d525a)}, {uint.Outside, translucent(grey, 0.15)},
}

func mapFigure(model uint.Info, m *uint.Map) *Figure {
	f := newFigure(340, 310, featureLabel(model.Features[m.Features[0]]), "")
	across, up := m.Window[0], uint.Interval{Max: 1}
	if len(m.Features) == 2 {
		up, f.Y.Label.Text = m.Window[1], clip(featureLabel(model.Features[m.Features[1]]), 60)
	} else {
		f.Height = 70
		f.HideY()
	}
	extent{across.Min, across.Max, true}.fit(&f.X, false, 0)
	extent{up.Min, up.Max, true}.fit(&f.Y, false, 0)
	edge := func(window uint.Interval, i, n int) float64 {
		return window.Min + (window.Max-window.Min)*float64(i)/float64(n)
	}
	runs := map[uint.Safety][][]xy{}
	for i, next := 0, 1; i < len(m.Cells); next++ {
		column := m.Cells[i]
		if next < len(m.Cells) && slices.Equal(m.Cells[next], column) {
			continue
		}
		for from, to := 0, 1; from < len(column); to++ {
			if to == len(column) || column[to] != column[from] {
				runs[column[from]] = append(runs[column[from]], rectangle(
					edge(across, i, len(m.Cells)), edge(up, from, len(column)), edge(across, next, len(m.Cells)), edge(up, to, len(column))))
				from = to
			}
		}
		i = next
	}
	for _, look := range safetyColours {
		f.Add(mark{fill(look.colour), runs[look.kind]})
		f.explainIf(runs[look.kind] != nil, look.kind.String(), fill(look.colour))
	}
	return f
}

// mostDots is how many inputs of one kind a plot shows.
const mostDots = 1500

func ratesView(r *uint.RatesResult) view {
	w := resultView(r.Run, r.Reason, "A filter that accepts where "+r.Statement)
	w.table = NewTable("", "error", "inputs", "of", "rate").holding(shares, "rate")
	if len(r.Model.Features) == 2 {
		w.figure = newFigure(340, 310, featureLabel(r.Model.Features[0]), featureLabel(r.Model.Features[1]))
	}
	var xs, ys extent
	add := func(name string, rate uint.Rate, look style) {
		if rate.Total == 0 {
			return
		}
		w.with(name, percent(rate.Share))
		w.table.Add(name, len(rate.Wrong), rate.Total, rate.Share)
		if w.figure == nil {
			return
		}
		var dots []xy
		for i := 0; i < len(rate.Inputs); i += 1 + (len(rate.Inputs)-1)/mostDots {
			dots = append(dots, xy(rate.Inputs[i]))
			xs.see(rate.Inputs[i][0])
			ys.see(rate.Inputs[i][1])
		}
		if len(dots) < len(rate.Inputs) {
			name += fmt.Sprintf(" (%d shown)", len(dots))
		}
		w.figure.mark(look, dots...)
		w.figure.explainIf(len(dots) > 0, name, look)
	}
	add("false positives", r.FalsePositives, style{colour: blue, shape: square, radius: 1})
	add("false negatives", r.FalseNegatives, style{colour: vermilion, shape: triangle, radius: 1.6})
	if !xs.seen {
		w.figure = nil
		return w
	}
	xs.see(r.Model.Features[0].Min, r.Model.Features[0].Max)
	ys.see(r.Model.Features[1].Min, r.Model.Features[1].Max)
	xs.fit(&w.figure.X, false, 0.01)
	ys.fit(&w.figure.Y, false, 0.01)
	return w
}
