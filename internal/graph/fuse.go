package graph

import "slices"

// Fused returns g with extra roundings for the ways in which runtimes fuse the steps around a matrix product. They add a bias
// in among the products, fold constant factors into the weights, and replace a division by a constant with a multiplication by
// its reciprocal.
func (g *Graph) Fused() *Graph {
	f := fusion{nodes: slices.Clone(g.Nodes), fixed: make([]bool, len(g.Nodes))}
	for id := 1; id < len(f.nodes); id++ {
		n := &f.nodes[id]
		f.fixed[id] = !slices.ContainsFunc(n.Args, func(a ID) bool { return !f.fixed[a] })
		if n.Format.Unit() != 0 {
			f.fuse(n)
		}
	}
	return &Graph{Nodes: f.nodes, Output: g.Output}
}

type fusion struct {
	nodes []Node
	fixed []bool // the node does not depend on the input
}

// scaling counts the roundings that a folded factor adds to each term: one of the factor, and one of the product.
const scaling = 2

func (f fusion) fuse(n *Node) {
	switch n.Op {
	case MatMul:
		if f.scaledAlike(n.Args[0]) {
			n.Extra += scaling
		}
	case Add, Sub:
		for _, a := range n.Args {
			if path := f.sinceProduct(a); path != nil {
				f.charge(path, 1)
				product := &f.nodes[path[len(path)-1]]
				n.Extra = max(n.Extra, product.Dims.K+product.Extra)
			}
		}
	case Mul, Div:
		if n.Op == Div && f.fixed[n.Args[1]] {
			n.Extra++
		}
		for i, a := range n.Args {
			if path := f.sinceProduct(a); path != nil && f.fixed[n.Args[1-i]] {
				f.charge(path, scaling)
				n.Extra++
			}
		}
	case Input, Const, Gather, Sum, Softmax, Max, Min, Select, Apply, Round, Noise, Logits, Forest:
	}
}

func (f fusion) charge(path []ID, roundings int) {
	for _, id := range path {
		if n := &f.nodes[id]; n.Format != Real {
			n.Extra += roundings
		}
	}
}

// sinceProduct returns the nodes from a back to a rounded product, if they only move, shift and scale it.
func (f fusion) sinceProduct(a ID) (path []ID) {
	const farthest = 12
	for len(path) < farthest && !f.fixed[a] {
		path = append(path, a)
		switch n := &f.nodes[a]; {
		case n.Op == MatMul && n.Format != Real:
			return path
		case n.Op == Noise, n.Picks(), Add <= n.Op && n.Op <= Div && f.fixed[n.Args[1]]:
			a = n.Args[0]
		case Add <= n.Op && n.Op <= Mul && f.fixed[n.Args[0]]:
			a = n.Args[1]
		default:
			return nil
		}
	}
	return nil
}

// Terms returns the inner size of the rounded matrix product that a is a moved, shifted or scaled copy of, or else 0.
func (b *Builder) Terms(a ID) int {
	f := fusion{nodes: b.nodes, fixed: make([]bool, a+1)}
	for id := range f.fixed {
		f.fixed[id] = b.nodes[id].Op == Const
	}
	if path := f.sinceProduct(a); path != nil {
		return b.nodes[path[len(path)-1]].Dims.K
	}
	return 0
}

// scaledAlike reports whether a multiplies or divides every element of a node by the same constant.
func (f fusion) scaledAlike(a ID) bool {
	n := &f.nodes[a]
	return (n.Op == Mul || n.Op == Div) && slices.ContainsFunc(n.Args, func(factor ID) bool {
		data := f.nodes[factor].Data
		return len(data) > 0 && slices.Min(data) == slices.Max(data)
	})
}

// Addends returns the arguments of a fused Add or Sub whose magnitudes its Extra roundings are relative to.
func (g *Graph) Addends(n *Node) []ID {
	if n.Extra == 0 || n.Op != Add && n.Op != Sub {
		return nil
	}
	for i, a := range n.Args {
		if g.Nodes[a].Op == Const {
			return n.Args[i : i+1]
		}
	}
	return n.Args
}
