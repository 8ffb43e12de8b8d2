package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/slice"
)

func constant(c *call) tensor.Tensor {
	refuse.Unless(len(c.node.attributes) == 1, "a constant needs exactly one value")
	a := c.attribute(c.node.attributes[0].name)
	switch a.name {
	case "value_float":
		return c.reals(a.floats).Reshape()
	case "value_floats":
		return c.reals(a.floats)
	case "value_int":
		return c.Vector(a.ints...).Reshape()
	case "value_ints":
		return c.Vector(a.ints...)
	}
	refuse.Unless(a.name == "value", "attribute %q is not supported", a.name)
	return c.decode(parseTensor(a.tensor), false)
}

func constantOfShape(c *call) tensor.Tensor {
	value := c.Scalar(0)
	if a := c.attribute("value"); a != nil {
		value = c.decode(parseTensor(a.tensor), false).Reshape()
	}
	return c.Broadcast(value, c.required("shape", 0))
}

func sequence(c *call) tensor.Tensor {
	number := func(i int, role string) float64 { return c.Known(c.in(i).Reshape(), role)[0] }
	start, limit, step := number(0, "start"), number(1, "limit"), number(2, "step")
	f, steps, reach := elementOf(c.code).Format, math.Ceil((limit-start)/step), max(start, -start, limit, -limit)
	refuse.Unless(step != 0 && reach < math.MaxInt32, "the step is 0, or an end is beyond 2^31")
	refuse.Unless(steps == math.Ceil(f.Nearest(f.Nearest(limit-start)/step)), "runtimes differ on whether it reaches %v", limit)
	count := int(min(max(steps, 0), math.MaxInt32))
	t := c.Generate([]int{count}, c.in(0).Integer, func(i int) float64 { return start + float64(i)*step })
	if start == math.Floor(start) && step == math.Floor(step) && reach*f.Unit() <= 1 {
		return t
	}
	return c.Noise(t, c.Scalar(reach), count+2) // a runtime may add the step again and again
}

func shapeOf(c *call) tensor.Tensor {
	return c.Slice(c.Vector(c.unchecked(0).Shape...), 0, c.int("start", 0), c.int("end", math.MaxInt32), 1)
}

func reshape(c *call) tensor.Tensor {
	x, shape, literal := c.unchecked(0), c.required("shape", 1), c.flag("allowzero")
	for axis, size := range shape {
		if size == 0 && !literal {
			shape[axis] = x.Shape[x.Axis(axis)]
		}
	}
	return x.Reshape(shape...)
}

func flatten(x tensor.Tensor, axis int) tensor.Tensor {
	if axis != x.Rank() {
		axis = x.Axis(axis)
	}
	return x.Reshape(tensor.Count(x.Shape[:axis]), tensor.Count(x.Shape[axis:]))
}

func transpose(c *call) tensor.Tensor {
	order := c.ints("perm", nil)
	if s := c.weights[c.operand(0)]; s != nil && len(s.shape) == 2 && (order == nil || slices.Equal(order, []int{1, 0})) {
		return c.rotated(0)
	}
	x := c.unchecked(0)
	if order == nil {
		order = slice.Span(0, x.Rank())
		slices.Reverse(order)
	}
	return c.Transpose(x, order...)
}

func expand(c *call) tensor.Tensor {
	x := c.unchecked(0)
	return c.Broadcast(x, tensor.Common(x.Shape, c.required("shape", 1)))
}

func split(c *call) tensor.Tensor {
	x, parts := c.in(0), len(c.node.outputs)
	axis := x.Axis(c.int("axis", 0))
	refuse.Unless(c.int("num_outputs", parts) == parts, "num_outputs differs from the %d outputs", parts)
	whole, sizes := x.Shape[axis], c.list("split", 1, nil)
	if len(sizes) == 0 {
		sizes = slices.Repeat([]int{(whole + parts - 1) / parts}, parts)
		sizes[parts-1] = whole - (parts-1)*sizes[0]
	}
	ends := []int{0}
	for i, size := range sizes {
		ends = append(ends, ends[i]+size)
	}
	refuse.Unless(len(sizes) == parts && slices.Min(sizes) >= 0 && ends[parts] == whole,
		"sizes %v do not split an axis of %d into %d parts", sizes, whole, parts)
	for i := 1; i < parts; i++ {
		c.result(i, c.Slice(x, axis, ends[i], ends[i+1], 1))
	}
	return c.Slice(x, axis, 0, ends[1], 1)
}

