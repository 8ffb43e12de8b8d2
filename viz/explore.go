package viz

import (
	"fmt"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

const (
	firstEpsilon = 0.01
	mostEpsilon  = 0.25
	exploreLimit = 2 * time.Second // for each answer, unless an option says otherwise
)

// Explore shows sliders for ε and for the features a and b of the input x. As
// they move, a card follows: whether the decision survives moving both features
// by ε, and that box on the decision boundary. The options go to [uint.Verify]
// and [uint.Boundary].
//
// It returns when the user presses Done, and the last card stays. Where there is
// no browser to move the sliders, it shows the first card and returns.
func Explore(m *uint.Model, x []float64, a, b string, options ...uint.Option) error {
	options = append([]uint.Option{uint.TimeLimit(exploreLimit)}, options...)
	x = slices.Clone(x)
	first, boundary, err := exploreAt(m, x, firstEpsilon, a, b, options)
	if err != nil {
		return err
	}
	sliders := []notebook.Slider{{Name: "ε", Max: mostEpsilon, Value: firstEpsilon}}
	for axis, i := range boundary.Features {
		if m.Features[i].Categories != nil {
			return fmt.Errorf("%s has categories, so it cannot be a slider: draw it with uint.Boundary", m.Features[i].Name)
		}
		window := boundary.Window[axis]
		sliders = append(sliders, notebook.Slider{Name: m.Features[i].Name, Min: window.Min, Max: window.Max, Value: x[i]})
	}
	return notebook.Follow(sliders, first.html(), first.text(), func(now []notebook.Slider) (html, text string, err error) {
		x[boundary.Features[0]], x[boundary.Features[1]] = now[1].Value, now[2].Value
		w, _, err := exploreAt(m, x, now[0].Value, a, b, options)
		if err != nil {
			return "", "", err
		}
		return w.html(), w.text(), nil
	})
}

// exploreAt makes the card for one position of the sliders.
func exploreAt(m *uint.Model, x []float64, epsilon float64, a, b string, options []uint.Option) (view, *uint.BoundaryResult, error) {
	boundary, err := uint.Boundary(m, x, a, b, options...)
	if err != nil {
		return view{}, nil, err
	}
	verdict, err := uint.Verify(m, uint.Perturbation(x, epsilon, a, b), options...)
	if err != nil {
		return view{}, nil, err
	}
	w := view{verdict.Summary(), boundaryFigure(boundary)}
	w.Table, w.Layout = card.NewTable("slider", "value").Add("ε", epsilon), card.Both
	for _, i := range boundary.Features {
		w.Table.Add(featureLabel(m.Features[i]), x[i])
	}
	markRegion(w.figure, boundary, verdict)
	return w, boundary, nil
}

// markRegion draws what was verified, as far as it lies in the window.
func markRegion(f *draw.Figure, boundary *uint.BoundaryResult, verdict *uint.Result) {
	inside := func(p draw.XY) draw.XY {
		for axis, window := range boundary.Window {
			p[axis] = min(max(p[axis], window.Min), window.Max)
		}
		return p
	}
	i, j := boundary.Features[0], boundary.Features[1]
	if r := verdict.Region; r != nil {
		low, high := inside(draw.XY{r[i].Min, r[j].Min}), inside(draw.XY{r[i].Max, r[j].Max})
		f.Mark(draw.Stroke(draw.InkOnFill, 1.2), append(draw.Rectangle(low[0], low[1], high[0], high[1]), low)...)
		f.Explain("within ε", draw.Stroke(draw.Ink, 1.2))
	}
	if w := verdict.Witness; w != nil && inside(draw.XY{w.Input[i], w.Input[j]}) == (draw.XY{w.Input[i], w.Input[j]}) {
		f.Mark(draw.Dot(draw.Disc, draw.InkOnFill), draw.XY{w.Input[i], w.Input[j]})
		f.Explain("counterexample", draw.Dot(draw.Disc, draw.Ink))
	}
}
