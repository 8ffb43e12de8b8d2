package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// perLevel returns operand i, a scale or a zero point, in a shape that broadcasts to x. It may be one number, one for each
// position along an axis, or one for each block of them.
func (c *call) perLevel(i int, x tensor.Tensor) tensor.Tensor {
	axis, block := c.int("axis", 1), c.int("block_size", 0)
	if !c.has(i) {
		return c.Vector(0).Reshape()
	}
	switch t := c.in(i); {
	case t.Size() == 1:
		return t.Reshape()
	case block > 0:
		blocks := c.Generate([]int{x.Shape[x.Axis(axis)]}, true, func(k int) float64 { return float64(k / block) })
		return c.Broadcast(c.Take(t, blocks, axis), x.Shape)
	default:
		return t.Reshape(append([]int{x.Shape[x.Axis(axis)]}, slices.Repeat([]int{1}, x.Rank()-1-x.Axis(axis))...)...)
	}
}

func quantizeLinear(c *call) tensor.Tensor {
	x, e := c.in(0), elementOf(c.code)
	refuse.Unless(e.Integer && e.Width <= 2, "it can quantise only to integers of 8 or 16 bits")
	c.ComputeIn(elementOf(c.typeOr("precision", 1)))
	to := tensor.Levels{Scale: c.perLevel(1, x), Zero: c.perLevel(2, x), Element: e}
	if from, ok := c.Levels(x); ok && c.Requantises(from, to) {
		return from.Raw
	}
	c.refuseRewritten()
	x = c.Convert(x, elementOf(c.typeOf(c.operand(0))), elementOf(c.typeOr("precision", 1)))
	return c.Quantise(c.asFused(c.Binary(graph.Div, x, to.Scale), to), to.Zero, e)
}

func dequantizeLinear(c *call) tensor.Tensor {
	raw := c.in(0)
	refuse.Unless(raw.Integer, "it can dequantise only integers")
	return c.Dequantise(tensor.Levels{Raw: raw, Scale: c.perLevel(1, raw), Zero: c.perLevel(2, raw), Element: elementOf(c.typeOf(c.operand(0)))})
}

// dynamicQuantizeLinear spreads 256 levels over the span of the values and zero.
func dynamicQuantizeLinear(c *call) tensor.Tensor {
	c.ComputeIn(tensor.Float32)
	x, zero := c.in(0), c.Scalar(0)
	end := func(op graph.Op) tensor.Tensor {
		return c.Binary(op, c.Reduce(op, x.Reshape(-1), []int{0}), zero).Reshape()
	}
	least := zero
	if !c.NeverNegative(x) {
		least = end(graph.Min)
	}
	span := c.Binary(graph.Sub, end(graph.Max), least)
	scale := c.Where(c.AtLeast(zero, span), c.Scalar(1), c.Binary(graph.Div, span, c.Scalar(math.MaxUint8)))
	point := c.Vector(0).Reshape()
	if least.ID != zero.ID {
		point = c.Quantise(c.Binary(graph.Div, c.Neg(least), scale), point, tensor.Uint8)
	}
	c.resultAs(1, scale, typeFloat)
	c.result(2, point)
	return c.Quantise(c.Binary(graph.Div, x, scale), point, tensor.Uint8)
}

// stored returns the levels of operand i, whose zero point is another operand and follows the given axis.
func (c *call) stored(i, zero, axis int) tensor.Levels {
	l := tensor.Levels{Raw: c.in(i), Zero: c.Vector(0).Reshape(), Element: elementOf(c.typeOf(c.operand(i)))}
	refuse.Unless(l.Raw.Integer && l.Raw.Rank() > 0, "input %d must be a tensor of integers", i)
	if c.has(zero) {
		l.Zero = alongside(c.in(zero), l.Raw, axis)
	}
	return l
}

// alongside shapes a list so that it follows an axis of x.
func alongside(list, x tensor.Tensor, axis int) tensor.Tensor {
	if list.Size() == 1 {
		return list.Reshape()
	} else if list.Rank() > 1 {
		return list
	}
	return list.Reshape(append([]int{-1}, slices.Repeat([]int{1}, x.Rank()-1-x.Axis(axis))...)...)
}

// mostIntegerTerms is how many products of bytes a sum of 32 bits always holds.
const mostIntegerTerms = math.MaxInt32 / (math.MaxUint8 * math.MaxUint8)

func (c *call) centred(l tensor.Levels, terms int) tensor.Tensor {
	refuse.Unless(terms <= mostIntegerTerms, "a sum of %d products may overflow 32 bits", terms)
	return c.Centred(l)
}

func matMulInteger(c *call) tensor.Tensor {
	x := c.stored(0, 2, -2)
	return c.MatMul(c.centred(x, x.Raw.Shape[x.Raw.Axis(-1)]), c.Centred(c.stored(1, 3, -1)))
}

func convInteger(c *call) tensor.Tensor {
	kernel := c.stored(1, 3, 0)
	return convolve(c, c.Centred(c.stored(0, 2, 1)), c.MoveAxis(c.centred(kernel, tensor.Count(kernel.Raw.Shape[1:])), 0, -1), nil)
}

// scaled dequantises operand i, which its scale and its zero point follow.
func (c *call) scaled(i, axis int) tensor.Tensor {
	c.ComputeIn(elementOf(c.typeOf(c.operand(i + 1))))
	l := c.stored(i, i+2, axis)
	l.Scale = alongside(c.in(i+1), l.Raw, axis)
	return c.Dequantise(l)
}

func (c *call) requantised(y tensor.Tensor) tensor.Tensor {
	return c.Quantise(c.Binary(graph.Div, y, c.in(6).Reshape()), c.in(7).Reshape(), elementOf(c.code))
}

func qLinearMatMul(c *call) tensor.Tensor {
	return c.requantised(c.MatMul(c.scaled(0, -2), c.scaled(3, -1)))
}

func qLinearConv(c *call) tensor.Tensor {
	x, kernel := c.scaled(0, 1), c.MoveAxis(c.scaled(3, 0), 0, -1)
	var bias *tensor.Tensor
	if c.has(8) {
		step := c.Binary(graph.Mul, c.in(1).Reshape(), c.in(4).Reshape(-1))
		bias = new(c.Dequantise(tensor.Levels{Raw: c.in(8), Zero: c.Vector(0), Scale: step, Element: tensor.Int32}))
	}
	return c.requantised(convolve(c, x, kernel, bias))
}
