package graph

import "slices"

// Rounded reports whether runs of g may differ from real arithmetic. Such a graph stands for every way in which
// a runtime may run it: in any order of summation, with or without fused multiply-add, and with wider
// intermediates. A proof must cover all those runs, and a witness must work in all of them.
func (g *Graph) Rounded() bool {
	for id := range g.Nodes {
		if g.Nodes[id].Rounds() {
			return true
		}
	}
	return false
}

// Narrow reports whether some step of g is less precise than float32.
func (g *Graph) Narrow() bool {
	return slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Format.Unit() > Float32.Unit() })
}

// Real returns g in real arithmetic.
func (g *Graph) Real() *Graph {
	if !g.Rounded() {
		return g
	}
	return g.Rebuild(func(b *Builder, _ ID, n Node, renamed []ID) ID { return b.CopyReal(n, renamed) })
}

// Rebuild returns a graph in which add has replaced each node but the input. An earlier node i has become renamed[i].
func (g *Graph) Rebuild(add func(b *Builder, id ID, n Node, renamed []ID) ID) *Graph {
	b, renamed := NewBuilder(g.Inputs()), make([]ID, len(g.Nodes))
	b.integers = g.Integers()
	for id := 1; id < len(g.Nodes); id++ {
		renamed[id] = add(b, ID(id), g.Nodes[id], renamed)
	}
	return b.graph(renamed[g.Output])
}

// CopyReal is Copy without the node's rounding.
func (b *Builder) CopyReal(n Node, renamed []ID) ID {
	switch {
	case n.Op == Round || n.Op == Noise || n.Op == Logits:
		return renamed[n.Args[0]]
	case n.Picks():
		return b.Gather(n.Index, renamed[n.Args[0]])
	}
	n.Format, n.Extra = Real, 0
	return b.Copy(n, renamed)
}

// In returns a graph of real arithmetic as a runtime computes it in one format.
func (g *Graph) In(f Format) *Graph {
	b := NewBuilder(g.Inputs())
	x := b.Feed(b.Input(), f)
	first := b.Next()
	y := b.Inline(g, x)
	b.RoundFrom(first, f, 0)
	b.integers = g.Integers()
	return b.graph(y).Fused()
}

// Feed rounds an input to the format of the runtime's tensor.
func (b *Builder) Feed(a ID, f Format) ID {
	return b.add(Node{Op: Round, Args: []ID{a}, Size: b.Size(a), Format: f})
}

// Cast rounds a to a format. Runtimes drop a cast where they compute in a wider type anyway.
func (b *Builder) Cast(a ID, f Format) ID {
	return b.add(Node{Op: Round, Args: []ID{a}, Size: b.Size(a), Format: f, Extra: 1})
}

// Noise returns a, with an error at run time of up to factor times the magnitude of scale.
func (b *Builder) Noise(a, scale ID, factor float64) ID {
	return b.elementwise(Node{Op: Noise, Args: []ID{a, scale}, Func: Func{Param: factor}})
}

// Logits returns the argument of a softmax node, for a question that only ranks its results.
func (b *Builder) Logits(softmax ID) ID {
	n := b.nodes[softmax]
	if n.Format == Real {
		return n.Args[0]
	}
	n.Op = Logits
	return b.add(n)
}

// Next returns the ID that the next node will get.
func (b *Builder) Next() ID { return ID(len(b.nodes)) }

// RoundFrom gives a format, and extra roundings, to the nodes from first on that can round.
func (b *Builder) RoundFrom(first ID, f Format, extra int) {
	for id := first; id < b.Next(); id++ {
		if n := &b.nodes[id]; b.rounds(n) {
			n.Format, n.Extra = f, extra
		}
	}
}

func (b *Builder) rounds(n *Node) bool {
	only := func(values ...float64) func(ID) bool {
		return func(a ID) bool {
			data, known := b.Constant(a)
			return known && !slices.ContainsFunc(data, func(v float64) bool { return !slices.Contains(values, v) })
		}
	}
	switch n.Op {
	case Add, Sub:
		return !slices.ContainsFunc(n.Args, only(0))
	case Mul:
		return !slices.ContainsFunc(n.Args, only(-1, 0, 1))
	case Apply:
		return !n.Func.Kind.Stairs() && (n.Func.Kind != Relu || n.Func.Param != 0 && n.Func.Param != -1)
	case Input, Const, Gather, Max, Min, Select, Round, Noise, Logits, Forest:
		return false
	case MatMul, Sum, Softmax, Div:
	}
	return true
}

// Deep reports whether g has so many matrix products in a row that interval bounds on its rounding errors are far too wide.
func (g *Graph) Deep() bool {
	depths := make([]int, len(g.Nodes))
	for id := range g.Nodes {
		for _, a := range g.Nodes[id].Args {
			depths[id] = max(depths[id], depths[a])
		}
		if g.Nodes[id].Op == MatMul {
			depths[id]++
		}
	}
	return depths[g.Output] > 3
}

// Pinned returns a with each float32 step of arithmetic that leads to it rounded exactly once, as in a runtime that
// stores the result of each operator. It leaves alone whatever follows a sum or a product of matrices, which runtimes do fuse.
func (b *Builder) Pinned(a ID) ID {
	pinned := map[ID]ID{} // negative for a node that follows a sum
	var pin func(a ID) ID
	pin = func(a ID) ID {
		if known, seen := pinned[a]; seen {
			return known
		}
		n, result := b.nodes[a], a
		n.Args = slices.Clone(n.Args)
		fused := n.Op == MatMul || n.Op == Sum || n.Op == Forest
		for i := 0; i < len(n.Args) && !fused; i++ {
			n.Args[i] = pin(n.Args[i])
			fused = n.Args[i] < 0
		}
		switch {
		case fused:
			result = -1
		case n.Format == Float32 && n.Op == Round && n.Extra > 0:
			result = b.Feed(n.Args[0], Float32)
		case n.Format == Float32 && Add <= n.Op && n.Op <= Div && n.Extra == 0:
			n.Format = Real
			result = b.Feed(b.add(n), Float32)
		case !slices.Equal(n.Args, b.nodes[a].Args):
			result = b.add(n)
		}
		pinned[a] = result
		return result
	}
	if result := pin(a); result >= 0 {
		return result
	}
	return a
}
