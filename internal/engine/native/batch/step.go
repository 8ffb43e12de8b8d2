package batch

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

const (
	// The first step moves an α by about coldRate, or from a parent's point by warmRate. The last moves it lastRate times as far.
	coldRate, warmRate, lastRate = 0.4, 0.2, 0.2
	// dualRate slows the weights of the outputs.
	dualRate = 0.3
	// leastPace is the least weight of the latest gradient in the momentum.
	leastPace = 0.4
)

// A state is what the ascent knows of one neuron, or one output, in one lane.
type state struct {
	alphas [2]float64 // of the fans under and over it
	beta   float64    // the multiplier of its literal, which has the sign of the side that it rules out
	// recent is the momentum of the argument, and mean and square are its moments over all steps.
	recent, mean, square float64
	side                 int
}

func (s *state) observe(z, pace, fresh float64) {
	s.recent += pace * (z - s.recent)
	s.mean += fresh * (z - s.mean)
	s.square += fresh * (z*z - s.square)
}

// direction says how far the argument has lately been above a point, scaled to about one by its history (Adam).
func (s *state) direction(from float64) float64 {
	return (s.recent - from) / (math.Sqrt(math.Abs(s.square+from*(from-2*s.mean))) + round.Tiny)
}

// used views the lanes in use of some rows of a matrix.
func (a *Ascent) used(m simd.Matrix, first, rows int) simd.Matrix {
	return m.RowRange(first, first+rows).ColRange(0, a.width)
}

func (a *Ascent) row(m *simd.Matrix, i int) []float64 { return m.Data[i*lanes:][:a.width] }

// backward substitutes every neuron, and finds each lane's bound and lowest corner.
func (a *Ascent) backward() {
	a.bound = row{}
	bound, duals := a.bound[:a.width], a.used(a.duals, 0, a.Out.Len())
	copy(a.weights.Data, a.own.Data)
	simd.MulAdd(a.used(a.weights, 0, a.Out.W.Rows), a.Out.W, duals)
	simd.MulAdd(reduced.Row(bound), reduced.Row(a.Out.Bias), duals)
	for _, layer := range slices.Backward(a.Layers) {
		first := layer.First - a.Inputs
		for k := first; k < first+layer.Len(); k++ {
			a.substitute(k)
		}
		multipliers := a.used(a.multipliers, first, layer.Len())
		simd.MulAdd(reduced.Row(bound), reduced.Row(layer.Bias), multipliers)
		layer.MulAdd(a.used(a.weights, 0, layer.W.Rows), multipliers)
	}
	for i := range a.Inputs {
		weights, values, ends := a.row(&a.weights, i)[:len(bound)], a.row(&a.values, i)[:len(bound)], [2]float64{a.Lo[i], a.Hi[i]}
		for lane, weight := range weights {
			x := ends[negative(weight)]
			values[lane] = x
			bound[lane] += weight * x
		}
	}
}

// negative is 1 or 0. A branch on a weight's sign would be mispredicted half the time.
func negative(x float64) uint64 { return math.Float64bits(x) >> 63 }

// substitute sets the multipliers of neuron k.
func (a *Ascent) substitute(k int) {
	sides, multipliers, states := &a.envelopes[k], a.row(&a.multipliers, k), &a.states[k]
	for lane, weight := range a.row(&a.weights, a.Inputs+k) {
		s, over := &states[lane], negative(weight)
		f := &sides[s.side].fans[over]
		slope := f.least + s.alphas[over]*f.span
		multipliers[lane] = weight*slope + s.beta
		a.bound[lane] += weight * (f.y - slope*f.z)
	}
}

// forward follows the chosen lines from the corners that backward found. The values give the bounds' gradients, along which it steps.
func (a *Ascent) forward() {
	for l, layer := range a.Layers {
		first := layer.First - a.Inputs
		a.apply(a.used(a.args, first, layer.Len()), layer.Forms, a.transposed[l])
		// The mean weight in a layer is the unit of its multipliers.
		var units row
		ones := slices.Repeat([]float64{1 / float64(layer.Len())}, layer.Len())
		simd.MulAddAbs(reduced.Row(units[:a.width]), reduced.Row(ones), a.used(a.weights, layer.First, layer.Len()), nil)
		for k := first; k < first+layer.Len(); k++ {
			a.stepNeuron(k, &units)
		}
	}
	if a.Out.Len() > 1 {
		a.apply(a.used(a.out, 0, a.Out.Len()), a.Out, nil)
		for lane, p := range a.problems {
			if p != nil {
				a.stepDuals(lane)
			}
		}
	}
}

func (a *Ascent) apply(results simd.Matrix, f reduced.Forms, transposed *simd.Sparse) {
	for j, bias := range f.Bias {
		row := results.Row(j)
		for lane := range row {
			row[lane] = bias
		}
	}
	if values := a.used(a.values, 0, f.W.Rows); transposed != nil {
		transposed.MulAdd(results, values)
	} else {
		simd.MulAdd(results, f.W.T(), values)
	}
}

func (a *Ascent) stepNeuron(k int, units *row) {
	sides, weights, values, states := &a.envelopes[k], a.row(&a.weights, a.Inputs+k), a.row(&a.values, a.Inputs+k), &a.states[k]
	for lane, z := range a.row(&a.args, k) {
		s, weight, rate := &states[lane], weights[lane], a.rate[lane]
		over := negative(weight)
		f, alpha := &sides[s.side].fans[over], &s.alphas[over]
		values[lane] = f.y + (f.least+*alpha*f.span)*(z-f.z)
		s.observe(z, a.pace[lane], a.fresh[lane])
		// This clamps to [0, 1] without a branch.
		moved := *alpha + rate*s.direction(f.z)*(1-2*float64(over))
		*alpha = (math.Abs(moved) - math.Abs(moved-1) + 1) / 2
		if s.side != unsplit {
			s.beta += rate * (math.Abs(weight) + units[lane] + math.Abs(s.beta)) * s.direction(0)
			if s.beta < 0 == (s.side == below) {
				s.beta = 0
			}
		}
	}
}

// stepDuals keeps the objectives' weights adding up to one, so that the bound is one on their greatest.
func (a *Ascent) stepDuals(lane int) {
	const leastUnit = 0.05
	mean, total := 0.0, 0.0
	for j := range a.objectives {
		mean += a.duals.At(j, lane) * a.out.At(j, lane)
	}
	for j := range a.dualStates {
		s, dual, gradient := &a.dualStates[j][lane], &a.duals.Row(j)[lane], a.out.At(j, lane)
		if j < a.objectives {
			gradient -= mean
		}
		s.observe(gradient, a.pace[lane], a.fresh[lane])
		*dual = max(0, *dual+a.rate[lane]*dualRate*max(*dual, leastUnit)*s.direction(0))
		if j < a.objectives {
			total += *dual
		}
	}
	for j := range a.dualStates {
		a.duals.Row(j)[lane] /= total
	}
}
