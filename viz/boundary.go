package viz

import (
	"math"

	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// mostOutlined is how many linear pieces can be outlined before the lines hide the areas.
const mostOutlined = 300

func boundaryFigure(r *uint.BoundaryResult) *draw.Figure {
	f := draw.NewFigure(380, 290, featureLabel(r.Model.Features[r.Features[0]]), featureLabel(r.Model.Features[r.Features[1]]))
	window := [2]draw.Extent{draw.Spanning(r.Window[0].Min, r.Window[0].Max), draw.Spanning(r.Window[1].Min, r.Window[1].Max)}
	window[0].Fit(&f.X, false, 0)
	window[1].Fit(&f.Y, false, 0)
	nameCategories(&f.X, r.Model.Features[r.Features[0]], 6)
	nameCategories(&f.Y, r.Model.Features[r.Features[1]], 16)
	var outlines [][]draw.XY
	for i, a := range r.Areas {
		s := draw.Fill(draw.AreaColours[i%len(draw.AreaColours)])
		f.Add(draw.Mark{Style: s, Runs: draw.Outline(a.Polygons, window)})
		f.ExplainIf(len(a.Polygons) > 0, a.Decision, s)
		for _, p := range a.Polygons {
			outlines = append(outlines, append(p[:len(p):len(p)], p[0]))
		}
	}
	undecided := draw.Fill(draw.Translucent(draw.Grey, 0.75))
	f.Add(draw.Mark{Style: undecided, Runs: draw.Outline(r.Undecided, window)})
	f.ExplainIf(len(r.Undecided) > 0, "not proved", undecided)
	if r.Pieces > 0 && len(outlines) <= mostOutlined {
		f.Add(draw.Mark{Style: draw.Stroke(draw.Translucent(draw.White, 0.22), 0.4), Runs: outlines})
	}
	given := draw.XY{r.Reference.Input[r.Features[0]], r.Reference.Input[r.Features[1]]}
	for _, a := range r.Areas {
		if at, ok := labelPlace(a, r.Window, given); ok {
			f.Add(draw.Label{At: at, Text: words.Clip(a.Decision, 28), Side: draw.Centre, Colour: draw.InkOnFill})
		}
	}
	f.Mark(draw.Style{Colour: draw.White, Shape: draw.Disc, Radius: 3.3}, given)
	f.Mark(draw.Dot(draw.Ring, draw.InkOnFill), given)
	f.Explain("given input", draw.Dot(draw.Ring, draw.Ink))
	return f
}

// labelPlace finds the point of a coarse grid that lies deepest in the area and
// clear of the given input, if there is room for the area's name.
func labelPlace(a uint.Area, window [2]uint.Interval, given draw.XY) (draw.XY, bool) {
	const cells = 24
	at := func(i, j int) draw.XY {
		return draw.XY{window[0].Min + (float64(i)+0.5)/cells*(window[0].Max-window[0].Min), window[1].Min + (float64(j)+0.5)/cells*(window[1].Max-window[1].Min)}
	}
	var depth [cells + 2][cells + 2]int // with an empty rim
	for i := range cells * cells {
		p := at(i/cells, i%cells)
		nearGiven := math.Abs(p[0]-given[0]) < (window[0].Max-window[0].Min)/cells && math.Abs(p[1]-given[1]) < (window[1].Max-window[1].Min)/cells
		if !nearGiven && covers(a.Polygons, p) {
			depth[1+i/cells][1+i%cells] = cells * cells
		}
	}
	// Text is wide, so a step up or down counts as three across.
	for range cells {
		for n := range cells * cells {
			i, j := 1+n/cells, 1+n%cells
			depth[i][j] = min(depth[i][j], min(depth[i-1][j], depth[i+1][j])+1, min(depth[i][j-1], depth[i][j+1])+3)
		}
	}
	best, place := 0, draw.XY{}
	for n := range cells * cells {
		if d := depth[1+n/cells][1+n%cells]; d > best {
			best, place = d, at(n/cells, n%cells)
		}
	}
	return place, 6*best >= min(len(a.Decision), 28)+6
}

// covers says whether p is in one of the convex polygons.
func covers(polygons []uint.Polygon, p draw.XY) bool {
	for _, corners := range polygons {
		var onLeft, onRight bool
		for i, from := range corners {
			to := corners[(i+1)%len(corners)]
			turn := (to[0]-from[0])*(p[1]-from[1]) - (to[1]-from[1])*(p[0]-from[0])
			onLeft, onRight = onLeft || turn > 0, onRight || turn < 0
			if onLeft && onRight {
				break
			}
		}
		if onLeft != onRight {
			return true
		}
	}
	return false
}
