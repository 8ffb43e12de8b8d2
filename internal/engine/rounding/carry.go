package rounding

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A carrier propagates error bounds through the nodes, by each node's Lipschitz constant on the box.
type carrier struct {
	*graph.Graph
	nodes  []specialise.NodeSurvey
	errors [][]float64 // nil until needed for an input or a constant
}

func (c carrier) of(id graph.ID) []float64 {
	if c.errors[id] == nil {
		c.errors[id] = make([]float64, c.Nodes[id].Size)
	}
	return c.errors[id]
}

func (c carrier) size(id graph.ID, i int) float64 { return max(-c.nodes[id].Lo[i], c.nodes[id].Hi[i]) }

func (c carrier) carry(id graph.ID) {
	node, known := &c.Nodes[id], c.nodes[id]
	if node.Op == graph.Input || node.Op == graph.Const {
		return
	}
	errors := c.passedOn(node)
	c.errors[id] = errors
	for i, e := range errors {
		e *= 1 + 0x1p-20
		if known.Noise != nil {
			e += known.Noise[i]
		}
		// The real value and the runtime's both lie in the node's enclosure, so its width bounds the error too.
		errors[i] = (known.Hi[i] - known.Lo[i]) * (1 + round.Unit)
		if e < errors[i] {
			errors[i] = e
		}
	}
}

// passedOn bounds the errors that a node inherits from its arguments.
func (c carrier) passedOn(node *graph.Node) []float64 {
	if node.Op == graph.Gather {
		return graph.Gathered(node.Args, node.Index, c.of)
	}
	errors := make([]float64, node.Size)
	if d := node.Dims; c.IsDense(node) {
		simd.MulAddAbs(simd.Dense(errors, d.M, d.N), simd.Dense(c.of(node.Args[0]), d.M, d.K), simd.Dense(c.Nodes[node.Args[1]].Data, d.K, d.N), nil)
		return errors
	}
	for i := range errors {
		errors[i] = c.element(node, i)
	}
	return errors
}

func (c carrier) times(a graph.ID, i int, b graph.ID, j int) float64 {
	return c.of(a)[i]*c.size(b, j) + c.size(a, i)*c.of(b)[j]
}

func (c carrier) element(node *graph.Node, i int) (sum float64) {
	a := node.Args[0]
	arg := func(k int) float64 { return c.of(node.Args[k])[i] }
	switch node.Op {
	case graph.Sum:
		for _, e := range c.of(a)[i*node.Width:][:node.Width] {
			sum += e
		}
		return sum
	case graph.MatMul:
		d := node.Dims
		for k := range d.K {
			sum += c.times(a, i/d.N*d.K+k, node.Args[1], (i/(d.M*d.N)*d.K+k)*d.N+i%d.N)
		}
		return sum
	case graph.Softmax:
		return slices.Max(c.of(a)[i/node.Width*node.Width:][:node.Width]) / 2
	case graph.Add, graph.Sub:
		return arg(0) + arg(1)
	case graph.Mul:
		return c.times(a, i, node.Args[1], i)
	case graph.Div:
		least := max(c.nodes[node.Args[1]].Lo[i], -c.nodes[node.Args[1]].Hi[i], 0)
		return (arg(0) + c.size(a, i)*arg(1)/least) / least
	case graph.Max, graph.Min:
		return max(arg(0), arg(1))
	case graph.Select:
		if arg(0) == 0 || c.nodes[a].Lo[i] >= 0 || c.nodes[a].Hi[i] < 0 {
			return max(arg(1), arg(2))
		}
	case graph.Apply:
		return through(node.Func, c.nodes[a].Lo[i], c.nodes[a].Hi[i], arg(0))
	case graph.Round, graph.Noise, graph.Logits:
		return arg(0)
	case graph.Forest:
		if slices.Max(c.of(a)) == 0 {
			return 0
		}
	case graph.Input, graph.Const, graph.Gather:
	}
	return math.Inf(1)
}

// through bounds how far f moves between two arguments in [lo, hi] that are at most e apart.
func through(f graph.Func, lo, hi, e float64) float64 {
	t := f.Kind.Traits()
	switch {
	case e == 0:
		return 0
	case f.Kind.Stairs():
		return e + 1
	case lo <= t.Domain.Lo || hi >= t.Domain.Hi, f.Kind == graph.Pow && f.Param < 1 && lo <= 0 && hi >= 0:
		return math.Inf(1)
	case t.Lipschitz > 0:
		return e * t.Lipschitz
	}
	// The slope is greatest at an end or at an inflection point.
	steepest := math.Abs(t.Slope(lo, f.Param))
	for z := lo; z < hi; {
		z = min(t.Inflection(z), hi)
		steepest = max(steepest, math.Abs(t.Slope(z, f.Param)))
	}
	return e * (steepest + 0x1p-40) // the constant covers a slope that underflows
}
