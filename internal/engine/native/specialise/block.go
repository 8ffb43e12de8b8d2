package specialise

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
)

// A block holds the weights of some terms, one to a column.
type block struct {
	simd.Matrix
	// reads lists the variable of each row, in order. If it is nil, the rows are those of the net's first variables.
	reads  []int32
	lo, hi []float64 // enclose each column's sum
}

// vars returns how many of the net's first variables the block may use.
func (b *block) vars() int {
	if b.reads != nil {
		return int(b.reads[b.Rows-1]) + 1
	}
	return b.Rows
}

// manyVars is the number of variables from which it pays to list those that some terms read.
const manyVars = 128

// A support is the variables that some terms read. Its zero value stands for all.
type support struct {
	reads []int32
	rowOf []int32 // the position in reads of each variable that is there
}

func (s support) row(variable int) int {
	if s.rowOf == nil {
		return variable
	}
	return int(s.rowOf[variable])
}

// supportOf lists the variables below vars that the terms read, if that leaves many out, as a convolution's window does.
func (c *Compiler) supportOf(terms []term, vars int) support {
	if vars < manyVars || slices.ContainsFunc(terms, func(t term) bool { return t.block != nil && 2*t.block.Rows > vars }) {
		return support{}
	}
	rowOf, reads := c.temp.Indices.Take(vars), c.temp.Indices.Blank(vars)[:0]
	var marked *block
	for _, t := range terms {
		switch {
		case t.scale == 0:
		case t.block == nil:
			rowOf[t.column] = 1
		case t.block != marked:
			marked = t.block
			for i := range marked.Rows {
				rowOf[marked.variable(i)] = 1
			}
		}
	}
	for v, read := range rowOf {
		if read != 0 {
			rowOf[v], reads = int32(len(reads)), append(reads, int32(v))
		}
	}
	return support{append(c.scratch.Indices.Blank(len(reads))[:0], reads...), rowOf}
}

func (b *block) variable(row int) int {
	if b.reads == nil {
		return row
	}
	return int(b.reads[row])
}

// scatter adds terms[k] to column columns[k] of w, or to column k if columns is nil. The rows of w are those of the support.
func (c *Compiler) scatter(w simd.Matrix, rows support, terms []term, columns []int32) {
	if columns == nil {
		columns = reduced.Ascending(c.temp.Indices.Blank(len(terms)))
	}
	from, to, scales := c.temp.Indices.Blank(len(terms))[:0], c.temp.Indices.Blank(len(terms))[:0], c.temp.Floats.Blank(len(terms))[:0]
	var block *block
	// Neighbours mostly share a block, which is best read row by row.
	flush := func() {
		for i := 0; block != nil && i < block.Rows; i++ {
			source, target := block.Row(i), w.Row(rows.row(block.variable(i)))
			for k, scale := range scales {
				target[to[k]] += scale * source[from[k]]
			}
		}
		from, to, scales = from[:0], to[:0], scales[:0]
	}
	for k, t := range terms {
		switch {
		case t.scale == 0:
		case t.block == nil:
			w.Row(rows.row(t.column))[columns[k]] += t.scale
		default:
			if t.block != block {
				flush()
				block = t.block
			}
			from, to, scales = append(from, int32(t.column)), append(to, columns[k]), append(scales, t.scale)
		}
	}
	flush()
}

// blockTerms sets a term for each column of w that is not all zeros. The rows of w are those of the given variables, if any are.
func (c *Compiler) blockTerms(terms []term, w simd.Matrix, reads []int32) {
	b := &block{Matrix: w, reads: reads}
	var sizes []float64
	b.lo, b.hi, sizes = c.net.Sums(&c.scratch, w, reads)
	for j, size := range sizes {
		if size != 0 {
			terms[j] = term{block: b, column: j, scale: 1, size: size}
		}
	}
}
