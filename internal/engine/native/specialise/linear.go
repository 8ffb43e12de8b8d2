package specialise

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/support/round"
)

func (c *Compiler) add(a, b value) value { return c.addSigned(a, b, 1) }
func (c *Compiler) sub(a, b value) value { return c.addSigned(a, b, -1) }

func (c *Compiler) addSigned(a, b value, sign float64) value {
	v := c.blankValue(a.len())
	left, right, leftErr, rightErr, err := a.bias[:v.len()], b.bias[:v.len()], a.err[:v.len()], b.err[:v.len()], v.err[:v.len()]
	for i, x := range left {
		// The sum's own rounding error, exactly (Knuth's two-sum).
		y := sign * right[i]
		sum := x + y
		part := sum - x
		lost := (x - (sum - part)) + (y - part)
		v.bias[i], err[i] = sum, (leftErr[i]+rightErr[i]+math.Abs(lost))*(1+4*round.Unit)
	}
	switch {
	case b.terms == nil:
		v.terms = a.terms
	case a.terms == nil && sign > 0:
		v.terms = b.terms
	default:
		pairs := c.tempTerms.Take(2 * v.len())
		for i := range v.bias {
			pairs[i], pairs[v.len()+i] = a.term(i), b.terms[i]
			pairs[v.len()+i].scale *= sign
		}
		c.sumTerms(&v, pairs, 2, c.indices(len(pairs), func(k int) int { return k % v.len() }))
	}
	return v
}

// sum adds up each run of width elements.
func (c *Compiler) sum(a value, width int) value {
	v, gamma := c.newValue(a.len()/width, false), round.Gamma(width)
	for i := range v.bias {
		var total, size, err float64
		for k := i * width; k < (i+1)*width; k++ {
			total, size, err = total+a.bias[k], size+math.Abs(a.bias[k]), err+a.err[k]
		}
		v.bias[i], v.err[i] = total, err+gamma*(size+err)
	}
	if a.terms != nil {
		target := c.temp.Indices.Blank(a.len())
		for i := range v.bias {
			for k := range width {
				target[i*width+k] = int32(i)
			}
		}
		c.sumTerms(&v, a.terms, width, target)
	}
	return v
}

// sumTerms gives v its terms: terms[k] is added to element target[k], at most
// width to each. An element that gets only one shares that term's weights.
func (c *Compiler) sumTerms(v *value, terms []term, width int, target []int32) {
	v.terms = c.terms.Take(v.len())
	count := c.temp.Indices.Take(v.len())
	for k, t := range terms {
		if t.scale != 0 {
			count[target[k]]++
			v.terms[target[k]] = t
		}
	}
	merged := c.elements(v.len(), func(i int) bool { return count[i] > 1 })
	column := c.temp.Indices.Take(v.len())
	for j, i := range merged {
		column[i] = int32(j)
	}
	parts, columns := c.tempTerms.Blank(len(terms))[:0], c.temp.Indices.Blank(len(terms))[:0]
	vars, weights, gamma := 0, 0, round.Gamma(width)
	for k, t := range terms {
		if i := target[k]; t.scale != 0 && count[i] > 1 {
			parts, columns, vars = append(parts, t), append(columns, column[i]), max(vars, t.vars())
			weights += t.rows()
			v.err[i] += gamma*t.size + 2*round.Unit*v.err[i] + round.Tiny
		}
	}
	sums := c.tempTerms.Take(len(merged))
	if vars >= manyVars && sparseShare*weights < vars*len(merged) {
		c.sumApart(sums, parts, columns, vars)
	} else {
		w := c.scratch.Matrix(vars, len(merged))
		c.scatter(w, support{}, parts, columns)
		c.blockTerms(sums, w, nil)
	}
	for j, t := range sums {
		v.terms[merged[j]] = t
	}
}

// sparseShare is how many times fewer weights some sums must read than one block would hold, for each to get its own.
const sparseShare = 4

// sumApart adds parts[k] to sums[columns[k]], and gives each sum a block of just the variables that it reads.
func (c *Compiler) sumApart(sums, parts []term, columns []int32, vars int) {
	order := reduced.Ascending(c.temp.Indices.Blank(len(parts)))
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(columns[a], columns[b]) })
	total, read, reads := c.temp.Floats.Take(vars), c.temp.Indices.Take(vars), c.temp.Indices.Blank(vars)[:0]
	for at, k := range order {
		for i := range parts[k].rows() {
			v, weight := parts[k].weight(i)
			if total[v] += weight; read[v] == 0 && weight != 0 {
				read[v], reads = 1, append(reads, int32(v))
			}
		}
		if j := columns[k]; len(reads) > 0 && (at+1 == len(order) || columns[order[at+1]] != j) {
			slices.Sort(reads)
			w := c.scratch.Matrix(len(reads), 1)
			for i, v := range reads {
				w.Data[i], total[v], read[v] = total[v], 0, 0
			}
			c.blockTerms(sums[j:], w, append(c.scratch.Indices.Blank(len(reads))[:0], reads...))
			reads = reads[:0]
		}
	}
}

// scaleAll sets the zeros of v to the elements of a times those of factor, which do not vary.
func (c *Compiler) scaleAll(v, a, factor value) {
	total, n := 0.0, v.len()
	factors, factorErrs, biases, errs := factor.bias[:n], factor.err[:n], a.bias[:n], a.err[:n]
	for i, k := range factors {
		kErr, size := factorErrs[i], math.Abs(biases[i])+errs[i]
		if a.terms != nil {
			size += a.terms[i].size
		}
		total += size + math.Abs(k) + kErr
		switch {
		case k == 0 && kErr == 0:
		case k == 1 && kErr == 0:
			v.set(i, &a, i)
		case size != 0:
			v.bias[i] = k * biases[i]
			v.err[i] = (math.Abs(k)*(errs[i]+2*round.Unit*size)+kErr*size)*(1+8*round.Unit) + round.Tiny
			if a.varies(i) {
				v.terms[i] = a.terms[i].times(k, &v.err[i])
			}
		}
	}
	c.finite(total)
}

// scale multiplies a by exact constants.
func (c *Compiler) scale(a value, factors []float64) value { return c.mul(a, c.exact(factors)) }
