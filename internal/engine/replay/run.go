// Package replay evaluates a graph as it was loaded, and checks witnesses on it. It shares no arithmetic with the engines, so
// that one bug cannot fool both.
//
// One interpreter runs in several arithmetics. Real arithmetic is enclosed by intervals of float64 and, where those are too
// wide, of rationals, which are exact until a transcendental function is met. A runtime's rounding is enclosed by wider
// intervals and, where those are too wide, by affine arithmetic.
package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// arithmetic is one way to compute with real numbers, each held as a T.
// An undefined value spoils only the elements that are computed from it.
type arithmetic[T any] interface {
	Number(v float64) T
	Binary(op graph.Op, a, b T) T
	Choose(test, then, otherwise T) T
	// Compare returns the least and the greatest sign that a - v may have. Either covers both of its arguments.
	Compare(a T, v float64) (least, greatest int, defined bool)
	Either(a, b T) T
	Apply(f graph.Func, a T) T
	// Weigh sets out to the product of row and a len(row)×len(out) matrix.
	Weigh(out, row []T, weights []float64)
}

// A rounder is an arithmetic that heeds the formats of nodes.
type rounder[T any] interface {
	// Round changes the exact results of n into a runtime's.
	Round(in *interpreter[T], n *graph.Node, out []T)
}

type interpreter[T any] struct {
	arithmetic[T]
	graph  *graph.Graph
	values [][]T
}

// run returns the outputs of g at x, or nil if x has the wrong length.
func run[T any](ar arithmetic[T], g *graph.Graph, x []float64) []T {
	if len(x) != g.Inputs() {
		return nil
	}
	return runOn(ar, g, numbers(ar, x))
}

func runOn[T any](ar arithmetic[T], g *graph.Graph, x []T) []T {
	in := interpreter[T]{ar, g, make([][]T, len(g.Nodes))}
	in.values[0] = x
	rounds, _ := ar.(rounder[T])
	for id := range g.Nodes {
		if n := &g.Nodes[id]; n.Op != graph.Input && n.Op != graph.Const {
			in.values[id] = in.step(n)
			if rounds != nil && n.Size > 0 && n.Rounds() {
				rounds.Round(&in, n, in.values[id])
			}
		}
	}
	return in.value(g.Output)
}

func numbers[T any](ar arithmetic[T], data []float64) []T {
	out := make([]T, len(data))
	for i, v := range data {
		out[i] = ar.Number(v)
	}
	return out
}

// value converts a constant on first use, which spares the weight matrices.
func (in *interpreter[T]) value(id graph.ID) []T {
	if in.values[id] == nil {
		in.values[id] = numbers(in.arithmetic, in.graph.Nodes[id].Data)
	}
	return in.values[id]
}

func (in *interpreter[T]) step(n *graph.Node) []T {
	out := make([]T, n.Size)
	if n.Size == 0 {
		return out
	}
	a := in.value(n.Args[0])
	switch n.Op {
	case graph.Round, graph.Noise, graph.Logits:
		copy(out, a)
	case graph.Gather:
		in.gather(out, n)
	case graph.MatMul:
		in.matMul(out, a, n.Args[1], n.Dims)
	case graph.Sum:
		for i := range out {
			out[i] = in.fold(graph.Add, a[i*n.Width:][:n.Width])
		}
	case graph.Softmax:
		for i := 0; i < len(out); i += n.Width {
			in.softmax(out[i:][:n.Width], a[i:][:n.Width])
		}
	case graph.Select:
		then, otherwise := in.value(n.Args[1]), in.value(n.Args[2])
		for i := range out {
			out[i] = in.Choose(a[i], then[i], otherwise[i])
		}
	case graph.Forest:
		in.forest(out, a, n.Trees)
	case graph.Apply:
		for i := range out {
			out[i] = in.Apply(n.Func, a[i])
		}
	case graph.Add, graph.Sub, graph.Mul, graph.Div, graph.Max, graph.Min:
		for i, b := range in.value(n.Args[1]) {
			out[i] = in.Binary(n.Op, a[i], b)
		}
	case graph.Input, graph.Const:
	default:
		return slices.Repeat([]T{in.Number(math.NaN())}, n.Size)
	}
	return out
}

