package specialise

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/round"
)

// apply applies f to each element of a.
func (c *Compiler) apply(f relax.Fn, a value) value { return c.applyWithin(f, a, nil, nil) }

// applyTo is apply for a node of the graph, which the new neurons then name.
func (c *Compiler) applyTo(f relax.Fn, a graph.ID, values []value) value {
	first := len(c.net.Neurons)
	v := c.apply(f, values[a])
	for k := first; k < len(c.net.Neurons); k++ {
		c.net.Neurons[k].Reads = reduced.Origin{Node: a, Element: c.net.Neurons[k].Origin.Element}
	}
	return v
}

// applyWithin is apply for elements that are known to lie in [lo, hi], if those are given.
func (c *Compiler) applyWithin(f relax.Fn, a value, lo, hi []float64) value {
	v, open := c.foldAll(f, a)
	if len(open) == 0 || c.err != nil {
		if !slices.ContainsFunc(v.terms, func(t term) bool { return t.scale != 0 }) {
			v.terms = nil
		}
		return v
	}
	neurons := c.temp.Neurons.Take(len(open))
	for j, i := range open {
		neurons[j].Fn, neurons[j].Origin = f, reduced.Origin{Node: c.running, Element: i}
		neurons[j].Lo, neurons[j].Hi = c.exactBounds(a, int(i))
		if lo != nil {
			neurons[j].Lo, neurons[j].Hi = lo[i], hi[i]
		}
	}
	outcomes, err := c.net.Activate(&c.temp, c.forms(a, open, c.temp.Forms), neurons)
	if err != nil {
		return c.fail(reduced.ErrUndefined, a.len())
	} else if c.MostKinks > 0 && len(c.net.Neurons) > c.MostKinks && f.Kind == graph.Relu {
		return c.fail(ErrManyKinks, a.len())
	}
	if v.terms == nil {
		v.terms = c.terms.Take(v.len())
	}
	for j, outcome := range outcomes {
		i := open[j]
		if outcome.Var >= 0 {
			v.terms[i] = c.variable(outcome.Var)
			continue
		}
		v.bias[i], v.err[i] = outcome.Slope*a.bias[i]+outcome.Intercept, outcome.Err
		if t := a.term(int(i)); outcome.Slope != 0 {
			v.terms[i] = t.times(outcome.Slope, &v.err[i])
		}
	}
	return v
}

// foldAll applies f to the elements that need no neuron, and lists the others.
func (c *Compiler) foldAll(f relax.Fn, a value) (v value, open []int32) {
	v, open = c.blankValue(a.len()), c.temp.Indices.Blank(a.len())[:0]
	if a.terms != nil {
		v.terms = c.terms.Take(a.len())
	}
	if f == relax.Relu {
		c.finite(rectify(v, a))
		for i := range a.terms {
			if a.terms[i].scale != 0 && !c.passOrZero(&v, &a, i) {
				open = append(open, int32(i))
			}
		}
		return v, open
	}
	for i, z := range a.bias {
		v.bias[i], v.err[i] = 0, 0
		switch {
		case a.varies(i):
			open = append(open, int32(i))
		case f.Kind == graph.Relu:
			c.finite(math.Abs(z) + a.err[i])
			v.bias[i], v.err[i] = foldKink(z, a.err[i], f.Param)
		case i > 0 && z == a.bias[i-1] && a.err[i] == a.err[i-1] && (len(open) == 0 || int(open[len(open)-1]) < i-1):
			v.set(i, &v, i-1) // the same constant again, as in a broadcast divisor
		case !c.fold(f, v, a, i):
			open = append(open, int32(i))
		}
	}
	return v, open
}

// rectify applies a ReLU to a's constants, and returns the sum of their magnitudes. A ReLU moves no two numbers further
// apart, and is exactly zero below its argument's error. The signs are random, so they select by a mask, not a branch.
func rectify(v, a value) (size float64) {
	errs, biases, results := a.err[:a.len()], v.bias[:a.len()], v.err[:a.len()]
	for i, z := range a.bias {
		size += math.Abs(z) + errs[i]
		biases[i], results[i] = unlessNegative(z, z), unlessNegative(errs[i], z+errs[i])
	}
	return size
}

// unlessNegative returns x, or zero if the test has its sign bit set.
func unlessNegative(x, test float64) float64 {
	return math.Float64frombits(math.Float64bits(x) &^ uint64(int64(math.Float64bits(test))>>63))
}

// passOrZero applies a ReLU to element i, if its interval shows that it is stable. It then needs no form of its own.
func (c *Compiler) passOrZero(v, a *value, i int) (stable bool) {
	lo, hi := c.span(a, i)
	c.finite(a.size(i))
	v.bias[i], v.err[i] = 0, 0
	if lo >= 0 {
		v.set(i, a, i)
	}
	return lo >= 0 || hi <= 0
}

// exactBounds returns a variable's own bounds if element i is just that
// variable, since bounds found from a form are always a rounding wider.
func (c *Compiler) exactBounds(a value, i int) (lo, hi float64) {
	if t := a.term(i); t.scale == 1 && t.block == nil && a.bias[i] == 0 && a.err[i] == 0 {
		return c.net.Lo[t.column], c.net.Hi[t.column]
	}
	return math.Inf(-1), math.Inf(1)
}

// foldKink applies a leaky ReLU to z±err.
func foldKink(z, err, leak float64) (y, yErr float64) {
	switch {
	case z > err:
		return z, err
	case z > -err:
		return 0, 2*(1+math.Abs(leak))*err*(1+4*round.Unit) + round.Tiny
	}
	return leak * z, math.Abs(leak)*(err*(1+4*round.Unit)-2*round.Unit*z) + round.Tiny
}

// fold sets element i of v to f of the constant element i of a. It reports false if f jumps within that element's error bound.
func (c *Compiler) fold(f relax.Fn, v, a value, i int) bool {
	z, err := a.bias[i], a.err[i]
	c.finite(math.Abs(z) + err)
	lo, hi := z, z
	if err != 0 {
		lo, hi = math.Nextafter(z-err, math.Inf(-1)), math.Nextafter(z+err, math.Inf(1))
	}
	lo, hi = f.Range(lo, hi)
	c.finite(lo)
	c.finite(hi)
	if f.Piecewise() && f != relax.Keep && lo != hi {
		return false
	}
	v.bias[i] = lo + (hi-lo)/2
	v.err[i] = max(hi-v.bias[i], v.bias[i]-lo) * (1 + 2*round.Unit)
	return true
}

// bounds encloses each element of a.
func (c *Compiler) bounds(a value) reduced.Bounds {
	b := c.net.Bound(&c.scratch, c.forms(a, c.everyElement(a), c.temp.Forms))
	for _, slack := range b.Slack {
		c.finite(slack)
	}
	return b
}
