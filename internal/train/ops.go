package train

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// evaluate computes one example's result of any operation but a product or a gather.
func evaluate(n *graph.Node, out []float64, args [3][]float64) {
	a, b := args[0], args[1]
	switch {
	case n.Op == graph.Add:
		for k := range out {
			out[k] = a[k] + b[k]
		}
	case n.Op == graph.Apply && n.Func.Kind == graph.Relu:
		for k, x := range a {
			out[k] = x * reluSlope(x, n.Func.Param)
		}
	case n.Op == graph.Sum:
		clear(out)
		for k, x := range a {
			out[k/n.Width] += x
		}
	case n.Op == graph.Softmax:
		for k := 0; k < len(a); k += n.Width {
			softmax(out[k:k+n.Width], a[k:k+n.Width])
		}
	default:
		for k := range out {
			out[k], _ = element(n, &args, k)
		}
	}
}

// differentiate adds one example's gradient of the result to those of the arguments that keep one.
func differentiate(n *graph.Node, out, grad []float64, args, into [3][]float64) {
	switch {
	case n.Op == graph.Add:
		for _, to := range into {
			if to != nil {
				simd.Axpy(to, 1, grad)
			}
		}
	case n.Op == graph.Apply && n.Func.Kind == graph.Relu:
		for k, x := range args[0] {
			into[0][k] += grad[k] * reluSlope(x, n.Func.Param)
		}
	case n.Op == graph.Sum:
		for k := range into[0] {
			into[0][k] += grad[k/n.Width]
		}
	case n.Op == graph.Softmax:
		for from := 0; from < len(out); from += n.Width {
			mean := simd.Dot(out[from:from+n.Width], grad[from:from+n.Width])
			for k := from; k < from+n.Width; k++ {
				into[0][k] += out[k] * (grad[k] - mean)
			}
		}
	default:
		for k := range out {
			_, slopes := element(n, &args, k)
			for which, to := range into {
				if to != nil {
					to[k] += grad[k] * slopes[which]
				}
			}
		}
	}
}

// reluSlope reads the sign bit, since a branch on it would be mispredicted half the time.
func reluSlope(x, leak float64) float64 {
	slopes := [2]float64{1, leak}
	return slopes[math.Float64bits(x)>>63]
}

// element returns element k of an elementwise operation, and its slope in each argument.
func element(n *graph.Node, args *[3][]float64, k int) (float64, [3]float64) {
	a := args[0][k]
	if n.Op == graph.Apply {
		y, slope := function(n.Func, a)
		return y, [3]float64{slope}
	}
	b := args[1][k]
	switch {
	case n.Op == graph.Sub:
		return a - b, [3]float64{1, -1}
	case n.Op == graph.Mul:
		return a * b, [3]float64{b, a}
	case n.Op == graph.Div:
		return a / b, [3]float64{1 / b, -a / (b * b)}
	case n.Op == graph.Select && a < 0:
		return args[2][k], [3]float64{0, 0, 1}
	case n.Op == graph.Max && a >= b, n.Op == graph.Min && a <= b:
		return a, [3]float64{1, 0}
	}
	return b, [3]float64{0, 1}
}

// function returns the value and the slope of any function but ReLU.
func function(f graph.Func, x float64) (y, slope float64) {
	switch f.Kind {
	case graph.Tanh:
		y = math.Tanh(x)
		return y, 1 - y*y
	case graph.Sigmoid:
		y = sigmoid(x)
		return y, y * (1 - y)
	case graph.Exp:
		y = math.Exp(x)
		return y, y
	case graph.Log:
		return math.Log(x), 1 / x
	case graph.Pow:
		return math.Pow(x, f.Param), f.Param * math.Pow(x, f.Param-1)
	case graph.Sin:
		return math.Sincos(x)
	case graph.Cos:
		return math.Cos(x), -math.Sin(x)
	}
	return math.Floor(x), 0
}
