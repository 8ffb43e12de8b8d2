package viz

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

var (
	bandStyle  = draw.Fill(draw.Translucent(draw.Blue, 0.5))
	givenStyle = draw.Dot(draw.Ring, draw.Ink)
	foundStyle = draw.Dot(draw.Diamond, draw.Vermilion)

	scaleStyle   = draw.Fill(draw.Translucent(draw.Grey, 0.3))
	outsideStyle = draw.Style{Colour: draw.Amber, Width: 1.2, Dashes: []vg.Length{1.5, 1.5}}
)

// A track is one feature's row in a plot, on a scale of its own.
type track struct {
	feature      int
	category     func(float64) (string, bool) // nil unless its values have names
	name         string
	scale        uint.Interval
	band         *uint.Interval
	given, found float64 // NaN if there is none
}

// trackKey names the scales, and the marks that the tracks have.
type trackKey struct{ scale, band, given, found string }

// newTrack puts a feature on its range, with its values at two inputs that may be nil.
func newTrack(m uint.Info, feature int, given, found *uint.Point) track {
	f := m.Features[feature]
	t := track{feature: feature, name: featureLabel(f), scale: uint.Interval{Min: f.Min, Max: f.Max}, given: valueAt(given, feature), found: valueAt(found, feature)}
	if f.Categories != nil {
		t.category = f.Category
	}
	return t
}

func newTracks(m uint.Info, features []int, given, found *uint.Point) []track {
	return slice.Map(features, func(i int) track { return newTrack(m, i, given, found) })
}

// onRegion puts each track on its side of the region, if there is one.
func onRegion(tracks []track, region []uint.Interval) []track {
	if region != nil {
		for k, t := range tracks {
			tracks[k].scale = region[t.feature]
		}
	}
	return tracks
}

func featureLabel(f uint.Feature) string { return words.WithUnit(f.Name, f.Unit) }

func valueAt(p *uint.Point, feature int) float64 {
	if p == nil {
		return math.NaN()
	}
	return p.Input[feature]
}

// extent is the scale, stretched to hold every mark.
func (t track) extent() draw.Extent {
	var e draw.Extent
	e.See(t.scale.Min, t.scale.Max, t.given, t.found)
	if t.band != nil {
		e.See(t.band.Min, t.band.Max)
	}
	if !decimal.Finite(t.scale.Max - t.scale.Min) {
		e.See(0)
	}
	return e
}

// outside says whether e reaches visibly below and above a scale.
func outside(e draw.Extent, scale uint.Interval) (below, above bool) {
	const visible = 1e-3
	return e.Lo < e.Hi && e.Place(scale.Min) > visible, e.Lo < e.Hi && e.Place(scale.Max) < 1-visible
}

// scaleEnds labels the ends of e. One that is not the scale's own says where that is, or has dots if there is none.
func scaleEnds(e draw.Extent, scale uint.Interval) (low, high string) {
	past := func(v, end float64) string {
		n := max(draw.DigitsApart(v, end), draw.DigitsApart(e.Lo, e.Hi))
		return words.Number(v, n) + " (past " + words.Number(end, n) + ")"
	}
	low, high = e.Ends()
	below, above := outside(e, scale)
	if below {
		low = past(e.Lo, scale.Min)
	} else if math.IsInf(scale.Min, -1) {
		low = "… " + low
	}
	if above {
		high = past(e.Hi, scale.Max)
	} else if math.IsInf(scale.Max, 1) {
		high += " …"
	}
	return low, high
}

// ends labels the scale. Categories have no ends, so it names those that are marked, each on its own side.
func (t track) ends(e draw.Extent) (low, high string) {
	if t.category == nil {
		return scaleEnds(e, t.scale)
	}
	name := func(v float64) string {
		text, _ := t.category(v)
		return words.Clip(text, 16)
	}
	var marked draw.Extent
	switch marked.See(t.given, t.found); {
	case !marked.Seen:
		return name(e.Lo), name(e.Hi)
	case marked.Lo < marked.Hi:
		return name(marked.Lo), name(marked.Hi)
	case e.Place(marked.Lo) < 0.5:
		return name(marked.Lo), ""
	}
	return "", name(marked.Lo)
}

// nameCategories ticks an axis with the names of a feature's legal values, if it has any.
func nameCategories(a *plot.Axis, f uint.Feature, most int) {
	var ticks draw.Names
	for k := 0; k < len(f.Values) && f.Categories != nil; k += (len(f.Values) + most - 1) / most {
		name, _ := f.Category(f.Values[k])
		ticks = append(ticks, plot.Tick{Value: f.Values[k], Label: words.Clip(name, max(8, 48/min(len(f.Values), most)))})
	}
	if ticks != nil {
		a.Tick.Marker = ticks
	}
}

// drawScale draws the scale as a bar, and dots where the track goes past it. It reports whether that is so.
func (t track) drawScale(f *draw.Figure, row int) (stretched bool) {
	e, from, to := t.extent(), 0.0, 1.0
	below, above := outside(e, t.scale)
	if below {
		from = e.Place(t.scale.Min)
		f.Mark(outsideStyle, draw.InRow(row, 0), draw.InRow(row, from))
	}
	if above {
		to = e.Place(t.scale.Max)
		f.Mark(outsideStyle, draw.InRow(row, to), draw.InRow(row, 1))
	}
	f.Mark(scaleStyle, draw.Band(row, from-0.003, to+0.003, 0.24)...)
	return below || above
}

func trackFigure(tracks []track, key trackKey) *draw.Figure {
	if len(tracks) == 0 {
		return nil
	}
	tracks, key.scale = draw.FirstRows(tracks, key.scale)
	names := slice.Map(tracks, func(t track) string { return t.name })
	f := draw.RowFigure(names, draw.HeightOfRows(len(names)), key.scale)
	f.X.Min, f.X.Max, f.X.Width, f.X.Tick.Marker = 0, 1, 0, plot.ConstantTicks{}
	f.Height -= draw.LineHeight
	f.Y.Padding = 8
	var hasBand, hasGiven, hasFound, stretched bool
	for row, t := range tracks {
		e := t.extent()
		place := e.Place
		low, high := t.ends(e)
		f.Label(draw.InRow(row, 0), draw.Left, low)
		f.Label(draw.InRow(row, 1), draw.Right, high)
		stretched = t.drawScale(f, row) || stretched
		if t.band != nil {
			hasBand = true
			f.Mark(bandStyle, draw.Band(row, place(t.band.Min)-0.003, place(t.band.Max)+0.003, 0.5)...)
		}
		if decimal.Finite(t.given + t.found) {
			f.Mark(draw.Stroke(draw.Translucent(draw.Vermilion, 0.6), 1.5), draw.InRow(row, place(t.given)), draw.InRow(row, place(t.found)))
		}
		if decimal.Finite(t.given) {
			hasGiven = true
			f.Mark(givenStyle, draw.InRow(row, place(t.given)))
		}
		if decimal.Finite(t.found) {
			hasFound = true
			f.Mark(foundStyle, draw.InRow(row, place(t.found)))
		}
	}
	if stretched {
		f.Width, f.X.Label.Text = f.Width+45, strings.Replace(f.X.Label.Text, " on its ", " on and past its ", 1)
		f.Explain("inside", scaleStyle)
		f.Explain("outside", outsideStyle)
	}
	f.ExplainIf(hasBand, key.band, bandStyle)
	f.ExplainIf(hasGiven, key.given, givenStyle)
	f.ExplainIf(hasFound, key.found, foundStyle)
	return f
}
