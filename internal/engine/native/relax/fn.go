// Package relax encloses functions of one variable between lines.
//
// Every enclosure holds in real arithmetic: the rounding of its own
// computation, and the error of package math, are already added in.
package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// Fn is a graph's function, or one of the two that only the engine makes.
type Fn graph.Func

const (
	stepKind = graph.Kind(254)
	keepKind = graph.Kind(255)
)

// Functions that the engine builds others from.
var (
	Relu       = Fn{Kind: graph.Relu}
	Exp        = Fn{Kind: graph.Exp}
	Square     = Fn{Kind: graph.Pow, Param: 2}
	Reciprocal = Fn{Kind: graph.Pow, Param: -1}
	// Step is 1 from zero on, and 0 below.
	Step = Fn{Kind: stepKind}
	// Keep is the identity. A neuron of it keeps bounds that could not be found again from its inputs.
	Keep = Fn{Kind: keepKind}
)

// Eval returns f(z), rounded.
func (f Fn) Eval(z float64) float64 {
	if f.Kind == graph.Relu {
		if z < 0 {
			return f.Param * z
		}
		return z
	}
	if f.Piecewise() {
		slope, intercept := f.Piece(z)
		return slope*z + intercept
	}
	return curves[f.Kind].value(z, f.Param)
}

// Slope returns f's derivative at z, rounded.
func (f Fn) Slope(z float64) float64 {
	if f.Piecewise() {
		slope, _ := f.Piece(z)
		return slope
	}
	return curves[f.Kind].slope(z, f.Param)
}

// Range encloses f on [lo, hi]. It returns NaN if f is not defined on all of it.
func (f Fn) Range(lo, hi float64) (least, greatest float64) {
	if f.Piecewise() {
		return f.piecewiseRange(lo, hi)
	}
	c := &curves[f.Kind]
	if !c.defined(lo, hi, f.Param) {
		return math.NaN(), math.NaN()
	}
	least, _ = arc{f, 1, lo, hi}.intercept(0, lo)
	greatest, _ = arc{f, -1, lo, hi}.intercept(0, lo)
	floor, ceiling := c.limits(lo, f.Param)
	return max(least, floor), min(-greatest, ceiling)
}

// Lines encloses f on [lo, hi] between two lines, as close as can be at the
// point at. The function must be defined there, and not be Linear.
func (f Fn) Lines(lo, hi, at float64) simd.Lines {
	if f.Piecewise() {
		return f.piecewiseLines(lo, hi, at)
	}
	var l simd.Lines
	l.LowSlope, l.Low = arc{f, 1, lo, hi}.support(at)
	l.HighSlope, l.High = arc{f, -1, lo, hi}.support(at)
	l.HighSlope, l.High = -l.HighSlope, -l.High
	return l
}

// Rising reports whether f is smooth and strictly increasing wherever it is defined.
func (f Fn) Rising() bool { return !f.Piecewise() && curves[f.Kind].rising }

// Split parts [lo, hi] into [lo, below] and [above, hi], on which f is easier
// to enclose. At a jump, below is the float just under above, and stands for
// every real number under it.
func (f Fn) Split(lo, hi float64) (below, above float64) {
	middle := lo + (hi-lo)/2
	switch f.Kind {
	case graph.Relu:
		return 0, 0
	case stepKind:
		return -math.SmallestNonzeroFloat64, 0
	case graph.Floor:
		jump := min(math.Floor(middle)+1, math.Floor(hi))
		return math.Nextafter(jump, math.Inf(-1)), jump
	}
	return middle, middle
}
