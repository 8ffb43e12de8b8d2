package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A relaxer implements engine.Relaxer. Its nets are reduced networks.
type relaxer struct {
	compiler specialise.Compiler
	scratch  reduced.Scratch
}

func (r *relaxer) Relax(box query.Box, free []int, rows []query.Linear, onlySigns bool) (engine.Relaxation, error) {
	r.scratch.Reset()
	result, err := r.compiler.Compile(box.Lo, box.Hi, free)
	if err != nil {
		return engine.Relaxation{}, err
	}
	n := result.Asking(&r.scratch, rows)
	if onlySigns {
		n.StripHeads()
	}
	return r.bound(n, result.Curved), nil
}

func (r *relaxer) Narrow(wider engine.Net, free query.Box) (engine.Relaxation, error) {
	r.scratch.Reset()
	n := wider.(*reduced.Net)
	columns := reduced.Ascending(r.scratch.Indices.Take(n.Out.Len()))
	n, err := n.Restrict(&r.scratch, free.Lo, free.Hi, columns)
	if err != nil {
		return engine.Relaxation{}, err
	}
	return r.bound(n, false), nil
}

func (r *relaxer) bound(n *reduced.Net, curved bool) engine.Relaxation {
	b := n.Intervals(&r.scratch, n.Out)
	planes := n.Under(&r.scratch, n.Out, b.Slack)
	return engine.Relaxation{
		Net: n, Box: query.Box{Lo: n.Lo[:n.Inputs], Hi: n.Hi[:n.Inputs]}, Neurons: len(n.Neurons), Curved: curved,
		Slopes: planes.Weights, Const: planes.Const, Least: planes.Least,
		Lo: b.Lo, Hi: b.Hi, Size: b.Size, Err: n.Out.Err, Slack: b.Slack,
	}
}

// LeastAt evaluates the net. Beside every value goes an error bound, which covers its distance from
// the real value and what a sum over it can round away.
func (r *relaxer) LeastAt(net engine.Net, points simd.Matrix) simd.Matrix {
	r.scratch.Reset()
	n := net.(*reduced.Net)
	gamma := round.Gamma(n.Vars())
	values, errs := r.scratch.Matrix(points.Rows, n.Vars()), r.scratch.Matrix(points.Rows, n.Vars())
	for p := range points.Rows {
		for v, x := range points.Row(p) {
			values.Row(p)[v], errs.Row(p)[v] = x, gamma*math.Abs(x)
		}
	}
	for _, layer := range n.Layers {
		lo, hi := r.enclose(layer.Forms, values, errs, gamma)
		for p := range points.Rows {
			value, err, above := values.Row(p)[layer.First:], errs.Row(p)[layer.First:], hi.Row(p)
			for j, below := range lo.Row(p) {
				neuron := &n.Neurons[layer.First-n.Inputs+j]
				least, greatest := neuron.Fn.Range(max(below, neuron.Lo), min(above[j], neuron.Hi))
				value[j] = least/2 + greatest/2
				err[j] = (greatest-least)*(0.5+gamma) + gamma*math.Abs(value[j])
			}
		}
	}
	lo, _ := r.enclose(n.Out, values, errs, gamma)
	return lo
}

// enclose bounds forms at each row of values.
func (r *relaxer) enclose(f reduced.Forms, values, errs simd.Matrix, gamma float64) (lo, hi simd.Matrix) {
	lo, hi = r.scratch.Matrix(values.Rows, f.Len()), r.scratch.Matrix(values.Rows, f.Len())
	f.Apply(lo, values)
	simd.MulAddAbs(hi, errs.ColRange(0, f.W.Rows), f.W, nil)
	for p := range values.Rows {
		below, above := lo.Row(p), hi.Row(p)
		for j, value := range below {
			radius := (above[j]+f.Err[j]+gamma*math.Abs(f.Bias[j]))*(1+gamma) + round.Tiny
			below[j], above[j] = value-radius, value+radius
		}
	}
	return lo, hi
}

// Blame charges each neuron with the gap between its lines, and passes that back to the variables
// that it reads, by how much each moves its argument. The Slopes have a row for each neuron too.
func (r *relaxer) Blame(found *engine.Relaxation, gaps []float64, open func(row int) bool) []float64 {
	n, s := found.Net.(*reduced.Net), &r.scratch
	blame, widths := s.Floats.Take(n.Vars()), s.Floats.Take(n.Vars())
	for i := range blame {
		widths[i] = n.Hi[i] - n.Lo[i]
		var gap float64
		if i < n.Inputs {
			gap = gaps[i]
		} else {
			neuron := &n.Neurons[i-n.Inputs]
			lines := neuron.Lines
			gap = (lines.HighSlope-lines.LowSlope)*(neuron.Lo/2+neuron.Hi/2) + lines.High - lines.Low
		}
		for j, weight := range found.Slopes.Row(i) {
			if open(j) {
				blame[i] += math.Abs(weight * gap)
			}
		}
	}
	for _, layer := range slices.Backward(n.Layers) {
		rates := s.Floats.Take(layer.Len())
		simd.MulAddAbs(reduced.Row(rates), reduced.Row(widths[:layer.W.Rows]), layer.W, nil)
		for j, spread := range rates {
			rates[j] = blame[layer.First+j] / (spread + round.Tiny)
		}
		for i := range layer.W.Rows {
			sum := 0.0
			for j, weight := range layer.W.Row(i) {
				sum += math.Abs(weight) * rates[j]
			}
			blame[i] += sum * widths[i]
		}
	}
	return blame[:n.Inputs]
}
