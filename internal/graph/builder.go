package graph

import (
	"fmt"
	"slices"
)

// Builder assembles a graph. It folds data movement, which is exact, and never
// arithmetic, which would round. The first misuse is kept and returned by
// Finish, so callers need not check each step.
type Builder struct {
	nodes    []Node
	integers []int32 // inputs, in any order and perhaps twice
	err      error
}

// NewBuilder starts a graph with an input vector of the given length.
func NewBuilder(inputs int) *Builder {
	return &Builder{nodes: []Node{{Op: Input, Size: inputs}}}
}

// Input returns the input vector.
func (b *Builder) Input() ID { return 0 }

// Size returns the number of elements in a.
func (b *Builder) Size(a ID) int { return b.nodes[a].Size }

// Constant returns the values of a, if they are stored in the graph.
func (b *Builder) Constant(a ID) ([]float64, bool) {
	return b.nodes[a].Data, b.nodes[a].Op == Const
}

func (b *Builder) add(n Node) ID {
	b.nodes = append(b.nodes, n)
	return ID(len(b.nodes) - 1)
}

func (b *Builder) fail(format string, args ...any) ID {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
	return b.Input()
}

// Const stores data, which the caller must not change afterwards.
func (b *Builder) Const(data ...float64) ID {
	return b.add(Node{Op: Const, Size: len(data), Data: data})
}

// Fill returns n copies of v.
func (b *Builder) Fill(n int, v float64) ID {
	return b.Const(slices.Repeat([]float64{v}, n)...)
}

// MatMul multiplies matrices. A constant factor ends up on the right, where the
// engine's fast path looks for it.
func (b *Builder) MatMul(x, y ID, d Dims) ID {
	if b.Size(x) != d.Batch*d.M*d.K || b.Size(y) != d.Batch*d.K*d.N {
		return b.fail("factors of %d and %d elements do not fit a product of sizes %+v", b.Size(x), b.Size(y), d)
	}
	if b.nodes[x].Op == Const && b.nodes[y].Op != Const {
		flipped := b.MatMul(b.Transpose(y, d.K, d.N), b.Transpose(x, d.M, d.K), Dims{d.Batch, d.N, d.K, d.M})
		return b.Transpose(flipped, d.N, d.M)
	}
	return b.add(Node{Op: MatMul, Args: []ID{x, y}, Size: d.Batch * d.M * d.N, Dims: d})
}

// Dense returns x·weights + bias for each run of x as long as weights has rows.
// The weights are stored input-major, with a column for each element of bias.
func (b *Builder) Dense(x ID, weights, bias []float64) ID {
	if len(bias) == 0 || len(weights) < len(bias) {
		return b.fail("a dense layer has %d weights and %d biases", len(weights), len(bias))
	}
	k := len(weights) / len(bias)
	d := Dims{Batch: 1, M: b.Size(x) / k, K: k, N: len(bias)}
	return b.Binary(Add, b.MatMul(x, b.Const(weights...), d), b.Const(slices.Repeat(bias, d.M)...))
}

// Sum adds up each run of width elements.
func (b *Builder) Sum(a ID, width int) ID {
	if !b.divides(a, width) {
		return b.Input()
	}
	return b.add(Node{Op: Sum, Args: []ID{a}, Size: b.Size(a) / width, Width: width})
}

// Softmax normalises each run of width elements.
func (b *Builder) Softmax(a ID, width int) ID {
	if !b.divides(a, width) {
		return b.Input()
	}
	return b.add(Node{Op: Softmax, Args: []ID{a}, Size: b.Size(a), Width: width})
}

// Binary applies one of Add, Sub, Mul, Div, Max and Min.
// An argument of one element is repeated to fit the other.
func (b *Builder) Binary(op Op, x, y ID) ID {
	if op < Add || op > Min {
		return b.fail("operation %d does not take two arguments", op)
	}
	return b.elementwise(Node{Op: op, Args: []ID{x, y}})
}

// Select returns then where test >= 0, and otherwise elsewhere.
// An argument of one element is repeated to fit the others.
func (b *Builder) Select(test, then, otherwise ID) ID {
	return b.elementwise(Node{Op: Select, Args: []ID{test, then, otherwise}})
}

// Apply applies f to each element.
func (b *Builder) Apply(f Func, a ID) ID {
	return b.elementwise(Node{Op: Apply, Args: []ID{a}, Func: f})
}

func (b *Builder) elementwise(n Node) ID {
	n.Size = 1
	for _, a := range n.Args {
		if b.Size(a) != 1 {
			n.Size = b.Size(a)
		}
	}
	for i, a := range n.Args {
		if b.Size(a) == 1 {
			n.Args[i] = b.Gather(make([]int32, n.Size), a)
		} else if b.Size(a) != n.Size {
			return b.fail("arguments of %d and %d elements do not match", b.Size(a), n.Size)
		}
	}
	return b.add(n)
}

// Copy adds a node of another graph, whose node i is this builder's renamed[i].
func (b *Builder) Copy(n Node, renamed []ID) ID { return b.add(n.renamed(renamed)) }

// Inline adds a copy of g that reads input, and returns its output.
// The copy shares g's weights, and an input that it reads as an integer becomes one.
func (b *Builder) Inline(g *Graph, input ID) ID {
	if b.Size(input) != g.Inputs() {
		return b.fail("a network of %d inputs is given %d", g.Inputs(), b.Size(input))
	}
	for _, i := range g.Integers() {
		b.MarkInteger(input, int(i))
	}
	renamed := make([]ID, len(g.Nodes))
	renamed[0] = input
	for id := 1; id < len(g.Nodes); id++ {
		renamed[id] = b.Copy(g.Nodes[id], renamed)
	}
	return renamed[g.Output]
}

// Finish returns the graph that computes output, without the nodes that it does not need.
func (b *Builder) Finish(output ID) (*Graph, error) {
	if b.err != nil {
		return nil, b.err
	}
	return b.graph(output), nil
}

func (b *Builder) graph(output ID) *Graph {
	g := prune(b.nodes, output)
	g.Nodes[0].Index = slices.Compact(slices.Sorted(slices.Values(b.integers)))
	return g
}

func (n Node) renamed(ids []ID) Node {
	n.Args = slices.Clone(n.Args)
	for i, a := range n.Args {
		n.Args[i] = ids[a]
	}
	return n
}

func prune(nodes []Node, output ID) *Graph {
	live := make([]bool, len(nodes))
	live[0], live[output] = true, true
	for id := output; id > 0; id-- {
		for _, a := range nodes[id].Args {
			live[a] = live[a] || live[id]
		}
	}
	g := &Graph{}
	renamed := make([]ID, len(nodes))
	for id, n := range nodes {
		if live[id] {
			renamed[id] = ID(len(g.Nodes))
			g.Nodes = append(g.Nodes, n.renamed(renamed))
		}
	}
	g.Output = renamed[output]
	return g
}
