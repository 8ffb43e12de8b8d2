package random

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Step applies one operation to two vectors of the same even length. Outside Partial, it is defined for all their values.
type Step struct {
	Name  string
	Build func(b *graph.Builder, x, y graph.ID) graph.ID
}

// Continuous are the steps that are piecewise linear and have no jumps.
var Continuous = []Step{
	apply("relu", graph.Relu, 0), apply("leaky", graph.Relu, 0.125), apply("abs", graph.Relu, -1), apply("concave", graph.Relu, 3),
	binary("add", graph.Add), binary("sub", graph.Sub), binary("max", graph.Max), binary("min", graph.Min),
	{"sum", func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Sum(b.Concat(x, y), 2) }},
	{"gather", func(b *graph.Builder, x, y graph.ID) graph.ID {
		return b.Gather([]int32{3, 0, 0, int32(2 * b.Size(x))}, x, y, b.Const(0.75))
	}},
	{"scale", func(b *graph.Builder, x, _ graph.ID) graph.ID {
		return b.Binary(graph.Div, b.Binary(graph.Mul, x, b.Const(1e-9)), b.Const(-3e-9))
	}},
}

// Piecewise are the steps that an exact solver for linear arithmetic can judge.
var Piecewise = slices.Concat(Continuous, []Step{
	apply("floor", graph.Floor, 0),
	{"select", func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Select(b.Binary(graph.Add, x, y), x, y) }},
	{"trees", func(b *graph.Builder, x, _ graph.ID) graph.ID { return New(int(x)).Ensemble(b, x, 2, 2, b.Size(x)) }},
	{"switch", func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Select(b.Slice(y, 0, 1), x, b.Const(0.5)) }},
})

// All has a step for every operation and function of a graph.
var All = slices.Concat(Piecewise, []Step{
	apply("tanh", graph.Tanh, 0), apply("sigmoid", graph.Sigmoid, 0), apply("sin", graph.Sin, 0), apply("cos", graph.Cos, 0),
	apply("square", graph.Pow, 2), apply("cube", graph.Pow, 3), binary("mul", graph.Mul),
	onPositive("log", graph.Log, 0), onPositive("root", graph.Pow, 0.5), onPositive("inverse square", graph.Pow, -2),
	{"exp", func(b *graph.Builder, x, _ graph.ID) graph.ID {
		return b.Apply(graph.Func{Kind: graph.Exp}, b.Binary(graph.Min, x, b.Const(2)))
	}},
	{"div", func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Binary(graph.Div, x, positive(b, y)) }},
	{"mean", func(b *graph.Builder, x, _ graph.ID) graph.ID {
		weights := positive(b, x)
		shares := b.Binary(graph.Div, weights, b.Sum(weights, b.Size(x)))
		return b.Dense(shares, []float64{1, -2, 4, 8}[:b.Size(x)], []float64{0})
	}},
	{"softmax", func(b *graph.Builder, x, _ graph.ID) graph.ID { return b.Softmax(x, b.Size(x)) }},
	{"matmul", func(b *graph.Builder, x, y graph.ID) graph.ID {
		return b.MatMul(x, y, graph.Dims{Batch: b.Size(x) / 2, M: 1, K: 2, N: 1})
	}},
}, laterFunctions())

// laterFunctions has a step for each function after Floor, with its argument clipped to well within its domain.
func laterFunctions() (steps []Step) {
	for kind := graph.Floor + 1; kind.Known(); kind++ {
		t := kind.Traits()
		steps = append(steps, Step{t.Name, func(b *graph.Builder, x, _ graph.ID) graph.ID {
			x = b.Binary(graph.Max, x, b.Const(max(t.Domain.Lo+0.125, -4)))
			return b.Apply(graph.Func{Kind: kind}, b.Binary(graph.Min, x, b.Const(min(t.Domain.Hi-0.125, 4))))
		}})
	}
	return steps
}

// Partial has steps that are undefined, or overflow, at some values.
var Partial = slices.Concat(Piecewise, []Step{
	binary("any div", graph.Div), apply("any log", graph.Log, 0), apply("any root", graph.Pow, 0.5), apply("any exp", graph.Exp, 0),
})

func apply(name string, kind graph.Kind, param float64) Step {
	return Step{name, func(b *graph.Builder, x, _ graph.ID) graph.ID {
		return b.Apply(graph.Func{Kind: kind, Param: param}, x)
	}}
}

func binary(name string, op graph.Op) Step {
	return Step{name, func(b *graph.Builder, x, y graph.ID) graph.ID { return b.Binary(op, x, y) }}
}

func positive(b *graph.Builder, x graph.ID) graph.ID {
	return b.Binary(graph.Add, b.Apply(graph.Func{}, x), b.Const(0.5))
}

func onPositive(name string, kind graph.Kind, param float64) Step {
	return Step{name, func(b *graph.Builder, x, y graph.ID) graph.ID {
		return apply(name, kind, param).Build(b, positive(b, x), y)
	}}
}
