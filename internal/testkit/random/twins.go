package random

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// NewTwinTrial draws two runs in one graph, whose inputs or weights differ a little, and a query about their difference.
// One network in four is convolutional.
func NewTwinTrial(seed int) Trial {
	s := New(seed)
	s.grain = pick(s, fine, fine, fine, fine, coarse, wild)
	one := s.small()
	n, b := one.Inputs(), graph.NewBuilder(2*one.Inputs())
	region := query.Region{Lo: s.Normal(n, 1)}
	region.Hi = slice.Map(region.Lo, func(lo float64) float64 { return lo + pick(s, 0.5, 1, 3, 3) })
	other, reach := one, pick(s, 1e-7, 1e-3, 0x1p-5, 0.125)
	if s.IntN(3) == 0 {
		other, reach = s.nearby(one), pick(s, 0, reach)
	}
	for range n {
		region.Lo, region.Hi = append(region.Lo, pick(s, -reach, -reach, 0)), append(region.Hi, pick(s, reach, reach, 0))
	}
	x := b.Slice(b.Input(), 0, n)
	g := Finish(b, b.Concat(b.Inline(one, x), b.Inline(other, b.Binary(graph.Add, x, b.Slice(b.Input(), n, 2*n)))))
	if s.IntN(5) == 0 {
		g = s.batched(n, s.activation())
	}
	region.Cases = []query.Case{s.apart(g, region)}
	return Trial{g, &query.Query{Inputs: g.Inputs(), Outputs: g.Outputs(), Regions: []query.Region{region}}}
}

func (s Source) activation() graph.Func {
	relu := graph.Func{}
	return pick(s, relu, relu, relu, relu, graph.Func{Param: 0.125}, graph.Func{Param: -1}, graph.Func{Param: 3},
		graph.Func{Kind: graph.Tanh}, graph.Func{Kind: graph.Sigmoid})
}

// small returns a network of three outputs.
func (s Source) small() *graph.Graph {
	switch inputs := 1 + s.IntN(3); s.IntN(8) {
	case 0:
		return s.Graph(All, inputs, 3)
	case 1, 2:
		return s.convolutional(s.activation())
	case 3, 4:
		return s.Stack(s.activation(), inputs, 6, 3)
	default:
		return s.Stack(s.activation(), inputs, 5, 4, 3)
	}
}

// convolutional slides a window of two along two channels of three cells, in one group or in two.
func (s Source) convolutional(f graph.Func) *graph.Graph {
	b := graph.NewBuilder(6)
	patches, d := []int32{0, 1, 3, 4, 1, 2, 4, 5}, graph.Dims{Batch: 1, M: 2, K: 4, N: 2}
	if s.IntN(2) == 0 {
		patches, d = []int32{0, 1, 1, 2, 3, 4, 4, 5}, graph.Dims{Batch: 2, M: 2, K: 2, N: 2}
	}
	sums := b.MatMul(b.Gather(patches, b.Input()), b.Const(s.Normal(d.Batch*d.K*d.N, 0.7)...), d)
	return Finish(b, s.Dense(b, b.Apply(f, b.Binary(graph.Add, sums, b.Const(s.Normal(b.Size(sums), 0.3)...))), 3))
}

// batched runs x and x + δ as two rows of the same layers, so that twins share a layer.
func (s Source) batched(inputs int, f graph.Func) *graph.Graph {
	b := graph.NewBuilder(2 * inputs)
	x := b.Slice(b.Input(), 0, inputs)
	rows := b.Concat(x, b.Binary(graph.Add, x, b.Slice(b.Input(), inputs, 2*inputs)))
	for _, width := range []int{5, 4} {
		rows, inputs = b.Apply(f, b.Dense(rows, s.Normal(inputs*width, 0.8), s.Normal(width, 0.3))), width
	}
	return Finish(b, b.Dense(rows, s.Normal(inputs*3, 0.8), s.Normal(3, 0.3)))
}

// nearby returns g with its weights a little off.
func (s Source) nearby(g *graph.Graph) *graph.Graph {
	nodes, size := slices.Clone(g.Nodes), pick(s, 1e-6, 1e-3, 0.03)
	for _, n := range g.Nodes {
		if n.Op == graph.MatMul && nodes[n.Args[1]].Op == graph.Const {
			weights := &nodes[n.Args[1]]
			weights.Data = slice.Map(weights.Data, func(w float64) float64 { return float64(float32(w * (1 + size*s.NormFloat64()))) })
		}
	}
	return &graph.Graph{Nodes: nodes, Output: g.Output}
}

// apart draws a case that asks for an output to change by about as much as sampling reaches, or for the runs to choose different classes.
func (s Source) apart(g *graph.Graph, region query.Region) (atoms query.Case) {
	less := func(a, b int) query.Atom {
		return query.Atom{Linear: query.Linear{Terms: []query.Term{{Var: g.Inputs() + a, Coef: 1}, {Var: g.Inputs() + b, Coef: -1}}}, Strict: s.IntN(2) == 0}
	}
	if s.IntN(3) == 0 {
		atoms = query.Case{less(1, 0), less(3, 4), less(2, 0), less(5, 4)}
		// The first two classes tie near some input, or they would seldom come into it.
		shift := -s.least(g, region, atoms[0].Linear, 1)
		atoms[0].Const, atoms[1].Const = shift, -shift
		third := pick(s, 0.03, 0, -0.1) - s.least(g, region, atoms[2].Linear, pick(s, 2, 20))
		atoms[2].Const, atoms[3].Const = third, third-shift
		return atoms
	}
	j := s.IntN(3)
	change := pick(s, less(j, 3+j), less(3+j, j))
	change.Const = -s.least(g, region, change.Linear, 60) * pick(s, 0.999, 1.01, 1.1, 1.1, 1.5, 3)
	return query.Case{change}
}
