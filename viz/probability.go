package viz

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// The kinds differ in lightness too, so that a map reads without colour.
var safetyColours = []struct {
	kind   uint.Safety
	colour color.NRGBA
}{
	{uint.Safe, draw.RGB(0x8fd3bd)}, {uint.Unsafe, draw.Vermilion}, {uint.Mixed, draw.RGB(0xf7e9a0)},
	{uint.Undecided, draw.RGB(0x4d525a)}, {uint.Outside, draw.Translucent(draw.Grey, 0.15)},
}

func mapFigure(model uint.Info, m *uint.Map) *draw.Figure {
	f := draw.NewFigure(340, 310, featureLabel(model.Features[m.Features[0]]), "")
	across, up := m.Window[0], uint.Interval{Max: 1}
	if len(m.Features) == 2 {
		up, f.Y.Label.Text = m.Window[1], words.Clip(featureLabel(model.Features[m.Features[1]]), 60)
	} else {
		f.Height = 70
		f.HideY()
	}
	draw.Spanning(across.Min, across.Max).Fit(&f.X, false, 0)
	draw.Spanning(up.Min, up.Max).Fit(&f.Y, false, 0)
	nameCategories(&f.X, model.Features[m.Features[0]], 6)
	if len(m.Features) == 2 {
		nameCategories(&f.Y, model.Features[m.Features[1]], 16)
	}
	edge := func(window uint.Interval, i, n int) float64 {
		return window.Min + (window.Max-window.Min)*float64(i)/float64(n)
	}
	runs := map[uint.Safety][][]draw.XY{}
	for i, next := 0, 1; i < len(m.Cells); next++ {
		column := m.Cells[i]
		if next < len(m.Cells) && slices.Equal(m.Cells[next], column) {
			continue
		}
		for from, to := 0, 1; from < len(column); to++ {
			if to == len(column) || column[to] != column[from] {
				runs[column[from]] = append(runs[column[from]], draw.Rectangle(
					edge(across, i, len(m.Cells)), edge(up, from, len(column)), edge(across, next, len(m.Cells)), edge(up, to, len(column))))
				from = to
			}
		}
		i = next
	}
	for _, look := range safetyColours {
		f.Add(draw.Mark{Style: draw.Fill(look.colour), Runs: runs[look.kind]})
		f.ExplainIf(runs[look.kind] != nil, look.kind.String(), draw.Fill(look.colour))
	}
	return f
}

// sliceFigure is a map that says so if other features are held still, since it may be saved without its card.
func sliceFigure(model uint.Info, m *uint.Map) *draw.Figure {
	f := mapFigure(model, m)
	if m.Others > 0 {
		f.X.Label.Text += " (a slice, with " + words.Count(m.Others, "other feature") + " fixed)"
	}
	if m.Counterexample != nil {
		at := draw.XY{0, 0.5}
		for k, i := range m.Features {
			at[k] = m.Counterexample.Input[i]
		}
		f.Mark(draw.Dot(draw.Cross, draw.InkOnFill), at)
		f.Explain("a counterexample", draw.Dot(draw.Cross, draw.Ink))
	}
	return f
}

// mostDots is how many inputs of one kind a plot shows.
const mostDots = 1500

// ratesFigure draws the inputs that get the wrong answer, for a model of two features.
func ratesFigure(r *uint.RatesResult) *draw.Figure {
	if len(r.Model.Features) != 2 {
		return nil
	}
	f := draw.NewFigure(340, 310, featureLabel(r.Model.Features[0]), featureLabel(r.Model.Features[1]))
	var xs, ys draw.Extent
	add := func(name string, rate uint.Rate, look draw.Style) {
		var dots []draw.XY
		for i := 0; i < len(rate.Inputs); i += 1 + (len(rate.Inputs)-1)/mostDots {
			dots = append(dots, draw.XY(rate.Inputs[i]))
			xs.See(rate.Inputs[i][0])
			ys.See(rate.Inputs[i][1])
		}
		if len(dots) < len(rate.Inputs) {
			name += fmt.Sprintf(" (%d shown)", len(dots))
		}
		f.Mark(look, dots...)
		f.ExplainIf(len(dots) > 0, name, look)
	}
	add("false positives", r.FalsePositives, draw.Style{Colour: draw.Blue, Shape: draw.Square, Radius: 1})
	add("false negatives", r.FalseNegatives, draw.Style{Colour: draw.Vermilion, Shape: draw.Triangle, Radius: 1.6})
	if !xs.Seen {
		return nil
	}
	xs.See(r.Model.Features[0].Min, r.Model.Features[0].Max)
	ys.See(r.Model.Features[1].Min, r.Model.Features[1].Max)
	xs.Fit(&f.X, false, 0.01)
	ys.Fit(&f.Y, false, 0.01)
	return f
}
