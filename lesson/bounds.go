package lesson

import (
	"fmt"
	"math"

	"gonum.org/v1/plot/plotter"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz"
)

// Intervals draws what interval arithmetic proves of [Tiny], with the range of x
// split at the given cuts.
func Intervals(cuts ...float64) (*viz.Figure, error) { return drawBounds("Intervals", flat, cuts) }

// Linear is like [Intervals], with two lines around each ReLU.
func Linear(cuts ...float64) (*viz.Figure, error) { return drawBounds("Linear bounds", sloped, cuts) }

func drawBounds(method string, r relaxation, cuts []float64) (*viz.Figure, error) {
	pieces, err := r.split(cuts)
	if err != nil {
		return nil, err
	}
	if len(pieces) > 1 {
		method += fmt.Sprintf(" on %d pieces", len(pieces))
	}
	s, verdict := span(pieces...), "is not proved"
	if s.Max <= limit {
		verdict = "is proved"
	}
	title := fmt.Sprintf("%s: y is from %s to %s, so y ≤ %v %s", method, decimal.Down(s.Min, 3), decimal.Up(s.Max, 3), limit, verdict)
	ceiling := curve(fmt.Sprint("y = ", limit), first, last, line{0, limit}.at)
	return drawBand(viz.Chart{Title: title, X: "x", Y: "y"}, pieces, curve("the network", first, last, output), ceiling)
}

// Relu draws the two lines that stand in for relu(z), for z from lo to hi.
func Relu(lo, hi float64) (*viz.Figure, error) {
	if !(lo < hi) || math.IsInf(hi-lo, 0) {
		return nil, fmt.Errorf("%v is not a finite range of some width", uint.Interval{Min: lo, Max: hi})
	}
	below, above := sloped(lo, hi)
	c := viz.Chart{Title: fmt.Sprintf("A ReLU between two lines, for z from %v to %v", lo, hi), X: "z", Y: "relu(z)"}
	return drawBand(c, []piece{{lo, hi, below, above}}, curve("relu(z)", lo, hi, func(z float64) float64 { return max(0, z) }))
}

func curve(name string, lo, hi float64, f func(float64) float64) viz.Series {
	const steps = 120
	s := viz.Series{Name: name}
	for i := range steps + 1 {
		x := lo + (hi-lo)*float64(i)/steps
		s.X, s.Y = append(s.X, x), append(s.Y, f(x))
	}
	return s
}

// drawBand draws a function, the shaded pieces that enclose it, and any further curves.
func drawBand(c viz.Chart, pieces []piece, function viz.Series, more ...viz.Series) (*viz.Figure, error) {
	edges := viz.Series{Name: "its bounds"}
	for _, p := range pieces {
		for _, l := range []line{p.below, p.above} {
			edge := curve("", p.lo, p.hi, l.at)
			edges.X, edges.Y = append(append(edges.X, edge.X...), p.hi), append(append(edges.Y, edge.Y...), math.NaN())
		}
	}
	f, err := viz.Lines(c, append([]viz.Series{function, edges}, more...)...)
	if err != nil {
		return nil, err
	}
	f.Height = 200
	for _, p := range pieces {
		corners := plotter.XYs{{X: p.lo, Y: p.below.at(p.lo)}, {X: p.hi, Y: p.below.at(p.hi)}, {X: p.hi, Y: p.above.at(p.hi)}, {X: p.lo, Y: p.above.at(p.lo)}}
		f.Add(&plotter.Polygon{XYs: []plotter.XYs{corners}, Color: band})
	}
	return f, nil
}
