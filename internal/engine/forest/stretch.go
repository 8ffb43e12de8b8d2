package forest

import (
	"math"
	"slices"
	"sort"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

var inf = math.Inf(1)

// A stretch is the numbers between two cuts. So each of its ends may be open or closed.
type stretch struct{ from, to graph.Cut }

func closed(lo, hi float64) stretch {
	return stretch{graph.Cut{At: lo, Above: true}, graph.Cut{At: hi}}
}

func (s stretch) empty() bool { return s.from.Compare(s.to) >= 0 }

func (s stretch) meet(other stretch) stretch {
	if other.from.Compare(s.from) > 0 {
		s.from = other.from
	}
	if other.to.Compare(s.to) < 0 {
		s.to = other.to
	}
	return s
}

// floats returns the least and the greatest float64 in s, which are crossed if it has none.
func (s stretch) floats() (lo, hi float64) {
	lo, hi = s.from.At, s.to.At
	if !s.from.Above {
		lo = math.Nextafter(lo, inf)
	}
	if s.to.Above {
		hi = math.Nextafter(hi, -inf)
	}
	return lo, hi
}

// least bounds coef*x on s from below, and reports whether x never reaches that bound.
func (s stretch) least(coef float64) (bound float64, open bool) {
	at, open := s.from.At, !s.from.Above
	if coef < 0 {
		at, open = s.to.At, s.to.Above
	}
	if bound = coef * at; math.Abs(coef) != 1 && at != 0 {
		return math.Nextafter(bound, -inf), true
	}
	return bound, open
}

// allows reports whether an atom may be met when each of its variables lies in a stretch.
func allows(atom query.Atom, stretches ...stretch) bool {
	sum, strict := round.AddDown(atom.Const, -atom.Slack), atom.Strict
	for k, t := range atom.Terms {
		least, open := stretches[k].least(t.Coef)
		sum, strict = round.AddDown(sum, least), strict || open && t.Coef != 0
	}
	return !(sum > 0 || sum == 0 && strict)
}

// allowedBy encloses the values at which an atom of one variable may be met.
func allowedBy(atom query.Atom) stretch {
	coef, s := atom.Terms[0].Coef, closed(-inf, inf)
	at := -round.AddDown(atom.Const, -atom.Slack) / coef
	if math.Abs(coef) != 1 {
		at = math.Nextafter(at, math.Copysign(inf, coef))
	}
	if coef > 0 {
		s.to = graph.Cut{At: at, Above: atom.Strict}
	} else if coef < 0 {
		s.from = graph.Cut{At: at, Above: !atom.Strict}
	}
	return s
}

// An axis is the values that one input may take.
type axis struct {
	stretch
	values []float64 // if it is not nil, the only ones
	whole  bool
}

// axesOf returns the axes of a box.
func axesOf(g *graph.Graph, box query.Box, legal [][]float64) []axis {
	axes := make([]axis, len(box.Lo))
	for i := range axes {
		if axes[i].stretch = closed(box.Lo[i], box.Hi[i]); legal != nil {
			axes[i].values = legal[i]
		}
	}
	for _, i := range g.Integers() {
		axes[i].whole = true
	}
	return axes
}

// part returns the least stretch that holds the axis's values in s.
func (a *axis) part(s stretch) stretch {
	s = s.meet(a.stretch)
	switch lo, hi := s.floats(); {
	case s.empty():
	case a.values != nil:
		first, end := sort.SearchFloat64s(a.values, lo), sort.SearchFloat64s(a.values, math.Nextafter(hi, inf))
		if first >= end {
			return closed(inf, -inf)
		}
		return closed(a.values[first], a.values[end-1])
	case a.whole && max(-lo, hi) < 1<<53:
		return closed(math.Ceil(lo), math.Floor(hi))
	}
	return s
}

// mostListed limits the values of an input that is looked at value by value.
const mostListed = 1 << 12

// listed returns the axis's values, or nil unless they are few.
func (a *axis) listed() (values []float64) {
	lo, hi := a.from.At, a.to.At
	switch {
	case lo == hi:
		return []float64{lo}
	case a.values != nil:
		values = slices.DeleteFunc(slices.Clone(a.values), func(v float64) bool { return v < lo || v > hi })
	case a.whole && hi-lo < mostListed && max(-lo, hi) < 1<<53:
		for v := lo; v <= hi; v++ {
			values = append(values, v)
		}
	}
	if len(values) > mostListed {
		return nil
	}
	return values
}

// near returns a value of the axis in [lo, hi], which it has been cut to. That is x if it can be, and otherwise one well inside.
func (a *axis) near(x, lo, hi float64) float64 {
	if !(lo <= x && x <= hi) {
		x = lo/2 + hi/2
	}
	if rest := a.part(closed(x, hi)); !rest.empty() {
		return rest.from.At
	}
	return lo
}

// hullOf returns the closed box around some axes.
func hullOf(axes []axis) query.Box {
	box := query.Box{Lo: make([]float64, len(axes)), Hi: make([]float64, len(axes))}
	for i, a := range axes {
		box.Lo[i], box.Hi[i] = a.from.At, a.to.At
	}
	return box
}
