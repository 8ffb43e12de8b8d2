package viz

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// dataPicture draws a result over a data set. It returns nil if there is nothing to draw.
func dataPicture(c card.Card) *draw.Figure {
	switch r := c.Subject.(type) {
	case *uint.ShareResult:
		if r.Matching > 0 && len(r.Curve) > 1 {
			return sharesFigure([]*uint.ShareResult{r}, []string{""})
		}
	case *uint.GlobalImportanceResult:
		return influenceFigure(r)
	case *uint.EnvelopeResult:
		return envelopeFigure(r)
	}
	return nil
}

// Curves draws several results of certified accuracy, or of other shares of rows, on one plot.
// It refuses models to which epsilon means different distances.
func Curves(results ...*uint.ShareResult) (*Figure, error) {
	if len(results) == 0 || slices.ContainsFunc(results, func(r *uint.ShareResult) bool { return r == nil || len(r.Curve) == 0 }) {
		return nil, errors.New("give Curves one or more results that each have a curve")
	}
	widths := map[string]*uint.ShareResult{}
	width := func(r *uint.ShareResult, name string) float64 {
		f := card.At(r.Model.Features, max(0, slices.IndexFunc(r.Model.Features, func(f uint.Feature) bool { return f.Name == name })))
		return f.Max - f.Min
	}
	for _, r := range results {
		for i, f := range r.Model.Features {
			if !slices.Contains(r.Moved.Indices, i) {
				continue
			} else if first := widths[f.Name]; first != nil && width(first, f.Name) != width(r, f.Name) {
				return nil, fmt.Errorf("%s and %s give %s different ranges, so their epsilons are different distances: describe both alike", first.Model.Name, r.Model.Name, f.Name)
			}
			widths[f.Name] = r
		}
	}
	return publicFigure(sharesFigure(results, namesApart(results))), nil
}

// namesApart names each result by what it does not share with all the others.
func namesApart(results []*uint.ShareResult) []string {
	names := make([]string, len(results))
	for _, part := range []func(*uint.ShareResult) string{
		func(r *uint.ShareResult) string { return r.Model.Name }, func(r *uint.ShareResult) string { return r.Data.Name },
		func(r *uint.ShareResult) string { return r.Moved.Name }, func(r *uint.ShareResult) string { return r.Statement },
	} {
		parts := slice.Map(results, part)
		for k := 0; k < len(names) && len(slices.Compact(slices.Clone(parts))) > 1; k++ {
			names[k] = words.List(slices.DeleteFunc([]string{names[k], parts[k]}, func(s string) bool { return s == "" }), 2)
		}
	}
	return names
}

// leastShown and its inverse bound a logarithmic axis of epsilon.
const leastShown = 1e-15

// sharesFigure draws what is proved as a line, and what is still open as a band above it.
func sharesFigure(results []*uint.ShareResult, names []string) *draw.Figure {
	measure := results[0].Measure
	if slices.ContainsFunc(results, func(r *uint.ShareResult) bool { return r.Measure != measure }) {
		measure = "share of the rows"
	}
	f := draw.NewFigure(360, 230, "ε (share of range)", measure+" (%)")
	f.Add(draw.GridLines{X: true, Y: true})
	var xs, ys draw.Extent
	anyOpen := false
	for k, r := range results {
		look := draw.Dot(draw.Disc+draw.Shape(k%int(draw.Cross)), draw.SeriesColours[k%len(draw.SeriesColours)])
		look.Width, look.Radius = 1.5, 2.4
		lower := slice.Map(r.Curve, func(at uint.RowsShare) draw.XY { return draw.XY{at.Epsilon, 100 * at.Share.Lower} })
		band := slices.Clone(lower)
		for _, at := range slices.Backward(r.Curve) {
			xs.See(at.Epsilon)
			ys.See(100 * at.Share.Lower)
			band, anyOpen = append(band, draw.XY{at.Epsilon, 100 * at.Share.Upper}), anyOpen || at.Share.Upper-at.Share.Lower > 0.002
		}
		f.Mark(draw.Fill(draw.Translucent(look.Colour, 0.25)), band...)
		f.Mark(look, lower...)
		f.ExplainIf(names[k] != "", names[k], look)
	}
	f.ExplainIf(anyOpen, "not yet decided", draw.Fill(draw.Translucent(draw.Grey, 0.35)))
	xs.Fit(&f.X, xs.Lo >= leastShown && 100*xs.Lo <= xs.Hi && xs.Hi <= 1/leastShown, 0.03)
	draw.Spanning(max(0, 20*math.Floor((ys.Lo-5)/20)), 100).Fit(&f.Y, false, 0.02)
	return f
}

