package query

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/round"
)

// Box is a closed box of inputs. Equal bounds fix an input, and crossed bounds make the box empty.
type Box struct{ Lo, Hi []float64 }

// PointBox returns the box that holds only x.
func PointBox(x []float64) Box { return Box{slices.Clone(x), slices.Clone(x)} }

// Unbounded returns the box that holds every input.
func Unbounded(inputs int) Box {
	return Box{slices.Repeat([]float64{math.Inf(-1)}, inputs), slices.Repeat([]float64{math.Inf(1)}, inputs)}
}

// Ball returns the least box that holds every input within radius*scale[i] of
// centre[i]. An input whose scale is zero stays fixed.
func Ball(centre, scale []float64, radius float64) Box {
	b := PointBox(centre)
	for i, s := range scale {
		reach := round.MulUp(radius, s)
		b.Lo[i], b.Hi[i] = round.AddDown(centre[i], -reach), round.AddUp(centre[i], reach)
	}
	return b
}

// Clone returns a copy of b.
func (b Box) Clone() Box { return Box{slices.Clone(b.Lo), slices.Clone(b.Hi)} }

// Region returns the region that every input of b meets.
func (b Box) Region() Region { return Region{Lo: b.Lo, Hi: b.Hi, Cases: []Case{nil}} }

// Contains reports whether x lies in b.
func (b Box) Contains(x []float64) bool {
	for i, v := range x {
		if !(b.Lo[i] <= v && v <= b.Hi[i]) {
			return false
		}
	}
	return true
}

// Empty reports whether b holds no input that takes only legal values. Legal is as in a Query.
func (b Box) Empty(legal [][]float64) bool {
	for i, lo := range b.Lo {
		if lo > b.Hi[i] {
			return true
		}
		if legal != nil && legal[i] != nil {
			if at, _ := slices.BinarySearch(legal[i], lo); at == len(legal[i]) || legal[i][at] > b.Hi[i] {
				return true
			}
		}
	}
	return false
}

// Free lists the inputs that b does not fix.
func (b Box) Free() (free []int) {
	for i, lo := range b.Lo {
		if lo != b.Hi[i] {
			free = append(free, i)
		}
	}
	return free
}

// Meet returns the intersection of b and other, whose bounds may be crossed.
func (b Box) Meet(other Box) Box {
	b = b.Clone()
	for i := range b.Lo {
		b.Lo[i], b.Hi[i] = max(b.Lo[i], other.Lo[i]), min(b.Hi[i], other.Hi[i])
	}
	return b
}

// Including returns a copy of b that is stretched to hold x, unless x is nil.
func (b Box) Including(x []float64) Box {
	b = b.Clone()
	for i, v := range x {
		b.Lo[i], b.Hi[i] = min(b.Lo[i], v), max(b.Hi[i], v)
	}
	return b
}

// Around returns the box in which the given inputs are anywhere in b, and the others are as in x.
func (b Box) Around(x []float64, free []int) Box {
	around := PointBox(x)
	for _, i := range free {
		around.Lo[i], around.Hi[i] = b.Lo[i], b.Hi[i]
	}
	return around
}
