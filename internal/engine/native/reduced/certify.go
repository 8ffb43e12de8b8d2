package reduced

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Certificate proves that a weighted sum of the outputs is at least a plane, everywhere on the box.
type Certificate struct {
	// Weights has the plane's slopes for the inputs, and then the weight that
	// each neuron had when it was replaced.
	Weights []float64
	// Multipliers has, for each neuron, the weight that went on to its argument.
	Multipliers []float64
	// Const makes Const + Σ Weights[i]*x[i], summed in floating point, a lower bound.
	Const float64
	// Least is the plane's least value on the box, or NaN.
	Least float64
	// Errors is how much the error bounds of the forms have lowered Least.
	Errors float64
}

// Certify bounds Σ duals[j]*Out[j] from below; b holds the Intervals of Out.
//
// A neuron y = f(z) of weight w is replaced by m*z plus the least value of w*f(z) - m*z between its bounds. That is valid for
// any multiplier m, so whatever proposes them, be it an LP or a gradient step, cannot make a false proof.
func (n *Net) Certify(s *Scratch, b Bounds, duals []float64, multiplier func(neuron int, weight float64) float64) Certificate {
	c := Certificate{Weights: s.Floats.Take(n.Vars()), Multipliers: s.Floats.Take(len(n.Neurons))}
	var size float64
	add := func(x float64) { c.Const, size = c.Const+x, size+math.Abs(x) }
	for i := range n.Out.W.Rows {
		c.Weights[i] = simd.Dot(duals, n.Out.W.Row(i))
	}
	for j, share := range duals {
		if share != 0 {
			add(share*n.Out.Bias[j] - math.Abs(share)*(b.Slack[j]+round.Gamma(len(duals))*b.Size[j]))
			c.Errors += math.Abs(share) * n.Out.Err[j]
		}
	}
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer := &n.Layers[l]
		first := layer.First - n.Inputs
		multipliers := c.Multipliers[first:][:layer.Len()]
		for j, weight := range c.Weights[layer.First:][:layer.Len()] {
			neuron, m := &n.Neurons[first+j], multiplier(first+j, weight)
			multipliers[j] = m
			add(neuron.Least(weight, m))
			add(m*layer.Bias[j] - math.Abs(m)*neuron.allowance(layer.Err[j]))
			c.Errors += math.Abs(m) * layer.Err[j]
		}
		if !allZero(multipliers) {
			layer.MulAdd(simd.Dense(c.Weights, layer.W.Rows, 1), simd.Dense(multipliers, layer.Len(), 1))
		}
	}
	for i, slope := range c.Weights[:n.Inputs] {
		size += math.Abs(slope) * n.Mag[i]
		c.Least += min(slope*n.Lo[i], slope*n.Hi[i])
	}
	c.Const -= 2*(n.gamma+round.Gamma(len(duals)))*size + round.Tiny
	if !(size <= round.Huge) {
		c.Const = math.NaN()
	}
	c.Least += c.Const
	return c
}

// Plain is the multiplier of plain back-substitution.
func (n *Net) Plain(neuron int, weight float64) float64 {
	if weight < 0 {
		return weight * n.Neurons[neuron].Lines.HighSlope
	}
	return weight * n.Neurons[neuron].Lines.LowSlope
}
