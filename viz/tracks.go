package viz

import (
	"math"

	"gonum.org/v1/plot"

	"github.com/uintlab/uintlab/uint"
)

var (
	bandStyle  = fill(translucent(blue, 0.5))
	givenStyle = dot(ring, ink)
	foundStyle = dot(diamond, vermilion)
)

// A track is one feature's row in a plot, on a scale of its own.
type track struct {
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
	return track{name: featureLabel(f), scale: rangeOf(f), given: valueAt(given, feature), found: valueAt(found, feature)}
}

func rangeOf(f uint.Feature) uint.Interval { return uint.Interval{Min: f.Min, Max: f.Max} }

func valueAt(p *uint.Point, feature int) float64 {
	if p == nil {
		return math.NaN()
	}
	return p.Input[feature]
}

// extent is the scale, stretched to hold every mark.
func (t track) extent() extent {
	var e extent
	e.see(t.scale.Min, t.scale.Max, t.given, t.found)
	if t.band != nil {
		e.see(t.band.Min, t.band.Max)
	}
	if !finite(t.scale.Max - t.scale.Min) {
		e.see(0)
	}
	return e
}

func trackFigure(tracks []track, key trackKey) *Figure {
	if len(tracks) == 0 {
		return nil
	}
	tracks, key.scale = firstRows(tracks, key.scale)
	var names []string
	for _, t := range tracks {
		names = append(names, t.name)
	}
	f := rowFigure(names, heightOfRows(len(names)), key.scale)
	f.X.Min, f.X.Max, f.X.Width, f.X.Tick.Marker = 0, 1, 0, plot.ConstantTicks{}
	f.Height -= lineHeight
	f.Y.Padding = 8
	var hasBand, hasGiven, hasFound bool
	for row, t := range tracks {
		e := t.extent()
		place := e.place
		low, high := apart(e.lo, e.hi)
		f.label(inRow(row, 0), left, low)
		f.label(inRow(row, 1), right, high)
		f.mark(fill(translucent(grey, 0.25)), band(row, 0, 1, 0.2)...)
		if t.band != nil {
			hasBand = true
			f.mark(bandStyle, band(row, place(t.band.Min)-0.003, place(t.band.Max)+0.003, 0.5)...)
		}
		if finite(t.given + t.found) {
			f.mark(stroke(translucent(vermilion, 0.6), 1.5), inRow(row, place(t.given)), inRow(row, place(t.found)))
		}
		if finite(t.given) {
			hasGiven = true
			f.mark(givenStyle, inRow(row, place(t.given)))
		}
		if finite(t.found) {
			hasFound = true
			f.mark(foundStyle, inRow(row, place(t.found)))
		}
	}
	f.explainIf(hasBand, key.band, bandStyle)
	f.explainIf(hasGiven, key.given, givenStyle)
	f.explainIf(hasFound, key.found, foundStyle)
	return f
}

func (f *Figure) explainIf(used bool, label string, s style) {
	if used {
		f.explain(label, s)
	}
}
