package graph

import "slices"

// Source returns the node, and the element of it, that element k of a is a copy of.
func (g *Graph) Source(a ID, k int) (ID, int) { return source(g.Nodes, a, k) }

func source(nodes []Node, a ID, k int) (ID, int) {
	for nodes[a].Op == Gather {
		args := nodes[a].Args
		for k = int(nodes[a].Index[k]); k >= nodes[args[0]].Size; args = args[1:] {
			k -= nodes[args[0]].Size
		}
		a = args[0]
	}
	return a, k
}

// Extend returns a builder that holds g under the same IDs.
func (g *Graph) Extend() *Builder {
	return &Builder{nodes: slices.Clone(g.Nodes), integers: slices.Clone(g.Integers())}
}

// Elements returns the given elements of a, and reads only the nodes that they are copies of.
// A negative position gives zero.
func (b *Builder) Elements(a ID, positions []int) ID {
	var args []ID
	index, first, total, zero := make([]int32, len(positions)), map[ID]int{}, 0, b.Const(0)
	for i, k := range positions {
		from, at := zero, 0
		if k >= 0 {
			from, at = source(b.nodes, a, k)
		}
		if _, seen := first[from]; !seen {
			args, first[from], total = append(args, from), total, total+b.Size(from)
		}
		index[i] = int32(first[from] + at)
	}
	return b.Gather(index, args...)
}

// Only returns the graph of some of g's outputs, in the given order. A negative position gives zero.
func (g *Graph) Only(outputs []int) *Graph {
	b := g.Extend()
	return b.graph(b.Elements(g.Output, outputs))
}