func sliceOf(c *call) tensor.Tensor {
	x, starts, ends := c.unchecked(0), c.required("starts", 1), c.required("ends", 2)
	axes, steps := c.list("axes", 3, slice.Span(0, len(starts))), c.list("steps", 4, slices.Repeat([]int{1}, len(starts)))
	refuse.Unless(len(ends) == len(starts) && len(axes) == len(starts) && len(steps) == len(starts),
		"starts %v, ends %v, axes %v and steps %v differ in length", starts, ends, axes, steps)
	for i, axis := range axes {
		refuse.Unless(steps[i] > 0 || ends[i] < math.MaxInt32, "runtimes differ on a slice that runs backwards to the greatest integer")
		x = c.Slice(x, axis, starts[i], ends[i], steps[i])
	}
	return x
}

func pad(c *call) tensor.Tensor {
	x, amounts, mode := c.in(0), c.required("pads", 1), c.text("mode", "constant")
	axes, filler := c.list("axes", 3, slice.Span(0, x.Rank())), c.Scalar(c.float("value", 0))
	refuse.Unless(len(amounts) == 2*len(axes), "pads %v do not fit %d axes", amounts, len(axes))
	if c.has(2) {
		filler = c.in(2)
	}
	for i, axis := range axes {
		x = c.Pad(x, axis, amounts[i], amounts[len(axes)+i], mode, filler)
	}
	return x
}

// triangle keeps the upper or the lower triangle of each matrix.
func triangle(c *call) tensor.Tensor {
	x, upper, diagonal := c.unchecked(0), c.int("upper", 1) != 0, c.list("k", 1, []int{0})
	refuse.Unless(x.Rank() >= 2 && len(diagonal) == 1, "shape %v has no diagonal %v", x.Shape, diagonal)
	columns := x.Shape[x.Rank()-1]
	kept := c.Test(x.Shape[x.Rank()-2:], func(i int) bool {
		above := i%columns - i/columns - diagonal[0]
		return above == 0 || above > 0 == upper
	})
	if _, known := c.Constant(x); !known {
		x = c.in(0)
	}
	return c.Where(kept, x, c.Vector(0))
}

// image returns the batch, the channels, the height and the width of the operand, and the size of its blocks.
func (c *call) image() (n, channels, height, width, block int) {
	shape, block := c.in(0).Shape, c.int("blocksize", 0)
	refuse.Unless(len(shape) == 4 && block >= 1, "shape %v has no blocks of size %d", shape, block)
	return shape[0], shape[1], shape[2], shape[3], block
}

// depthFirst reports whether the channels of one cell of a block lie together.
func (c *call) depthFirst() bool {
	mode := c.text("mode", "DCR")
	refuse.Unless(mode == "DCR" || mode == "CRD", "mode %q is not supported", mode)
	return mode == "DCR"
}

func depthToSpace(c *call) tensor.Tensor {
	n, channels, height, width, block := c.image()
	channels /= block * block
	x := c.in(0).Reshape(n, channels, block, block, height, width)
	if c.depthFirst() {
		x = c.MoveAxis(x.Reshape(n, block, block, channels, height, width), 3, 1)
	}
	return c.Transpose(x, 0, 1, 4, 2, 5, 3).Reshape(n, channels, height*block, width*block)
}

func spaceToDepth(c *call) tensor.Tensor {
	n, channels, height, width, block := c.image()
	x := c.Transpose(c.in(0).Reshape(n, channels, height/block, block, width/block, block), 0, 1, 3, 5, 2, 4)
	if c.depthFirst() {
		x = c.MoveAxis(x, 1, 3)
	}
	return x.Reshape(n, channels*block*block, height/block, width/block)
}
