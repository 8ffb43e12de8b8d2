package tensor

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// outside is the position of an element that lies in the padding.
const outside = -1

// positions returns, for each element of shape, the sum of its axes' offsets,
// or outside if one of them is negative.
func (b *Builder) positions(shape []int, offset func(axis, i int) int) []int32 {
	index := make([]int32, b.spend(shape...))
	if len(index) == 0 {
		return index
	}
	done := 1 // index[:done] covers the later axes
	for axis, size := range slices.Backward(shape) {
		for i := size - 1; i >= 0; i-- {
			shift := int32(max(offset(axis, i), outside))
			for j, at := range index[:done] {
				if at == outside || shift == outside {
					index[i*done+j] = outside
				} else {
					index[i*done+j] = at + shift
				}
			}
		}
		done *= size
	}
	return index
}

// gather picks elements of t, with filler wherever the position is outside.
func (b *Builder) gather(t Tensor, shape []int, index []int32, filler Tensor) Tensor {
	b.spendOnMove(shape, t.ID)
	return b.picked(t, shape, index, filler)
}

// picked is gather for a tensor that has been paid for. What is known of t's elements goes with them.
func (b *Builder) picked(t Tensor, shape []int, index []int32, filler Tensor) Tensor {
	args, pads := []graph.ID{t.ID}, slices.Contains(index, outside)
	if pads {
		refuse.Unless(filler.Size() == 1, "the padding value has shape %v", filler.Shape)
		args = append(args, filler.ID)
		past := int32(t.Size())
		for i, at := range index {
			if at == outside {
				index[i] = past
			}
		}
	}
	moved := Tensor{ID: b.g.Gather(index, args...), Shape: shape, Integer: t.Integer}
	follow := func(from ...graph.ID) Tensor {
		b.spendOnMove(shape, from[0])
		return Tensor{ID: b.g.Gather(index, from...), Shape: shape}
	}
	if m, ok := b.masks[t.ID]; ok {
		refuse.Unless(!pads, "a tensor that holds -inf cannot be padded")
		b.masks[moved.ID] = masked{follow(m.values.ID), follow(m.mask.ID)}
	}
	if l, ok := b.levels[t.ID]; ok && pads {
		l.Raw = follow(l.Raw.ID, b.Slice(l.Zero.Reshape(-1), 0, 0, 1, 1).ID)
		b.levels[moved.ID] = l
	} else if ok {
		l.Raw = follow(l.Raw.ID)
		b.levels[moved.ID] = l
	}
	return moved
}

func (b *Builder) move(t Tensor, shape []int, offset func(axis, i int) int) Tensor {
	b.spendOnMove(shape, t.ID)
	return b.picked(t, shape, b.positions(shape, offset), Tensor{})
}

// Transpose makes axis order[i] of t axis i of the result.
func (b *Builder) Transpose(t Tensor, order ...int) Tensor {
	refuse.Unless(len(order) == t.Rank(), "%v is no order of the axes of shape %v", order, t.Shape)
	marks(order, t.Rank())
	from, shape, steps := strides(t.Shape), make([]int, t.Rank()), make([]int, t.Rank())
	for i, axis := range order {
		shape[i], steps[i] = t.Shape[t.Axis(axis)], from[t.Axis(axis)]
	}
	if slices.Equal(order, slice.Span(0, t.Rank())) {
		return t
	}
	return b.move(t, shape, func(axis, i int) int { return i * steps[axis] })
}

// MoveAxis puts one axis of t at another position.
func (b *Builder) MoveAxis(t Tensor, from, to int) Tensor {
	from = t.Axis(from)
	return b.Transpose(t, slices.Insert(slices.Delete(slice.Span(0, t.Rank()), from, from+1), t.Axis(to), from)...)
}

// Common returns the shape that all the given ones broadcast to.
func Common(shapes ...[]int) []int {
	var common []int
	for _, shape := range shapes {
		common = padded(common, len(shape))
		for axis, size := range padded(shape, len(common)) {
			if common[axis] == 1 {
				common[axis] = size
			} else if size != 1 && size != common[axis] {
				refuse.Now("shapes %v do not broadcast", shapes)
			}
		}
	}
	return common
}

// padded returns shape with leading 1s, up to rank axes.
func padded(shape []int, rank int) []int {
	return append(slices.Repeat([]int{1}, max(rank-len(shape), 0)), shape...)
}

// Broadcast repeats t to fill shape.
func (b *Builder) Broadcast(t Tensor, shape []int) Tensor {
	if !slices.Equal(Common(t.Shape, shape), shape) {
		refuse.Now("shape %v does not broadcast to %v", t.Shape, shape)
	}
	return b.repeat(t.Reshape(padded(t.Shape, len(shape))...), shape)
}

