package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// Least bounds from below the least value of weight*f(z) - multiplier*z on
// [lo, hi], where f is defined and not Linear.
func (f Fn) Least(weight, multiplier, lo, hi float64) float64 {
	reach := math.Abs(multiplier) * max(-lo, hi)
	if !f.Piecewise() && math.Abs(weight) > 0x1p-100*math.Abs(multiplier) {
		intercept, _ := f.arc(math.Copysign(1, weight), lo, hi).intercept(multiplier/math.Abs(weight), lo)
		least := math.Abs(weight) * intercept
		return least - fewRoundings*(math.Abs(least)+reach) - underflow
	}
	var least, size float64
	corner := func(z, y float64) float64 {
		size = max(size, math.Abs(weight*y))
		return weight*y - multiplier*z
	}
	switch shapes[f.Kind] {
	case smooth:
		floor, ceiling := f.Range(lo, hi)
		least = min(corner(lo, floor), corner(lo, ceiling), corner(hi, floor), corner(hi, ceiling))
	case kink:
		bend := min(max(lo, 0), hi)
		least = min(corner(lo, f.Eval(lo)), corner(bend, f.Eval(bend)), corner(hi, f.Eval(hi)))
	case keep:
		least = min(corner(lo, lo), corner(hi, hi))
	case step:
		least = min(corner(lo, f.Eval(lo)), corner(hi, f.Eval(hi)), corner(0, 0), corner(0, 1))
	case stairs:
		// The other jumps lie on the lines between the first and the last.
		bottom, top := f.Eval(lo), f.Eval(hi)
		first, last := bottom+f.tread(), top-1+f.tread()
		least = min(corner(lo, bottom), corner(hi, top), corner(first, bottom), corner(first, bottom+1), corner(last, top-1), corner(last, top))
	}
	return least - fewRoundings*(size+reach) - underflow
}

// Facet is a line that lies below a function, if Side is 1, or above it, if Side is -1.
type Facet struct{ Slope, Intercept, Side float64 }

// Hull is a function's polyhedral relaxation for an LP. The function lies between Slope*z + Low and Slope*z + High, and on the
// proper side of each facet. No proof relies on it.
type Hull struct {
	Slope, Low, High float64
	Facets           []Facet
}

// Hull relaxes f on [lo, hi], where it is not Linear. It appends to facets.
func (f Fn) Hull(lo, hi float64, facets []Facet) Hull {
	var h Hull
	if hi > lo {
		h.Slope = (f.Eval(hi) - f.Eval(lo)) / (hi - lo)
	}
	add := func(slope, side float64) {
		if slope != h.Slope && !math.IsInf(slope, 0) {
			facets = append(facets, Facet{slope, side * f.Least(side, side*slope, lo, hi), side})
		}
	}
	switch shapes[f.Kind] {
	case kink:
		side := math.Copysign(1, 1-f.Param)
		facets = append(facets, Facet{1, 0, side}, Facet{f.Param, 0, side})
	case keep:
		facets = append(facets, Facet{0, lo, 1}, Facet{0, hi, -1})
	case step:
		h.Slope = 0
		add(1/max(hi, 1e-6*-lo, underflow), 1)
		add(1/max(-lo, 1e-6*hi, underflow), -1)
	case stairs:
		h.Slope = 1
		add(0, 1)
		add(0, -1)
	case smooth:
		for _, at := range [...]float64{lo, lo/2 + hi/2, hi} {
			lines := f.Lines(lo, hi, at)
			add(lines.LowSlope, 1)
			add(lines.HighSlope, -1)
		}
	}
	h.Low, h.High, h.Facets = f.Least(1, h.Slope, lo, hi), -f.Least(-1, -h.Slope, lo, hi), facets
	return h
}

// Gap estimates the vertical distance between f's Lines on [lo, hi].
func (f Fn) Gap(l simd.Lines, lo, hi float64) float64 {
	at := lo/2 + hi/2
	if f.Kind == graph.Relu {
		at = 0
	}
	return (l.HighSlope-l.LowSlope)*at + l.High - l.Low
}
