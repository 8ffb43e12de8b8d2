package rewrite

import (
	"errors"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// ErrJumps says that the network may not be continuous along the input.
var ErrJumps = errors.New("the network may jump")

// flat stands for a slope that is zero everywhere, and jumps for one that may not exist.
const flat, jumps graph.ID = -1, -2

// Tangent returns a graph whose outputs are g's, followed by their slopes as one input moves at the given speed. This is
// forward-mode differentiation, in real arithmetic.
//
// At a kink the slope is that of the side where the test is at least zero. Along any segment this gives the true derivative
// almost everywhere, because both sides agree where a test stays at zero. So a bound on the slopes over a convex set bounds
// the difference between any two of its points.
func Tangent(g *graph.Graph, input int, speed float64) (*graph.Graph, error) {
	return tangent(g, input, speed, false)
}

func tangent(g *graph.Graph, input int, speed float64, onlySigns bool) (*graph.Graph, error) {
	d := deriver{Builder: graph.NewBuilder(g.Inputs()), onlySigns: onlySigns, value: make([]graph.ID, len(g.Nodes)), slope: make([]graph.ID, len(g.Nodes))}
	direction := make([]float64, g.Inputs())
	direction[input] = speed
	d.slope[0] = d.Const(direction...)
	for id := 1; id < len(g.Nodes); id++ {
		node := g.Nodes[id]
		d.value[id], d.slope[id] = d.Copy(node, d.value), flat
		if !slices.ContainsFunc(node.Args, func(a graph.ID) bool { return d.slope[a] != flat }) {
			continue
		}
		slope := d.derive(node, d.value[id])
		if slope == jumps {
			return nil, ErrJumps
		}
		if data, constant := d.Constant(slope); !constant || slices.ContainsFunc(data, func(v float64) bool { return v != 0 }) {
			d.slope[id] = slope
		}
	}
	return d.Finish(d.Concat(d.value[g.Output], d.slopeOf(g.Output)))
}

// A deriver has, for each node of the original graph, its value and its slope in the new one.
type deriver struct {
	*graph.Builder
	value, slope []graph.ID
	onlySigns    bool
}

func (d deriver) slopeOf(a graph.ID) graph.ID {
	if d.slope[a] == flat {
		return d.Fill(d.Size(d.value[a]), 0)
	}
	return d.slope[a]
}

func (d deriver) mul(a, b graph.ID) graph.ID { return d.Binary(graph.Mul, a, b) }
func (d deriver) sub(a, b graph.ID) graph.ID { return d.Binary(graph.Sub, a, b) }

// derive returns the slope of a node whose value is y, and one of whose arguments is not flat.
func (d deriver) derive(node graph.Node, y graph.ID) graph.ID {
	var x, dx []graph.ID
	for _, a := range node.Args {
		x, dx = append(x, d.value[a]), append(dx, d.slopeOf(a))
	}
	switch node.Op {
	case graph.Gather:
		return d.Gather(node.Index, dx...)
	case graph.Sum:
		return d.Sum(dx[0], node.Width)
	case graph.Add, graph.Sub:
		return d.Binary(node.Op, dx[0], dx[1])
	case graph.MatMul:
		return d.product(node, func(a, b graph.ID) graph.ID { return d.MatMul(a, b, node.Dims) })
	case graph.Mul:
		return d.product(node, d.mul)
	case graph.Div:
		if d.slope[node.Args[1]] != flat {
			dx[0] = d.sub(dx[0], d.mul(y, dx[1]))
		}
		return d.Binary(graph.Div, dx[0], x[1])
	case graph.Max:
		return d.Select(d.sub(x[0], x[1]), dx[0], dx[1])
	case graph.Min:
		return d.Select(d.sub(x[0], x[1]), dx[1], dx[0])
	case graph.Select:
		if d.slope[node.Args[0]] == flat {
			return d.Select(x[0], dx[1], dx[2])
		}
	case graph.Softmax:
		run := make([]int32, node.Size)
		for i := range run {
			run[i] = int32(i / node.Width)
		}
		return d.mul(y, d.sub(dx[0], d.Gather(run, d.Sum(d.mul(y, dx[0]), node.Width))))
	case graph.Apply:
		if chain := node.Func.Kind.Traits().Chain; chain != nil {
			return chain(d.Builder, x[0], y, dx[0], node.Func.Param)
		}
	case graph.Round:
		if d.onlySigns {
			return dx[0]
		}
	case graph.Forest:
		if d.onlySigns {
			return d.steps(node, dx[0])
		}
	case graph.Input, graph.Const, graph.Noise, graph.Logits:
	}
	return jumps
}

func (d deriver) product(node graph.Node, times func(a, b graph.ID) graph.ID) graph.ID {
	a, b := node.Args[0], node.Args[1]
	switch {
	case d.slope[b] == flat:
		return times(d.slope[a], d.value[b])
	case d.slope[a] == flat:
		return times(d.value[a], d.slope[b])
	}
	return d.Binary(graph.Add, times(d.slope[a], d.value[b]), times(d.value[a], d.slope[b]))
}
