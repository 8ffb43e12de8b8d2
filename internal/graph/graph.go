// Package graph is the form that every network takes once it is read: a list of
// operations on flat vectors of real numbers.
//
// Shapes exist only in the readers. Slicing, transposing and broadcasting all
// become Gather, so the engines see a dozen operations and no ranks. A graph
// means real arithmetic on the stored weights, except at the nodes that have a
// Format: there it means whatever a runtime may compute.
package graph

// ID is a node's position in Graph.Nodes.
type ID int32

// Op says what a node computes from its arguments a, b and c.
type Op uint8

// The operations. Those from Add to Noise work element by element, on arguments of
// the node's own size.
const (
	Input   Op = iota // the network's input vector; always node 0. Index lists its integers
	Const             // Data
	Gather            // element i is element Index[i] of the arguments laid end to end
	MatMul            // row-major products a·b, of the sizes in Dims
	Sum               // the sum of each run of Width elements
	Softmax           // the softmax of each run of Width elements
	Add               // a + b
	Sub               // a - b
	Mul               // a * b
	Div               // a / b
	Max               // the greater of a and b
	Min               // the lesser of a and b
	Select            // b where a >= 0, otherwise c
	Apply             // Func(a)

	// In real arithmetic these three return a unchanged. They model what a runtime does.
	Round  // a, rounded to the Format
	Noise  // a, give or take Func.Param times |b|
	Logits // a, perturbed as far as a runtime's softmax over runs of Width elements may change its order

	Forest // the values of the leaf that a reaches in each of the Trees, end to end
)

// Dims describes Batch products of an M×K matrix with a K×N one.
// Both arguments hold Batch matrices.
type Dims struct{ Batch, M, K, N int }

// Node is one operation. Only the fields that its Op names are set.
type Node struct {
	Op    Op
	Args  []ID // earlier nodes
	Size  int  // elements in the result
	Data  []float64
	Index []int32
	Dims  Dims
	Width int
	Func  Func
	Trees []*Tree

	Format Format
	// Extra counts the roundings that a runtime's graph optimisations may add. They apply to each term of a MatMul, to the
	// [Graph.Addends] of a sum, and to the result of a Mul or Div. A runtime may skip a Round that has any.
	Extra int
}

// Picks reports whether n only picks elements of one other node.
func (n *Node) Picks() bool { return n.Op == Gather && len(n.Args) == 1 }

// Rounds reports whether a runtime's result of n may differ from the exact one.
func (n *Node) Rounds() bool { return n.Format != Real || n.Op == Noise }

// Graph is a function from one vector to another. It never changes once it is
// built, so workers share it without locks.
type Graph struct {
	Nodes  []Node
	Output ID
}

// Inputs returns the length of the input vector.
func (g *Graph) Inputs() int { return g.Nodes[0].Size }

// IsDense reports whether n is a dense layer: a product with one stored matrix on the right.
func (g *Graph) IsDense(n *Node) bool {
	return n.Op == MatMul && n.Dims.Batch == 1 && g.Nodes[n.Args[1]].Op == Const
}

// Outputs returns the length of the output vector.
func (g *Graph) Outputs() int { return g.Nodes[g.Output].Size }
