package specialise

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// dense multiplies each row of a by the stored weights of its batch. A grouped convolution has several.
func (c *Compiler) dense(a value, weights []float64, d graph.Dims) value {
	all := c.newValue(d.Batch*d.M*d.N, a.terms != nil)
	for b := range d.Batch {
		w, from, v := simd.Dense(weights[b*d.K*d.N:], d.K, d.N), a.part(b*d.M*d.K, d.M*d.K), all.part(b*d.M*d.N, d.M*d.N)
		c.denseConstants(v, from, w, d)
		for m := 0; a.terms != nil && m < d.M && !c.scratch.Stopped(); m++ {
			c.temp.Reset()
			c.tempTerms.Reset()
			c.denseTerms(v.terms[m*d.N:][:d.N], from.terms[m*d.K:][:d.K], w)
		}
	}
	return all
}

// denseConstants sets v's biases and error bounds. The bounds also cover the rounding in denseTerms.
func (c *Compiler) denseConstants(v, a value, w simd.Matrix, d graph.Dims) {
	gamma, errBounds, read := round.Gamma(d.K), c.temp.Floats.Blank(a.len()), c.temp.Floats.Take(d.K)
	for m := range d.M {
		row, bounds := a.part(m*d.K, d.K), errBounds[m*d.K:][:len(read)]
		for k, err := range row.err[:len(read)] {
			size := math.Abs(row.bias[k]) + err
			if row.terms != nil {
				size += row.terms[k].size
			}
			bounds[k], read[k] = err+gamma*size, read[k]+size
		}
	}
	// Inactive neurons leave whole columns of the input zero, so their rows of w need not be read.
	used, count, total := c.temp.Indices.Blank(d.K), 0, 0.0
	for k, size := range read {
		used[count], total = int32(k), total+size
		if size != 0 {
			count++
		}
	}
	used = used[:count]
	c.finite(total)
	// A row that repeats the one before it, as padding does, has the same result.
	distinct := c.elements(d.M, func(m int) bool {
		from, to := m*d.K, (m+1)*d.K
		return m == 0 || !slices.Equal(a.bias[from:to], a.bias[from-d.K:from]) || !slices.Equal(errBounds[from:to], errBounds[from-d.K:from])
	})
	bias, errBound := c.temp.Matrix(len(distinct), len(used)), c.temp.Matrix(len(distinct), len(used))
	for r, m := range distinct {
		biases, errs := bias.Row(r), errBound.Row(r)
		for j, k := range used {
			biases[j], errs[j] = a.bias[int(m)*d.K+int(k)], errBounds[int(m)*d.K+int(k)]
		}
	}
	simd.MulAddRows(simd.Dense(v.bias, len(distinct), d.N), bias, w, used)
	simd.MulAddAbs(simd.Dense(v.err, len(distinct), d.N), errBound, w, used)
	for i, err := range v.err[:len(distinct)*d.N] {
		v.err[i] = err*(1+gamma) + round.Tiny
	}
	for m, r := d.M-1, len(distinct)-1; m > r; m-- {
		copy(v.bias[m*d.N:], v.bias[r*d.N:][:d.N])
		copy(v.err[m*d.N:], v.err[r*d.N:][:d.N])
		if int(distinct[r]) == m {
			r--
		}
	}
}

// denseTerms multiplies one row of terms by w.
func (c *Compiler) denseTerms(results, row []term, w simd.Matrix) {
	vars, blockVars, count := 0, 0, 0
	for k := range row {
		if t := &row[k]; t.scale != 0 {
			vars = max(vars, t.vars())
			if t.block != nil {
				blockVars, count = max(blockVars, t.vars()), count+1
			}
		}
	}
	if vars == 0 {
		return
	}
	rows := c.supportOf(row, vars)
	if rows.reads != nil {
		vars = len(rows.reads)
		blockVars, _ = slices.BinarySearch(rows.reads, int32(blockVars))
	}
	product := c.scratch.Matrix(vars, w.Cols)
	terms, pick := c.tempTerms.Take(count)[:0], c.temp.Indices.Take(count)[:0]
	for k, t := range row {
		switch {
		case t.scale == 0:
		case t.block == nil:
			simd.Axpy(product.Row(rows.row(t.column)), t.scale, w.Row(k))
		default:
			terms, pick = append(terms, t), append(pick, int32(k))
		}
	}
	left := c.temp.Matrix(blockVars, count)
	c.scatter(left, rows, terms, nil)
	c.scratch.MulAddRows(product.RowRange(0, blockVars), left, w, pick)
	c.blockTerms(results, product, rows.reads)
}

// matMul multiplies two computed matrices, product by product.
func (c *Compiler) matMul(a, b value, d graph.Dims) value {
	if d.K == 0 {
		return c.newValue(d.Batch*d.M*d.N, false)
	}
	count := d.Batch * d.M * d.N * d.K
	if count > mostProducts {
		return c.fail(resource.ErrOutOfMemory, d.Batch*d.M*d.N)
	}
	left, right := c.temp.Indices.Take(count)[:0], c.temp.Indices.Take(count)[:0]
	for row := range d.Batch * d.M {
		for n := range d.N {
			for k := range d.K {
				left, right = append(left, int32(row*d.K+k)), append(right, int32((row/d.M*d.K+k)*d.N+n))
			}
		}
	}
	return c.sum(c.mul(c.gather(a, left), c.gather(b, right)), d.K)
}
