package viz

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// Chart is what a chart says besides its numbers. Give units in the axes' labels.
type Chart struct {
	Title, X, Y string
	LogX, LogY  bool
}

// Series is one named run of numbers. A NaN or an infinity leaves a gap.
type Series struct {
	Name string
	X    []float64 // if nil: 0, 1, 2 and so on; [Bars] has names instead
	Y    []float64
}

// Lines joins the points of each series in order.
func Lines(c Chart, series ...Series) (*Figure, error) {
	dashes := [][]vg.Length{nil, {5, 2}, {1.5, 2}, {6, 2, 1.5, 2}}
	return c.plane(series, func(i int, s draw.Style, points int) draw.Style {
		s.Width, s.Radius = 1.5, 2.4
		if points > 40 {
			s.Shape, s.Dashes = draw.NoShape, dashes[i%len(dashes)]
		}
		return s
	})
}

// Scatter draws the points of each series.
func Scatter(c Chart, series ...Series) (*Figure, error) {
	return c.plane(series, func(_ int, s draw.Style, points int) draw.Style {
		s.Radius = 2.8
		if points > 200 {
			s.Radius, s.Colour = 1.5, draw.Translucent(s.Colour, 0.7)
		}
		return s
	})
}

func (c Chart) plane(series []Series, restyle func(i int, s draw.Style, points int) draw.Style) (*Figure, error) {
	f := draw.NewFigure(440, 250, c.X, c.Y)
	f.Title.Text = c.Title
	f.Add(draw.GridLines{X: true, Y: true})
	var xs, ys draw.Extent
	for i, s := range series {
		if s.X == nil {
			for k := range s.Y {
				s.X = append(s.X, float64(k))
			}
		}
		if len(s.X) != len(s.Y) {
			return nil, fmt.Errorf("series %q has %d values of X and %d of Y", s.Name, len(s.X), len(s.Y))
		}
		if err := errors.Join(s.see(&xs, s.X, c.LogX), s.see(&ys, s.Y, c.LogY)); err != nil {
			return nil, err
		}
		look := restyle(i, draw.Dot(draw.Disc+draw.Shape(i%int(draw.Cross)), draw.SeriesColours[i%len(draw.SeriesColours)]), len(s.Y))
		f.Add(draw.Mark{Style: look, Runs: s.runs()})
		f.ExplainIf(s.Name != "", s.Name, look)
	}
	if !ys.Seen || !xs.Seen {
		return nil, errNoValues
	}
	xs.Fit(&f.X, c.LogX, 0.03)
	ys.Fit(&f.Y, c.LogY, 0.05)
	return publicFigure(f), nil
}

var errNoValues = errors.New("the chart has no finite values")

func (s Series) see(e *draw.Extent, values []float64, logarithmic bool) error {
	if at := slices.IndexFunc(values, func(v float64) bool { return decimal.Finite(v) && v <= 0 }); logarithmic && at >= 0 {
		return fmt.Errorf("value %d of series %q is %v, which a logarithmic axis cannot show", at, s.Name, values[at])
	}
	const reach = 1e150 // two such values have a finite difference and ratio
	if at := slices.IndexFunc(values, func(v float64) bool { return decimal.Finite(v) && (math.Abs(v) > reach || logarithmic && v < 1/reach) }); at >= 0 {
		return fmt.Errorf("value %d of series %q is %v, which is too far out for an axis", at, s.Name, values[at])
	}
	e.See(values...)
	return nil
}

func (s Series) runs() [][]draw.XY {
	runs := [][]draw.XY{nil}
	for i, y := range s.Y {
		if last := len(runs) - 1; decimal.Finite(s.X[i]) && decimal.Finite(y) {
			runs[last] = append(runs[last], draw.XY{s.X[i], y})
		} else if runs[last] != nil {
			runs = append(runs, nil)
		}
	}
	return runs
}

// Bars draws a row for each name, with a level bar from each series' Y.
// The chart's X and LogX are about the values.
func Bars(c Chart, names []string, series ...Series) (*Figure, error) {
	const mostBars = 200
	var e draw.Extent
	for _, s := range series {
		if len(s.Y) != len(names) {
			return nil, fmt.Errorf("series %q has %d values for %d names", s.Name, len(s.Y), len(names))
		}
		if err := s.see(&e, s.Y, c.LogX); err != nil {
			return nil, err
		}
	}
	switch bars := len(names) * len(series); {
	case !e.Seen:
		return nil, errNoValues
	case bars > mostBars:
		return nil, fmt.Errorf("%d bars are more than the %d that can be read: use Lines or Scatter", bars, mostBars)
	case c.LogY:
		return nil, errors.New("bars lie along the X axis: set LogX and not LogY")
	}
	f := draw.RowFigure(names, max(16, 4+11.5*vg.Length(len(series))), c.X)
	f.Title.Text, f.Y.Label.Text, f.Width = c.Title, c.Y, f.Width+125
	base := 0.0
	if c.LogX {
		base = draw.DecadeBelow(e.Lo)
	}
	e.See(base)
	e.Fit(&f.X, c.LogX, 0)
	if c.LogX {
		f.X.Min = base
	}
	f.Add(draw.GridLines{X: true})
	for i, s := range series {
		s.addBars(f, i, len(series), base)
	}
	return publicFigure(f), nil
}

func (s Series) addBars(f *draw.Figure, place, of int, base float64) {
	bars, thickness := draw.Mark{Style: draw.Fill(draw.SeriesColours[place%len(draw.SeriesColours)])}, 0.76/float64(of)
	for row, v := range s.Y {
		y, end := 0.38-float64(row)-(float64(place)+0.5)*thickness, base
		if decimal.Finite(v) {
			bars.Runs, end = append(bars.Runs, draw.Rectangle(base, y-0.45*thickness, v, y+0.45*thickness)), max(v, base)
		}
		f.Label(draw.XY{end, y}, draw.Right, words.Brief(v))
	}
	f.Add(bars)
	f.ExplainIf(s.Name != "", s.Name, bars.Style)
}
