package viz

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
)

// roundTicks puts about five ticks at multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct{}

func (roundTicks) Ticks(lo, hi float64) []plot.Tick {
	rough := (hi - lo) / 5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, rung := range []struct{ above, factor float64 }{{7, 10}, {3.2, 5}, {1.4, 2}} {
		if rough > rung.above*step {
			step *= rung.factor
			break
		}
	}
	precision := min(17, 2+int(math.Log10(max(-lo, hi)/step)))
	var ticks []plot.Tick
	for i, first := 0.0, math.Ceil(lo/step-1e-9); i < 12 && (first+i)*step <= hi+step*1e-9; i++ {
		v := (first + i) * step
		ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: digits(v, precision)})
	}
	return ticks
}

// narrowTicks is roundTicks for a short axis: if the labels would collide, every other one goes.
type narrowTicks struct{}

func (narrowTicks) Ticks(lo, hi float64) []plot.Tick {
	const room = 32 // characters
	ticks, longest := roundTicks{}.Ticks(lo, hi), 0
	for _, t := range ticks {
		longest = max(longest, len(t.Label))
	}
	if longest*len(ticks) > room {
		zero := slices.IndexFunc(ticks, func(t plot.Tick) bool { return t.Value == 0 })
		for i := (max(zero, 0) + 1) % 2; i < len(ticks); i += 2 {
			ticks[i].Label = ""
		}
	}
	return ticks
}

// decadeTicks labels at most about eight powers of ten.
type decadeTicks struct{}

func (decadeTicks) Ticks(lo, hi float64) []plot.Tick {
	if hi < 10*lo {
		return roundTicks{}.Ticks(lo, hi)
	}
	decade := func(v float64) int { return int(min(max(math.Floor(math.Log10(v)), -324), 309)) } // the ends may be 0 or ∞
	first, last := decade(lo), decade(hi)
	every := 1 + (last-first)/8
	var ticks []plot.Tick
	for power := first; power <= last; power++ {
		for multiple := 1.0; multiple < 10 && (multiple == 1 || last-first < 6); multiple++ {
			t := plot.Tick{Value: multiple * math.Pow10(power)}
			if multiple == 1 && power%every == 0 || hi < 100*lo && (multiple == 2 || multiple == 5) {
				t.Label = brief(t.Value)
			}
			if lo <= t.Value && t.Value <= hi {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// An extent is the least and the greatest of the finite values that it has seen.
type extent struct {
	lo, hi float64
	seen   bool
}

func (e *extent) see(values ...float64) {
	for _, v := range values {
		if !finite(v) {
			continue
		}
		if !e.seen {
			*e = extent{v, v, true}
		}
		e.lo, e.hi = min(e.lo, v), max(e.hi, v)
	}
}

// place gives v as a share of the way through e.
func (e extent) place(v float64) float64 {
	if e.lo == e.hi {
		return 0.5
	}
	return min(max((v-e.lo)/(e.hi-e.lo), 0), 1)
}

// fit makes the axis span e and a margin, given as a share of e, on each side.
func (e extent) fit(a *plot.Axis, logarithmic bool, margin float64) {
	if logarithmic && e.seen {
		factor := max(math.Pow(e.hi/e.lo, margin), 1.05)
		a.Scale, a.Tick.Marker, a.Min, a.Max = plot.LogScale{}, decadeTicks{}, e.lo/factor, e.hi*factor
		return
	}
	room := (e.hi - e.lo) * margin
	if e.lo == e.hi {
		room = max(math.Abs(e.lo)/2, 0.5)
	}
	a.Min, a.Max = e.lo-room, e.hi+room
}

// name labels the whole numbers of an axis, at most most of them, evenly spaced.
// A falling axis counts 0, -1, -2 from the top.
func name(a *plot.Axis, names []string, most int, falling bool) {
	sign, every := 1.0, (len(names)+most-1)/most
	a.Min, a.Max = -0.5, float64(len(names))-0.5
	if falling {
		sign, a.Min, a.Max = -1, -a.Max, -a.Min
	}
	var ticks plot.ConstantTicks
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: sign * float64(i), Label: clip(names[i], 40) + " "})
	}
	a.Tick.Marker, a.Width, a.Tick.Width, a.Tick.Length = ticks, 0, 0, 0
}

// plotRows is the most rows that a result's plot has.
const plotRows = 32

// firstRows cuts rows to fit a plot, and adds to the axis's label that it did.
func firstRows[T any](rows []T, xLabel string) ([]T, string) {
	if len(rows) <= plotRows {
		return rows, xLabel
	}
	return rows[:plotRows], fmt.Sprintf("%s; %d of %d", xLabel, plotRows, len(rows))
}

// heightOfRows packs rows closer as they get more.
func heightOfRows(n int) vg.Length { return min(max(216/vg.Length(n), 11), 18) }

// rowFigure starts a figure with a named row at y = 0, -1, -2 and so on.
func rowFigure(names []string, rowHeight vg.Length, xLabel string) *Figure {
	f := newFigure(0, 42+rowHeight*vg.Length(len(names)), xLabel, "")
	name(&f.Y, names, len(names), true)
	for _, n := range names {
		f.Width = max(f.Width, 230+f.Y.Tick.Label.Width(clip(n, 40)))
	}
	f.Y.Padding = 2
	return f
}

// band is a rectangle across part of a row.
func band(row int, from, to, thickness float64) []xy {
	return rectangle(from, -float64(row)-thickness/2, to, -float64(row)+thickness/2)
}

func inRow(row int, x float64) xy { return xy{x, -float64(row)} }

func decadeBelow(v float64) float64 { return math.Pow(10, math.Ceil(math.Log10(v))-1) }
