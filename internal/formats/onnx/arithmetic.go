package onnx

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

func function(kind graph.Kind, param float64) operator {
	return func(c *call) tensor.Tensor { return c.apply(kind, param, c.in(0)) }
}

func (c *call) apply(kind graph.Kind, param float64, t tensor.Tensor) tensor.Tensor {
	return c.Apply(graph.Func{Kind: kind, Param: param}, t)
}

func arithmetic(op graph.Op) operator {
	return func(c *call) tensor.Tensor { return c.Binary(op, c.in(0), c.in(1)) }
}

func variadic(op graph.Op) operator {
	return func(c *call) tensor.Tensor {
		operands := c.all()
		total := operands[0]
		for _, t := range operands[1:] {
			total = c.Binary(op, total, t)
		}
		return total
	}
}

func mean(c *call) tensor.Tensor {
	return c.Binary(graph.Div, variadic(graph.Add)(c), c.Scalar(float64(len(c.node.inputs))))
}

func sign(c *call) tensor.Tensor {
	x, zero := c.in(0), c.Vector(0).Reshape()
	result := c.Binary(graph.Sub, c.AtLeast(x, zero), c.AtLeast(zero, x))
	result.Integer = x.Integer
	return result
}

func leakyRelu(c *call) tensor.Tensor { return c.apply(graph.Relu, c.float("alpha", 0.01), c.in(0)) }

// parametricRelu is relu(x) + slope*(x - relu(x)), which has one kink for each element.
func parametricRelu(c *call) tensor.Tensor {
	x, slope := c.in(0), c.in(1)
	if values, known := c.Constant(slope); known && len(values) == 1 {
		return c.apply(graph.Relu, values[0], x)
	}
	refuse.Unless(c.opset >= 7 || slope.Rank() != 1 || x.Rank() <= 2, "before opset 7 it is not defined which axis the slopes follow")
	rising := c.apply(graph.Relu, 0, x)
	return c.Binary(graph.Add, rising, c.Binary(graph.Mul, c.Binary(graph.Sub, x, rising), slope))
}

func elu(c *call) tensor.Tensor {
	x := c.in(0)
	curve := c.Binary(graph.Sub, c.apply(graph.Exp, 0, c.Binary(graph.Min, x, c.Scalar(0))), c.Scalar(1))
	return c.Binary(graph.Add, c.apply(graph.Relu, 0, x), c.Scale(curve, c.float("alpha", 1)))
}

// softplus is relu(x) + log(1 + exp(-|x|)), which cannot overflow.
func softplus(c *call) tensor.Tensor {
	x := c.in(0)
	small := c.apply(graph.Exp, 0, c.Neg(c.apply(graph.Relu, -1, x)))
	return c.Binary(graph.Add, c.apply(graph.Relu, 0, x), c.apply(graph.Log, 0, c.Binary(graph.Add, small, c.Scalar(1))))
}

func hardSigmoid(c *call) tensor.Tensor {
	line := c.Binary(graph.Add, c.Scale(c.in(0), c.float("alpha", 0.2)), c.Scalar(c.float("beta", 0.5)))
	return c.Binary(graph.Min, c.apply(graph.Relu, 0, line), c.Scalar(1))
}

func clip(c *call) tensor.Tensor {
	raised := bound(c, c.in(0), graph.Max, "min", 1, math.Inf(-1))
	return bound(c, raised, graph.Min, "max", 2, math.Inf(1))
}

// bound applies one side of Clip, unless that side is missing or open.
func bound(c *call, x tensor.Tensor, op graph.Op, name string, i int, open float64) tensor.Tensor {
	var limit tensor.Tensor
	if a := c.attribute(name); a != nil {
		limit = c.reals(a.floats).Reshape()
	} else if c.has(i) {
		limit = c.unchecked(i).Reshape()
	} else {
		return x
	}
	if values, known := c.Constant(limit); known && values[0] == open {
		return x
	}
	return c.Binary(op, x, c.finite(name, limit))
}

// reduction combines the elements along some axes, which stay, with size 1.
type reduction func(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor

func by(op graph.Op) reduction {
	return func(b *tensor.Builder, t tensor.Tensor, axes []int) tensor.Tensor { return b.Reduce(op, t, axes) }
}

func reduce(f reduction) operator {
	return func(c *call) tensor.Tensor {
		x, axes, keep := c.in(0), c.list("axes", 1, nil), c.int("keepdims", 1) != 0
		if skip := c.flag("noop_with_empty_axes"); len(axes) == 0 && skip {
			return x
		}
		if len(axes) == 0 {
			axes = slice.Span(0, x.Rank())
		}
		x = f(c.Builder, x, axes)
		if keep {
			return x
		}
		return x.Squeeze(axes...)
	}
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

func scatterElements(c *call) tensor.Tensor {
	return c.ScatterElements(c.in(0), c.in(1), c.in(2), c.int("axis", 0), merge(c))
}

func merge(c *call) tensor.Merge {
	name := c.text("reduction", "none")
	if name == "none" {
		return nil
	}
	op, ok := map[string]graph.Op{"add": graph.Add, "mul": graph.Mul, "max": graph.Max, "min": graph.Min}[name]
	refuse.Unless(ok, "reduction %q is not supported", name)
	return func(old, update tensor.Tensor) tensor.Tensor { return c.Binary(op, old, update) }
}
