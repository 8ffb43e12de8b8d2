package tensor

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// ComputeIn says in which type a runtime computes the operations that follow.
func (b *Builder) ComputeIn(e Element) { b.element = e }

// round marks the nodes from first on with the rounding, or the overflow, of the type that is computed in.
func (b *Builder) round(first graph.ID, integer bool, extra int) {
	if integer == b.element.Integer {
		b.g.RoundFrom(first, b.element.Format, extra)
	}
}

// exact is Binary without rounding, for a step that the lowering adds and no runtime computes.
func (b *Builder) exact(op graph.Op, x, y Tensor) Tensor {
	defer b.ComputeIn(b.element)
	b.ComputeIn(Element{})
	return b.Binary(op, x, y)
}

// Feed gives an input tensor its type.
func (b *Builder) Feed(t Tensor, e Element) Tensor {
	t.Integer = e.Integer
	if !e.Integer {
		t.ID = b.g.Feed(t.ID, e.Format)
		return t
	}
	for k := range t.Size() {
		b.g.MarkInteger(t.ID, k)
	}
	return t
}

// Noise returns t with an error bound: a runtime's value may differ by that many roundings of a number as large as scale.
func (b *Builder) Noise(t, scale Tensor, roundings int) Tensor {
	return b.GiveOrTake(t, scale, b.element.Format.Gamma(roundings))
}

// GiveOrTake returns t with an error bound: a runtime's value may differ by factor times the magnitude of scale.
func (b *Builder) GiveOrTake(t, scale Tensor, factor float64) Tensor {
	t.ID = b.g.Noise(t.ID, b.Broadcast(scale, t.Shape).ID, factor)
	return t
}

// Terms returns how many products each element of t is a shifted or scaled sum of, or zero.
func (b *Builder) Terms(t Tensor) int { return b.g.Terms(t.ID) }

// Convert changes the type of t. A float goes towards zero to become an integer, and is
// undefined where that type cannot hold it, as runtimes then differ. An integer wraps.
func (b *Builder) Convert(t Tensor, from, to Element) Tensor {
	if _, ok := b.masks[t.ID]; ok {
		values, mask, _ := b.Unmask(t)
		return b.Mask(b.Convert(values, from, to), mask)
	}
	switch {
	case to.Type == Bool.Type:
		return b.Not(b.Equal(t, b.like(t, 0)))
	case !to.Integer:
		return b.toFloat(t, from, to.Format)
	case from.Integer:
		if least, most := to.Span(); !from.within(least, most) {
			return b.Wrap(t, to)
		}
		return t
	}
	t = b.truncate(t)
	if least, most := to.Span(); to.Type != Int64.Type {
		return b.within(t, least, most)
	} else if !b.inside(t, least, most) {
		t.ID = b.g.Cast(t.ID, graph.Int64)
	}
	return t
}

func (b *Builder) truncate(t Tensor) Tensor {
	t.Integer = false
	t = b.rounded(t, func(t Tensor) Tensor { return b.Where(b.AtLeast(t, b.Scalar(0)), b.floor(t), b.Ceil(t)) })
	t.Integer = true
	return t
}

func (b *Builder) toFloat(t Tensor, from Element, f graph.Format) Tensor {
	t.Integer = false
	if data, known := b.Constant(t); known {
		if slices.ContainsFunc(data, func(v float64) bool { return f.Nearest(v) != v }) {
			return b.Generate(t.Shape, false, func(i int) float64 { return f.Nearest(data[i]) })
		}
		return t
	}
	exact := from.Format.Unit() >= f.Unit() && from.Format.Greatest() <= f.Greatest()
	if whole := 1 / f.Unit(); from.Integer {
		exact = from.within(-whole, whole) || b.inside(t, -whole, whole)
	}
	if !exact {
		t.ID, t.origin = b.g.Cast(t.ID, f), nil
	}
	return t
}

// Wrap brings integers into their type's span, as a runtime's arithmetic does. Those of 64 bits
// are undefined past it instead, since float64 could not hold where they land.
func (b *Builder) Wrap(t Tensor, e Element) Tensor {
	least, most := e.Span()
	switch {
	case !e.Integer || e.Type == Int64.Type || b.inside(t, least, most):
		return t
	case e.Width == Int64.Width:
		return b.within(t, least, most)
	}
	values := most - least + 1
	if data, known := b.Constant(t); known {
		return b.Generate(t.Shape, true, func(i int) float64 { return data[i] - values*math.Floor((data[i]-least)/values) })
	}
	// Shifting by a half keeps whole numbers away from the jumps of floor.
	turns := b.floor(b.exact(graph.Mul, b.exact(graph.Sub, t, b.Scalar(least-0.5)), b.Scalar(1/values)))
	t = b.exact(graph.Sub, t, b.exact(graph.Mul, turns, b.Scalar(values)))
	t.Integer = true
	return t
}

// NeverNegative reports whether t plainly has no negative element.
func (b *Builder) NeverNegative(t Tensor) bool { return b.inside(t, 0, math.Inf(1)) }

// inside reports whether t plainly lies from least to most.
func (b *Builder) inside(t Tensor, least, most float64) bool {
	lo, hi := b.g.Hull(t.ID)
	return least <= lo && hi <= most
}

// within leaves integers undefined where they are not from least to most: it divides them by zero.
func (b *Builder) within(t Tensor, least, most float64) Tensor {
	if b.inside(t, least, most) {
		return t
	}
	b.spend(t.Shape...)
	for _, inside := range []Tensor{b.AtLeast(t, b.like(t, least)), b.AtLeast(b.like(t, most), t)} {
		t.ID = b.g.Binary(graph.Div, t.ID, inside.ID)
	}
	t.origin = nil
	return t
}