func (in *interpreter[T]) gather(out []T, n *graph.Node) {
	all := in.value(n.Args[0])
	all = all[:len(all):len(all)]
	for _, arg := range n.Args[1:] {
		all = append(all, in.value(arg)...)
	}
	for i, from := range n.Index {
		out[i] = all[from]
	}
}

func (in *interpreter[T]) matMul(out, a []T, right graph.ID, d graph.Dims) {
	for r := range d.Batch * d.M {
		dst, row, matrix := out[r*d.N:][:d.N], a[r*d.K:][:d.K], r/d.M*d.K*d.N
		if in.graph.Nodes[right].Op == graph.Const {
			in.Weigh(dst, row, in.graph.Nodes[right].Data[matrix:][:d.K*d.N])
			continue
		}
		b := in.value(right)[matrix:]
		for j := range dst {
			dst[j] = in.Number(0)
			for k, v := range row {
				dst[j] = in.Binary(graph.Add, dst[j], in.Binary(graph.Mul, v, b[k*d.N+j]))
			}
		}
	}
}

func (in *interpreter[T]) fold(op graph.Op, run []T) T {
	total := run[0]
	for _, v := range run[1:] {
		total = in.Binary(op, total, v)
	}
	return total
}

// softmax subtracts the greatest element first, so that nothing overflows.
func (in *interpreter[T]) softmax(out, run []T) {
	greatest := in.fold(graph.Max, run)
	for i, v := range run {
		out[i] = in.Apply(graph.Func{Kind: graph.Exp}, in.Binary(graph.Sub, v, greatest))
	}
	total := in.fold(graph.Add, out)
	for i, v := range out {
		out[i] = in.Binary(graph.Div, v, total)
	}
}

// linear evaluates l on the inputs x and the outputs y.
func linear[T any](ar arithmetic[T], l query.Linear, x []float64, y []T) T {
	total := ar.Number(l.Const)
	for _, term := range l.Terms {
		var v T
		if term.Var < len(x) {
			v = ar.Number(x[term.Var])
		} else {
			v = y[term.Var-len(x)]
		}
		total = ar.Binary(graph.Add, total, ar.Binary(graph.Mul, ar.Number(term.Coef), v))
	}
	return total
}

// relu is max(a, 0) + slope*min(a, 0).
func relu[T any](ar arithmetic[T], a T, slope float64) T {
	zero := ar.Number(0)
	rising := ar.Binary(graph.Max, a, zero)
	if slope == 0 {
		return rising
	}
	return ar.Binary(graph.Add, rising, ar.Binary(graph.Mul, ar.Number(slope), ar.Binary(graph.Min, a, zero)))
}

// power raises a to p: by repeated squaring if p is whole, and otherwise by
// logarithms, which needs a > 0.
func power[T any](ar arithmetic[T], a T, p float64) T {
	const mostSquarings = 1 << 40
	if p < -mostSquarings || p > mostSquarings || p != float64(int64(p)) {
		logarithm := ar.Apply(graph.Func{Kind: graph.Log}, a)
		return ar.Apply(graph.Func{Kind: graph.Exp}, ar.Binary(graph.Mul, ar.Number(p), logarithm))
	}
	result := ar.Number(1)
	if p < 0 {
		a, p = ar.Binary(graph.Div, result, a), -p
	}
	for n := int64(p); n > 0; n /= 2 {
		if n%2 == 1 {
			result = ar.Binary(graph.Mul, result, a)
		}
		a = ar.Binary(graph.Mul, a, a)
	}
	return result
}
