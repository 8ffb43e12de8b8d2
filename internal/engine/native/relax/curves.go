package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
)

// A curve is a smooth function, which may have a parameter p.
// Adding one to the engine takes a row of the table below.
type curve struct {
	value, slope func(z, p float64) float64
	convex       func(z, p float64) bool
	// inflection returns the next point above z at which convex may change.
	inflection func(z float64) float64
	defined    func(lo, hi, p float64) bool
	// limits bound the values that are taken from lo on.
	limits func(lo, p float64) (floor, ceiling float64)
	// scale is added to a value's magnitude where package math errs absolutely, not relatively.
	scale  float64
	rising bool
	// period, if it is not zero, is more than the distance after which the function repeats.
	period float64
}

var curves = [...]curve{
	graph.Tanh: {
		value:  func(z, _ float64) float64 { return math.Tanh(z) },
		slope:  func(z, _ float64) float64 { return 4 * sigmoidSlope(2*z) },
		convex: negative, inflection: atZero, defined: everywhere, limits: between(-1, 1), rising: true,
	},
	graph.Sigmoid: {
		value:  func(z, _ float64) float64 { return 1 / (1 + math.Exp(-z)) },
		slope:  func(z, _ float64) float64 { return sigmoidSlope(z) },
		convex: negative, inflection: atZero, defined: everywhere, limits: between(0, 1), rising: true,
	},
	graph.Exp: {
		value:  func(z, _ float64) float64 { return math.Exp(z) },
		slope:  func(z, _ float64) float64 { return math.Exp(z) },
		convex: func(_, _ float64) bool { return true }, inflection: never,
		defined: everywhere, limits: between(0, math.Inf(1)), rising: true,
	},
	graph.Log: {
		value:  func(z, _ float64) float64 { return math.Log(z) },
		slope:  func(z, _ float64) float64 { return 1 / z },
		convex: negative, inflection: never,
		defined: func(lo, _, _ float64) bool { return lo > underflow },
		limits:  between(math.Inf(-1), math.Inf(1)), scale: 1, rising: true,
	},
	graph.Pow: {
		value: math.Pow, slope: powerSlope, convex: powerConvex, inflection: atZero,
		defined: powerDefined, limits: powerLimits,
	},
	graph.Sin: {
		value:      func(z, _ float64) float64 { return math.Sin(z) },
		slope:      func(z, _ float64) float64 { return math.Cos(z) },
		convex:     func(z, _ float64) bool { return math.Sin(z) < 0 },
		inflection: everyHalfTurn(0), defined: fewTurns, limits: between(-1, 1), scale: 1, period: 7,
	},
	graph.Cos: {
		value:      func(z, _ float64) float64 { return math.Cos(z) },
		slope:      func(z, _ float64) float64 { return -math.Sin(z) },
		convex:     func(z, _ float64) bool { return math.Cos(z) < 0 },
		inflection: everyHalfTurn(0.5), defined: fewTurns, limits: between(-1, 1), scale: 1, period: 7,
	},
}

func negative(z, _ float64) bool      { return z < 0 }
func never(float64) float64           { return math.Inf(1) }
func everywhere(_, _, _ float64) bool { return true }

// fewTurns keeps to where rounding moves an inflection too little to matter.
func fewTurns(lo, hi, _ float64) bool { return lo >= -1e5 && hi <= 1e5 }

func atZero(z float64) float64 {
	if z < 0 {
		return 0
	}
	return math.Inf(1)
}

func everyHalfTurn(phase float64) func(float64) float64 {
	return func(z float64) float64 {
		turn := math.Floor(z/math.Pi-phase) + phase
		for turn*math.Pi <= z {
			turn++
		}
		return turn * math.Pi
	}
}

func between(floor, ceiling float64) func(_, _ float64) (float64, float64) {
	return func(_, _ float64) (float64, float64) { return floor, ceiling }
}

func sigmoidSlope(z float64) float64 {
	e := math.Exp(-math.Abs(z))
	return e / ((1 + e) * (1 + e))
}

func even(p float64) bool { return math.Mod(p, 2) == 0 }

func powerSlope(z, p float64) float64 {
	if p == 0 {
		return 0
	}
	return p * math.Pow(z, p-1)
}

func powerConvex(z, p float64) bool {
	if z < 0 {
		return even(p)
	}
	return p <= 0 || p >= 1
}

// powerDefined also refuses powers so high that math.Pow loses more than libraryError.
func powerDefined(lo, hi, p float64) bool {
	whole := p == math.Trunc(p)
	if p < 0 {
		return p >= -256 && (lo > underflow || whole && hi < -underflow)
	}
	return p <= 256 && (whole || lo >= 0)
}

func powerLimits(lo, p float64) (floor, ceiling float64) {
	if lo >= 0 || even(p) {
		return 0, math.Inf(1)
	}
	return math.Inf(-1), math.Inf(1)
}
