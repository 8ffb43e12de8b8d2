package reduced

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/simd"
)

// Trace is a net's evaluation at some points, one to a row, in plain floating
// point. It guides the search and proves nothing.
type Trace struct {
	Vars simd.Matrix // the value of every variable; the caller fills in the inputs
	Args simd.Matrix // the argument of every neuron, in its variable's column
	Out  simd.Matrix
}

// NewTrace makes room for the given number of points.
func (n *Net) NewTrace(s *Scratch, points int) Trace {
	return Trace{s.Matrix(points, n.Vars()), s.Matrix(points, n.Vars()), s.Matrix(points, n.Out.Len())}
}

// At evaluates the net at one point.
func (n *Net) At(s *Scratch, x []float64) Trace {
	t := n.NewTrace(s, 1)
	copy(t.Vars.Row(0), x[:n.Inputs])
	n.Eval(t)
	return t
}

// Eval fills in the rest of t from its inputs.
func (n *Net) Eval(t Trace) {
	for _, layer := range n.Layers {
		args := t.Args.ColRange(layer.First, layer.First+layer.Len())
		layer.apply(args, t.Vars)
		neurons := n.Neurons[layer.First-n.Inputs:]
		for p := range args.Rows {
			values := t.Vars.Row(p)[layer.First:]
			for j, z := range args.Row(p) {
				switch neuron := &neurons[j]; {
				case neuron.Twin != nil:
					twin := n.Inputs + neuron.Twin.Neuron
					values[j] = neuron.Fn.Eval(t.Args.At(p, twin)+z) - t.Vars.At(p, twin)
				case neuron.Fn == relax.Relu:
					values[j] = (z + math.Abs(z)) / 2 // a branch here would be mispredicted half the time
				default:
					values[j] = neuron.Fn.Eval(z)
				}
			}
		}
	}
	n.Out.Apply(t.Out, t.Vars)
}

// Apply sets each row of results to the forms' values at that row of vars.
func (f Forms) Apply(results, vars simd.Matrix) {
	for p := range results.Rows {
		copy(results.Row(p), f.Bias)
	}
	simd.MulAdd(results, vars.ColRange(0, f.W.Rows), f.W)
}

// apply is Forms.Apply, skipping the zeros of a sparse layer.
func (l *Layer) apply(results, vars simd.Matrix) {
	if l.Sparse == nil {
		l.Apply(results, vars)
		return
	}
	for p := range results.Rows {
		sums := results.Row(p)
		copy(sums, l.Bias)
		for i, x := range vars.Row(p)[:l.W.Rows] {
			columns, weights := l.Sparse.Row(i)
			for at, j := range columns {
				sums[j] += x * weights[at]
			}
		}
	}
}

// Gradient differentiates, at point p of t, the sum of the outputs under the weights in column p.
// It writes to column p of grad, which has a row for each variable.
func (n *Net) Gradient(t Trace, weights, grad simd.Matrix) {
	clear(grad.Data)
	simd.MulAdd(grad.RowRange(0, n.Out.W.Rows), n.Out.W, weights)
	for _, layer := range slices.Backward(n.Layers) {
		rows := grad.RowRange(layer.First, layer.First+layer.Len())
		for j := range rows.Rows {
			n.throughNeuron(t, layer.First+j, grad)
		}
		layer.MulAdd(grad.RowRange(0, layer.W.Rows), rows)
	}
}

// throughNeuron turns the gradient of variable v into that of its argument.
func (n *Net) throughNeuron(t Trace, v int, grad simd.Matrix) {
	neuron, row := &n.Neurons[v-n.Inputs], grad.Row(v)
	switch {
	case neuron.Twin != nil:
		// This leaves out that a difference also depends on its twin's argument, which is small where Δ is.
		twin := n.Inputs + neuron.Twin.Neuron
		for p := range row {
			row[p] *= neuron.Fn.Slope(t.Args.At(p, twin) + t.Args.At(p, v))
		}
	case neuron.Fn == relax.Relu:
		for p := range row {
			row[p] *= float64(1 - math.Float64bits(t.Args.At(p, v))>>63)
		}
	default:
		for p := range row {
			row[p] *= neuron.Fn.Slope(t.Args.At(p, v))
		}
	}
}
