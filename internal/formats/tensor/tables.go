package tensor

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// InputOf returns the input that element k of t is a copy of, if it is one.
func (b *Builder) InputOf(t Tensor, k int) (input int, ok bool) { return b.g.InputOf(t.ID, k) }

// Matches gives t a last axis, which is 1 for each key that the element equals, and otherwise 0.
func (b *Builder) Matches(t Tensor, keys []float64) Tensor {
	t = t.Unsqueeze(-1)
	if !t.Integer {
		return b.Equal(t, b.Store(keys, []int{len(keys)}, false))
	}
	// An integer equals k if it reaches k but not k+1. Neighbouring keys share a test, and the result is linear in the tests.
	ends := slices.Clone(keys)
	for _, key := range keys {
		ends = append(ends, key+1)
	}
	ends = slices.Compact(slices.Sorted(slices.Values(ends)))
	reached := b.AtLeast(t, b.Store(ends, []int{len(ends)}, true))
	at := func(shift float64) Tensor {
		return b.Take(reached, b.Generate([]int{len(keys)}, true, func(i int) float64 {
			place, _ := slices.BinarySearch(ends, keys[i]+shift)
			return float64(place)
		}), -1)
	}
	return b.exact(graph.Sub, at(0), at(1))
}

// Entry replaces each element of index by that entry of a table, or by the nearest one if it is past either end.
func (b *Builder) Entry(table, index Tensor) Tensor {
	options := b.Broadcast(table, []int{index.Size(), table.Size()})
	return b.pick(index, options).Reshape(index.Shape...)
}
