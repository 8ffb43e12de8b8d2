package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
)

// libraryError bounds the relative error of a function's Value and Slope, with room to spare. The worst case in package math,
// a fractional power, loses about 400 roundings.
const libraryError = 0x1p-42

// An arc is sign*f on [lo, hi], for a smooth f. Lines above f are found as lines below -f.
type arc struct {
	*graph.Traits
	param, sign, lo, hi float64
}

func (f Fn) arc(sign, lo, hi float64) arc { return arc{f.Kind.Traits(), f.Param, sign, lo, hi} }

func (a arc) value(z float64) float64 { return a.sign * a.Value(z, a.param) }
func (a arc) slope(z float64) float64 { return a.sign * a.Slope(z, a.param) }

// defined reports whether a smooth f is defined on [lo, hi], and package math is within libraryError of it there.
func (f Fn) defined(lo, hi float64) bool {
	switch t, p := f.Kind.Traits(), f.Param; {
	case f.Kind == graph.Pow && p < 0:
		return p >= -256 && (lo > underflow || p == math.Trunc(p) && hi < -underflow)
	case f.Kind == graph.Pow:
		return p <= 256 && (p == math.Trunc(p) || lo >= 0)
	case t.Period > 0 && !(lo >= -1e5 && hi <= 1e5):
		return false // further out, rounding moves the inflection points too far
	default:
		return lo-t.Domain.Lo > underflow && t.Domain.Hi-hi > underflow
	}
}

// support returns a line below the arc that comes close to its convex hull at the point at.
func (a arc) support(at float64) (slope, intercept float64) {
	slope = a.slope(at)
	if math.IsInf(slope, 0) {
		slope = 0
	}
	intercept, touch := a.intercept(slope, at)
	// Where the tangent is no lower bound, the hull is a chord. Its ends move to the points that lie below it.
	left, right := a.lo, a.hi
	for round := 0; round < 6 && touch != at && left < right; round++ {
		chord := (a.value(right) - a.value(left)) / (right - left)
		var offset float64
		offset, touch = a.intercept(chord, at)
		if chord*at+offset > slope*at+intercept {
			slope, intercept = chord, offset
		}
		if touch == left || touch == right {
			break
		}
		if touch < at {
			left = touch
		} else {
			right = touch
		}
	}
	return slope, intercept
}

// intercept bounds the least value of arc(z) - slope*z from below, and says
// about where it is taken. The guess only saves time.
func (a arc) intercept(slope, guess float64) (least, where float64) {
	// For a periodic function, the least value lies in the period where -slope*z is lowest.
	if a.Period > 0 && slope > 0 {
		a.lo = max(a.lo, a.hi-a.Period)
	} else if a.Period > 0 {
		a.hi = min(a.hi, a.lo+a.Period)
	}
	least = math.Inf(1)
	consider := func(z, bound float64) {
		if bound < least || math.IsNaN(bound) {
			least, where = bound, z
		}
	}
	for from := a.lo; ; {
		to := min(a.Inflection(from), a.hi)
		if a.Convex(from/2+to/2, a.param) == (a.sign > 0) {
			consider(a.convexIntercept(slope, from, to, guess))
		} else {
			consider(from, a.offset(slope, from))
			consider(to, a.offset(slope, to))
		}
		from = to
		if !(from < a.hi) {
			return least, where
		}
	}
}

// offset bounds arc(z) - slope*z from below.
func (a arc) offset(slope, z float64) float64 {
	value := a.value(z)
	size := math.Abs(value) + math.Abs(slope*z) + a.Scale
	return value - slope*z - libraryError*size - underflow
}

// convexIntercept uses that a convex piece lies above each of its tangents, so
// the bound holds however roughly the touching point z was found.
func (a arc) convexIntercept(slope, from, to, guess float64) (z, bound float64) {
	if from == to {
		return from, a.offset(slope, from)
	}
	z = a.touchingPoint(slope, from, to, guess)
	tangent := a.slope(z)
	slopeErr := libraryError*(math.Abs(tangent)+math.Abs(slope)+a.Scale) + underflow
	drop := max(0, (tangent-slope+slopeErr)*(z-from), (slope-tangent+slopeErr)*(to-z))
	return z, a.offset(slope, z) - drop*(1+libraryError)
}

// touchingPoint returns about where a convex piece has the given slope.
func (a arc) touchingPoint(slope, from, to, guess float64) float64 {
	if from <= guess && guess <= to && a.slope(guess) == slope {
		return guess
	}
	last, lastExcess := from, a.slope(from)-slope
	if lastExcess >= 0 {
		return from
	}
	z, excess := to, a.slope(to)-slope
	switch {
	case excess <= 0:
		return to
	case a.Traits == graph.Exp.Traits():
		return min(max(math.Log(slope), from), to)
	case a.Traits == graph.Pow.Traits() && a.param == 2:
		return min(max(slope/2, from), to)
	}
	// Secants mostly take under ten steps. Where they leave the bracket or crawl, it is halved.
	const secants, halvings = 16, 40
	for step := 0; step < secants+halvings && !(math.Abs(excess) <= libraryError*math.Abs(slope)); step++ {
		next := z - excess*(z-last)/(excess-lastExcess)
		if !(from < next && next < to) || step >= secants {
			next = from/2 + to/2
		}
		last, lastExcess, z, excess = z, excess, next, a.slope(next)-slope
		if excess < 0 {
			from = z
		} else {
			to = z
		}
	}
	return z
}
