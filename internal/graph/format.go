package graph

import "math"

// Format is a type in which a runtime holds a node's result.
type Format uint8

// The formats. Real is exact, and Int64 is exact until it overflows.
const (
	Real Format = iota
	Float16
	BFloat16
	Float32
	Float64
	Int64
)

type formatLimits struct {
	name                  string
	unit, least, greatest float64
}

var formats = [...]formatLimits{
	Real:     {"real", 0, 0, math.Inf(1)},
	Float16:  {"float16", 0x1p-11, 0x1p-14, 65504},
	BFloat16: {"bfloat16", 0x1p-8, 0x1p-126, 0x1.fep127},
	Float32:  {"float32", 0x1p-24, 0x1p-126, math.MaxFloat32},
	Float64:  {"float64", 0x1p-53, 0x1p-1022, math.MaxFloat64},
	Int64:    {"int64", 0, 0, 0x1.fffffffffffffp62},
	// The last row stands for any other format. No number fits it, so every result counts as an overflow.
	{"unknown format", 0, 0, math.NaN()},
}

func (f Format) limits() *formatLimits { return &formats[min(int(f), len(formats)-1)] }

func (f Format) String() string { return f.limits().name }

// Unit bounds the relative error of one rounding.
func (f Format) Unit() float64 { return f.limits().unit }

// Least is the least normal number. A runtime may flush anything smaller to zero.
func (f Format) Least() float64 { return f.limits().least }

// Greatest is the magnitude past which a result overflows.
func (f Format) Greatest() float64 { return f.limits().greatest }

// Gamma bounds the relative error of n roundings in a row.
func (f Format) Gamma(n int) float64 {
	return math.Expm1(float64(n)*f.Unit()) * (1 + 0x1p-40)
}

// Nearest rounds v to the format, with ties to even. An overflow gives an infinity.
func (f Format) Nearest(v float64) float64 {
	switch f {
	case Float32:
		return float64(float32(v))
	case Float16, BFloat16:
		_, exponent := math.Frexp(max(math.Abs(v), f.Least()))
		step := math.Ldexp(f.Unit(), exponent)
		v = math.RoundToEven(v/step) * step
	case Real, Float64, Int64:
	default:
		return math.NaN()
	}
	if math.Abs(v) > f.Greatest() {
		return math.Copysign(math.Inf(1), v)
	}
	return v
}

// Underflow is how far a logit may lie below the greatest before its softmax loses digits.
func (f Format) Underflow() float64 { return -math.Log(f.Least()) }

// Error bounds how far a runtime's result may be from the exact result y of the same operands, by
// relative*|y| + absolute. The terms of a sum and a fused addend add to that; see [Node.Extra].
func (n *Node) Error() (relative, absolute float64) {
	f := n.Format
	if f.Unit() == 0 {
		return 0, 0
	}
	switch n.Op {
	case MatMul, Sum, Noise:
		return 0, 0
	case Softmax:
		return f.Gamma(int(f.Underflow()) + n.Width + 2*functionError), 4 * f.Least()
	case Logits:
		return 0, f.Gamma(int(f.Underflow()) + 2*functionError)
	case Mul, Div:
		return f.Gamma(1 + n.Extra), 0
	case Apply:
		return f.Gamma(n.Func.Kind.Traits().RelativeError), f.Gamma(n.Func.Kind.Traits().AbsoluteError)
	case Input, Const, Gather, Add, Sub, Max, Min, Select, Round, Forest:
		return f.Gamma(1), 0
	}
	return math.NaN(), math.NaN()
}

// Saturation is the argument from which a runtime's function is exactly 1. It is +Inf if there is none.
func (n *Node) Saturation() float64 {
	switch at := n.Func.Kind.Traits().Saturation; {
	case n.Op != Apply || at == 0:
		return math.Inf(1)
	case n.Format == Float64:
		return 2.5 * at
	default:
		return at
	}
}
