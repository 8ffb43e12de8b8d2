package specialise

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// mostProducts limits a product of two computed matrices, which is expanded term by term.
const mostProducts = 1 << 22

// mul multiplies element by element.
func (c *Compiler) mul(a, b value) value {
	if a.terms == nil {
		a, b = b, a
	}
	v, open := c.newValue(a.len(), a.terms != nil), []int32(nil)
	if b.terms == nil {
		c.scaleAll(v, a, b)
	}
	for i := range b.terms {
		switch {
		case !b.varies(i):
			c.scaleAll(v.part(i, 1), a.part(i, 1), b.part(i, 1))
		case !a.varies(i):
			c.scaleAll(v.part(i, 1), b.part(i, 1), a.part(i, 1))
		default:
			open = append(open, int32(i))
		}
	}
	if len(open) > 0 {
		product := c.bilinear(c.gather(a, open), c.gather(b, open))
		for j, i := range open {
			v.set(int(i), &product, j)
		}
	}
	return v
}

// bilinear multiplies varying elements as a difference of squares, so that every
// neuron has one argument. With a = ca + ra*p and b = cb + rb*q,
//
//	a*b = ca*b + cb*(a-ca) + ra*rb*((p+q)² - (p-q)²)/4,
//
// and only the last part, which shrinks with the square of the box, is relaxed.
func (c *Compiler) bilinear(a, b value) value {
	c.curved = true
	ca, ra, offA, p := c.normalise(a)
	cb, rb, _, q := c.normalise(b)
	for i := range ra {
		ra[i] *= rb[i] / 4
	}
	squares := c.sub(c.apply(relax.Square, c.add(p, q)), c.apply(relax.Square, c.sub(p, q)))
	return c.add(c.add(c.scale(b, ca), c.scale(offA, cb)), c.scale(squares, ra))
}

// normalise writes a as centre + offset, and offset as radius*unit. The radius
// is a power of two, so that dividing by it is exact, and far above a's own error.
func (c *Compiler) normalise(a value) (centre, radius []float64, offset, unit value) {
	b := c.bounds(a)
	centre, radius, inverse := b.Lo, b.Hi, c.scratch.Floats.Take(a.len())
	for i := range centre {
		_, exponent := math.Frexp(max((b.Hi[i]-b.Lo[i])/2, 0x1p20*b.Slack[i], 0x1p-100))
		centre[i] = b.Lo[i]/2 + b.Hi[i]/2
		radius[i], inverse[i] = math.Ldexp(1, exponent), math.Ldexp(1, -exponent)
	}
	offset = c.sub(a, c.exact(centre))
	return centre, radius, offset, c.scale(offset, inverse)
}

// div divides element by element.
func (c *Compiler) div(a, b value) value {
	quotient := c.mul(a, c.apply(relax.Reciprocal, b))
	open := c.elements(a.len(), func(i int) bool { return a.varies(i) && b.varies(i) })
	if len(open) == 0 || c.err != nil {
		return quotient
	}
	rough := c.gather(quotient, open)
	lo, hi := c.ratioBounds(c.gather(a, open), c.gather(b, open), c.bounds(rough))
	kept := c.applyWithin(relax.Keep, rough, lo, hi)
	for j, i := range open {
		quotient.set(int(i), &kept, j)
	}
	return quotient
}

// ratioBounds narrows bounds on a/b by clearing the divisor: where b is
// positive, a/b >= t just when a - t*b >= 0. That keeps what a and b have in
// common, which a product with the reciprocal loses.
func (c *Compiler) ratioBounds(a, b value, rough reduced.Bounds) (lo, hi []float64) {
	const trials, rounds = 6, 3
	divisor := c.bounds(b)
	lo, hi = rough.Lo, rough.Hi
	// The search for each bound stops at the nearest value that it has failed to prove.
	loLimit, hiLimit := append([]float64(nil), hi...), append([]float64(nil), lo...)
	repeat := c.indices(2*trials*a.len(), func(k int) int { return k / (2 * trials) })
	a, b = c.gather(a, repeat), c.gather(b, repeat)
	for range rounds {
		t := c.scratch.Floats.Take(len(repeat))
		for k, i := range repeat {
			share := float64(k%trials+1) / (trials + 1)
			t[k] = lo[i] + share*(loLimit[i]-lo[i])
			if k/trials%2 == 1 {
				t[k] = hi[i] + share*(hiLimit[i]-hi[i])
			}
		}
		cleared := c.bounds(c.sub(a, c.scale(b, t)))
		for k, i := range repeat {
			least, greatest := shiftedQuotient(t[k], cleared.Lo[k], cleared.Hi[k], divisor.Lo[i], divisor.Hi[i])
			lo[i], hi[i] = max(lo[i], least), min(hi[i], greatest)
			if least < t[k] {
				loLimit[i] = min(loLimit[i], t[k])
			}
			if greatest > t[k] {
				hiLimit[i] = max(hiLimit[i], t[k])
			}
		}
	}
	return lo, hi
}

// shiftedQuotient encloses t + [aLo, aHi]/[bLo, bHi].
func shiftedQuotient(t, aLo, aHi, bLo, bHi float64) (lo, hi float64) {
	lo, hi = min(aLo/bLo, aLo/bHi, aHi/bLo, aHi/bHi), max(aLo/bLo, aLo/bHi, aHi/bLo, aHi/bHi)
	if !(bLo > 0 || bHi < 0) || !(hi-lo <= round.Huge) {
		return math.Inf(-1), math.Inf(1)
	}
	pad := func(x float64) float64 { return 4*round.Unit*(math.Abs(t)+math.Abs(x)) + round.Tiny }
	return t + lo - pad(lo), t + hi + pad(hi)
}

// softmax computes each element as 1 / (1 + Σ exp(other - own)). The differences
// are bounded as wholes, and the divisor is never less than one.
func (c *Compiler) softmax(a value, width int) value {
	if a.len()*width > mostProducts {
		return c.fail(resource.ErrOutOfMemory, a.len())
	}
	ones, others := c.repeat(1, a.len()), width-1
	if others == 0 {
		return c.add(c.exact(ones), c.scale(a, c.repeat(0, a.len()))) // which fails if a is not finite
	}
	own := c.indices(a.len()*others, func(k int) int { return k / others })
	other := c.indices(len(own), func(k int) int { return k/others/width*width + (k/others+1+k%others)%width })
	differences := c.sub(c.gather(a, other), c.gather(a, own))
	// An element this far below another is negligible. Capping the difference avoids overflow, and is charged as an error.
	const widest = 150
	excess := c.apply(relax.Relu, c.sub(differences, c.exact(c.repeat(widest, len(own)))))
	sums := c.add(c.exact(ones), c.sum(c.apply(relax.Exp, c.sub(differences, excess)), others))
	v := c.applyWithin(relax.Reciprocal, sums, ones, c.repeat(math.Inf(1), a.len()))
	for i := range v.err {
		v.err[i] += math.Exp(1-widest) + 2*round.Unit*v.err[i]
	}
	return v
}
