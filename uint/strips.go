package uint

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
)

// A boundary over a discrete feature is drawn in strips, one around each legal value, and its shares count those values alike.

const (
	// mostStrips is the most whole numbers that get a strip each. More are as good as continuous.
	mostStrips = 64
	// mostTiles limits the strips of both features together.
	mostTiles = 1 << 13
)

// A strip is a stretch of one axis, all over which the network is given one value; or, if that is NaN, the axis itself.
type strip struct {
	Interval
	value float64
}

// strips cuts the window of feature i. They reach half a step past its first and its last value.
func (c *call) strips(i int, window Interval, legal [][]float64) (strips []strip, err error) {
	var values []float64
	switch {
	case legal != nil && legal[i] != nil:
		values = slices.DeleteFunc(slices.Clone(legal[i]), func(v float64) bool { return v < window.Min || v > window.Max })
	case !c.whole(i):
		return []strip{{window, math.NaN()}}, nil
	case window.Max-window.Min >= mostStrips || max(-window.Min, window.Max) >= 1<<52:
		return []strip{{Interval{math.Ceil(window.Min) - 0.5, math.Floor(window.Max) + 0.5}, math.NaN()}}, nil
	default:
		for v := math.Ceil(window.Min); v <= window.Max; v++ {
			values = append(values, v)
		}
	}
	if len(values) < 2 {
		return nil, fmt.Errorf("the window %s of %s holds fewer than two of its values", window, c.model.Features[i].Name)
	}
	for k, v := range values {
		below, above := max(k, 1), min(k+1, len(values)-1)
		strips = append(strips, strip{Interval{v - (values[below]-values[below-1])/2, v + (values[above]-values[above-1])/2}, v})
	}
	return strips, nil
}

// tiles cuts a plane into one for each pair of strips that the given conditions leave.
func (c *call) tiles(whole explain.Plane, given query.Case) (tiles []*explain.Plane, window [2]Interval, err error) {
	var strips [2][]strip
	for axis, i := range whole.Axes {
		if strips[axis], err = c.strips(i, Interval{whole.Window.Lo[i], whole.Window.Hi[i]}, c.legal(nil)); err != nil {
			return nil, window, err
		}
		window[axis] = Interval{strips[axis][0].Min, strips[axis][len(strips[axis])-1].Max}
	}
	if len(strips[0])*len(strips[1]) > mostTiles {
		return nil, window, fmt.Errorf("the two features have over %d pairs of legal values: narrow them with Window", mostTiles)
	}
	for _, across := range strips[0] {
		for _, up := range strips[1] {
			if tile, err := c.tile(whole, [2]strip{across, up}, given); err != nil {
				return nil, window, err
			} else if tile != nil && tile.Allowed() > 0 {
				tiles = append(tiles, tile)
			}
		}
	}
	if tiles == nil {
		return nil, window, errors.New("no part of the window meets the given condition")
	}
	return tiles, window, nil
}

func finiteOr0(v float64) float64 {
	if notFinite(v) {
		return 0
	}
	return v
}

// tile returns the part of a plane in two strips, or nil if it plainly fails the given conditions.
func (c *call) tile(plane explain.Plane, strips [2]strip, given query.Case) (_ *explain.Plane, err error) {
	n := plane.Graph.Inputs()
	b, x := graph.NewBuilder(n), slices.Clone(plane.Window.Lo)
	read, blur := make([]int32, n), make([]float64, n)
	for i := range read {
		read[i] = int32(i)
	}
	plane.Window = plane.Window.Clone()
	for axis, i := range plane.Axes {
		s := strips[axis]
		if plane.Window.Lo[i], plane.Window.Hi[i], x[i] = s.Min, s.Max, s.value; !math.IsNaN(s.value) {
			read[i] = int32(n + axis)
		} else if c.whole(i) {
			blur[i] = 0.5 // to the nearest whole number
		}
	}
	input := b.Gather(read, b.Input(), b.Const(finiteOr0(strips[0].value), finiteOr0(strips[1].value)))
	if slices.Max(blur) > 0 {
		input = b.Noise(input, b.Const(blur...), 1)
	}
	if plane.Graph, err = b.Finish(b.Inline(plane.Graph.OverReals(), input)); err != nil {
		return nil, err
	}
	for _, atom := range given {
		free := query.Atom{Linear: query.Linear{Const: atom.Const}, Strict: atom.Strict}
		for _, t := range atom.Terms {
			if math.IsNaN(x[t.Var]) {
				free.Terms = append(free.Terms, t)
			} else {
				free.Const += t.Coef * x[t.Var]
			}
		}
		if free.Terms != nil {
			plane.Given = append(plane.Given, free)
		} else if !(query.Case{free}).SeemsMet(nil) {
			return nil, nil
		}
	}
	return &plane, nil
}
