package viz

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/notebook"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

const (
	firstEpsilon = 0.01
	mostEpsilon  = 0.25
	sliderSteps  = 200
	exploreLimit = 2 * time.Second // for each answer, unless an option says otherwise
)

// Explore shows sliders for ε and for the features a and b of the input x. As
// they move, a card follows: whether the decision survives moving both features
// by ε, and that box on the decision boundary. The options go to [uint.Verify]
// and [uint.Boundary].
//
// It returns at once, and the sliders work for as long as the kernel runs. Where
// there is nobody to move them, it shows only the first card.
func Explore(m *uint.Model, x []float64, a, b string, options ...uint.Option) error {
	e := &explorer{m: m, x: x, names: [2]string{a, b}, options: append([]uint.Option{uint.TimeLimit(exploreLimit)}, options...)}
	boundary, err := uint.Boundary(m, x, a, b, e.options...)
	if err != nil {
		return err
	}
	e.features = boundary.Features
	sliders := []notebook.Slider{{Name: "ε", Max: mostEpsilon, Value: firstEpsilon, Steps: sliderSteps}}
	for axis, i := range e.features {
		f, window := m.Features[i], boundary.Window[axis]
		if f.Categories != nil {
			return fmt.Errorf("%s has categories, so it cannot be a slider: draw it with uint.Boundary", f.Name)
		}
		sliders = append(sliders, notebook.Slider{Name: words.Clip(f.Name, 40), Min: window.Min, Max: window.Max, Value: x[i], Steps: sliderSteps})
	}
	first, err := e.card(x, firstEpsilon, boundary)
	if err != nil {
		return err
	}
	return notebook.Follow(e, sliders, first)
}

// An explorer is the subject of Explore's sliders.
type explorer struct {
	m        *uint.Model
	x        []float64
	names    [2]string
	features [2]int
	options  []uint.Option
}

// At takes ε and the values of the two features.
func (e *explorer) At(values []float64) (notebook.Card, error) {
	x := slices.Clone(e.x)
	for axis, i := range e.features {
		if values[1+axis] != x[i] {
			x[i] = nearestLegal(e.m.Features[i], values[1+axis])
		}
	}
	boundary, err := uint.Boundary(e.m, x, e.names[0], e.names[1], e.options...)
	if err != nil {
		return notebook.Card{}, err
	}
	return e.card(x, values[0], boundary)
}

func nearestLegal(f uint.Feature, value float64) float64 {
	switch {
	case len(f.Values) > 0:
		return slices.MinFunc(f.Values, func(a, b float64) int { return cmp.Compare(math.Abs(a-value), math.Abs(b-value)) })
	case f.Whole:
		return min(max(math.Round(value), math.Ceil(f.Min)), math.Floor(f.Max))
	}
	return value
}

func (e *explorer) card(x []float64, epsilon float64, boundary *uint.BoundaryResult) (notebook.Card, error) {
	verdict, err := uint.Verify(e.m, uint.Perturbation(x, epsilon, e.names[:]...), e.options...)
	if err != nil {
		return notebook.Card{}, err
	}
	if wider := e.windowsFor(verdict, boundary); wider != nil {
		if boundary, err = uint.Boundary(e.m, x, e.names[0], e.names[1], slices.Concat(e.options, wider)...); err != nil {
			return notebook.Card{}, err
		}
	}
	w := view{Card: verdict.Summary(), figure: boundaryFigure(boundary)}
	w.Table, w.Layout = card.NewTable("slider", "value").Add("ε", epsilon), card.Both
	for _, i := range e.features {
		w.Table.Add(featureLabel(e.m.Features[i]), x[i])
	}
	markRegion(w.figure, boundary, verdict)
	return notebook.Card{HTML: w.html(), Text: w.text()}, nil
}

// windowsFor widens the boundary's window to the verified box, along each axis on which the counterexample lies outside it.
func (e *explorer) windowsFor(verdict *uint.Result, boundary *uint.BoundaryResult) (windows []uint.Option) {
	for axis, i := range e.features {
		if w, window := verdict.Witness, boundary.Window[axis]; w != nil && (w.Input[i] < window.Min || w.Input[i] > window.Max) {
			box := verdict.Region[i]
			windows = append(windows, uint.Window(e.names[axis], min(window.Min, box.Min, w.Input[i]), max(window.Max, box.Max, w.Input[i])))
		}
	}
	return windows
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
	if w := verdict.Witness; w != nil {
		at := draw.XY{w.Input[i], w.Input[j]}
		f.Mark(draw.Style{Colour: draw.White, Shape: draw.Disc, Radius: 4}, at) // on the edge, a dark page would hide it
		f.Mark(draw.Dot(draw.Disc, draw.InkOnFill), at)
		f.Explain("counterexample", draw.Dot(draw.Disc, draw.Ink))
	}
}
