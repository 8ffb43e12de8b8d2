package batch

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
)

// lanes is how many problems share the products.
const lanes = 32

// A row has a number for each lane.
type row = [lanes]float64

// Ascent is one worker's memory for solving the problems of a root. Each has a lane, which is a column of every matrix.
type Ascent struct {
	*Root
	// Steps counts the steps of all problems so far.
	Steps int

	scratch    *reduced.Scratch
	objectives int              // how many of the first outputs have weights that add up to one
	intervals  reduced.Bounds   // of the outputs
	neurons    []reduced.Neuron // a copy for certificates to narrow

	problems [lanes]*Problem
	width    int // no lane from here on is in use
	taken    [lanes]int
	// own has the weights of the problems' own forms. The values of the variables are those at which a lane's plane is lowest.
	own, weights, values, multipliers, args, duals, out simd.Matrix
	states, dualStates                                  [][lanes]state
	bound, rate, fresh, pace                            row
}

// NewAscent makes room in s. The first outputs are objectives, whose greatest is bounded, and the rest are constraints.
func NewAscent(s *reduced.Scratch, r *Root, objectives int) *Ascent {
	matrix := func(rows int) simd.Matrix { return s.Matrix(rows, lanes) }
	vars, neurons, outputs := r.Inputs+len(r.Neurons), len(r.Neurons), r.Out.Len()
	return &Ascent{
		Root: r, scratch: s, objectives: objectives, intervals: r.Intervals(s, r.Out), neurons: slices.Clone(r.Neurons),
		own: matrix(vars), weights: matrix(vars), values: matrix(vars), multipliers: matrix(neurons), args: matrix(neurons),
		duals: matrix(outputs), out: matrix(outputs), states: make([][lanes]state, neurons), dualStates: make([][lanes]state, outputs),
	}
}

// Run solves the problems that next gives, until it gives nil with every lane empty. Each goes to done with its lane, which is then
// filled again. What done takes from the scratch is taken back after it. Once the scratch is stopped, problems end as they are.
func (a *Ascent) Run(next func() *Problem, done func(p *Problem, lane int)) {
	for a.fill(next) {
		a.backward()
		stopped, busy := a.scratch.Stopped(), false
		for lane, p := range a.problems[:a.width] {
			if p == nil {
				continue
			} else if !a.advance(lane) && !stopped {
				busy = true
				continue
			}
			mark := a.scratch.Floats.Mark()
			a.store(lane)
			done(p, lane)
			a.scratch.Floats.Release(mark)
			a.problems[lane], a.rate[lane] = nil, 0
		}
		if busy {
			a.forward()
		}
	}
}

func (a *Ascent) fill(next func() *Problem) (busy bool) {
	a.width = 0
	more := true
	for lane, p := range a.problems {
		if p == nil && more {
			if p = next(); p != nil {
				a.load(lane, p)
			}
			more = p != nil
		}
		if p != nil {
			a.width = (lane/simd.Lanes + 1) * simd.Lanes
		}
	}
	return a.width > 0
}

func (a *Ascent) load(lane int, p *Problem) {
	a.problems[lane], a.taken[lane], a.rate[lane] = p, 0, warmRate
	if p.point == nil {
		a.rate[lane] = coldRate
	}
	for k := range a.states {
		if p.point == nil {
			a.states[k][lane] = state{alphas: [2]float64{a.envelopes[k][unsplit].crown, 1}}
		} else {
			at := p.point[k]
			a.states[k][lane] = state{alphas: [2]float64{float64(at[0]), float64(at[1])}, beta: float64(at[2])}
		}
	}
	for l := p.Literals; l != nil; l = l.Parent {
		s := &a.states[l.Neuron][lane]
		if s.side = below; l.Above {
			s.side = above
		}
	}
	if p.Literals != nil {
		a.states[p.Literals.Neuron][lane].alphas = [2]float64{1, 1}
	}
	for j := range a.dualStates {
		a.dualStates[j][lane], a.duals.Row(j)[lane] = state{}, p.Duals[j]
	}
	if p.own != nil {
		for i, weight := range p.own.W.Data {
			a.own.Data[i*lanes+lane] = weight
		}
	}
}

// advance counts a step of a lane, and reports whether it was the last.
func (a *Ascent) advance(lane int) (last bool) {
	p := a.problems[lane]
	a.Steps++
	a.taken[lane]++
	a.fresh[lane] = 1 / float64(a.taken[lane])
	a.pace[lane] = max(a.fresh[lane], leastPace)
	a.rate[lane] *= math.Pow(lastRate, 1/float64(p.steps))
	if p.Estimate = a.bound[lane]; p.own != nil {
		p.Estimate += p.own.Bias[0]
	}
	return !(p.Estimate <= p.enough) || a.taken[lane] > p.steps
}

func (a *Ascent) store(lane int) {
	p := a.problems[lane]
	p.point = make([][3]float32, len(a.states))
	for k := range p.point {
		s := &a.states[k][lane]
		p.point[k] = [3]float32{float32(s.alphas[0]), float32(s.alphas[1]), float32(s.beta)}
	}
	if p.own == nil {
		p.Duals = column(make([]float64, len(p.Duals)), a.duals, lane)
	}
}

// column fills to from the top of a lane.
func column(to []float64, m simd.Matrix, lane int) []float64 {
	for i := range to {
		to[i] = m.Data[i*lanes+lane]
	}
	return to
}

// Certify bounds a lane's problem with the multipliers that the ascent has reached.
func (a *Ascent) Certify(lane int) reduced.Certificate {
	p, n, intervals := a.problems[lane], *a.Net, a.intervals
	if p.own != nil {
		n.Out, intervals = p.own.Forms, p.own.intervals
	}
	n.Neurons = a.neurons
	for l := p.Literals; l != nil; l = l.Parent {
		n.Neurons[l.Neuron].Keep(l.Cut)
	}
	proof := n.Certify(a.scratch, intervals, p.Duals, func(neuron int, _ float64) float64 { return a.multipliers.At(neuron, lane) })
	for l := p.Literals; l != nil; l = l.Parent {
		n.Neurons[l.Neuron] = a.Neurons[l.Neuron]
	}
	return proof
}

// Corner copies to x the input at which a lane's plane is lowest.
func (a *Ascent) Corner(x []float64, lane int) { column(x, a.values, lane) }

// Costliest returns the neuron whose relaxation costs a lane's bound most, or -1 if no literal can mend that one.
func (a *Ascent) Costliest(lane int) int {
	costliest, most := -1, 0.0
	for k := range a.states {
		weight, gap := a.weights.At(a.Inputs+k, lane), a.envelopes[k][a.states[k][lane].side].gap
		if weight > 0 && Splittable(&a.Neurons[k]) {
			weight *= 1e-6 // the lines under a kink touch it
		}
		if loss := math.Abs(weight) * gap; loss > most {
			costliest, most = k, loss
		}
	}
	if costliest < 0 || !Splittable(&a.Neurons[costliest]) {
		return -1
	}
	return costliest
}
