package graph

import (
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Gather picks elements out of args laid end to end. The caller must not change index afterwards. A gather of constants
// becomes a constant, and a gather of a gather becomes one gather.
func (b *Builder) Gather(index []int32, args ...ID) ID {
	total, constant := 0, true
	for _, a := range args {
		total += b.Size(a)
		constant = constant && b.nodes[a].Op == Const
	}
	identity := len(args) == 1 && len(index) == total
	for i, from := range index {
		if from < 0 || int(from) >= total {
			return b.fail("element %d is asked of %d elements", from, total)
		}
		identity = identity && int(from) == i
	}
	switch {
	case identity:
		return args[0]
	case constant:
		return b.Const(Gathered(args, index, func(a ID) []float64 { return b.nodes[a].Data })...)
	case len(args) == 1 && b.nodes[args[0]].Op == Gather:
		inner := b.nodes[args[0]]
		return b.Gather(slice.Pick(inner.Index, index), inner.Args...)
	}
	return b.add(Node{Op: Gather, Args: slices.Clone(args), Size: len(index), Index: index})
}

// Gathered computes a Gather node on elements of any type, given those of each argument.
func Gathered[T any](args []ID, index []int32, of func(ID) []T) []T {
	var all []T
	for _, a := range args {
		if all == nil {
			all = slices.Clip(of(a)) // a single argument is not copied
		} else {
			all = append(all, of(a)...)
		}
	}
	return slice.Pick(all, index)
}

// Slice returns the elements of a from position from up to, but without, to.
func (b *Builder) Slice(a ID, from, to int) ID {
	return b.Gather(slice.Span(int32(from), to-from), a)
}

// Concat lays args end to end.
func (b *Builder) Concat(args ...ID) ID {
	total := 0
	for _, a := range args {
		total += b.Size(a)
	}
	return b.Gather(slice.Span(int32(0), total), args...)
}

// Transpose transposes each rows×cols matrix in a.
func (b *Builder) Transpose(a ID, rows, cols int) ID {
	if b.Size(a) == 0 || rows == 1 || cols == 1 {
		return a
	}
	if rows < 1 || cols < 1 || b.Size(a)%(rows*cols) != 0 {
		return b.fail("%d elements do not divide into %d×%d matrices", b.Size(a), rows, cols)
	}
	index := make([]int32, 0, b.Size(a))
	for base := 0; base < b.Size(a); base += rows * cols {
		for c := range cols {
			for r := range rows {
				index = append(index, int32(base+r*cols+c))
			}
		}
	}
	return b.Gather(index, a)
}
