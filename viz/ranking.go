package viz

import (
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// A bar is a proved bracket drawn in a row: solid where the value is known to
// reach, and pale where it still may.
type bar struct {
	name       string
	sure, open uint.Interval
	label      string
	total      bool // it stands for all the features together
}

func barFigure(bars []bar, xLabel, openLabel string) *draw.Figure {
	bars, xLabel = draw.FirstRows(bars, xLabel)
	var names []string
	var e draw.Extent
	longest := 0
	for _, b := range bars {
		names, longest = append(names, b.name), max(longest, len([]rune(b.label)))
		e.See(b.sure.Min, b.sure.Max, b.open.Min, b.open.Max)
	}
	f := draw.RowFigure(names, draw.HeightOfRows(len(names)), xLabel)
	f.Width += max(25, 3*vg.Length(longest))
	e.Fit(&f.X, false, 0)
	hair := (f.X.Max - f.X.Min) / 300
	if base, ok := logBase(bars); ok {
		draw.Spanning(base, e.Hi).Fit(&f.X, true, 0)
		hair = 0
	}
	f.Add(draw.GridLines{X: true})
	clamp := func(v float64) float64 { return min(max(v, f.X.Min), f.X.Max) }
	anyOpen := false
	for row, b := range bars {
		colour := draw.Blue
		if b.total {
			colour = draw.Vermilion
		}
		from, to := clamp(b.open.Min), clamp(b.open.Max)
		if decimal.Finite(b.sure.Max - b.sure.Min) {
			start := min(clamp(b.sure.Min), f.X.Max-hair)
			f.Mark(draw.Fill(colour), draw.Band(row, start, max(b.sure.Max, start+hair), 0.62)...)
		}
		if !(to-from <= b.sure.Max-b.sure.Min+hair) && to > from {
			anyOpen = true
			f.Mark(draw.Fill(draw.Translucent(colour, 0.25)), draw.Band(row, from, to, 0.62)...)
		}
		f.Label(draw.InRow(row, f.X.Max), draw.Right, b.label)
	}
	f.ExplainIf(anyOpen, openLabel, draw.Fill(draw.Translucent(draw.Blue, 0.25)))
	return f
}

// logBase says where a logarithmic axis starts, if the bars all grow from zero and
// are too unlike for a plain one.
func logBase(bars []bar) (float64, bool) {
	var ends draw.Extent
	for _, b := range bars {
		if b.open.Min != 0 {
			return 0, false
		}
		ends.See(b.sure.Max)
	}
	return draw.DecadeBelow(ends.Lo), ends.Lo > 0 && ends.Hi > 100*ends.Lo
}

func radiusFigure(r *uint.RadiusResult, features []int) *draw.Figure {
	if r.Witness != nil {
		return witnessFigure(r.Model, features, &r.Reference, r.Witness, nil, "attack")
	}
	return barFigure([]bar{attackBar(r.Attack)}, attackAxis, "not yet decided")
}

const attackAxis = "least ε (share of range)"

func attackBar(a uint.Attack) bar {
	b := bar{name: a.Name, sure: uint.Interval{Max: a.Epsilon.Lower}, open: uint.Interval{Max: a.Epsilon.Upper}}
	if a.Reason == uint.Settled && math.IsInf(a.Epsilon.Upper, 1) {
		return bar{name: a.Name, sure: uint.Interval{Min: math.NaN(), Max: math.NaN()}, label: words.NoneUpTo(a.Epsilon.Lower)}
	}
	switch text, single := decimal.Single(a.Epsilon.Lower, a.Epsilon.Upper, words.BriefDigits); {
	case single:
		b.label = text
	case a.Epsilon.Upper < 1.001*a.Epsilon.Lower: // the ends only straddle a rounding of the last digit
		b.label = "≈" + words.Brief(a.Epsilon.Upper)
	default:
		b.label = decimal.Down(a.Epsilon.Lower, words.BriefDigits) + " to " + decimal.Up(a.Epsilon.Upper, words.BriefDigits)
	}
	return b
}

// together marks b as the bar for all the features at once.
func together(b bar) bar {
	b.name, b.total = "all together", true
	return b
}

func importanceFigure(r *uint.ImportanceResult) *draw.Figure {
	bars := append([]bar{together(attackBar(r.Together))}, slice.Map(r.Ranking, attackBar)...)
	return barFigure(bars, attackAxis, "not yet decided")
}

func extremesBar(name string, e uint.Extremes) bar {
	b := bar{name: name, sure: uint.Interval{Min: e.Least.Upper, Max: e.Greatest.Lower}, open: uint.Interval{Min: e.Least.Lower, Max: e.Greatest.Upper}}
	n := draw.DigitsApart(b.open.Min, b.open.Max)
	low, single := decimal.Single(e.Least.Lower, e.Least.Upper, n)
	if !single {
		low = decimal.Down(e.Least.Lower, n)
	}
	high, single := decimal.Single(e.Greatest.Lower, e.Greatest.Upper, n)
	if !single {
		high = decimal.Up(e.Greatest.Upper, n)
	}
	b.label = low + " to " + high
	return b
}

func sensitivityFigure(r *uint.SensitivityResult) *draw.Figure {
	bars := []bar{together(extremesBar("", r.Together.Extremes))}
	for _, c := range r.Changes {
		bars = append(bars, extremesBar(c.Name, c.Extremes))
	}
	watched := r.Watched
	if output := card.At(r.Model.Outputs, r.Output); output.Name == watched {
		watched = words.WithUnit(watched, output.Unit)
	}
	return barFigure(bars, "change of "+watched, "not yet ruled out")
}

func rangeFigure(r *uint.RangeResult) *draw.Figure {
	if r.Empty || len(r.Outputs) == 0 {
		return nil
	}
	bars := make([]bar, len(r.Outputs))
	for j, e := range r.Outputs {
		bars[j] = extremesBar(words.WithUnit(r.Model.Outputs[j].Name, r.Model.Outputs[j].Unit), e)
	}
	return barFigure(bars, "value of the output", "not yet ruled out")
}
