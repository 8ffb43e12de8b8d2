package reduced

import (
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// Neuron is a function with bounds on its argument.
type Neuron struct {
	Fn     relax.Fn
	Lo, Hi float64
	// Lines enclose its value between those bounds, and Slack is the argument's whole
	// rounding allowance. Activate sets both.
	Lines simd.Lines
	Slack float64
	// ID numbers the neurons of a net made by New from 1, and stays with them in its restrictions.
	ID     int
	Origin Origin
	// Reads is the element of the graph that is its argument. It is unknown if its node is zero.
	Reads Origin
	// Twin is set for a difference. That has an argument Δ, and the value Fn(z+Δ) - Fn(z), where z is the argument of its twin.
	Twin *Twin
}

// Origin is the node of the graph that a neuron was made for, and its place in the vector that its function was applied to.
type Origin struct {
	Node    graph.ID
	Element int32
}

// Twin says which neuron of an earlier layer a difference is taken from. That one is no difference itself.
type Twin struct {
	Neuron int
	Lo, Hi float64 // enclose z+Δ
	Cone   relax.Cone
}

// Least bounds from below the least value of weight*value - multiplier*argument.
func (neuron *Neuron) Least(weight, multiplier float64) float64 {
	if neuron.Twin != nil {
		return neuron.Twin.Cone.Least(weight, multiplier, neuron.Lo, neuron.Hi)
	}
	return neuron.Fn.Least(weight, multiplier, neuron.Lo, neuron.Hi)
}

// LinesAt encloses the neuron's value between two lines, as close as can be at the given argument.
func (neuron *Neuron) LinesAt(at float64) simd.Lines {
	if neuron.Twin != nil {
		return neuron.Twin.Cone.Lines(neuron.Lo, neuron.Hi)
	}
	return neuron.Fn.Lines(neuron.Lo, neuron.Hi, at)
}

// Hull relaxes the neuron for an LP. It appends to facets.
func (neuron *Neuron) Hull(facets []relax.Facet) relax.Hull {
	if neuron.Twin != nil {
		return neuron.Twin.Cone.Hull(neuron.Lo, neuron.Hi, facets)
	}
	return neuron.Fn.Hull(neuron.Lo, neuron.Hi, facets)
}

// Gap estimates the vertical distance between the neuron's Lines.
func (neuron *Neuron) Gap() float64 {
	if neuron.Twin != nil {
		return neuron.Twin.Cone.Gap(neuron.Lo, neuron.Hi)
	}
	return neuron.Fn.Gap(neuron.Lines, neuron.Lo, neuron.Hi)
}

// valueRange encloses the neuron's value. It is NaN if that may be undefined.
func (neuron *Neuron) valueRange() (least, greatest float64) {
	if neuron.Twin != nil {
		return neuron.Twin.Cone.Range(neuron.Lo, neuron.Hi)
	}
	return neuron.Fn.Range(neuron.Lo, neuron.Hi)
}

// linear is Fn.Linear between the given bounds. A difference is linear only if it is zero but for the noise, as where two
// runs share a branch. Restrict undoes any other first.
func (neuron *Neuron) linear(lo, hi, noise float64) (slope, intercept, gap float64, ok bool) {
	if neuron.Twin == nil {
		return neuron.Fn.Linear(lo, hi, noise)
	} else if !(max(-lo, hi) <= noise) {
		return 0, 0, 0, false
	}
	least, greatest := neuron.Twin.Cone.Range(lo, hi)
	return 0, 0, max(-least, greatest), true
}

// Keep narrows the neuron's bounds to the side of a cut.
func (neuron *Neuron) Keep(cut Cut) {
	if cut.Above {
		neuron.Lo = max(neuron.Lo, cut.At)
	} else {
		neuron.Hi = min(neuron.Hi, cut.At)
	}
}

// keepKinks passes a step's cut on to each ReLU of the very number that it tests, as where a ReLU stands beside its slope.
func keepKinks(neurons []Neuron, cut Cut) {
	step := &neurons[cut.Neuron]
	if step.Fn != relax.Step || step.Twin != nil || step.Reads.Node == 0 {
		return
	}
	for k := range neurons {
		if neuron := &neurons[k]; neuron.Reads == step.Reads && neuron.Fn.Kind == graph.Relu && neuron.Twin == nil {
			neuron.Keep(Cut{At: 0, Above: cut.Above})
		}
	}
}
