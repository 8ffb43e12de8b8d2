package onnx

// The operators in this file are read only where their operands do not depend on the network's input.

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// tabulated returns the operator of a function that the engines do not know. It is allowed the same error as a sine.
func tabulated(f func(float64) float64) operator {
	return func(c *call) tensor.Tensor {
		x := c.in(0)
		data, stored := c.Constant(x)
		spread := make([]float64, x.Size())
		if !stored {
			refuse.Unless(c.Fixed(x), "the input must be constant; compute this function outside the model, or build it from Exp, Log, Sin and Cos")
			data = c.Known(x, "input")
			lo, hi := c.Enclosed(x)
			for i, v := range data {
				spread[i] = max(math.Abs(f(lo[i])-f(v)), math.Abs(f(hi[i])-f(v)))
				refuse.Unless(spread[i] < 1e-2*(1+math.Abs(f(v))) && hi[i]-lo[i] < 1e-2, "runtimes differ on its result at %v", v)
			}
		}
		y := c.finite("its result", c.Generate(x.Shape, false, func(i int) float64 { return f(data[i]) }))
		noisy := c.Noise(y, c.shift(c.apply(graph.Relu, -1, y), 1), graph.Sin.Traits().AbsoluteError)
		return c.GiveOrTake(noisy, c.reals(spread).Reshape(x.Shape...), 2)
	}
}

// bitwise returns an operator on the bits of two integers.
func bitwise(f func(x, y int64) int64) operator {
	return func(c *call) tensor.Tensor {
		shape := tensor.Common(c.in(0).Shape, c.in(1).Shape)
		x, y := c.Known(c.Broadcast(c.in(0), shape), "input"), c.Known(c.Broadcast(c.in(1), shape), "input")
		return c.Generate(shape, true, func(i int) float64 {
			refuse.Unless(max(math.Abs(x[i]), math.Abs(y[i])) < 1<<53, "an integer is beyond the exact range of 2^53")
			return float64(f(int64(x[i]), int64(y[i])))
		})
	}
}

// nonZeros returns the positions of the elements that are not zero.
func (c *call) nonZeros(t tensor.Tensor, role string) (found []int) {
	for i, v := range c.Known(t, role) {
		if v != 0 {
			found = append(found, i)
		}
	}
	return found
}

func nonZero(c *call) tensor.Tensor {
	x := c.in(0)
	found := c.nonZeros(x, "input")
	refuse.Unless(x.Rank() > 0, "runtimes differ on an input without axes")
	return c.Generate([]int{x.Rank(), len(found)}, true, func(i int) float64 {
		axis := i / len(found)
		return float64(found[i%len(found)] / tensor.Count(x.Shape[axis+1:]) % x.Shape[axis])
	})
}

// compress needs only its condition to be constant.
func compress(c *call) tensor.Tensor {
	x, kept := c.in(0), c.Vector(c.nonZeros(c.in(1), "condition")...)
	if c.attribute("axis") == nil {
		x = x.Reshape(-1)
	}
	return c.Take(x, kept, c.int("axis", 0))
}

// eyeLike reads only the shape of its operand.
func eyeLike(c *call) tensor.Tensor {
	shape, diagonal := c.in(0).Shape, c.int("k", 0)
	refuse.Unless(len(shape) == 2, "shape %v is no matrix", shape)
	eye := c.Test(shape, func(i int) bool { return i%shape[1]-i/shape[1] == diagonal })
	eye.Integer = elementOf(c.code).Integer
	return eye
}
