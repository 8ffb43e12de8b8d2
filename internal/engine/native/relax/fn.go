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

// Fn is the function of a neuron: one of a graph's, or Step or Keep, which only the engine makes.
type Fn graph.Func

const (
	stepKind = graph.Kind(254)
	keepKind = graph.Kind(255)
)

// A shape says by which rules a neuron is relaxed.
type shape uint8

const (
	smooth shape = iota // by its graph.Traits
	kink
	stairs
	step
	keep
)

var shapes = [256]shape{graph.Relu: kink, graph.Floor: stairs, graph.Nearest: stairs, stepKind: step, keepKind: keep}

// Functions that the engine builds others from.
var (
	Relu       = Fn{Kind: graph.Relu}
	Exp        = Fn{Kind: graph.Exp}
	Square     = Fn{Kind: graph.Pow, Param: 2}
	Reciprocal = Fn{Kind: graph.Pow, Param: -1}
	// Step is 1 from zero on, and 0 below.
	Step = Fn{Kind: stepKind}
	// Keep is the identity. Its neuron stores bounds that are tighter than back-substitution would find.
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
	return f.Kind.Traits().Value(z, f.Param)
}

// Slope returns f's derivative at z, rounded.
func (f Fn) Slope(z float64) float64 {
	if f.Piecewise() {
		slope, _ := f.Piece(z)
		return slope
	}
	return f.Kind.Traits().Slope(z, f.Param)
}

// Range encloses f on [lo, hi]. It returns NaN if f is not defined on all of it.
func (f Fn) Range(lo, hi float64) (least, greatest float64) {
	if f.Piecewise() {
		return f.piecewiseRange(lo, hi)
	}
	if !f.defined(lo, hi) {
		return math.NaN(), math.NaN()
	}
	least, _ = f.arc(1, lo, hi).intercept(0, lo)
	greatest, _ = f.arc(-1, lo, hi).intercept(0, lo)
	limits := f.Kind.Traits().Range
	if f.Kind == graph.Pow && (lo >= 0 || math.Mod(f.Param, 2) == 0) {
		limits.Lo = 0
	}
	return max(least, limits.Lo), min(-greatest, limits.Hi)
}

// Lines encloses f on [lo, hi] between two lines, as close as can be at the
// point at. The function must be defined there, and not be Linear.
func (f Fn) Lines(lo, hi, at float64) simd.Lines {
	switch shapes[f.Kind] {
	case kink:
		return f.kinkLines(lo, hi, at)
	case keep:
		return simd.Lines{LowSlope: 1, HighSlope: 1}
	case stairs, step:
		if f.Eval(hi)-f.Eval(lo) > 1 {
			return simd.Lines{LowSlope: 1, Low: -f.tread(), HighSlope: 1, High: 1 - f.tread()}
		}
		return simd.Lines{Low: f.Eval(lo), High: f.Eval(hi)}
	case smooth:
	}
	lowSlope, low := f.arc(1, lo, hi).support(at)
	highSlope, high := f.arc(-1, lo, hi).support(at)
	return simd.Lines{LowSlope: lowSlope, Low: low, HighSlope: -highSlope, High: -high}
}

// Split parts [lo, hi] into [lo, below] and [above, hi], on which f is easier
// to enclose. At a jump they are neighbouring floats, and the one that is
// not the jump itself stands for every real number on its side.
func (f Fn) Split(lo, hi float64) (below, above float64) {
	middle := lo + (hi-lo)/2
	switch shapes[f.Kind] {
	case kink:
		return 0, 0
	case step:
		return -math.SmallestNonzeroFloat64, 0
	case stairs:
		level := min(f.Eval(middle), f.Eval(hi)-1)
		jump := level + f.tread()
		if f.Eval(jump) == level {
			return jump, math.Nextafter(jump, math.Inf(1))
		}
		return math.Nextafter(jump, math.Inf(-1)), jump
	case smooth, keep:
	}
	return middle, middle
}
