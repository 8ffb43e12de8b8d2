package specialise

import (
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/net"
	"github.com/uintlab/uintlab/internal/simd"
)

// constantFactor reports whether a product is a dense layer: one stored matrix on the right.
func constantFactor(g *graph.Graph, product graph.Node) bool {
	return product.Dims.Batch == 1 && g.Nodes[product.Args[1]].Op == graph.Const
}

// dense multiplies each row of a by the stored weights.
func (c *Compiler) dense(a value, weights []float64, d graph.Dims) value {
	w, v := simd.Dense(weights, d.K, d.N), c.newValue(d.M*d.N, a.terms != nil)
	// Dead neurons leave whole columns of a zero, and their rows of w unread.
	used := c.elements(d.K, func(k int) bool {
		for i := k; i < a.len(); i += d.K {
			if !a.isZero(i) {
				return true
			}
		}
		return false
	})
	bias, doubt, gamma := c.scratch.Matrix(d.M, len(used)), c.scratch.Matrix(d.M, len(used)), net.Gamma(len(used))
	for m := range d.M {
		biases, doubts := bias.Row(m), doubt.Row(m)
		for j, k := range used {
			i := m*d.K + int(k)
			size := a.size(i)
			c.finite(size)
			biases[j], doubts[j] = a.bias[i], a.err[i]+gamma*size
		}
	}
	simd.MulAddRows(simd.Dense(v.bias, d.M, d.N), bias, w, used)
	simd.MulAddAbs(simd.Dense(v.err, d.M, d.N), doubt, w, used)
	for i := range v.err {
		v.err[i] = v.err[i]*(1+gamma) + net.Tiny
	}
	for m := 0; a.terms != nil && m < d.M && !c.scratch.Stopped(); m++ {
		copy(v.terms[m*d.N:], c.denseTerms(a.terms[m*d.K:][:d.K], w))
	}
	return v
}

// denseTerms multiplies one row of terms by w. It returns nil if none varies.
func (c *Compiler) denseTerms(row []term, w simd.Matrix) []term {
	vars, blockVars, count := 0, 0, 0
	for _, t := range row {
		vars = max(vars, t.vars())
		if t.block != nil && t.scale != 0 {
			blockVars, count = max(blockVars, t.vars()), count+1
		}
	}
	if vars == 0 {
		return nil
	}
	product := c.scratch.Matrix(vars, w.Cols)
	terms, pick := c.terms.Take(count)[:0], c.scratch.Indices.Take(count)[:0]
	for k, t := range row {
		switch {
		case t.scale == 0:
		case t.block == nil:
			simd.Axpy(product.Row(t.column), t.scale, w.Row(k))
		default:
			terms, pick = append(terms, t), append(pick, int32(k))
		}
	}
	left := c.scratch.Matrix(blockVars, count)
	c.scatter(left, terms, nil)
	simd.MulAddRows(product.RowRange(0, blockVars), left, w, pick)
	return c.blockTerms(product)
}

// matMul multiplies two computed matrices, product by product.
func (c *Compiler) matMul(a, b value, d graph.Dims) value {
	if d.K == 0 {
		return c.newValue(d.Batch*d.M*d.N, false)
	}
	count := d.Batch * d.M * d.N * d.K
	if count > mostProducts {
		return c.fail(ErrTooLarge, d.Batch*d.M*d.N)
	}
	left, right := c.scratch.Indices.Take(count)[:0], c.scratch.Indices.Take(count)[:0]
	for row := range d.Batch * d.M {
		for n := range d.N {
			for k := range d.K {
				left, right = append(left, int32(row*d.K+k)), append(right, int32((row/d.M*d.K+k)*d.N+n))
			}
		}
	}
	return c.sum(c.mul(c.gather(a, left), c.gather(b, right)), d.K)
}
