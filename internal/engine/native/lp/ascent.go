package lp

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/round"
)

// The initial learning rates, and their decay in each step.
const (
	alphaRate = 0.2
	dualRate  = 0.3 // relative to a weight, or to a twentieth of its unit
	decay     = 0.93
)

// Dual is a point of the relaxation's dual. A subproblem starts from its parent's.
type Dual struct {
	Weights []float64 // of the outputs
	// Alphas has the slope parameter α of each neuron, by ID. From 0 to 1 it moves the bounding line from the one that is
	// tight at the neuron's low end to the one that is tight at its high end.
	Alphas []float64
}

// Ascend solves the relaxation roughly, for a net that is too large for a tableau. It takes gradient steps on the neurons'
// slopes (α) and on the dual weights of the outputs, among which are the split constraints (β). The units give the scale of
// each output's weight. It starts from d, and leaves its best point there.
func Ascend(s *reduced.Scratch, n *reduced.Net, objectives int, cutoff float64, steps int, d *Dual, units []float64) *Solution {
	a := newAscent(s, n, d)
	a.normalise(objectives)
	best := &Solution{
		Duals: d.Weights, Vars: s.Floats.Take(n.Vars()), Args: s.Floats.Take(len(n.Neurons)),
		slopes: s.Floats.Take(len(n.Neurons)), offsets: s.Floats.Take(len(n.Neurons)),
	}
	start, highest, rate := 0.0, math.Inf(-1), 1.0
	for step := 1; ; step++ {
		if bound := a.backward(); !(bound <= highest) {
			highest = bound
			copy(best.Duals, a.duals)
			copy(best.slopes, a.slopes)
			for k, neuron := range n.Neurons {
				d.Alphas[neuron.ID] = a.alphas[k]
			}
		}
		if step == 1 {
			start = highest
		}
		// A subproblem that is far from closing gains more from a split. Its children continue the ascent from here.
		hopeless := step >= steps/3 && 3*(highest-start) < cutoff-highest
		if step > 1 && (hopeless || highest > cutoff+1e-9*math.Abs(highest) || step > steps || s.Stopped()) {
			return best
		}
		a.forward()
		// The minimisers of the planes jump about, but their running mean approaches the LP's optimum.
		blend(best.Vars, a.vars, 2/float64(step+1))
		blend(best.Args, a.args, 2/float64(step+1))
		a.step(rate, objectives, units)
		rate *= decay
	}
}

func blend(mean, latest []float64, share float64) {
	for i, v := range latest {
		mean[i] += share * (v - mean[i])
	}
}

// An ascent holds the current dual point, with the plane and the relaxed values that it gives.
type ascent struct {
	net                         *reduced.Net
	duals, alphas               []float64
	weights, slopes, intercepts []float64
	multipliers                 []float64
	vars, args, out             []float64
	lines                       [][2]simd.Lines
	moments                     [][2]float64
	steps                       int
}

func newAscent(s *reduced.Scratch, n *reduced.Net, d *Dual) *ascent {
	neurons := func() []float64 { return s.Floats.Take(len(n.Neurons)) }
	a := &ascent{
		net: n, duals: slices.Clone(d.Weights), alphas: neurons(), slopes: neurons(), intercepts: neurons(), multipliers: neurons(),
		args: neurons(), weights: s.Floats.Take(n.Vars()), vars: s.Floats.Take(n.Vars()), out: s.Floats.Take(n.Out.Len()),
		lines: make([][2]simd.Lines, len(n.Neurons)), moments: make([][2]float64, len(n.Neurons)+n.Out.Len()),
	}
	if d.Alphas == nil {
		d.Alphas = make([]float64, n.Neurons[len(n.Neurons)-1].ID+1)
		for _, neuron := range n.Neurons {
			d.Alphas[neuron.ID] = 0.5
			if neuron.Fn.Kind == graph.Relu && neuron.Twin == nil {
				d.Alphas[neuron.ID] = neuron.Hi / (neuron.Hi - neuron.Lo)
			}
		}
	}
	for k, neuron := range n.Neurons {
		a.alphas[k], a.lines[k] = d.Alphas[neuron.ID], extremeLines(neuron)
	}
	return a
}

