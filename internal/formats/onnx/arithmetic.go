package onnx

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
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

func mod(c *call) tensor.Tensor {
	if c.flag("fmod") {
		return c.Remainder(c.in(0), c.in(1))
	}
	return c.Mod(c.in(0), c.in(1))
}

// bitwiseNot is -1 - x, which wraps in a type without a sign.
func bitwiseNot(c *call) tensor.Tensor { return c.Binary(graph.Sub, c.Vector(-1).Reshape(), c.in(0)) }

func sign(c *call) tensor.Tensor {
	x, zero := c.in(0), c.Vector(0).Reshape()
	result := c.Binary(graph.Sub, c.AtLeast(x, zero), c.AtLeast(zero, x))
	result.Integer = x.Integer
	return result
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

// oneHot gives no position to an index that is out of range.
func oneHot(c *call) tensor.Tensor {
	c.ComputeIn(tensor.Element{})
	depth, values := c.Ints(c.Convert(c.in(1).Reshape(), elementOf(c.typeOf(c.operand(1))), tensor.Int64), "depth")[0], c.in(2).Reshape(2)
	index := c.converted(typeInt64).Unsqueeze(c.int("axis", -1))
	at := func(first int) tensor.Tensor {
		return c.Equal(index, alongside(c.Generate([]int{depth}, true, func(i int) float64 { return float64(first + i) }), index, c.int("axis", -1)))
	}
	return c.Where(c.Either(at(0), at(-depth)), c.Slice(values, 0, 1, 2, 1), c.Slice(values, 0, 0, 1, 1))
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
