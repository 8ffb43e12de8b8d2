package graph

import "math"

// Kind names a function of one variable. A new smooth function takes a constant at the end of this list,
// a row in the table below, and its independent arithmetic in engine/replay/functions.go.
type Kind uint8

// The functions that Apply knows. The engines have rules of their own for Relu, Pow, Floor and Nearest.
const (
	Relu    Kind = iota // x for x >= 0, otherwise Param*x: leaky for a small Param, |x| for -1
	Tanh                // hyperbolic tangent
	Sigmoid             // 1 / (1 + exp(-x))
	Exp                 // e to the power x
	Log                 // natural logarithm
	Pow                 // x to the power Param; a fractional power needs x >= 0
	Sin                 // sine
	Cos                 // cosine
	Floor               // the greatest integer that is at most x
	Nearest             // the nearest integer; of two, the even one
	Erf                 // the error function
)

// Stairs reports whether the function rounds to whole numbers.
func (k Kind) Stairs() bool { return k == Floor || k == Nearest }

// functionError is the error that a runtime's function is allowed, in roundings.
// The greatest seen on onnxruntime are 3 for a sigmoid, and 9 for any other.
const functionError = 16

var reals, positives = Interval{math.Inf(-1), math.Inf(1)}, Interval{0, math.Inf(1)}

var functions = [...]Traits{
	Relu: {
		Name: "ReLU", Operator: "Relu", Domain: reals, Range: reals, RelativeError: 1,
		Value: func(x, p float64) float64 { return x * reluSlope(x, p) }, Slope: reluSlope, Chain: reluChain, Inflection: atZero,
	},
	Tanh: {
		Name: "tanh", Operator: "Tanh", Domain: reals, Range: Interval{-1, 1}, RelativeError: functionError, Saturation: 10,
		Value:        func(x, _ float64) float64 { return math.Tanh(x) },
		Slope:        func(x, _ float64) float64 { return 4 * sigmoidSlope(2*x, 0) },
		SlopeByValue: func(y float64) float64 { return 1 - y*y },
		Chain:        func(b *Builder, _, y, dx ID, _ float64) ID { return b.Binary(Mul, dx, b.lessSquare(1, y)) },
		Convex:       belowZero, Inflection: atZero, Inverse: math.Atanh,
	},
	Sigmoid: {
		Name: "sigmoid", Operator: "Sigmoid", Domain: reals, Range: Interval{0, 1}, AbsoluteError: 8, Saturation: 18,
		Value: func(x, _ float64) float64 { return 1 / (1 + math.Exp(-x)) }, Slope: sigmoidSlope,
		SlopeByValue: func(y float64) float64 { return y * (1 - y) },
		Chain: func(b *Builder, _, y, dx ID, _ float64) ID {
			return b.Binary(Mul, dx, b.lessSquare(0.25, b.Binary(Sub, y, b.Const(0.5))))
		},
		Convex: belowZero, Inflection: atZero, Inverse: func(y float64) float64 { return math.Log(y / (1 - y)) }, Y0: 0.5,
	},
	Exp: {
		Name: "exp", Operator: "Exp", Domain: reals, Range: positives, RelativeError: functionError,
		Value:  func(x, _ float64) float64 { return math.Exp(x) },
		Slope:  func(x, _ float64) float64 { return math.Exp(x) },
		Chain:  func(b *Builder, _, y, dx ID, _ float64) ID { return b.Binary(Mul, dx, y) },
		Convex: func(_, _ float64) bool { return true }, Inflection: never, Inverse: math.Log, Y0: 1,
	},
	Log: {
		Name: "log", Operator: "Log", Domain: positives, Range: reals, RelativeError: functionError, Scale: 1,
		Value:  func(x, _ float64) float64 { return math.Log(x) },
		Slope:  func(x, _ float64) float64 { return 1 / x },
		Chain:  func(b *Builder, x, _, dx ID, _ float64) ID { return b.Binary(Div, dx, x) },
		Convex: belowZero, Inflection: never, Inverse: math.Exp, X0: 1,
	},
	Pow: {
		Name: "power", Domain: reals, Range: reals, RelativeError: functionError,
		Value: math.Pow, Slope: powerSlope, Chain: powerChain, Convex: powerConvex, Inflection: atZero,
	},
	Sin: {
		Name: "sin", Operator: "Sin", Domain: reals, Range: Interval{-1, 1}, AbsoluteError: functionError, Scale: 1,
		Value:  func(x, _ float64) float64 { return math.Sin(x) },
		Slope:  func(x, _ float64) float64 { return math.Cos(x) },
		Chain:  func(b *Builder, x, _, dx ID, _ float64) ID { return b.Binary(Mul, dx, b.Apply(Func{Kind: Cos}, x)) },
		Convex: func(x, _ float64) bool { return math.Sin(x) < 0 }, Inflection: everyHalfTurn(0), Period: 7, Lipschitz: 1,
	},
	Cos: {
		Name: "cos", Operator: "Cos", Domain: reals, Range: Interval{-1, 1}, AbsoluteError: functionError, Scale: 1,
		Value: func(x, _ float64) float64 { return math.Cos(x) },
		Slope: func(x, _ float64) float64 { return -math.Sin(x) },
		Chain: func(b *Builder, x, _, dx ID, _ float64) ID {
			return b.Binary(Mul, b.Binary(Mul, dx, b.Const(-1)), b.Apply(Func{Kind: Sin}, x))
		},
		Convex: func(x, _ float64) bool { return math.Cos(x) < 0 }, Inflection: everyHalfTurn(0.5), Period: 7, Lipschitz: 1,
	},
	Floor: {
		Name: "floor", Operator: "Floor", Domain: reals, Range: reals, RelativeError: functionError,
		Value: func(x, _ float64) float64 { return math.Floor(x) }, Slope: flat,
	},
	Nearest: {
		Name: "round", Operator: "Round", Domain: reals, Range: reals, RelativeError: functionError,
		Value: func(x, _ float64) float64 { return math.RoundToEven(x) }, Slope: flat,
	},
	Erf: {
		// The absolute error is for runtimes that take erf as 1 less something. onnxruntime errs by under 2 roundings of either kind.
		Name: "erf", Operator: "Erf", Domain: reals, Range: Interval{-1, 1}, RelativeError: functionError / 2, AbsoluteError: functionError / 2,
		Value: func(x, _ float64) float64 { return math.Erf(x) },
		Slope: func(x, _ float64) float64 { return 2 / math.SqrtPi * math.Exp(-x*x) },
		Chain: erfChain, Convex: belowZero, Inflection: atZero, Inverse: math.Erfinv,
	},
}