// extremeLines returns the two enclosures of a neuron between which its α interpolates.
func extremeLines(neuron reduced.Neuron) [2]simd.Lines {
	inset := 0.0
	if !neuron.Fn.Piecewise() {
		inset = (neuron.Hi - neuron.Lo) / 5
	}
	return [2]simd.Lines{neuron.LinesAt(neuron.Lo + inset), neuron.LinesAt(neuron.Hi - inset)}
}

// side returns the line that bounds neuron k's term from below at α = 0, and its change from there to α = 1.
func (a *ascent) side(k int) (slope, intercept, dSlope, dIntercept float64) {
	from, to := &a.lines[k][0], &a.lines[k][1]
	if a.weights[a.net.Inputs+k] > 0 {
		return from.LowSlope, from.Low, to.LowSlope - from.LowSlope, to.Low - from.Low
	}
	return from.HighSlope, from.High, to.HighSlope - from.HighSlope, to.High - from.High
}

// backward substitutes every neuron, and returns the bound that results.
func (a *ascent) backward() float64 {
	n := a.net
	clear(a.weights)
	for i := range n.Out.W.Rows {
		a.weights[i] = simd.Dot(a.duals, n.Out.W.Row(i))
	}
	bound := simd.Dot(a.duals, n.Out.Bias)
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer := &n.Layers[l]
		first := layer.First - n.Inputs
		for k := first; k < first+layer.Len(); k++ {
			slope, intercept, dSlope, dIntercept := a.side(k)
			a.slopes[k], a.intercepts[k] = slope+a.alphas[k]*dSlope, intercept+a.alphas[k]*dIntercept
			weight := a.weights[n.Inputs+k]
			a.multipliers[k] = weight * a.slopes[k]
			bound += weight * a.intercepts[k]
		}
		multipliers := a.multipliers[first:][:layer.Len()]
		bound += simd.Dot(multipliers, layer.Bias)
		for i := range layer.W.Rows {
			a.weights[i] += simd.Dot(multipliers, layer.W.Row(i))
		}
	}
	for i, slope := range a.weights[:n.Inputs] {
		a.vars[i] = n.Lo[i]
		if slope < 0 {
			a.vars[i] = n.Hi[i]
		}
	}
	return bound + simd.Dot(a.weights[:n.Inputs], a.vars)
}

// forward follows the chosen lines from the corner that backward found. The values are the bound's gradient.
func (a *ascent) forward() {
	n := a.net
	for _, layer := range n.Layers {
		first := layer.First - n.Inputs
		layer.Apply(reduced.Row(a.args[first:][:layer.Len()]), reduced.Row(a.vars))
		for k := first; k < first+layer.Len(); k++ {
			a.vars[n.Inputs+k] = a.slopes[k]*a.args[k] + a.intercepts[k]
		}
	}
	n.Out.Apply(reduced.Row(a.out), reduced.Row(a.vars))
}

// step takes one step of projected gradient ascent.
func (a *ascent) step(rate float64, objectives int, units []float64) {
	n := a.net
	a.steps++
	for k := range n.Neurons {
		if _, _, dSlope, dIntercept := a.side(k); dSlope != 0 {
			gradient := a.weights[n.Inputs+k] * (dSlope*a.args[k] + dIntercept)
			a.alphas[k] = min(max(a.alphas[k]+rate*alphaRate*a.direction(k, gradient), 0), 1)
		}
	}
	mean := simd.Dot(a.duals[:objectives], a.out)
	for j, gradient := range a.out {
		if j < objectives {
			gradient -= mean
		}
		a.duals[j] = max(0, a.duals[j]+rate*dualRate*max(a.duals[j], units[j]/20)*a.direction(len(n.Neurons)+j, gradient))
	}
	a.normalise(objectives)
}

// normalise makes the objectives' weights sum to one, so that the bound is a lower bound on their maximum.
func (a *ascent) normalise(objectives int) {
	total := 0.0
	for _, weight := range a.duals[:objectives] {
		total += weight
	}
	for j := range a.duals {
		a.duals[j] /= total
	}
}

// direction scales a parameter's gradient to about one by its own history (Adam).
func (a *ascent) direction(parameter int, gradient float64) float64 {
	m, fresh := &a.moments[parameter], 1/float64(a.steps)
	m[0] += max(fresh, 0.4) * (gradient - m[0])
	m[1] += fresh * (gradient*gradient - m[1])
	return m[0] / (math.Sqrt(m[1]) + round.Tiny)
}
