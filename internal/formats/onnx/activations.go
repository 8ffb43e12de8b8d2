package onnx

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// An activation is a function of one variable that is built from those in the graph's table.
type activation struct {
	of func(c *call, x tensor.Tensor, alpha, beta float64) tensor.Tensor
	// defaults has a value for each parameter that it takes.
	defaults []float32
}

var activations = map[string]activation{
	"Relu":            {of: plain(graph.Relu)},
	"Tanh":            {of: plain(graph.Tanh)},
	"Sigmoid":         {of: plain(graph.Sigmoid)},
	"Softplus":        {of: softplus},
	"Softsign":        {of: softsign},
	"LeakyRelu":       {leakyRelu, []float32{0.01}},
	"ThresholdedRelu": {thresholdedRelu, []float32{1}},
	"Elu":             {elu, []float32{1}},
	"HardSigmoid":     {hardSigmoid, []float32{0.2, 0.5}},
}

// activate returns the operator of an activation.
func activate(name string) operator {
	return func(c *call) tensor.Tensor {
		var parameters [2]float64
		for i, otherwise := range activations[name].defaults {
			parameters[i] = c.float([]string{"alpha", "beta"}[i], otherwise)
		}
		return activations[name].of(c, c.in(0), parameters[0], parameters[1])
	}
}

func plain(kind graph.Kind) func(*call, tensor.Tensor, float64, float64) tensor.Tensor {
	return func(c *call, x tensor.Tensor, _, _ float64) tensor.Tensor { return c.apply(kind, 0, x) }
}

func (c *call) shift(x tensor.Tensor, by float64) tensor.Tensor {
	return c.Binary(graph.Add, x, c.Scalar(by))
}

func leakyRelu(c *call, x tensor.Tensor, alpha, _ float64) tensor.Tensor {
	return c.apply(graph.Relu, alpha, x)
}

func thresholdedRelu(c *call, x tensor.Tensor, alpha, _ float64) tensor.Tensor {
	return c.Where(c.AtLeast(c.Scalar(alpha), x), c.Scalar(0), x)
}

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

// exponentialUnit is relu(x) + alpha*(exp(below) - 1).
func exponentialUnit(c *call, x, below tensor.Tensor, alpha float64) tensor.Tensor {
	curve := c.Binary(graph.Sub, c.apply(graph.Exp, 0, below), c.Scalar(1))
	return c.Binary(graph.Add, c.apply(graph.Relu, 0, x), c.Scale(curve, alpha))
}

func elu(c *call, x tensor.Tensor, alpha, _ float64) tensor.Tensor {
	return exponentialUnit(c, x, c.Binary(graph.Min, x, c.Scalar(0)), alpha)
}

func celu(c *call) tensor.Tensor {
	x, alpha := c.in(0), c.float("alpha", 1)
	return exponentialUnit(c, x, c.Binary(graph.Div, c.Binary(graph.Min, x, c.Scalar(0)), c.Scalar(alpha)), alpha)
}

func selu(c *call) tensor.Tensor {
	refuse.Unless(c.opset >= 6, "before opset 6 its constants have other values")
	y := c.Scale(elu(c, c.in(0), c.float("alpha", 1.67326319217681884765625), 0), c.float("gamma", 1.05070102214813232421875))
	return c.Noise(y, y, 2) // a runtime may multiply the two factors first
}

// softplus is relu(x) + log(1 + exp(-|x|)), which cannot overflow.
func softplus(c *call, x tensor.Tensor, _, _ float64) tensor.Tensor {
	small := c.apply(graph.Exp, 0, c.Neg(c.apply(graph.Relu, -1, x)))
	return c.Binary(graph.Add, c.apply(graph.Relu, 0, x), c.apply(graph.Log, 0, c.shift(small, 1)))
}

func softsign(c *call, x tensor.Tensor, _, _ float64) tensor.Tensor {
	y := c.Binary(graph.Div, x, c.shift(c.apply(graph.Relu, -1, x), 1))
	return c.Noise(y, y, 3) // a runtime may multiply by the reciprocal
}

func hardSigmoid(c *call, x tensor.Tensor, alpha, beta float64) tensor.Tensor {
	return c.Binary(graph.Min, c.apply(graph.Relu, 0, c.shift(c.Scale(x, alpha), beta)), c.Scalar(1))
}

// gated returns the operator that multiplies x by a function of x.
func gated(gate func(c *call, x tensor.Tensor) tensor.Tensor) operator {
	return func(c *call) tensor.Tensor { return c.Binary(graph.Mul, c.in(0), gate(c, c.in(0))) }
}

func hardSwishGate(c *call, x tensor.Tensor) tensor.Tensor {
	return hardSigmoid(c, c.Binary(graph.Div, x, c.Scalar(6)), 1, 0.5)
}

func mishGate(c *call, x tensor.Tensor) tensor.Tensor {
	return c.apply(graph.Tanh, 0, softplus(c, x, 0, 0))
}

func swishGate(c *call, x tensor.Tensor) tensor.Tensor {
	return c.apply(graph.Sigmoid, 0, c.Scale(x, c.float("alpha", 1)))
}

func geluGate(c *call, x tensor.Tensor) tensor.Tensor {
	// A runtime has these constants in its own type.
	times := func(t tensor.Tensor, factor float64) tensor.Tensor {
		t = c.Scale(t, factor)
		return c.Noise(t, t, 3)
	}
	var curve tensor.Tensor
	switch form := c.text("approximate", "none"); form {
	case "none":
		curve = c.apply(graph.Erf, 0, times(x, 1/math.Sqrt2))
	case "tanh":
		cubic := c.Binary(graph.Add, x, times(c.apply(graph.Pow, 3, x), 0.044715))
		curve = c.apply(graph.Tanh, 0, times(cubic, math.Sqrt2/math.SqrtPi))
	default:
		refuse.Now("approximate %q is not supported", form)
	}
	return c.Scale(c.shift(curve, 1), 0.5)
}

// erf allows for a runtime that takes a divisor near √2 for that of a GELU, and fuses the steps with the true one.
func erf(c *call) tensor.Tensor {
	x := c.in(0)
	if n := c.producer(c.node, 0, "Div"); n != nil {
		if divisor, known := c.Constant(c.value(n.inputs[1])); known && len(divisor) == 1 && math.Abs(divisor[0]-math.Sqrt2) < 1e-3 {
			x = c.GiveOrTake(x, x, math.Abs(divisor[0]/math.Sqrt2-1)+graph.Float32.Unit())
		}
	}
	return c.apply(graph.Erf, 0, x)
}

func shrink(c *call) tensor.Tensor {
	x, border, bias := c.in(0), c.float("lambd", 0.5), c.float("bias", 0)
	refuse.Unless(!x.Integer, "integers are not supported")
	above := c.Where(c.AtLeast(c.Scalar(border), x), c.Scalar(0), c.shift(x, -bias))
	return c.Where(c.AtLeast(x, c.Scalar(-border)), above, c.shift(x, bias))
}
