package replay

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Eval returns the outputs of g at x, or nil if x has the wrong length. It computes each node in
// float64 and rounds it to its format, which is one of the ways in which a runtime may run it.
func Eval(g *graph.Graph, x []float64) []float64 {
	return run(floats[float64]{}, g, x)
}

// Eval32 is Eval with the input, the weights and every step rounded to float32.
func Eval32(g *graph.Graph, x []float64) []float64 {
	var y []float64
	for _, v := range run(floats[float32]{}, g, x) {
		y = append(y, float64(v))
	}
	return y
}

// floats is IEEE arithmetic. Products are converted explicitly, which keeps the
// compiler from fusing them into sums, so all processors round alike.
type floats[F float32 | float64] struct{}

func (floats[F]) Number(v float64) F { return F(v) }

func (floats[F]) Binary(op graph.Op, a, b F) F {
	switch op {
	case graph.Add:
		return a + b
	case graph.Sub:
		return a - b
	case graph.Mul:
		return F(a * b) //nolint:unconvert // rounds
	case graph.Div:
		return a / b
	case graph.Max:
		return max(a, b)
	case graph.Min:
		return min(a, b)
	case graph.Input, graph.Const, graph.Gather, graph.MatMul, graph.Sum, graph.Softmax,
		graph.Select, graph.Apply, graph.Round, graph.Noise, graph.Logits, graph.Forest:
	}
	return F(math.NaN())
}

func (floats[F]) Round(_ *interpreter[F], n *graph.Node, out []F) {
	for i := 0; n.Op != graph.Logits && i < len(out); i++ {
		out[i] = F(n.Format.Nearest(float64(out[i])))
	}
}

func (floats[F]) Choose(test, then, otherwise F) F {
	switch {
	case test >= 0:
		return then
	case test < 0:
		return otherwise
	}
	return test
}

func (floats[F]) Apply(f graph.Func, a F) F { return F(call(f, float64(a))) }

func (floats[F]) Weigh(out, row []F, weights []float64) {
	for k, a := range row {
		if a == 0 {
			continue
		}
		for j, w := range weights[k*len(out):][:len(out)] {
			out[j] += F(a * F(w)) //nolint:unconvert // rounds
		}
	}
}

func call(f graph.Func, x float64) float64 {
	switch {
	case f.Kind == graph.Relu && x < 0 && f.Param != 0:
		return f.Param * x
	case f.Kind == graph.Relu:
		return max(x, 0)
	case f.Kind == graph.Pow:
		return math.Pow(x, f.Param)
	case f.Kind == graph.Floor:
		return math.Floor(x)
	case f.Kind == graph.Nearest:
		return math.RoundToEven(x)
	}
	return smoothOf(f.Kind).rough(x)
}

// EvalWork estimates the work of evaluating g once.
func EvalWork(g *graph.Graph) resource.Work {
	operations := 0
	for _, node := range g.Nodes {
		if node.Op != graph.Const {
			operations += 100 + node.Size*max(1, node.Dims.K) + 40*len(node.Trees)
		}
	}
	return resource.Work(1 + operations/1000)
}