// Tile repeats t along each axis.
func (b *Builder) Tile(t Tensor, times []int) Tensor {
	refuse.Unless(len(times) == t.Rank(), "repeats %v do not fit shape %v", times, t.Shape)
	shape := slices.Clone(t.Shape)
	for axis := range shape {
		shape[axis] *= times[axis] // both are under 2^31
	}
	return b.repeat(t, shape)
}

func (b *Builder) repeat(t Tensor, shape []int) Tensor {
	if Count(shape) == t.Size() {
		return t.Reshape(shape...)
	}
	steps := strides(t.Shape)
	return b.move(t, shape, func(axis, i int) int { return i % t.Shape[axis] * steps[axis] })
}

// along rearranges one axis of t: position i of size comes from position from(i).
func (b *Builder) along(t Tensor, axis, size int, from func(i int) int, filler Tensor) Tensor {
	shape, steps := with(t.Shape, axis, size), strides(t.Shape)
	return b.gather(t, shape, b.positions(shape, func(a, i int) int {
		if a == axis {
			i = from(i)
		}
		if i < 0 || i >= t.Shape[a] {
			return outside
		}
		return i * steps[a]
	}), filler)
}

// Slice takes every step-th position of an axis from start up to, but without,
// end. Negative ends count from the back, and all are cut to the axis.
func (b *Builder) Slice(t Tensor, axis, start, end, step int) Tensor {
	refuse.Unless(step != 0, "a slice has step 0")
	axis = t.Axis(axis)
	size := t.Shape[axis]
	if start < 0 {
		start += size
	}
	if end < 0 {
		end += size
	}
	var count int
	if step > 0 {
		start, end = min(max(start, 0), size), min(max(end, 0), size)
		count = (end - start + step - 1) / step
	} else {
		start, end = min(max(start, 0), size-1), min(max(end, -1), size-1)
		count = (end - start + step + 1) / step
	}
	return b.along(t, axis, max(count, 0), func(i int) int { return start + i*step }, Tensor{})
}

// Pad extends an axis, or crops it where an amount is negative. The mode is
// "constant", which uses filler, "edge", "reflect" or "wrap".
func (b *Builder) Pad(t Tensor, axis, before, after int, mode string, filler Tensor) Tensor {
	axis = t.Axis(axis)
	if mode != "constant" && min(before, after) < 0 {
		refuse.Unless(t.Shape[axis]+min(before, 0)+min(after, 0) >= 0, "padding crops more than shape %v holds", t.Shape)
		t = b.Slice(t, axis, max(-before, 0), t.Shape[axis]+min(after, 0), 1)
		before, after = max(before, 0), max(after, 0)
	}
	size := t.Shape[axis]
	period := max(2*size-2, 1)
	source := map[string]func(int) int{
		"constant": func(i int) int { return i },
		"edge":     func(i int) int { return min(max(i, 0), size-1) },
		"wrap":     func(i int) int { return (i%size + size) % size },
		"reflect":  func(i int) int { i = max(i, -i) % period; return min(i, period-i) },
	}[mode]
	refuse.Unless(source != nil && (size > 0 || mode == "constant"), "shape %v cannot be padded in mode %q", t.Shape, mode)
	padded := b.along(t, axis, before+size+after, func(i int) int { return source(i - before) }, filler)
	if value, known := b.Constant(filler); padded.ID != t.ID && mode == "constant" && !(known && slices.Equal(value, []float64{0})) {
		delete(b.levels, padded.ID) // only zero has a known level
	}
	return padded
}

// Spread gives an axis a new size, and puts position i of t at first + i*step, with zeros between.
func (b *Builder) Spread(t Tensor, axis, size, first, step int) Tensor {
	return b.along(t, axis, size, func(i int) int {
		if (i-first)%step != 0 {
			return outside
		}
		return (i - first) / step
	}, b.like(t, 0))
}

// Concat joins tensors along an axis.
func (b *Builder) Concat(axis int, parts ...Tensor) Tensor {
	refuse.Unless(len(parts) > 0, "there is nothing to join")
	axis = parts[0].Axis(axis)
	shape, args := with(parts[0].Shape, axis, 0), make([]graph.ID, len(parts))
	for i, t := range parts {
		if t.Rank() != len(shape) || !slices.Equal(with(t.Shape, axis, shape[axis]), shape) {
			refuse.Now("shapes %v and %v cannot be joined along axis %d", parts[0].Shape, t.Shape, axis)
		}
		shape[axis] += t.Shape[axis]
		args[i] = t.ID
	}
	b.spendOnMove(shape, args...)
	index := make([]int32, b.spend(shape...))
	if len(index) > 0 {
		row, column, next := Count(shape[axis:]), 0, int32(0)
		for _, t := range parts {
			width := Count(t.Shape[axis:])
			for i := range t.Size() {
				index[i/width*row+column+i%width] = next
				next++
			}
			column += width
		}
	}
	return Tensor{ID: b.g.Gather(index, args...), Shape: shape, Integer: parts[0].Integer}
}
