package graph

import "slices"

// Integers lists the inputs that take only integer values. The graph also has values between those, but they mean nothing.
func (g *Graph) Integers() []int32 { return g.Nodes[0].Index }

// OverReals returns the same function with no input held to whole values.
func (g *Graph) OverReals() *Graph { return g.WithIntegers(nil) }

// WithIntegers returns the same function with just these inputs, in rising order, held to whole values.
func (g *Graph) WithIntegers(inputs []int32) *Graph {
	nodes := slices.Clone(g.Nodes)
	nodes[0].Index = inputs
	return &Graph{Nodes: nodes, Output: g.Output}
}

// MarkInteger holds element k of a to whole values, if it is just a copy of an input.
func (b *Builder) MarkInteger(a ID, k int) {
	a, k = source(b.nodes, a, k)
	if a == b.Input() {
		b.integers = append(b.integers, int32(k))
	}
}
