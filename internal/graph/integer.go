package graph

import "slices"

// Integers lists the inputs that take only whole values. Between those the graph
// is still a function of real numbers, but one that means nothing.
func (g *Graph) Integers() []int32 { return g.Nodes[0].Index }

// OverReals returns the same function with no input held to whole values.
func (g *Graph) OverReals() *Graph {
	nodes := slices.Clone(g.Nodes)
	nodes[0].Index = nil
	return &Graph{Nodes: nodes, Output: g.Output}
}

// MarkInteger holds element k of a to whole values, if it is just a copy of an input.
func (b *Builder) MarkInteger(a ID, k int) {
	for b.nodes[a].Op == Gather {
		args := b.nodes[a].Args
		for k = int(b.nodes[a].Index[k]); k >= b.Size(args[0]); args = args[1:] {
			k -= b.Size(args[0])
		}
		a = args[0]
	}
	if a == b.Input() {
		b.integers = append(b.integers, int32(k))
	}
}
