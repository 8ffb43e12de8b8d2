// Package lp optimises the linear relaxation of a net: exactly by the dual simplex method, or for a large net roughly, by
// gradient ascent on the dual (α,β-CROWN).
//
// Nothing here is trusted. Its points are replayed before they count as counterexamples, and its multipliers prove something
// only through reduced.Net.Certify.
package lp

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
)

// Tolerances, for variables and rows that are scaled to about one.
const (
	feasible   = 1e-11
	smallPivot = 1e-9
)

// A variable of the simplex method is a column of the problem or the value of a row.
type variable struct {
	id            int // columns first, then rows
	value, lo, hi float64
}

// A tableau expresses the basic variables in the others, which sit at a bound.
type tableau struct {
	slopes          simd.Matrix // a row for each basic variable, and a column for each other one
	costs           []float64   // the objective's slopes
	basic, nonbasic []variable
	weights         []float64 // estimates of the rows' squared lengths (Devex)
	objective       float64
	// blocked is the row that proves the problem infeasible, or -1. Its direction is +1 if its value is too high.
	blocked    int
	direction  float64
	candidates []candidate
}

type candidate struct {
	column      int
	ratio, size float64
}

// solve pivots until the point is feasible, a row is blocked, the objective
// passes the cutoff or the pivots run out. The costs stay dual feasible throughout. It returns how many it took.
func (t *tableau) solve(s *reduced.Scratch, cutoff float64, pivots int) (taken int) {
	t.blocked = -1
	for ; taken < pivots && t.objective <= cutoff; taken++ {
		row, excess := t.worstRow()
		if row < 0 || taken%16 == 15 && s.Stopped() {
			break
		}
		column := t.entering(row, excess)
		if column < 0 {
			t.blocked, t.direction = row, math.Copysign(1, excess)
			break
		}
		t.pivot(row, column, excess > 0)
	}
	return taken
}

// worstRow returns the basic variable that is furthest out of its bounds, and by how much.
func (t *tableau) worstRow() (worst int, excess float64) {
	worst, score := -1, 0.0
	for i := range t.basic {
		v := &t.basic[i]
		out := v.value - v.hi
		if out <= feasible {
			out = v.value - v.lo
			if out >= -feasible {
				continue
			}
		}
		if out*out > score*t.weights[i] {
			worst, excess, score = i, out, out*out/t.weights[i]
		}
	}
	return worst, excess
}

// entering is the bound-flipping ratio test. It chooses the column that removes a row's excess at the least cost, and moves
// the cheaper columns that cannot remove all of it to their other bound.
func (t *tableau) entering(row int, excess float64) int {
	candidates, direction := t.candidates[:0], math.Copysign(1, excess)
	for j, slope := range t.slopes.Row(row) {
		v := &t.nonbasic[j]
		size := direction * slope
		if v.value == v.lo {
			size = -size
		}
		if size > smallPivot && v.lo < v.hi {
			// The constant favours large pivots among columns of no cost.
			candidates = append(candidates, candidate{j, (math.Abs(t.costs[j]) + 1e-13) / size, size})
		}
	}
	t.candidates = candidates
	left := math.Abs(excess)
	for i := len(candidates)/2 - 1; i >= 0; i-- {
		sink(candidates, i)
	}
	// The heap of candidates shrinks from its end, where those that were passed collect.
	for end := len(candidates); end > 0; end-- {
		cheapest := candidates[0]
		v := &t.nonbasic[cheapest.column]
		left -= cheapest.size * (v.hi - v.lo)
		if left <= feasible {
			for _, passed := range candidates[end:] {
				t.flip(passed.column)
			}
			return cheapest.column
		}
		candidates[0], candidates[end-1] = candidates[end-1], cheapest
		sink(candidates[:end-1], 0)
	}
	return -1
}

// sink restores a heap by ratio in which element i may be too great.
func sink(heap []candidate, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].ratio < heap[child].ratio {
			child++
		}
		if heap[i].ratio <= heap[child].ratio {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

func (t *tableau) flip(column int) {
	v := &t.nonbasic[column]
	to := v.lo
	if v.value == v.lo {
		to = v.hi
	}
	step := to - v.value
	v.value = to
	t.objective += step * t.costs[column]
	for i := range t.basic {
		t.basic[i].value += step * t.slopes.Data[i*t.slopes.RowStep+column]
	}
}

// pivot swaps a basic variable, which goes to its upper or lower bound, with a nonbasic one.
func (t *tableau) pivot(row, column int, toUpper bool) {
	leaving, pivotRow := t.basic[row], t.slopes.Row(row)
	bound, inverse := leaving.lo, 1/pivotRow[column]
	if toUpper {
		bound = leaving.hi
	}
	step := (bound - leaving.value) * inverse
	for j := range pivotRow {
		pivotRow[j] *= -inverse
	}
	pivotRow[column] = inverse
	weight := t.weights[row] * inverse * inverse
	for i := range t.basic {
		at := &t.slopes.Data[i*t.slopes.RowStep+column]
		if factor := *at; factor != 0 && i != row {
			*at = 0
			simd.Axpy(t.slopes.Row(i), factor, pivotRow)
			t.basic[i].value += step * factor
			if w := factor * factor * weight; w > t.weights[i] {
				t.weights[i] = w
			}
		}
	}
	cost := t.costs[column]
	t.costs[column] = 0
	simd.Axpy(t.costs, cost, pivotRow)
	t.objective += step * cost
	t.weights[row] = max(weight, 1)
	t.basic[row], leaving.value = t.nonbasic[column], bound
	t.basic[row].value += step
	t.nonbasic[column] = leaving
}

// values returns every variable's value, by id.
func (t *tableau) values(s *reduced.Scratch) []float64 {
	values := s.Floats.Take(len(t.basic) + len(t.nonbasic))
	for _, v := range t.basic {
		values[v.id] = v.value
	}
	for _, v := range t.nonbasic {
		values[v.id] = v.value
	}
	return values
}

// duals returns, by id, the multiplier of each row that is held at its upper
// bound: those of the objective, or of the contradiction if a row is blocked.
func (t *tableau) duals(s *reduced.Scratch) []float64 {
	duals, slopes, sign := s.Floats.Take(len(t.basic)+len(t.nonbasic)), t.costs, -1.0
	if t.blocked >= 0 {
		slopes, sign = t.slopes.Row(t.blocked), -t.direction
		duals[t.basic[t.blocked].id] = t.direction
	}
	for j, v := range t.nonbasic {
		duals[v.id] = sign * slopes[j]
	}
	return duals
}
