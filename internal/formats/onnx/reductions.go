package onnx

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// reduction combines the elements along some axes, which stay, with size 1.
type reduction func(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor

func by(op graph.Op) reduction {
	return func(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor { return b.Reduce(op, t, axes) }
}

func sumOfMagnitudes(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor {
	return b.Reduce(graph.Add, b.Apply(graph.Func{Kind: graph.Relu, Param: -1}, t), axes)
}

func sumOfSquares(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor {
	return b.Reduce(graph.Add, b.Pow(t, b.Scalar(2)), axes)
}

// euclidean has a ReLU that changes nothing, but shows that no rounding makes the sum negative.
func euclidean(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor {
	refuse.Unless(!t.Integer, "integers are not supported")
	return b.Apply(graph.Func{Kind: graph.Pow, Param: 0.5}, b.Apply(graph.Func{}, sumOfSquares(b, t, axes)))
}

func logSum(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor {
	refuse.Unless(!t.Integer, "integers are not supported")
	return b.Apply(graph.Func{Kind: graph.Log}, b.Reduce(graph.Add, t, axes))
}

func reduce(f reduction) operator {
	return func(c *call) tensor.Tensor { return c.reduced(f, c.in(0)) }
}

func (c *call) reduced(f reduction, x tensor.Tensor) tensor.Tensor {
	axes, keep := c.list("axes", 1, nil), c.int("keepdims", 1) != 0
	if skip := c.flag("noop_with_empty_axes"); len(axes) == 0 && !skip {
		axes = slice.Span(0, x.Rank())
	}
	x = f(c.Builder, x, axes)
	if keep || len(axes) == 0 {
		return x
	}
	return x.Squeeze(axes...)
}

// cumulativeSum is a product with a triangle of ones, which covers any order of summation.
func cumulativeSum(c *call) tensor.Tensor {
	x, exclusive, reverse := c.in(0), c.flag("exclusive"), c.flag("reverse")
	axis := x.Axis(c.Ints(c.in(1).Reshape(), "axis")[0])
	n := x.Shape[axis]
	triangle := c.Test([]int{n, n}, func(i int) bool {
		if term, sum := i/n, i%n; term != sum {
			return term > sum == reverse
		}
		return !exclusive
	})
	return c.MoveAxis(c.MatMul(c.MoveAxis(x, axis, -1), triangle), -1, axis)
}
func argMax(c *call, x tensor.Tensor) tensor.Tensor {
	axis := x.Axis(c.int("axis", 0))
	var best tensor.Tensor
	if c.flag("select_last_index") {
		reversed := c.Slice(x, axis, -1, math.MinInt32, -1)
		best = c.Binary(graph.Sub, c.Vector(x.Shape[axis]-1), c.ArgMax(reversed, axis))
	} else {
		best = c.ArgMax(x, axis)
	}
	if c.int("keepdims", 1) == 0 {
		return best.Squeeze(axis)
	}
	return best
}

func topK(c *call) tensor.Tensor {
	x, largest := c.in(0), c.int("largest", 1) != 0
	axis, count := x.Axis(c.int("axis", -1)), c.required("k", 1)
	refuse.Unless(len(count) == 1 && count[0] >= 1 && count[0] <= x.Shape[axis], "k is %v, for shape %v", count, x.Shape)
	refuse.Unless(c.int("sorted", 1) != 0 || count[0] == 1, "runtimes differ on the order of results that are not sorted")
	c.ComputeIn(tensor.Element{})
	signed := func(t tensor.Tensor) tensor.Tensor {
		if largest {
			return t
		}
		return c.Neg(t)
	}
	values, index := c.Greatest(c.MoveAxis(signed(x), axis, -1), count[0])
	c.resultAs(1, c.MoveAxis(index, -1, axis), typeInt64)
	return signed(c.MoveAxis(values, -1, axis))
}
