package lp

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// The sizes of the first step, and how they shrink.
const (
	leanRate = 0.2
	mixRate  = 0.3 // relative to a weight, or to a twentieth of its unit
	decay    = 0.93
)

// Dual is a point of the relaxation's dual. A subproblem starts from its parent's.
type Dual struct {
	Mix []float64
	// Leans has, by neuron ID, where its line touches it: from 0 at its low end to 1 at its high end.
	Leans []float64
}

// Ascend does the Solver's job roughly, for nets that are too large for a
// tableau. It climbs the dual by gradient steps on the neurons' lines
// and on the mix of the outputs (α,β-CROWN). The units give each output's
// weight a natural size. It leaves its best point in d.
func Ascend(s *reduced.Scratch, n *reduced.Net, objectives int, cutoff float64, steps int, d *Dual, units []float64) *Solution {
	c := newClimb(s, n, d)
	c.normalise(objectives)
	best := &Solution{
		Mix: d.Mix, Vars: s.Floats.Take(n.Vars()), Args: s.Floats.Take(len(n.Neurons)),
		slopes: s.Floats.Take(len(n.Neurons)), offsets: s.Floats.Take(len(n.Neurons)),
	}
	start, highest, rate := 0.0, math.Inf(-1), 1.0
	for step := 1; ; step++ {
		if bound := c.backward(); !(bound <= highest) {
			highest = bound
			copy(best.Mix, c.mix)
			copy(best.slopes, c.slopes)
			for k, neuron := range n.Neurons {
				d.Leans[neuron.ID] = c.leans[k]
			}
		}
		if step == 1 {
			start = highest
		}
		// A subproblem that is far from closing gains more by being split; its parts climb on from here.
		hopeless := step >= steps/3 && 3*(highest-start) < cutoff-highest
		if step > 1 && (hopeless || highest > cutoff+1e-9*math.Abs(highest) || step > steps || s.Stopped()) {
			return best
		}
		c.forward()
		// The points at which the planes are lowest jump about; their mean nears the LP's optimum.
		blend(best.Vars, c.vars, 2/float64(step+1))
		blend(best.Args, c.args, 2/float64(step+1))
		c.climb(rate, objectives, units)
		rate *= decay
	}
}

func blend(mean, latest []float64, share float64) {
	for i, v := range latest {
		mean[i] += share * (v - mean[i])
	}
}

// A climb is the current point of an ascent, with the planes and the relaxed values that it gives.
type climb struct {
	net                         *reduced.Net
	mix, leans                  []float64
	weights, slopes, intercepts []float64
	multipliers                 []float64
	vars, args, out             []float64
	lines                       [][2]simd.Lines
	moments                     [][2]float64
	steps                       int
}

func newClimb(s *reduced.Scratch, n *reduced.Net, d *Dual) *climb {
	neurons := func() []float64 { return s.Floats.Take(len(n.Neurons)) }
	c := &climb{
		net: n, mix: slices.Clone(d.Mix), leans: neurons(), slopes: neurons(), intercepts: neurons(), multipliers: neurons(),
		args: neurons(), weights: s.Floats.Take(n.Vars()), vars: s.Floats.Take(n.Vars()), out: s.Floats.Take(n.Out.Len()),
		lines: make([][2]simd.Lines, len(n.Neurons)), moments: make([][2]float64, len(n.Neurons)+n.Out.Len()),
	}
	if d.Leans == nil {
		d.Leans = make([]float64, n.Neurons[len(n.Neurons)-1].ID+1)
		for _, neuron := range n.Neurons {
			if d.Leans[neuron.ID] = 0.5; neuron.Fn.Kind == graph.Relu {
				d.Leans[neuron.ID] = neuron.Hi / (neuron.Hi - neuron.Lo)
			}
		}
	}
	for k, neuron := range n.Neurons {
		c.leans[k], c.lines[k] = d.Leans[neuron.ID], extremeLines(neuron)
	}
	return c
}

