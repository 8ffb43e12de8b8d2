package draw

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
)

// DigitsApart returns how many digits tell two numbers well apart.
func DigitsApart(a, b float64) int {
	n := words.BriefDigits
	for a != b && n < 17 && words.Number(a, n-1) == words.Number(b, n-1) {
		n++
	}
	return n
}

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
		ticks = append(ticks, plot.Tick{Value: min(max(v, lo), hi), Label: words.Number(v, precision)})
	}
	return ticks
}

// decadeTicks labels at most about eight powers of ten.
type decadeTicks struct{}

func (decadeTicks) Ticks(lo, hi float64) []plot.Tick {
	if !(0 < lo && lo < hi) || math.IsInf(hi, 1) {
		return nil
	} else if hi < 10*lo {
		return roundTicks{}.Ticks(lo, hi)
	}
	decade := func(v float64) int { return int(math.Floor(math.Log10(v))) }
	first, last := decade(lo), decade(hi)
	every := 1 + (last-first)/8
	var ticks []plot.Tick
	for power := first; power <= last; power++ {
		for multiple := 1.0; multiple < 10 && (multiple == 1 || last-first < 6); multiple++ {
			t := plot.Tick{Value: multiple * math.Pow10(power)}
			if multiple == 1 && power%every == 0 || hi < 100*lo && (multiple == 2 || multiple == 5) {
				t.Label = words.Brief(t.Value)
			}
			if lo <= t.Value && t.Value <= hi {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// An Extent is the least and the greatest of the finite values that it has seen.
type Extent struct {
	Lo, Hi float64
	Seen   bool
}

// Spanning returns the extent from lo to hi.
func Spanning(lo, hi float64) Extent { return Extent{lo, hi, true} }

// See widens e to hold the values that are finite.
func (e *Extent) See(values ...float64) {
	for _, v := range values {
		if !decimal.Finite(v) {
			continue
		}
		if !e.Seen {
			*e = Extent{v, v, true}
		}
		e.Lo, e.Hi = min(e.Lo, v), max(e.Hi, v)
	}
}

// Ends prints both ends, with the digits that tell them apart.
func (e Extent) Ends() (low, high string) {
	n := DigitsApart(e.Lo, e.Hi)
	return words.Number(e.Lo, n), words.Number(e.Hi, n)
}

// Place gives v as a share of the way through e.
func (e Extent) Place(v float64) float64 {
	if e.Lo == e.Hi {
		return 0.5
	}
	return min(max((v-e.Lo)/(e.Hi-e.Lo), 0), 1)
}

// Fit makes the axis span e and a margin, given as a share of e, on each side.
func (e Extent) Fit(a *plot.Axis, logarithmic bool, margin float64) {
	if logarithmic && e.Seen {
		factor := max(math.Pow(e.Hi/e.Lo, margin), 1.05)
		a.Scale, a.Tick.Marker, a.Min, a.Max = plot.LogScale{}, decadeTicks{}, e.Lo/factor, e.Hi*factor
		return
	}
	room := (e.Hi - e.Lo) * margin
	if e.Lo == e.Hi {
		room = max(math.Abs(e.Lo)/2, 0.5)
	}
	a.Min, a.Max = e.Lo-room, e.Hi+room
}

// Names are ticks that stand for rows, columns or categories, so that none follows from its neighbours.
type Names []plot.Tick

// Ticks implements plot.Ticker.
func (n Names) Ticks(_, _ float64) []plot.Tick { return n }

// NameTicks labels the whole numbers of an axis. If there are more names than most, it picks evenly spaced ones.
// A falling axis counts 0, -1, -2 from the top.
func NameTicks(a *plot.Axis, names []string, most int, falling bool) {
	sign, every := 1.0, (len(names)+most-1)/most
	a.Min, a.Max = -0.5, float64(len(names))-0.5
	if falling {
		sign, a.Min, a.Max = -1, -a.Max, -a.Min
	}
	var ticks Names
	for i := 0; i < len(names); i += every {
		ticks = append(ticks, plot.Tick{Value: sign * float64(i), Label: words.Clip(names[i], 40) + " "})
	}
	a.Tick.Marker, a.Width, a.Tick.Width, a.Tick.Length = ticks, 0, 0, 0
}

// plotRows is the most rows that a result's plot has.
const plotRows = 32

// FirstRows cuts rows to fit a plot, and adds to the axis's label that it did.
func FirstRows[T any](rows []T, xLabel string) ([]T, string) {
	if len(rows) <= plotRows {
		return rows, xLabel
	}
	return rows[:plotRows], fmt.Sprintf("%s; %d of %d", xLabel, plotRows, len(rows))
}

// HeightOfRows packs rows closer as they get more.
func HeightOfRows(n int) vg.Length { return min(max(216/vg.Length(n), 11), 18) }

// RowFigure starts a figure with a named row at y = 0, -1, -2 and so on.
func RowFigure(names []string, rowHeight vg.Length, xLabel string) *Figure {
	f := NewFigure(0, 42+rowHeight*vg.Length(len(names)), xLabel, "")
	NameTicks(&f.Y, names, len(names), true)
	for _, n := range names {
		f.Width = max(f.Width, 230+f.Y.Tick.Label.Width(words.Clip(n, 40)))
	}
	f.Y.Padding = 2
	return f
}

// Band is a rectangle across part of a row.
func Band(row int, from, to, thickness float64) []XY {
	return Rectangle(from, -float64(row)-thickness/2, to, -float64(row)+thickness/2)
}

// InRow is a point in the middle of a row.
func InRow(row int, x float64) XY { return XY{x, -float64(row)} }

// DecadeBelow returns the greatest power of ten that is less than v.
func DecadeBelow(v float64) float64 { return math.Pow(10, math.Ceil(math.Log10(v))-1) }
