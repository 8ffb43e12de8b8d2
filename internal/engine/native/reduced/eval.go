package reduced

import (
	"math"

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
		layer.Apply(args, t.Vars)
		neurons := n.Neurons[layer.First-n.Inputs:]
		for p := range args.Rows {
			values := t.Vars.Row(p)[layer.First:]
			for j, z := range args.Row(p) {
				if fn := neurons[j].Fn; fn == relax.Relu {
					values[j] = (z + math.Abs(z)) / 2 // a branch here would be mispredicted half the time
				} else {
					values[j] = fn.Eval(z)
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

// Gradient differentiates output columns[p] at point p of t. It writes to
// column p of grad, which has a row for each variable.
func (n *Net) Gradient(t Trace, columns []int32, grad simd.Matrix) {
	clear(grad.Data)
	for i := range n.Out.W.Rows {
		from, to := n.Out.W.Row(i), grad.Row(i)
		for p, column := range columns {
			to[p] = from[column]
		}
	}
	for l := len(n.Layers) - 1; l >= 0; l-- {
		layer := &n.Layers[l]
		rows := grad.RowRange(layer.First, layer.First+layer.Len())
		for j := range rows.Rows {
			v := layer.First + j
			fn, row := n.Neurons[v-n.Inputs].Fn, rows.Row(j)
			for p := range columns {
				row[p] *= fn.Slope(t.Args.At(p, v))
			}
		}
		simd.MulAdd(grad.RowRange(0, layer.W.Rows), layer.W, rows)
	}
}
