// Package train fits the weights of a graph to examples: reverse-mode gradients
// over a batch, and one seeded trainer. It works in plain float64 and proves
// nothing; what it produces is verified like any other network.
package train

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// A tape holds every node's values for one batch, and their gradients.
// A constant has one row, which all examples share; any other node has a row each.
type tape struct {
	g       *graph.Graph
	rows    int
	values  [][]float64
	grads   [][]float64 // nil for a node that no chosen constant reaches
	scratch []float64   // a gather's arguments laid end to end, or a transposed factor
}

// newTape prepares for batches of the given size, and for gradients with respect to chosen.
func newTape(g *graph.Graph, rows int, chosen []graph.ID) *tape {
	t := &tape{g: g, rows: rows, values: make([][]float64, len(g.Nodes)), grads: make([][]float64, len(g.Nodes))}
	reached := func(id graph.ID) bool { return t.grads[id] != nil }
	for id, n := range g.Nodes {
		t.values[id] = n.Data
		if n.Op != graph.Const {
			t.values[id] = make([]float64, rows*n.Size)
		}
		if slices.Contains(chosen, graph.ID(id)) || slices.ContainsFunc(n.Args, reached) {
			t.grads[id] = make([]float64, len(t.values[id]))
		}
	}
	return t
}

// row returns example i's part of a node's values or gradients.
func (t *tape) row(of [][]float64, id graph.ID, i int) []float64 {
	n := &t.g.Nodes[id]
	if of[id] == nil || n.Op == graph.Const {
		return of[id]
	}
	return of[id][i*n.Size:][:n.Size]
}

// arguments returns example i's part of each argument of n.
func (t *tape) arguments(of [][]float64, n *graph.Node, i int) (rows [3][]float64) {
	for k, a := range n.Args {
		rows[k] = t.row(of, a, i)
	}
	return rows
}

// forward computes every node from the input rows.
func (t *tape) forward() {
	for id := range t.g.Nodes {
		n, id := &t.g.Nodes[id], graph.ID(id)
		switch {
		case len(n.Args) == 0: // the input or a constant
		case n.Op == graph.MatMul:
			for k := range t.products(n) {
				a, b, c := t.factors(t.values, id, k)
				simd.Mul(c, a, b)
			}
		case n.Op == graph.Gather:
			t.gather(id, n)
		default:
			for i := range t.rows {
				evaluate(n, t.row(t.values, id, i), t.arguments(t.values, n, i))
			}
		}
	}
}

// stacked says whether the whole batch goes through n as one tall product.
func (t *tape) stacked(n *graph.Node) bool {
	return t.g.IsDense(n) && t.g.Nodes[n.Args[0]].Op != graph.Const
}

// products counts the matrix products that n makes for the batch.
func (t *tape) products(n *graph.Node) int {
	if t.stacked(n) {
		return 1
	}
	return t.rows * n.Dims.Batch
}

// factors views the k-th product c = a·b of a node. A matrix is empty where its gradient is not kept.
func (t *tape) factors(of [][]float64, id graph.ID, k int) (a, b, c simd.Matrix) {
	n := &t.g.Nodes[id]
	d := n.Dims
	if t.stacked(n) {
		d.M *= t.rows
	}
	view := func(id graph.ID, rows, cols int) simd.Matrix {
		if len(of[id]) == 0 {
			return simd.Matrix{}
		}
		return simd.Dense(of[id][k*rows*cols%len(of[id]):], rows, cols) // all examples share a constant's one row
	}
	return view(n.Args[0], d.M, d.K), view(n.Args[1], d.K, d.N), view(id, d.M, d.N)
}

func (t *tape) gather(id graph.ID, n *graph.Node) {
	for i := range t.rows {
		from, out := t.row(t.values, n.Args[0], i), t.row(t.values, id, i)
		if len(n.Args) > 1 {
			t.scratch = t.scratch[:0]
			for _, a := range n.Args {
				t.scratch = append(t.scratch, t.row(t.values, a, i)...)
			}
			from = t.scratch
		}
		for k, at := range n.Index {
			out[k] = from[at]
		}
	}
}

// Predictor returns g as a function. Its result is overwritten by the next
// call, so it serves one goroutine.
func Predictor(g *graph.Graph) func(x []float64) []float64 {
	if g.HasForest() {
		return func(x []float64) []float64 { return replay.Eval(g, x) }
	}
	t := newTape(g, 1, nil)
	return func(x []float64) []float64 {
		copy(t.values[0], x)
		t.forward()
		return t.values[g.Output]
	}
}

func softmax(out, logits []float64) {
	top, total := slices.Max(logits), 0.0
	for k, v := range logits {
		out[k] = math.Exp(v - top)
		total += out[k]
	}
	for k := range out {
		out[k] /= total
	}
}
