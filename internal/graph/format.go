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

var formats = [...]struct {
	name            string
	bits            int // of the significand
	least, greatest float64
}{
	Real:     {"real", 0, 0, math.Inf(1)},
	Float16:  {"float16", 11, 0x1p-14, 65504},
	BFloat16: {"bfloat16", 8, 0x1p-126, 0x1.fep127},
	Float32:  {"float32", 24, 0x1p-126, math.MaxFloat32},
	Float64:  {"float64", 53, 0x1p-1022, math.MaxFloat64},
	Int64:    {"int64", 0, 0, 0x1.fffffffffffffp62},
}

func (f Format) String() string { return formats[f].name }

// Unit bounds the relative error of one rounding.
func (f Format) Unit() float64 {
	if formats[f].bits == 0 {
		return 0
	}
	return math.Ldexp(1, -formats[f].bits)
}

// Least is the least normal number. A runtime may flush anything smaller to zero.
func (f Format) Least() float64 { return formats[f].least }

// Greatest is the magnitude past which a result overflows.
func (f Format) Greatest() float64 { return formats[f].greatest }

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
		step := math.Ldexp(1, exponent-formats[f].bits)
		v = math.RoundToEven(v/step) * step
	case Real, Float64, Int64:
	}
	if math.Abs(v) > f.Greatest() {
		return math.Copysign(math.Inf(1), v)
	}
	return v
}

// Underflow is how far a logit may lie below the greatest before its softmax loses digits.
func (f Format) Underflow() float64 { return -math.Log(f.Least()) }

// The errors that are allowed to a runtime's functions, in units of one rounding. On onnxruntime
// the greatest that we have seen are 3 for a sigmoid, and 9 for any other.
const (
	sigmoidUnits  = 8
	functionUnits = 16
)

// Error says how far a runtime's result may be from the exact result y of the same operands:
// by relative*|y| + absolute. The terms of a sum, and a fused addend, bring more; see [Node.Extra].
func (n *Node) Error() (relative, absolute float64) {
	f := n.Format
	switch {
	case f.Unit() == 0 || n.Op == MatMul || n.Op == Sum || n.Op == Noise:
		return 0, 0
	case n.Op == Softmax:
		return f.Gamma(int(f.Underflow()) + n.Width + 2*functionUnits), 4 * f.Least()
	case n.Op == Logits:
		return 0, f.Gamma(int(f.Underflow()) + 2*functionUnits)
	case n.Op == Mul || n.Op == Div:
		return f.Gamma(1 + n.Extra), 0
	case n.Op != Apply || n.Func.Kind == Relu:
		return f.Gamma(1), 0
	case n.Func.Kind == Sigmoid:
		return 0, f.Gamma(sigmoidUnits)
	case n.Func.Kind == Sin || n.Func.Kind == Cos:
		return 0, f.Gamma(functionUnits)
	}
	return f.Gamma(functionUnits), 0
}

// Saturation is the argument from which a runtime's sigmoid or tanh is exactly 1. It is +Inf for any other node.
func (n *Node) Saturation() float64 {
	if n.Op != Apply || n.Func.Kind != Sigmoid && n.Func.Kind != Tanh {
		return math.Inf(1)
	}
	at := 10.0
	if n.Func.Kind == Sigmoid {
		at = 18
	}
	if n.Format == Float64 {
		return 2.5 * at
	}
	return at
}
