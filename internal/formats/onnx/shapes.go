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
	number := func(i int, role string) int { return c.Ints(c.in(i).Reshape(), role)[0] }
	start, limit, step := number(0, "start"), number(1, "limit"), number(2, "step")
	refuse.Unless(step != 0 && max(start, -start, limit, -limit) < math.MaxInt32, "the step is 0, or an end is beyond 2^31")
	count := max(int(math.Ceil(float64(limit-start)/float64(step))), 0)
	return c.Generate([]int{count}, c.in(0).Integer, func(i int) float64 { return float64(start + i*step) })
}

func shapeOf(c *call) tensor.Tensor {
	return c.Slice(c.Vector(c.in(0).Shape...), 0, c.int("start", 0), c.int("end", math.MaxInt32), 1)
}

func reshape(c *call) tensor.Tensor {
	x, shape, literal := c.in(0), c.required("shape", 1), c.flag("allowzero")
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
	x := c.in(0)
	if order == nil {
		order = slice.Span(0, x.Rank())
		slices.Reverse(order)
	}
	return c.Transpose(x, order...)
}

func expand(c *call) tensor.Tensor {
	x := c.in(0)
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
	x, starts, ends := c.in(0), c.required("starts", 1), c.required("ends", 2)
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
