package batch

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
)

// Workers runs work on some goroutines at once, each with a scratch of its own.
type Workers func(work func(*reduced.Scratch))

// Tighten returns the root with narrower bounds on its kinks, and the multiplications that this took.
//
// Layer by layer, each end of each argument gets a branch and bound of so many problems. In the last layer it gets
// one, since the search on the outputs makes the same splits.
func (r *Root) Tighten(problems int, workers Workers) (_ *Root, products int64) {
	var total atomic.Int64
	for l := 1; l < len(r.Layers); l++ {
		if l == len(r.Layers)-1 {
			problems = 1
		}
		neurons, earlier, layer := slices.Clone(r.Neurons), r.before(l), &r.Layers[l]
		// Upper ends go first, since a ReLU that stays below zero needs no lower one.
		for _, sign := range [...]float64{-1, 1} {
			var taken atomic.Int64
			workers(func(s *reduced.Scratch) {
				t := tightening{
					Ascent: NewAscent(s, earlier, 0), layer: layer, narrowed: neurons[layer.First-r.Inputs:],
					sign: sign, problems: problems, taken: &taken,
				}
				t.Run(t.next, t.done)
				total.Add(int64(t.Steps) * int64(earlier.Products()))
			})
		}
		r = r.narrowed(neurons)
	}
	return r, total.Load()
}

// A tightening is one worker's part in narrowing one end of a layer's neurons.
type tightening struct {
	*Ascent
	layer    *reduced.Layer
	narrowed []reduced.Neuron // each is written by the worker that took it
	sign     float64
	problems int
	taken    *atomic.Int64
	targets  []*target
}

// A target is a neuron's argument times the sign, with the branch and bound that raises its lower bound.
type target struct {
	reduced.Forms
	intervals reduced.Bounds
	neuron    *reduced.Neuron
	// The open problems, those being solved and those that have ended cover the box. The last prove least.
	open          []*Problem
	solving, left int
	least         float64
}

// next returns the lowest problem of some target. It starts a new target only if no other has one, which keeps few in memory.
func (t *tightening) next() *Problem {
	for at := 0; !t.scratch.Stopped() && (at < len(t.targets) || t.start()); at++ {
		if g := t.targets[at]; g.left > 0 && len(g.open) > 0 {
			p := g.open[0]
			g.open, g.solving, g.left = g.open[1:], g.solving+1, g.left-1
			return p
		}
	}
	return nil
}

// start takes another neuron of the layer, if one is left.
func (t *tightening) start() bool {
	for {
		j := int(t.taken.Add(1)) - 1
		if j >= t.layer.Len() {
			return false
		}
		neuron := &t.narrowed[j]
		if !Splittable(neuron) || neuron.Hi <= 0 && neuron.Fn.Param == 0 {
			continue
		}
		g := &target{Forms: reduced.NewForms(t.layer.W.Rows, 1), neuron: neuron, left: t.problems, least: math.Inf(1)}
		g.Set(0, t.layer.Forms, j, t.sign)
		g.intervals = t.Intervals(t.scratch, g.Forms)
		whole := &Problem{Duals: []float64{1}, own: g, steps: coldSteps, proved: min(t.sign*neuron.Lo, t.sign*neuron.Hi)}
		if t.sign > 0 {
			whole.enough = math.Inf(1)
		}
		g.open, t.targets = []*Problem{whole}, append(t.targets, g)
		return true
	}
}

func (t *tightening) done(p *Problem, lane int) {
	g := p.own
	g.solving--
	if least := t.Certify(lane).Least; least > p.proved {
		p.proved = least
	}
	if k := t.Costliest(lane); k < 0 || p.proved > p.enough {
		g.least = min(g.least, p.proved)
	} else {
		parts := p.Split(k)
		at, _ := slices.BinarySearchFunc(g.open, p.proved, func(q *Problem, proved float64) int { return cmp.Compare(q.proved, proved) })
		g.open = slices.Insert(g.open, at, parts[:]...)
	}
	if g.solving > 0 || g.left > 0 && len(g.open) > 0 {
		return
	}
	for _, q := range g.open {
		g.least = min(g.least, q.proved)
	}
	g.neuron.Keep(reduced.Cut{At: t.sign * g.least, Above: t.sign > 0})
	t.targets = slices.DeleteFunc(t.targets, func(other *target) bool { return other == g })
}

// Narrowing returns the share by which the arguments of r's neurons are narrower than in an earlier root, on average.
func (r *Root) Narrowing(earlier *Root) (share float64) {
	for k, was := range earlier.Neurons {
		if now := &r.Neurons[k]; now.Hi-now.Lo < was.Hi-was.Lo {
			share += 1 - (now.Hi-now.Lo)/(was.Hi-was.Lo)
		}
	}
	return share / float64(len(r.Neurons))
}