// influenceFigure is a box plot of each feature's attacks. A quantile at which there is none lies past the right edge.
func influenceFigure(r *uint.GlobalImportanceResult) *draw.Figure {
	ranking, xLabel := draw.FirstRows(r.Ranking, attackAxis)
	var e draw.Extent
	for _, in := range ranking {
		for _, b := range []uint.Bracket{in.Tenth, in.Quarter, in.Median, in.ThreeQuarters, in.NineTenths} {
			if b.Lower >= leastShown && b.Lower <= 1/leastShown {
				e.See(b.Lower)
			}
		}
	}
	if !e.Seen {
		return nil
	}
	f := draw.RowFigure(slice.Map(ranking, func(in uint.Influence) string { return in.Name }), draw.HeightOfRows(len(ranking)), xLabel)
	f.Width += 110
	draw.Spanning(draw.DecadeBelow(e.Lo), e.Hi).Fit(&f.X, true, 0.02)
	f.Add(draw.GridLines{X: true})
	at := func(v float64) float64 { return min(max(v, f.X.Min), f.X.Max) }
	whisker, box, median := draw.Stroke(draw.Blue, 1), draw.Fill(draw.Translucent(draw.Blue, 0.45)), draw.Dot(draw.Diamond, draw.Vermilion)
	for row, in := range ranking {
		f.Mark(whisker, draw.InRow(row, at(in.Tenth.Lower)), draw.InRow(row, at(in.NineTenths.Upper)))
		f.Mark(box, draw.Band(row, at(in.Quarter.Lower), at(in.ThreeQuarters.Upper), 0.6)...)
		if decimal.Finite(in.Median.Upper) {
			f.Mark(draw.Stroke(draw.Vermilion, 2), draw.InRow(row, at(in.Median.Lower)), draw.InRow(row, at(in.Median.Upper)))
			f.Mark(median, draw.InRow(row, at(in.Median.Upper)))
		}
		if in.Tenth.Lower >= r.MaxEpsilon {
			f.Label(draw.InRow(row, math.Sqrt(f.X.Min*f.X.Max)), draw.Centre, "alone it alters "+wholePercent(in.Attacked)+" of the rows")
		}
		f.Label(draw.InRow(row, f.X.Max), draw.Right, "in "+wholePercent(in.Anchored)+" of anchors")
	}
	f.Explain("median", median)
	f.Explain("half of the rows", box)
	f.Explain("80%", whisker)
	return f
}

func wholePercent(b uint.Bracket) string {
	if b.Upper-b.Lower < 0.005 {
		return fmt.Sprintf("%.0f%%", 100*b.Lower)
	}
	return fmt.Sprintf("%.0f to %.0f%%", math.Floor(100*b.Lower), math.Ceil(100*b.Upper))
}

// envelopeFigure draws each condition of each rule on its feature's bounds.
func envelopeFigure(r *uint.EnvelopeResult) *draw.Figure {
	type condition struct{ rule, feature int }
	var conditions []condition
	for k, rule := range r.Rules {
		for i, side := range rule.Box {
			if side != r.Bounds[i] {
				conditions = append(conditions, condition{k, i})
			}
		}
	}
	if conditions == nil {
		return nil
	}
	conditions, xLabel := draw.FirstRows(conditions, "each feature on its bounds")
	names := slice.Map(conditions, func(c condition) string { return featureLabel(r.Model.Features[c.feature]) })
	f := draw.RowFigure(names, draw.HeightOfRows(len(names)), xLabel)
	f.Width += 60
	draw.Spanning(0, 1).Fit(&f.X, false, 0.01)
	f.X.Tick.Marker = plot.ConstantTicks{{Value: 0, Label: "least"}, {Value: 1, Label: "greatest"}}
	for row, c := range conditions {
		side, bounds, colour := r.Rules[c.rule].Box[c.feature], r.Bounds[c.feature], draw.SeriesColours[c.rule%len(draw.SeriesColours)]
		place := draw.Spanning(bounds.Min, bounds.Max).Place
		f.Mark(draw.Fill(draw.Translucent(draw.Grey, 0.2)), draw.Band(row, 0, 1, 0.55)...)
		f.Mark(draw.Fill(colour), draw.Band(row, place(side.Min)-0.005, place(side.Max)+0.005, 0.55)...)
		f.Label(draw.InRow(row, 1), draw.Right, fmt.Sprintf("rule %d: %s", c.rule+1, sideInWords(r.Model.Features[c.feature], side, bounds)))
		f.ExplainIf(row == 0 || conditions[row-1].rule != c.rule, fmt.Sprintf("rule %d adds %s", c.rule+1, wholePercent(r.Rules[c.rule].Adds)), draw.Fill(colour))
	}
	return f
}

func sideInWords(f uint.Feature, side, bounds uint.Interval) string {
	var inside []string
	for _, v := range f.Values {
		if name, ok := f.Category(v); ok && side.Min <= v && v <= side.Max {
			inside = append(inside, name)
		}
	}
	switch {
	case inside != nil:
		return words.Clip(words.List(inside, 3), 24)
	case side.Min == side.Max:
		return decimal.Exact(side.Min)
	case side.Min == bounds.Min:
		return "≤ " + decimal.Down(side.Max, decimal.Digits)
	case side.Max == bounds.Max:
		return "≥ " + decimal.Up(side.Min, decimal.Digits)
	}
	return decimal.Inward(side.Min, side.Max)
}
