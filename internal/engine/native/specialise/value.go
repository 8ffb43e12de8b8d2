package specialise

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A value is a node's vector on the box. The real network's element i is
// within err[i] of bias[i] + terms[i]. Values are never changed once made.
type value struct {
	bias, err []float64
	terms     []term // nil if no element varies
}

// A term is the varying part of an element: scale times a column of a block of weights, or times one variable if there is no
// block. Moving and scaling elements therefore never copies weights. A scale of zero means no term.
type term struct {
	block  *block
	column int
	scale  float64
	size   float64 // bounds the sum of the magnitudes of its weights times their variables
}

func (v *value) len() int { return len(v.bias) }

// part views n elements.
func (v *value) part(first, n int) value {
	part := value{bias: v.bias[first:][:n], err: v.err[first:][:n]}
	if v.terms != nil {
		part.terms = v.terms[first:][:n]
	}
	return part
}

func (v *value) term(i int) term {
	if v.terms == nil {
		return term{}
	}
	return v.terms[i]
}

func (v *value) varies(i int) bool { return v.terms != nil && v.terms[i].scale != 0 }

// isZero reports whether element i is exactly zero in the real network.
func (v *value) isZero(i int) bool { return v.bias[i] == 0 && v.err[i] == 0 && !v.varies(i) }

// size bounds the magnitude of element i and of all that it is summed from.
func (v *value) size(i int) float64 {
	size := math.Abs(v.bias[i]) + v.err[i]
	if v.terms != nil {
		size += v.terms[i].size
	}
	return size
}

func (v *value) set(i int, from *value, j int) {
	v.bias[i], v.err[i] = from.bias[j], from.err[j]
	if v.terms != nil {
		v.terms[i] = from.term(j)
	}
}

// vars returns how many of the net's first variables the term may use.
func (t *term) vars() int {
	switch {
	case t.scale == 0:
		return 0
	case t.block == nil:
		return t.column + 1
	}
	return t.block.vars()
}

// rows returns how many weights the term has, unless its scale is zero.
func (t *term) rows() int {
	if t.block == nil {
		return 1
	}
	return t.block.Rows
}

// weight returns one of those, scaled, and its variable.
func (t *term) weight(row int) (variable int, weight float64) {
	if t.block == nil {
		return t.column, t.scale
	}
	return t.block.variable(row), t.scale * t.block.At(row, t.column)
}

// times scales t. The caller has allowed for the rounding; a scale so small
// that it may have underflowed turns the whole term into error.
func (t term) times(k float64, err *float64) term {
	t.scale, t.size = t.scale*k, t.size*math.Abs(k)
	if math.Abs(t.scale) < 1/round.Huge {
		*err += 2 * t.size
		return term{}
	}
	return t
}

func (c *Compiler) variable(v int) term { return term{column: v, scale: 1, size: c.net.Mag[v]} }

func (c *Compiler) newValue(n int, varying bool) value {
	v := value{bias: c.scratch.Floats.Take(n), err: c.scratch.Floats.Take(n)}
	if varying {
		v.terms = c.terms.Take(n)
	}
	return v
}

// blankValue is a constant value for a caller that sets every element.
func (c *Compiler) blankValue(n int) value {
	return value{bias: c.scratch.Floats.Blank(n), err: c.scratch.Floats.Blank(n)}
}

// exact makes a value of constants.
func (c *Compiler) exact(data []float64) value {
	return value{bias: data, err: c.scratch.Floats.Take(len(data))}
}

func (c *Compiler) gather(from value, index []int32) value {
	v := c.blankValue(len(index))
	biases, errs, fromErrs := v.bias[:len(index)], v.err[:len(index)], from.err[:from.len()]
	for i, j := range index {
		biases[i], errs[i] = from.bias[j], fromErrs[j]
	}
	if from.terms == nil {
		return v
	}
	for i, j := range index {
		if t := &from.terms[j]; t.scale != 0 {
			if v.terms == nil {
				v.terms = c.terms.Take(len(index))
			}
			v.terms[i] = *t
		}
	}
	return v
}

func (c *Compiler) gatherFrom(node *graph.Node, values []value) value {
	if len(node.Args) == 1 {
		return c.gather(values[node.Args[0]], node.Index)
	}
	total, varying := 0, false
	for _, a := range node.Args {
		total, varying = total+values[a].len(), varying || values[a].terms != nil
	}
	joined, at := c.newValue(total, varying), 0
	for _, a := range node.Args {
		copy(joined.bias[at:], values[a].bias)
		copy(joined.err[at:], values[a].err)
		if varying {
			copy(joined.terms[at:], values[a].terms)
		}
		at += values[a].len()
	}
	return c.gather(joined, node.Index)
}

func (c *Compiler) repeat(x float64, n int) []float64 {
	copies := c.scratch.Floats.Take(n)
	for i := range copies {
		copies[i] = x
	}
	return copies
}

// indices returns at(0) to at(n-1).
func (c *Compiler) indices(n int, at func(int) int) []int32 {
	index := c.temp.Indices.Blank(n)
	for i := range index {
		index[i] = int32(at(i))
	}
	return index
}

func (c *Compiler) everyElement(v value) []int32 {
	return reduced.Ascending(c.temp.Indices.Blank(v.len()))
}

// elements lists the positions below n that pass the test.
func (c *Compiler) elements(n int, test func(int) bool) []int32 {
	list := c.temp.Indices.Blank(n)[:0]
	for i := range n {
		if test(i) {
			list = append(list, int32(i))
		}
	}
	return list
}

// forms writes out the given elements of v.
func (c *Compiler) forms(v value, elements []int32, allocate func(vars, count int) reduced.Forms) reduced.Forms {
	terms, vars := c.tempTerms.Blank(len(elements)), 0
	for j, i := range elements {
		terms[j] = v.term(int(i))
		vars = max(vars, terms[j].vars())
	}
	f := allocate(vars, len(elements))
	for j, i := range elements {
		f.Bias[j], f.Err[j] = v.bias[i], v.err[i]
		if t := terms[j]; t.block != nil && math.Abs(t.scale) != 1 {
			f.Err[j] += 2*round.Unit*(t.size+v.err[i]) + round.Tiny
		}
	}
	c.scatter(f.W, support{}, terms, nil)
	return f
}
