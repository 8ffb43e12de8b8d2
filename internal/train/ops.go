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
	case n.Op == graph.Apply:
		value := n.Func.Kind.Traits().Value
		for k, x := range a {
			out[k] = value(x, n.Func.Param)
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
	case n.Op == graph.Apply:
		t := n.Func.Kind.Traits()
		for k, x := range args[0] {
			if t.SlopeByValue != nil {
				into[0][k] += grad[k] * t.SlopeByValue(out[k])
			} else {
				into[0][k] += grad[k] * t.Slope(x, n.Func.Param)
			}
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

// element returns element k of an elementwise operation, and its slope in each argument. An unknown operation gives NaN.
func element(n *graph.Node, args *[3][]float64, k int) (float64, [3]float64) {
	a, chosen := args[0][k], 1
	switch n.Op {
	case graph.Sub:
		return a - args[1][k], [3]float64{1, -1}
	case graph.Mul:
		return a * args[1][k], [3]float64{args[1][k], a}
	case graph.Div:
		b := args[1][k]
		return a / b, [3]float64{1 / b, -a / (b * b)}
	case graph.Max, graph.Min:
		if n.Op == graph.Max && a >= args[1][k] || n.Op == graph.Min && a <= args[1][k] {
			chosen = 0
		}
	case graph.Select:
		if a < 0 {
			chosen = 2
		}
	case graph.Round, graph.Noise, graph.Logits:
		chosen = 0
	case graph.Input, graph.Const, graph.Gather, graph.MatMul, graph.Sum, graph.Softmax, graph.Add, graph.Apply, graph.Forest:
		fallthrough // the callers deal with these
	default:
		return math.NaN(), [3]float64{math.NaN()}
	}
	var slopes [3]float64
	slopes[chosen] = 1
	return args[chosen][k], slopes
}
