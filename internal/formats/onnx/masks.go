package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// masked returns an operand that may hold -inf, as finite values and a mask.
func (c *call) masked(i int) (values, mask tensor.Tensor) {
	values, mask, ok := c.Unmask(c.unchecked(i))
	if !ok {
		c.in(i) // which refuses it
	}
	return values, mask
}

func (c *call) anyMasked(operands ...int) bool {
	return slices.ContainsFunc(operands, func(i int) bool { return !c.Finite(c.unchecked(i)) })
}

func where(c *call) tensor.Tensor {
	if !c.anyMasked(1, 2) {
		return c.Where(c.in(0), c.in(1), c.in(2))
	}
	then, thenMask := c.masked(1)
	otherwise, otherwiseMask := c.masked(2)
	// Under a mask any finite value will do, so a branch that is all -inf needs no choice.
	switch condition := c.in(0); {
	case c.allMasked(1):
		return c.Mask(c.Broadcast(otherwise, tensor.Common(then.Shape, otherwise.Shape)), c.Either(condition, otherwiseMask))
	case c.allMasked(2):
		return c.Mask(c.Broadcast(then, tensor.Common(then.Shape, otherwise.Shape)), c.Either(c.Not(condition), thenMask))
	default:
		return c.Mask(c.Where(condition, then, otherwise), c.Where(condition, thenMask, otherwiseMask))
	}
}

func (c *call) allMasked(i int) bool {
	data, known := c.Constant(c.unchecked(i))
	return known && !slices.ContainsFunc(data, func(v float64) bool { return !math.IsInf(v, -1) })
}

func add(c *call) tensor.Tensor {
	if c.anyMasked(0, 1) {
		x, xMask := c.masked(0)
		y, yMask := c.masked(1)
		return c.Mask(c.Binary(graph.Add, x, y), c.Either(xMask, yMask))
	}
	x, y := c.in(0), c.in(1)
	if product := c.productIn(c.node); product != nil { // a runtime makes a Gemm of the two
		x, y = c.asFusedBias(x, product), c.asFusedBias(y, product)
	}
	return c.Binary(graph.Add, x, y)
}

// keepingMask returns Sub, Mul or Div, which leave -inf on the left as it is if a factor is positive.
func keepingMask(op graph.Op) operator {
	return func(c *call) tensor.Tensor {
		y := c.in(1)
		factors, known := c.Constant(y)
		if !c.anyMasked(0) || op != graph.Sub && (!known || slices.ContainsFunc(factors, func(v float64) bool { return v <= 0 })) {
			return c.Binary(op, c.in(0), y)
		}
		x, mask := c.masked(0)
		return c.Mask(c.Binary(op, x, y), mask)
	}
}

// logarithm turns a stored mask of ones and zeros into zeros and -inf.
func logarithm(c *call) tensor.Tensor {
	x := c.in(0)
	if data, known := c.Constant(x); known && slices.Contains(data, 0) && !slices.ContainsFunc(data, func(v float64) bool { return v != 0 && v != 1 }) {
		return c.Mask(c.Scalar(0), c.Equal(x, c.Scalar(0)))
	}
	return c.apply(graph.Log, 0, x)
}

// ranked returns the first operand for ArgMax, with a stand-in for -inf.
func (c *call) ranked() tensor.Tensor {
	if c.node.op != "ArgMax" || !c.anyMasked(0) {
		return c.in(0)
	}
	values, mask := c.masked(0)
	return c.Lowered(values, mask, []int{c.int("axis", 0)})
}

// alongAxis applies a softmax or the like. Before opset 13, it spans all axes from the given one on.
func alongAxis(f func(c *call, t tensor.Tensor, axis int) tensor.Tensor) operator {
	return func(c *call) tensor.Tensor {
		c.masked(0)
		x := c.unchecked(0)
		if c.opset >= 13 {
			return f(c, x, c.int("axis", -1))
		}
		return f(c, flatten(x, c.int("axis", 1)), 1).Reshape(x.Shape...)
	}
}

func softmax(c *call, x tensor.Tensor, axis int) tensor.Tensor {
	if c.Finite(x) {
		return c.Softmax(x, axis)
	}
	values, mask, _ := c.Unmask(x)
	return c.MaskedSoftmax(values, mask, axis)
}

func logSoftmax(c *call, x tensor.Tensor, axis int) tensor.Tensor {
	values, mask, _ := c.Unmask(x)
	top, rest := c.LogSumExp(values, mask, []int{axis})
	return c.Mask(c.Binary(graph.Sub, c.Binary(graph.Sub, values, top), rest), mask)
}

func hardmax(c *call, x tensor.Tensor, axis int) tensor.Tensor {
	x = c.finite(c.operand(0), x)
	hot := c.Equal(c.ArgMax(x, axis), alongside(c.Vector(slice.Span(0, x.Shape[x.Axis(axis)])...), x, axis))
	hot.Integer = false
	return hot
}

func logSumExp(b *tensor.Builder, x tensor.Tensor, axes []int) tensor.Tensor {
	values, mask, ok := b.Unmask(x)
	refuse.Unless(ok && !x.Integer, "its input holds integers, NaN or an infinity other than -inf")
	top, rest := b.LogSumExp(values, mask, axes)
	return b.Binary(graph.Add, top, rest)
}

// isNaN is false wherever its operand is defined, and undefined elsewhere.
func isNaN(c *call) tensor.Tensor {
	if data, known := c.Constant(c.unchecked(0)); known {
		return c.Test(c.unchecked(0).Shape, func(i int) bool { return math.IsNaN(data[i]) })
	}
	values, _ := c.masked(0)
	return c.Never(values)
}

func isInf(c *call) tensor.Tensor {
	negative, positive := c.int("detect_negative", 1) != 0, c.int("detect_positive", 1) != 0
	if data, known := c.Constant(c.unchecked(0)); known {
		return c.Test(c.unchecked(0).Shape, func(i int) bool { return negative && math.IsInf(data[i], -1) || positive && math.IsInf(data[i], 1) })
	}
	values, mask := c.masked(0)
	if negative {
		return c.Either(c.Never(values), mask)
	}
	return c.Never(values)
}
