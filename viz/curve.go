package viz

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/uint"
)

// addCurve shows the two inputs of a violation side by side, and the curve through them.
func (w *view) addCurve(r *uint.Result) {
	c := r.Curve
	if c.Pieces > 0 {
		w.with("wrong-way pieces", fmt.Sprintf("%d of %d", len(c.Falling), c.Pieces))
	}
	w.table = NewTable("", "", "first", "second", "change").holding(witnessValues, "first", "second")
	if j := slices.IndexFunc(r.Model.Outputs, func(o uint.Output) bool { return o.Name == c.Output }); j >= 0 {
		first, second := r.Reference.Output[j], r.Witness.Output[j]
		w.table.Add(c.Output, first, second, second-first)
	}
	order, moved := tellingFirst(r.Model, r.Reference, r.Witness, nil)
	w.table.shown = min(len(w.table.Rows)+moved, cardRows)
	for _, i := range order {
		first, second := r.Reference.Input[i], r.Witness.Input[i]
		w.table.Add(featureLabel(r.Model.Features[i]), first, second, second-first)
	}
	if len(c.X) > 1 {
		w.figure = curveFigure(r.Model, c)
	}
}

func curveFigure(m uint.Info, c *uint.Curve) *Figure {
	f := newFigure(400, 240, cmp.Or(c.Feature, "share of the way from the first input to the second"), cmp.Or(c.Output, "chosen class"))
	var xs, ys extent
	xs.see(c.X...)
	ys.see(c.Y...)
	xs.fit(&f.X, false, 0.03)
	ys.fit(&f.Y, false, 0.07)
	line := Series{X: c.X, Y: c.Y}
	if c.Output == "" {
		name(&f.Y, m.Classes, 12, false)
		line = stairs(line)
	}
	f.Add(gridLines{x: true, y: true})
	// A piece may be narrower than a pixel, so its middle is drawn as well.
	bands, middles := mark{style: fill(translucent(vermilion, 0.22))}, mark{style: stroke(translucent(vermilion, 0.5), 0.6)}
	for _, piece := range joinTouching(c.Falling) {
		bands.runs = append(bands.runs, rectangle(piece.Min, f.Y.Min, piece.Max, f.Y.Max))
		if piece.Max-piece.Min < (xs.hi-xs.lo)/200 {
			middles.runs = append(middles.runs, []xy{{piece.Min, f.Y.Min}, {piece.Min, f.Y.Max}})
		}
	}
	f.Add(bands, middles, mark{stroke(blue, 1.5), line.runs()})
	first, second := dot(ring, green), dot(diamond, vermilion)
	first.radius = 4.8
	f.mark(first, pointAt(c, c.First))
	f.mark(second, pointAt(c, c.Second))
	if math.Abs(c.Second-c.First) < (xs.hi-xs.lo)/40 {
		addCloseUp(f, c, line, first, second)
	}
	f.explain("first input", first)
	f.explain("second input", second)
	f.explainIf(len(c.Falling) > 0, "slopes the wrong way", bands.style)
	return f
}

// addCloseUp magnifies the way between two inputs that are too near to tell apart, in the emptiest corner.
func addCloseUp(f *Figure, c *uint.Curve, line Series, first, second style) {
	const size, gap = 0.42, 0.03
	share := func(x, y float64) xy {
		return xy{(x - f.X.Min) / (f.X.Max - f.X.Min), (y - f.Y.Min) / (f.Y.Max - f.Y.Min)}
	}
	crowd := func(corner xy) (n int) {
		for i := range line.X {
			if at := share(line.X[i], line.Y[i]); max(math.Abs(at[0]-corner[0]-size/2), math.Abs(at[1]-corner[1]-size/2)) < size/2+gap {
				n++
			}
		}
		return n
	}
	far := 1 - size - gap
	corner := slices.MinFunc([]xy{{far, gap}, {far, far}, {gap, far}, {gap, gap}}, func(a, b xy) int { return crowd(a) - crowd(b) })
	inBox := func(u, v float64) xy {
		return xy{f.X.Min + (corner[0]+size*u)*(f.X.Max-f.X.Min), f.Y.Min + (corner[1]+size*v)*(f.Y.Max-f.Y.Min)}
	}
	var xs, ys extent
	var way []xy
	for i, x := range line.X {
		if min(c.First, c.Second) <= x && x <= max(c.First, c.Second) {
			way = append(way, xy{x, line.Y[i]})
			xs.see(x)
			ys.see(line.Y[i])
		}
	}
	if xs.lo == xs.hi || ys.lo == ys.hi {
		return
	}
	magnified := func(p xy) xy { return inBox(0.1+0.8*(p[0]-xs.lo)/(xs.hi-xs.lo), 0.12+0.62*(p[1]-ys.lo)/(ys.hi-ys.lo)) }
	for i, p := range way {
		way[i] = magnified(p)
	}
	f.mark(fill(translucent(grey, 0.14)), inBox(0, 0), inBox(1, 0), inBox(1, 1), inBox(0, 1))
	f.label(inBox(0.5, 0.9), centre, "close-up: a fall of "+brief(pointAt(c, c.First)[1]-pointAt(c, c.Second)[1]))
	f.mark(stroke(blue, 1.5), way...)
	f.mark(first, magnified(pointAt(c, c.First)))
	f.mark(second, magnified(pointAt(c, c.Second)))
}

func pointAt(c *uint.Curve, x float64) xy {
	at, _ := slices.BinarySearch(c.X, x)
	return xy{x, c.Y[min(at, len(c.Y)-1)]}
}

func joinTouching(pieces []uint.Interval) (joined []uint.Interval) {
	for _, piece := range pieces {
		if last := len(joined) - 1; last >= 0 && joined[last].Max == piece.Min {
			joined[last].Max = piece.Max
		} else {
			joined = append(joined, piece)
		}
	}
	return joined
}

// stairs makes a series jump halfway between its points.
func stairs(s Series) (stepped Series) {
	for i := range s.X {
		if i > 0 && s.Y[i] != s.Y[i-1] {
			middle := (s.X[i-1] + s.X[i]) / 2
			stepped.X, stepped.Y = append(stepped.X, middle, middle), append(stepped.Y, s.Y[i-1], s.Y[i])
		}
		stepped.X, stepped.Y = append(stepped.X, s.X[i]), append(stepped.Y, s.Y[i])
	}
	return stepped
}
