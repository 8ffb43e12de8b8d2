package viz

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/uint"
)

// mostOutlined is how many linear pieces can be outlined before the lines hide the areas.
const mostOutlined = 300

func boundaryView(r *uint.BoundaryResult) view {
	x, y := r.Model.Features[r.Features[0]], r.Model.Features[r.Features[1]]
	w := resultView(r.Run, r.Reason, fmt.Sprintf("Decision boundary of %s and %s", x.Name, y.Name))
	w.with("decision", r.Reference.Decision)
	w.with("kept on", percent(r.Share)+" of the window")
	if r.Pieces > 0 {
		w.with("exact, from", count(r.Pieces, "linear piece"))
	}
	w.table = NewTable("", "decision", "share of the window").holding(shares, "share of the window")
	for _, a := range r.Areas {
		w.table.Add(a.Decision, a.Share)
	}
	w.figure = boundaryFigure(r)
	return w
}

func boundaryFigure(r *uint.BoundaryResult) *Figure {
	f := newFigure(380, 290, featureLabel(r.Model.Features[r.Features[0]]), featureLabel(r.Model.Features[r.Features[1]]))
	extent{r.Window[0].Min, r.Window[0].Max, true}.fit(&f.X, false, 0)
	extent{r.Window[1].Min, r.Window[1].Max, true}.fit(&f.Y, false, 0)
	var outlines [][]xy
	for i, a := range r.Areas {
		s := fill(areaColours[i%len(areaColours)])
		f.Add(mark{s, joined(a.Polygons, r.Window)})
		f.explainIf(len(a.Polygons) > 0, a.Decision, s)
		for _, p := range a.Polygons {
			outlines = append(outlines, append(p[:len(p):len(p)], p[0]))
		}
	}
	undecided := fill(translucent(grey, 0.75))
	f.Add(mark{undecided, joined(r.Undecided, r.Window)})
	f.explainIf(len(r.Undecided) > 0, "not proved", undecided)
	if r.Pieces > 0 && len(outlines) <= mostOutlined {
		f.Add(mark{stroke(translucent(white, 0.22), 0.4), outlines})
	}
	given := xy{r.Reference.Input[r.Features[0]], r.Reference.Input[r.Features[1]]}
	for _, a := range r.Areas {
		if at, ok := labelPlace(a, r.Window, given); ok {
			f.Add(label{at, clip(a.Decision, 28), centre, inkOnFill})
		}
	}
	f.mark(style{colour: white, shape: disc, radius: 3.3}, given)
	f.mark(dot(ring, inkOnFill), given)
	f.explain("given input", dot(ring, ink))
	return f
}

// labelPlace finds the point of a coarse grid that lies deepest in the area and
// clear of the given input, if there is room for the area's name.
func labelPlace(a uint.Area, window [2]uint.Interval, given xy) (xy, bool) {
	const cells = 24
	at := func(i, j int) xy {
		return xy{window[0].Min + (float64(i)+0.5)/cells*(window[0].Max-window[0].Min), window[1].Min + (float64(j)+0.5)/cells*(window[1].Max-window[1].Min)}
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
	best, place := 0, xy{}
	for n := range cells * cells {
		if d := depth[1+n/cells][1+n%cells]; d > best {
			best, place = d, at(n/cells, n%cells)
		}
	}
	return place, 6*best >= min(len(a.Decision), 28)+6
}

// covers says whether p is in one of the convex polygons.
func covers(polygons []uint.Polygon, p xy) bool {
	for _, corners := range polygons {
		var onLeft, onRight bool
		for i, from := range corners {
			to := corners[(i+1)%len(corners)]
			turn := (to[0]-from[0])*(p[1]-from[1]) - (to[1]-from[1])*(p[0]-from[0])
			if onLeft, onRight = onLeft || turn > 0, onRight || turn < 0; onLeft && onRight {
				break
			}
		}
		if onLeft != onRight {
			return true
		}
	}
	return false
}
