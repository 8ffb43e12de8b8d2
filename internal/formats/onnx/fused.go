package onnx

// onnxruntime replaces an operator that lies between DequantizeLinear and QuantizeLinear by an integer kernel. This file
// allows for the ways in which such a kernel departs from the steps in the file, and refuses what is rewritten more freely.

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// seenThrough lists the operators that a runtime drops before a QuantizeLinear, or moves one across.
var seenThrough = []string{"Identity", "Dropout", "Cast", "Relu", "Clip", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Transpose", "Slice", "MaxPool"}

// source returns the node that computes a value, looking through the given operators. It is nil for an input or a weight.
func (c *call) source(name string, through ...string) *node {
	const farthest = 64
	n := c.producers[name]
	for range farthest {
		if n == nil || !slices.Contains(through, n.op) {
			break
		}
		n = c.producers[n.inputs[0]]
	}
	return n
}

func (c *call) levelsOf(name string) (tensor.Levels, bool) {
	if t, computed := c.values[name]; computed {
		return c.Levels(t)
	}
	return tensor.Levels{}, false
}

// refuseRewritten refuses a QuantizeLinear for which a runtime makes up scales of its own.
func (c *call) refuseRewritten() {
	if n := c.source(c.operand(0), "Identity", "Dropout", "Cast"); n != nil && n.op == "DequantizeLinear" {
		first := c.source(n.inputs[0], "Identity", "Cast")
		refuse.Unless(first == nil || first.op != "QuantizeLinear" || c.typeOf(n.inputs[0]) != c.code,
			"runtimes differ on a tensor that is quantised twice in a row, as onnxruntime merges the two scales; quantise it once")
	}
	n := c.source(c.operand(0), seenThrough...)
	if n != nil && n.op == "Add" {
		n = c.productIn(n)
	}
	if n == nil || !slices.Contains([]string{"Gemm", "MatMul", "Conv", "ConvTranspose"}, n.op) {
		return
	}
	_, activations := c.levelsOf(n.inputs[0])
	_, weights := c.levelsOf(n.inputs[1])
	if activations && !weights && (n.op != "MatMul" || n != c.source(c.operand(0), seenThrough...)) {
		refuse.Unless(!c.Fixed(c.value(n.inputs[1])), "runtimes differ on %s, whose weights alone are floats, as onnxruntime quantises "+
			"them itself; quantise its weights too, or neither its input nor its output", n)
	}
}

// productIn returns the MatMul that an Add gives a bias, or nil.
func (c *call) productIn(add *node) *node {
	for _, name := range add.inputs {
		if n := c.source(name, "Identity", "Dropout", "Cast"); n != nil && n.op == "MatMul" {
			return n
		}
	}
	return nil
}

// asFusedFactor allows for a runtime that rounds each row of x to bytes by itself, to multiply it by quantised weights.
func (c *call) asFusedFactor(x, weights tensor.Tensor) tensor.Tensor {
	l, quantised := c.Levels(x)
	if _, ok := c.Levels(weights); !ok || quantised && l.Element.Width == 1 || x.Rank() == 0 || x.Size() == 0 {
		return x
	}
	greatest := c.Reduce(graph.Max, c.apply(graph.Relu, -1, x), []int{-1})
	return c.GiveOrTake(x, greatest, (1+0x1p-8)/(2*math.MaxInt8))
}

// asFusedBias allows for a kernel that adds the bias to the integer sums of a product, in steps of the two scales' product. It
// takes stored levels as they are, whatever their own scale, and rounds a bias of floats.
func (c *call) asFusedBias(bias tensor.Tensor, product *node) tensor.Tensor {
	x, left := c.levelsOf(product.inputs[0])
	w, right := c.levelsOf(product.inputs[1])
	if !left || !right || x.Scale.Size() != 1 || w.Scale.Size() != 1 && w.Scale.Size() != bias.Size() || !c.Fixed(bias) {
		return bias
	}
	values, step, steps := c.Known(bias, "bias"), c.Known(x.Scale, "scale")[0], c.Known(w.Scale, "scale")
	var raw []float64
	if l, ok := c.Levels(bias); ok && l.Element.Type == tensor.Int32.Type {
		raw = c.Known(l.Raw, "bias")
	}
	return c.GiveOrTake(bias, c.Generate(bias.Shape, false, func(i int) float64 {
		unit := step * steps[i%len(steps)]
		off := unit / 2
		if raw != nil {
			off = raw[i]*unit - values[i]
		}
		return math.Abs(off) + graph.Float32.Gamma(8)*math.Abs(values[i])
	}), 1+0x1p-20)
}

// asFused allows for the kernel that computes steps, the quotients that the node is about to round, from its operands' levels.
func (c *call) asFused(steps tensor.Tensor, to tensor.Levels) tensor.Tensor {
	n := c.source(c.operand(0), seenThrough...)
	scale, known := c.Constant(to.Scale)
	if n == nil || !known || !to.PerTensor() || slices.Contains([]string{"Gemm", "MatMul", "Conv", "DequantizeLinear"}, n.op) {
		return steps
	}
	// It scales the raw levels, and takes the zero points off afterwards, so its errors are relative to the whole span.
	reach := 0.0
	for _, name := range n.inputs {
		if l, ok := c.levelsOf(name); ok && l.Element.Width <= 2 && l.PerTensor() && c.Fixed(l.Scale) {
			reach += math.Ldexp(1+math.Abs(c.Known(l.Scale, "scale")[0]/scale[0]), 8*l.Element.Width)
		}
	}
	if reach == 0 || math.IsInf(reach, 0) || math.IsNaN(reach) {
		return steps
	}
	if n.op == "Softmax" { // its kernel multiplies by the whole part of 1/scale
		steps = c.GiveOrTake(steps, steps, math.Abs(1-math.Floor(1/scale[0])*scale[0]))
	}
	return c.Noise(steps, c.Scalar(reach), 8)
}
