package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

const (
	// fewRoundings covers the handful of operations behind one intercept.
	fewRoundings = 0x1p-49
	// underflow covers products that fall below the normal floats.
	underflow = 0x1p-500
)

// Piecewise reports whether f is made of straight pieces.
func (f Fn) Piecewise() bool { return shapes[f.Kind] != smooth }

// Jumps reports whether f is discontinuous.
func (f Fn) Jumps() bool { return f.Kind.Stairs() || f.Kind == stepKind }

// tread is how far above each whole number a staircase next jumps.
func (f Fn) tread() float64 {
	if f.Kind == graph.Nearest {
		return 0.5
	}
	return 1
}

// Piece returns the line that a piecewise f follows at z, and just above it unless z is a tie that rounds down.
func (f Fn) Piece(z float64) (slope, intercept float64) {
	switch shapes[f.Kind] {
	case kink:
		if z < 0 {
			return f.Param, 0
		}
	case stairs:
		return 0, f.Kind.Traits().Value(z, 0)
	case step:
		if z >= 0 {
			return 0, 1
		}
		return 0, 0
	case smooth:
		return math.NaN(), math.NaN()
	case keep:
	}
	return 1, 0
}

// Linear reports whether f stays within the returned gap of a line on [lo, hi].
// The gap is zero, unless a kink lies within noise of one end.
func (f Fn) Linear(lo, hi, noise float64) (slope, intercept, gap float64, ok bool) {
	switch shapes[f.Kind] {
	case kink:
		slope, overlap := 1.0, -lo
		if hi < overlap {
			slope, overlap = f.Param, hi
		}
		if overlap <= 0 {
			return slope, 0, 0, true
		}
		return slope, 0, overlap*(1+math.Abs(f.Param))*(1+fewRoundings) + underflow, overlap <= noise
	case step, stairs:
		value := f.Eval(lo)
		return 0, value, 0, value == f.Eval(hi)
	case smooth, keep:
	}
	return 0, 0, 0, false
}

func (f Fn) piecewiseRange(lo, hi float64) (least, greatest float64) {
	if f.Kind != graph.Relu || f.Param == 0 || lo >= 0 {
		return f.Eval(lo), f.Eval(hi)
	}
	left, right := f.Eval(lo), f.Eval(hi)
	corner := f.Eval(min(hi, 0))
	pad := fewRoundings*math.Abs(left) + underflow
	least, greatest = min(left, right, corner)-pad, max(left, right, corner)+pad
	if f.Param < 0 {
		least = max(least, 0)
	}
	return math.Nextafter(least, math.Inf(-1)), math.Nextafter(greatest, math.Inf(1))
}

// kinkLines encloses a ReLU between its chord and the linear piece that holds at the point at.
func (f Fn) kinkLines(lo, hi, at float64) simd.Lines {
	piece, _ := f.Piece(at)
	chord := (hi - f.Param*lo) / (hi - lo)
	// The intercept is taken at both ends, so it holds however the slope was rounded.
	left, right := (f.Param-chord)*lo, (1-chord)*hi
	pad := fewRoundings*(math.Abs(left)+math.Abs(right)) + underflow
	if f.Param <= 1 {
		return simd.Lines{LowSlope: piece, HighSlope: chord, High: max(left, right, 0) + pad}
	}
	return simd.Lines{LowSlope: chord, Low: min(left, right, 0) - pad, HighSlope: piece}
}
