package replay

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
)

const (
	// ulp is twice the relative error of one rounding.
	ulp = 0x1p-52
	// tiny covers every underflow, and is far enough from the subnormal numbers to be quick.
	tiny = 0x1p-900
	// libraryError bounds the error of package math's functions, which is a few ulp.
	libraryError = 64 * ulp
)

// interval encloses a real number. Its ends are finite, or both NaN if the
// number may be undefined.
type interval struct{ lo, hi float64 }

var undefined = interval{math.NaN(), math.NaN()}

func between(lo, hi float64) interval {
	if lo >= -math.MaxFloat64 && hi <= math.MaxFloat64 {
		return interval{lo, hi}
	}
	return undefined
}

func (a interval) defined() bool { return a.lo <= a.hi }

func (a interval) hull(b interval) interval { return interval{min(a.lo, b.lo), max(a.hi, b.hi)} }

// around encloses v ± radius.
func around(v, radius float64) interval {
	return between(math.Nextafter(v-radius, math.Inf(-1)), math.Nextafter(v+radius, math.Inf(1)))
}

// rounded encloses v + excess, where v is that sum rounded to nearest.
func rounded(v, excess float64) interval {
	switch {
	case excess == 0:
		return between(v, v)
	case excess > 0:
		return between(v, math.Nextafter(v, math.Inf(1)))
	case excess < 0:
		return between(math.Nextafter(v, math.Inf(-1)), v)
	}
	return undefined
}

// sum encloses a + b, and is a point if the addition is exact.
func sum(a, b float64) interval {
	if math.Abs(a) < math.Abs(b) {
		a, b = b, a
	}
	s := a + b
	return rounded(s, b-(s-a))
}

// product encloses a * b, and is a point if that is exact and far from underflow.
func product(a, b float64) interval {
	p := float64(a * b)
	if math.Abs(p) < tiny && a != 0 && b != 0 {
		return around(p, 0)
	}
	return rounded(p, math.FMA(a, b, -p))
}

func quotient(a, b float64) interval {
	q := a / b
	if product(q, b) == (interval{a, a}) {
		return between(q, q)
	}
	return around(q, 0)
}

// corners encloses an operation that takes its extremes at the ends of a and b.
func corners(op func(a, b float64) interval, a, b interval) interval {
	if a.lo == a.hi && b.lo == b.hi {
		return op(a.lo, b.lo)
	}
	return op(a.lo, b.lo).hull(op(a.lo, b.hi)).hull(op(a.hi, b.lo)).hull(op(a.hi, b.hi))
}

// intervals is float64 arithmetic rounded outwards.
type intervals struct{}

func (intervals) Number(v float64) interval { return between(v, v) }

func (intervals) Binary(op graph.Op, a, b interval) interval {
	switch op {
	case graph.Add:
		return between(sum(a.lo, b.lo).lo, sum(a.hi, b.hi).hi)
	case graph.Sub:
		return between(sum(a.lo, -b.hi).lo, sum(a.hi, -b.lo).hi)
	case graph.Mul:
		return corners(product, a, b)
	case graph.Div:
		if b.lo > 0 || b.hi < 0 {
			return corners(quotient, a, b)
		}
	case graph.Max:
		return interval{max(a.lo, b.lo), max(a.hi, b.hi)}
	case graph.Min:
		return interval{min(a.lo, b.lo), min(a.hi, b.hi)}
	case graph.Input, graph.Const, graph.Gather, graph.MatMul, graph.Sum, graph.Softmax,
		graph.Select, graph.Apply, graph.Round, graph.Noise, graph.Logits, graph.Forest:
	}
	return undefined
}

func (intervals) Choose(test, then, otherwise interval) interval {
	switch {
	case !test.defined():
		return undefined
	case test.lo >= 0:
		return then
	case test.hi < 0:
		return otherwise
	}
	return then.hull(otherwise)
}

func (ar intervals) Apply(f graph.Func, a interval) interval {
	switch {
	case !a.defined():
		return undefined
	case f.Kind == graph.Relu:
		return relu(ar, a, f.Param)
	case f.Kind == graph.Pow && a == (interval{}) && f.Param > 0:
		return a
	case f.Kind == graph.Pow:
		return power(ar, a, f.Param)
	case f.Kind.Stairs():
		return interval{call(f, a.lo), call(f, a.hi)}
	}
	s := smoothOf(f.Kind)
	if !s.increasing {
		return around(s.rough(a.lo), 2*(a.hi-a.lo)+libraryError)
	}
	lo, hi := s.rough(a.lo), s.rough(a.hi)
	return between(around(lo, libraryError*math.Abs(lo)+tiny).lo, around(hi, libraryError*math.Abs(hi)+tiny).hi)
}

// Weigh multiplies the midpoints, and bounds the rest by a second product: a
// dot product of n terms errs by less than n*ulp times the sum of their sizes.
func (intervals) Weigh(out, row []interval, weights []float64) {
	terms := 0
	for _, a := range row {
		if a != (interval{}) {
			terms++
		}
	}
	if terms == 0 {
		return
	}
	drift := float64(terms+4) * ulp
	centre, radius := make([]float64, len(out)), make([]float64, len(out))
	for k, a := range row {
		if a == (interval{}) {
			continue
		}
		mid := a.lo/2 + a.hi/2
		reach := max(a.hi-mid, mid-a.lo) + drift*math.Abs(mid) + tiny
		for j, w := range weights[k*len(out):][:len(out)] {
			centre[j] += mid * w
			radius[j] += reach * math.Abs(w)
		}
	}
	for j := range out {
		out[j] = around(centre[j], radius[j]*(1+2*drift)+tiny)
	}
}
