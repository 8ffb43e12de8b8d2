package viz

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// curveFigure draws the curve through the two inputs of a violation.
func curveFigure(m uint.Info, c *uint.Curve) *draw.Figure {
	f := draw.NewFigure(400, 240, cmp.Or(c.Feature, "share of the way from the first input to the second"), cmp.Or(c.Output, "chosen class"))
	var xs, ys draw.Extent
	xs.See(c.X...)
	ys.See(c.Y...)
	xs.Fit(&f.X, false, 0.03)
	ys.Fit(&f.Y, false, 0.07)
	line := Series{X: c.X, Y: c.Y}
	if c.Output == "" {
		draw.NameTicks(&f.Y, m.Classes, 12, false)
		line = stairs(line)
	}
	f.Add(draw.GridLines{X: true, Y: true})
	// A piece may be narrower than a pixel, so its middle is drawn as well.
	bands, middles := draw.Mark{Style: draw.Fill(draw.Translucent(draw.Vermilion, 0.22))}, draw.Mark{Style: draw.Stroke(draw.Translucent(draw.Vermilion, 0.5), 0.6)}
	for _, piece := range joinTouching(c.Falling) {
		bands.Runs = append(bands.Runs, draw.Rectangle(piece.Min, f.Y.Min, piece.Max, f.Y.Max))
		if piece.Max-piece.Min < (xs.Hi-xs.Lo)/200 {
			middles.Runs = append(middles.Runs, []draw.XY{{piece.Min, f.Y.Min}, {piece.Min, f.Y.Max}})
		}
	}
	f.Add(bands, middles, draw.Mark{Style: draw.Stroke(draw.Blue, 1.5), Runs: line.runs()})
	first, second := draw.Dot(draw.Ring, draw.Green), draw.Dot(draw.Diamond, draw.Vermilion)
	first.Radius = 4.8
	f.Mark(first, pointAt(c, c.First))
	f.Mark(second, pointAt(c, c.Second))
	if math.Abs(c.Second-c.First) < (xs.Hi-xs.Lo)/40 {
		addCloseUp(f, c, line, first, second)
	}
	f.Explain("first input", first)
	f.Explain("second input", second)
	f.ExplainIf(len(c.Falling) > 0, "slopes the wrong way", bands.Style)
	return f
}

// addCloseUp magnifies the way between two inputs that are too near to tell apart, in the emptiest corner.
func addCloseUp(f *draw.Figure, c *uint.Curve, line Series, first, second draw.Style) {
	const size, gap = 0.42, 0.03
	share := func(x, y float64) draw.XY {
		return draw.XY{(x - f.X.Min) / (f.X.Max - f.X.Min), (y - f.Y.Min) / (f.Y.Max - f.Y.Min)}
	}
	crowd := func(corner draw.XY) (n int) {
		for i := range line.X {
			if at := share(line.X[i], line.Y[i]); max(math.Abs(at[0]-corner[0]-size/2), math.Abs(at[1]-corner[1]-size/2)) < size/2+gap {
				n++
			}
		}
		return n
	}
	far := 1 - size - gap
	corner := slices.MinFunc([]draw.XY{{far, gap}, {far, far}, {gap, far}, {gap, gap}}, func(a, b draw.XY) int { return crowd(a) - crowd(b) })
	inBox := func(u, v float64) draw.XY {
		return draw.XY{f.X.Min + (corner[0]+size*u)*(f.X.Max-f.X.Min), f.Y.Min + (corner[1]+size*v)*(f.Y.Max-f.Y.Min)}
	}
	var xs, ys draw.Extent
	var way []draw.XY
	for i, x := range line.X {
		if min(c.First, c.Second) <= x && x <= max(c.First, c.Second) {
			way = append(way, draw.XY{x, line.Y[i]})
			xs.See(x)
			ys.See(line.Y[i])
		}
	}
	if xs.Lo == xs.Hi || ys.Lo == ys.Hi {
		return
	}
	magnified := func(p draw.XY) draw.XY {
		return inBox(0.1+0.8*(p[0]-xs.Lo)/(xs.Hi-xs.Lo), 0.12+0.62*(p[1]-ys.Lo)/(ys.Hi-ys.Lo))
	}
	for i, p := range way {
		way[i] = magnified(p)
	}
	f.Mark(draw.Fill(draw.Translucent(draw.Grey, 0.14)), inBox(0, 0), inBox(1, 0), inBox(1, 1), inBox(0, 1))
	f.Label(inBox(0.5, 0.9), draw.Centre, "close-up: a fall of "+words.Brief(pointAt(c, c.First)[1]-pointAt(c, c.Second)[1]))
	f.Mark(draw.Stroke(draw.Blue, 1.5), way...)
	f.Mark(first, magnified(pointAt(c, c.First)))
	f.Mark(second, magnified(pointAt(c, c.Second)))
}

func pointAt(c *uint.Curve, x float64) draw.XY {
	at, _ := slices.BinarySearch(c.X, x)
	return draw.XY{x, c.Y[min(at, len(c.Y)-1)]}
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
