package graph

import "math"

// Func is a function of one variable. Its zero value is the plain ReLU.
type Func struct {
	Kind  Kind
	Param float64
}

// Interval holds the real numbers from Lo to Hi.
type Interval struct{ Lo, Hi float64 }

// Traits describes a function of one variable x, with the parameter p. The ONNX reader and writer, both engines,
// the graph passes and the trainer work from it. Package replay has arithmetic of its own, and is tested against it.
type Traits struct {
	Name     string // in messages and SMT-LIB comments
	Operator string // in ONNX; empty if that takes more than x

	// Domain is open. Range is closed, and is rounded outward. Only Pow is undefined at some points of its domain.
	Domain, Range Interval
	// Value and Slope, the derivative, must be correct to within 2^-42 of their magnitude plus Scale.
	Value, Slope func(x, p float64) float64
	Scale        float64
	// SlopeByValue, if set, is a faster and less exact derivative for training, in terms of the value y.
	SlopeByValue func(y float64) float64
	// Chain builds the derivative of y = f(x) from that of x. It is nil if the function jumps.
	Chain func(b *Builder, x, y, dx ID, p float64) ID

	// Convex tells the convex pieces from the concave ones. Inflection returns the end of the piece above x.
	Convex     func(x, p float64) bool
	Inflection func(x float64) float64
	// A periodic function gives upper bounds on its period and on the magnitude of its slope.
	Period, Lipschitz float64
	// A strictly increasing function gives its inverse, which may be rough, and a point (X0, Y0) that is exactly on it.
	Inverse func(y float64) float64
	X0, Y0  float64

	// A runtime's result may be off by this many roundings of its own magnitude, and of 1.
	RelativeError, AbsoluteError int
	// Saturation, if it is not zero, is the argument from which a float32 runtime returns exactly 1.
	Saturation float64
}

// Increasing reports whether the function is smooth and strictly increasing.
func (t *Traits) Increasing() bool { return t.Inverse != nil }

// unknown stands for a kind that has no row. Its domain is empty, so nothing can be proved about it.
var unknown = Traits{Name: "unknown function", Value: notANumber, Slope: notANumber}

func notANumber(_, _ float64) float64 { return math.NaN() }

// Known reports whether k has a row in the table of functions.
func (k Kind) Known() bool { return int(k) < len(functions) && functions[k].Name != "" }

// Traits returns the description of k, which the caller must not change.
func (k Kind) Traits() *Traits {
	if !k.Known() {
		return &unknown
	}
	return &functions[k]
}
