package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// A grid has the values that one input may take. The zero grid has every real number.
type grid struct {
	values []float64 // in rising order
	whole  bool      // any whole number, unless there are values
}

// gridsOf returns a grid for each input, or nil if all are continuous.
func gridsOf(g *graph.Graph, q *query.Query) []grid {
	if q.Legal == nil && len(g.Integers()) == 0 {
		return nil
	}
	grids := make([]grid, q.Inputs)
	for i, values := range q.Legal {
		grids[i].values = values
	}
	for _, i := range g.Integers() {
		grids[i] = grid{slices.DeleteFunc(slices.Clone(grids[i].values), func(v float64) bool { return v != math.Floor(v) }), true}
	}
	return grids
}

func discrete(grids []grid, i int) bool {
	return grids != nil && (grids[i].values != nil || grids[i].whole)
}

// neighbours returns the legal values just below and above x, which lies between the first and the last.
func (g grid) neighbours(x float64) (below, above float64) {
	if g.values == nil {
		return math.Floor(x), math.Ceil(x)
	}
	i, exact := slices.BinarySearch(g.values, x)
	if exact {
		return x, x
	}
	return g.values[i-1], g.values[i]
}

// apart returns the legal values on the two sides of a split at x. A legal x goes with the values below.
func (g grid) apart(x float64) (below, above float64) {
	if g.values == nil {
		return math.Floor(x), math.Floor(x) + 1
	}
	return g.neighbours(math.Nextafter(x, math.Inf(1)))
}

// snapBox moves the bounds of discrete inputs in to legal values, and reports whether each has one.
func snapBox(grids []grid, lo, hi []float64) bool {
	for i, g := range grids {
		if g.values == nil {
			if g.whole {
				lo[i], hi[i] = math.Ceil(lo[i]), math.Floor(hi[i])
			}
			if lo[i] > hi[i] {
				return false
			}
			continue
		}
		first, _ := slices.BinarySearch(g.values, lo[i])
		end, exact := slices.BinarySearch(g.values, hi[i])
		if exact {
			end++
		}
		if first >= end {
			return false
		}
		lo[i], hi[i] = g.values[first], g.values[end-1]
	}
	return true
}

// snapPoint moves x to the nearest legal input of a box that snapBox has seen.
func snapPoint(grids []grid, x, lo, hi []float64) {
	for i := range x {
		if !(x[i] > lo[i]) {
			x[i] = lo[i]
		}
		x[i] = min(x[i], hi[i])
		if discrete(grids, i) {
			below, above := grids[i].neighbours(x[i])
			if x[i]-below > above-x[i] {
				below = above
			}
			x[i] = below
		}
	}
}
