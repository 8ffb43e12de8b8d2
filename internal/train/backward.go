package train

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// backward returns the batch's summed loss after forward, and leaves its
// gradient with respect to each node that keeps one.
func (t *tape) backward(loss Loss, targets [][]float64) (total float64) {
	for _, grad := range t.grads {
		clear(grad)
	}
	for i, target := range targets {
		total += loss(t.row(t.values, t.g.Output, i), target, t.row(t.grads, t.g.Output, i))
	}
	for id := t.g.Output; id > 0; id-- {
		switch n := &t.g.Nodes[id]; {
		case t.grads[id] == nil || n.Op == graph.Const:
		case n.Op == graph.MatMul:
			t.backProduct(id, n)
		case n.Op == graph.Gather:
			t.scatter(id, n)
		default:
			for i := range t.rows {
				differentiate(n, t.row(t.values, id, i), t.row(t.grads, id, i), t.arguments(t.values, n, i), t.arguments(t.grads, n, i))
			}
		}
	}
	return total
}

func (t *tape) backProduct(id graph.ID, n *graph.Node) {
	for k := range t.products(n) {
		a, b, _ := t.factors(t.values, id, k)
		gradA, gradB, grad := t.factors(t.grads, id, k)
		if gradB.Data != nil {
			simd.MulAdd(gradB, a.T(), grad)
		}
		if gradA.Data != nil {
			simd.MulAdd(gradA, grad, t.transposed(b))
		}
	}
}

// transposed returns a copy of m's transpose, since a right factor must be row-major.
func (t *tape) transposed(m simd.Matrix) simd.Matrix {
	out := simd.Dense(t.borrow(m.Rows*m.Cols), m.Cols, m.Rows)
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			out.Data[j*m.Rows+i] = v
		}
	}
	return out
}

func (t *tape) borrow(n int) []float64 {
	t.scratch = slices.Grow(t.scratch[:0], n)[:n]
	return t.scratch
}

func (t *tape) scatter(id graph.ID, n *graph.Node) {
	total := 0
	for _, a := range n.Args {
		total += t.g.Nodes[a].Size
	}
	for i := range t.rows {
		joined := t.borrow(total)
		clear(joined)
		for k, grad := range t.row(t.grads, id, i) {
			joined[n.Index[k]] += grad
		}
		for _, a := range n.Args {
			if to := t.row(t.grads, a, i); to != nil {
				simd.Axpy(to, 1, joined[:len(to)])
			}
			joined = joined[t.g.Nodes[a].Size:]
		}
	}
}