// extremeLines returns the two enclosures of a neuron between which its lean chooses.
func extremeLines(neuron reduced.Neuron) [2]simd.Lines {
	inset := 0.0
	if !neuron.Fn.Piecewise() {
		inset = (neuron.Hi - neuron.Lo) / 5
	}
	return [2]simd.Lines{
		neuron.Fn.Lines(neuron.Lo, neuron.Hi, neuron.Lo+inset), neuron.Fn.Lines(neuron.Lo, neuron.Hi, neuron.Hi-inset),
	}
}

// side returns the line that bounds neuron k's term from below at a lean of 0, and its change up to a lean of 1.
func (c *climb) side(k int) (slope, intercept, turn, shift float64) {
	from, to := &c.lines[k][0], &c.lines[k][1]
	if c.weights[c.net.Inputs+k] > 0 {
		return from.LowSlope, from.Low, to.LowSlope - from.LowSlope, to.Low - from.Low
	}
	return from.HighSlope, from.High, to.HighSlope - from.HighSlope, to.High - from.High
}

// backward substitutes every neuron, and returns the bound that results.
func (c *climb) backward() float64 {
	n := c.net
	clear(c.weights)
	for i := range n.Out.W.Rows {
		c.weights[i] = simd.Dot(c.mix, n.Out.W.Row(i))
	}
	bound := simd.Dot(c.mix, n.Out.Bias)
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer := &n.Layers[l]
		first := layer.First - n.Inputs
		for k := first; k < first+layer.Len(); k++ {
			slope, intercept, turn, shift := c.side(k)
			c.slopes[k], c.intercepts[k] = slope+c.leans[k]*turn, intercept+c.leans[k]*shift
			weight := c.weights[n.Inputs+k]
			c.multipliers[k] = weight * c.slopes[k]
			bound += weight * c.intercepts[k]
		}
		multipliers := c.multipliers[first:][:layer.Len()]
		bound += simd.Dot(multipliers, layer.Bias)
		for i := range layer.W.Rows {
			c.weights[i] += simd.Dot(multipliers, layer.W.Row(i))
		}
	}
	for i, slope := range c.weights[:n.Inputs] {
		if c.vars[i] = n.Lo[i]; slope < 0 {
			c.vars[i] = n.Hi[i]
		}
	}
	return bound + simd.Dot(c.weights[:n.Inputs], c.vars)
}

// forward follows the chosen lines from the corner that backward found. The values are the bound's gradient.
func (c *climb) forward() {
	n := c.net
	for _, layer := range n.Layers {
		first := layer.First - n.Inputs
		layer.Apply(reduced.Row(c.args[first:][:layer.Len()]), reduced.Row(c.vars))
		for k := first; k < first+layer.Len(); k++ {
			c.vars[n.Inputs+k] = c.slopes[k]*c.args[k] + c.intercepts[k]
		}
	}
	n.Out.Apply(reduced.Row(c.out), reduced.Row(c.vars))
}

// climb takes one step.
func (c *climb) climb(rate float64, objectives int, units []float64) {
	n := c.net
	c.steps++
	for k := range n.Neurons {
		if _, _, turn, shift := c.side(k); turn != 0 {
			gradient := c.weights[n.Inputs+k] * (turn*c.args[k] + shift)
			c.leans[k] = min(max(c.leans[k]+rate*leanRate*c.direction(k, gradient), 0), 1)
		}
	}
	mean := simd.Dot(c.mix[:objectives], c.out)
	for j, gradient := range c.out {
		if j < objectives {
			gradient -= mean
		}
		c.mix[j] = max(0, c.mix[j]+rate*mixRate*max(c.mix[j], units[j]/20)*c.direction(len(n.Neurons)+j, gradient))
	}
	c.normalise(objectives)
}

// normalise makes the objectives' weights sum to one, so that the bound is one on their greatest.
func (c *climb) normalise(objectives int) {
	total := 0.0
	for _, weight := range c.mix[:objectives] {
		total += weight
	}
	for j := range c.mix {
		c.mix[j] /= total
	}
}

// direction scales a parameter's gradient to about one by its own history (Adam).
func (c *climb) direction(parameter int, gradient float64) float64 {
	m, fresh := &c.moments[parameter], 1/float64(c.steps)
	m[0] += max(fresh, 0.4) * (gradient - m[0])
	m[1] += fresh * (gradient*gradient - m[1])
	return m[0] / (math.Sqrt(m[1]) + reduced.Tiny)
}