func belowZero(x, _ float64) bool { return x < 0 }
func flat(_, _ float64) float64   { return 0 }
func never(float64) float64       { return math.Inf(1) }

func atZero(x float64) float64 {
	if x < 0 {
		return 0
	}
	return math.Inf(1)
}

func everyHalfTurn(phase float64) func(float64) float64 {
	return func(x float64) float64 {
		turn := math.Floor(x/math.Pi-phase) + phase
		for turn*math.Pi <= x {
			turn++
		}
		return turn * math.Pi
	}
}

func reluSlope(x, leak float64) float64 {
	if x < 0 {
		return leak
	}
	return 1
}

func reluChain(b *Builder, x, _, dx ID, leak float64) ID {
	if leak == 0 {
		return b.Select(x, dx, b.Const(0))
	}
	return b.Select(x, dx, b.Binary(Mul, dx, b.Const(leak)))
}

func sigmoidSlope(x, _ float64) float64 {
	e := math.Exp(-math.Abs(x))
	return e / ((1 + e) * (1 + e))
}

// lessSquare returns top - a², which must not be negative. The ReLU changes nothing, but lets sign analysis see that.
func (b *Builder) lessSquare(top float64, a ID) ID {
	return b.Apply(Func{}, b.Binary(Sub, b.Const(top), b.Apply(Func{Kind: Pow, Param: 2}, a)))
}

// erfChain rounds its constant factor, by far less than the error that every bound on Exp allows.
func erfChain(b *Builder, x, _, dx ID, _ float64) ID {
	bell := b.Apply(Func{Kind: Exp}, b.Binary(Mul, b.Apply(Func{Kind: Pow, Param: 2}, x), b.Const(-1)))
	return b.Binary(Mul, b.Binary(Mul, dx, b.Const(2/math.SqrtPi)), bell)
}

func powerSlope(x, p float64) float64 {
	if p == 0 {
		return 0
	}
	return p * math.Pow(x, p-1)
}

func powerChain(b *Builder, x, y, dx ID, p float64) ID {
	scaled := b.Binary(Mul, dx, b.Const(p))
	switch {
	case p == 0 || p == 1:
		return b.Binary(Mul, scaled, b.Const(1))
	case p == 2:
		return b.Binary(Mul, scaled, x)
	case p == math.Floor(p) && math.Abs(p) < 1<<52:
		return b.Binary(Mul, scaled, b.Apply(Func{Kind: Pow, Param: p - 1}, x))
	}
	return b.Binary(Mul, scaled, b.Binary(Div, y, x)) // p-1 may not be a float64
}

func powerConvex(x, p float64) bool {
	if x < 0 {
		return math.Mod(p, 2) == 0
	}
	return p <= 0 || p >= 1
}
