package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Enclosure holds interval bounds on a graph's inputs and outputs over a box. They are loose, but exact where a function reaches the
// end of its range, as a ReLU does at zero.
type Enclosure struct{ values []interval }

// Over encloses every run of g on the box [lo, hi].
func Over(g *graph.Graph, lo, hi []float64) Enclosure { return overBox(runs{}, g, lo, hi) }

// Continuous is Over for a graph of real arithmetic. An output that may jump in the box is undefined.
func Continuous(g *graph.Graph, lo, hi []float64) Enclosure { return overBox(continuous{}, g, lo, hi) }

func overBox(ar arithmetic[interval], g *graph.Graph, lo, hi []float64) Enclosure {
	x := make([]interval, len(lo))
	for i := range x {
		x[i] = between(lo[i], hi[i])
	}
	return Enclosure{slices.Concat(x, runOn(ar, g, x))}
}

// Range encloses f. Both ends are NaN if it may be undefined.
func (b Enclosure) Range(f query.Linear) (lo, hi float64) {
	total := between(f.Const, f.Const).widened(f.Slack)
	for _, t := range f.Terms {
		total = intervals{}.Binary(graph.Add, total, corners(product, interval{t.Coef, t.Coef}, b.values[t.Var]))
	}
	return total.lo, total.hi
}

// Misses reports whether some atom fails all over the box.
func (b Enclosure) Misses(atoms query.Case) bool {
	return slices.ContainsFunc(atoms, func(atom query.Atom) bool {
		lo, _ := b.Range(atom.Linear)
		return !math.IsNaN(lo) && !satisfies(atom, lo)
	})
}

// Meets reports whether every atom holds all over the box.
func (b Enclosure) Meets(atoms query.Case) bool {
	return !slices.ContainsFunc(atoms, func(atom query.Atom) bool {
		_, hi := b.Range(atom.Linear)
		return !satisfies(atom, hi)
	})
}

// continuous is interval arithmetic whose result is undefined wherever a jump may lie in the box.
type continuous struct{ intervals }

func (ar continuous) Choose(test, then, otherwise interval) interval {
	if test.lo < 0 && test.hi >= 0 {
		return undefined
	}
	return ar.intervals.Choose(test, then, otherwise)
}

func (ar continuous) Apply(f graph.Func, a interval) interval {
	if f.Kind.Stairs() && call(f, a.lo) != call(f, a.hi) {
		return undefined
	}
	return ar.intervals.Apply(f, a)
}
