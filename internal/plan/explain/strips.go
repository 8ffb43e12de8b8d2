package explain

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A boundary over a discrete feature is drawn in strips, one around each legal value, and its shares count those values alike.

const (
	// mostStrips is the most whole numbers that get a strip each, and fewStrips that many beside another discrete feature.
	// More are as good as continuous.
	mostStrips, fewStrips = 512, 64
	// mostTiles limits the strips of both features together.
	mostTiles = 1 << 13
)

// A strip is a stretch of one axis, all over which the network is given one value.
// If that value is NaN, the input is continuous and follows the axis.
type strip struct {
	lo, hi, value float64
}

// stripsOf cuts input i from lo to hi. The strips reach half a step past its first and its last value.
func stripsOf(d *domain.Domain, i int, lo, hi, most float64) (strips []strip, err error) {
	var values []float64
	switch {
	case d.ValuesOf(i) != nil:
		values = slices.DeleteFunc(slices.Clone(d.ValuesOf(i)), func(v float64) bool { return v < lo || v > hi })
	case !d.Whole(i):
		return []strip{{lo, hi, math.NaN()}}, nil
	case hi-lo >= most || max(-lo, hi) >= 1<<52:
		return []strip{{math.Ceil(lo) - 0.5, math.Floor(hi) + 0.5, math.NaN()}}, nil
	default:
		for v := math.Ceil(lo); v <= hi; v++ {
			values = append(values, v)
		}
	}
	if len(values) < 2 {
		return nil, fmt.Errorf("the window %s of %s holds fewer than two of its values", domain.Interval(lo, hi), d.Names[i])
	}
	for k, v := range values {
		below, above := max(k, 1), min(k+1, len(values)-1)
		strips = append(strips, strip{v - (values[below]-values[below-1])/2, v + (values[above]-values[above-1])/2, v})
	}
	return strips, nil
}

// Tiles cuts a plane into one for each pair of strips that the given conditions leave. It also returns
// the ends of the strips along each axis.
func (p Plane) Tiles(d *domain.Domain, given query.Case) (tiles []*Plane, window [2][2]float64, err error) {
	var strips [2][]strip
	for axis, i := range p.Axes {
		most := float64(mostStrips)
		if other := p.Axes[1-axis]; p.Graph.HasForest() && given == nil {
			most = 2 // trees are cut between whole numbers anyway
		} else if d.Whole(other) || d.ValuesOf(other) != nil {
			most = fewStrips
		}
		if strips[axis], err = stripsOf(d, i, p.Window.Lo[i], p.Window.Hi[i], most); err != nil {
			return nil, window, err
		}
		window[axis] = [2]float64{strips[axis][0].lo, strips[axis][len(strips[axis])-1].hi}
	}
	if len(strips[0])*len(strips[1]) > mostTiles {
		return nil, window, fmt.Errorf("the two features have over %d pairs of legal values: narrow them with Window", mostTiles)
	}
	for _, across := range strips[0] {
		for _, up := range strips[1] {
			if tile, err := p.tile(d, [2]strip{across, up}, given); err != nil {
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

func zeroForNaN(v float64) float64 {
	if math.IsNaN(v) {
		return 0
	}
	return v
}

// tile returns the part of a plane in two strips, or nil if it plainly fails the given conditions.
func (p Plane) tile(d *domain.Domain, strips [2]strip, given query.Case) (_ *Plane, err error) {
	n := p.Graph.Inputs()
	b, x := graph.NewBuilder(n), slices.Clone(p.Window.Lo)
	read, blur := slice.Span(int32(0), n), make([]float64, n)
	p.Window = p.Window.Clone()
	for axis, i := range p.Axes {
		s := strips[axis]
		p.Window.Lo[i], p.Window.Hi[i], x[i] = s.lo, s.hi, s.value
		if !math.IsNaN(s.value) {
			read[i], p.constant[axis] = int32(n+axis), true
		} else if p.counted[axis] = d.Whole(i) && p.Graph.HasForest(); d.Whole(i) && !p.counted[axis] {
			blur[i] = 0.5 // to the nearest whole number
		}
	}
	input := b.Gather(read, b.Input(), b.Const(zeroForNaN(strips[0].value), zeroForNaN(strips[1].value)))
	if slices.Max(blur) > 0 {
		input = b.Noise(input, b.Const(blur...), 1)
	}
	if p.Graph, err = b.Finish(b.Inline(p.Graph.OverReals(), input)); err != nil {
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
			p.Given = append(p.Given, free)
		} else if !(query.Case{free}).SeemsMet(nil) {
			return nil, nil
		}
	}
	return &p, nil
}
