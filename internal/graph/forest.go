package graph

import "slices"

// Tree is a decision tree, which never changes once it is built. It is a leaf unless it has Cuts.
type Tree struct {
	// The Cuts, in rising order, divide the values of one feature into stretches, which go to the two Sides in turn.
	// A threshold is one cut, and a set of categories has two around each.
	Feature int
	Cuts    []Cut
	Sides   [2]*Tree

	Values []float64 // of a leaf; all the leaves of one tree have as many
}

// Cut divides the real numbers in two.
type Cut struct {
	At    float64
	Above bool // At itself lies above the cut
}

// Under reports whether z lies above the cut.
func (c Cut) Under(z float64) bool { return z > c.At || z == c.At && c.Above }

// Compare orders cuts from the lowest up.
func (c Cut) Compare(other Cut) int {
	switch {
	case c == other:
		return 0
	case c.At < other.At, c.At == other.At && c.Above:
		return -1
	}
	return 1
}

// IsLeaf reports whether t makes no test.
func (t *Tree) IsLeaf() bool { return len(t.Cuts) == 0 }

// Width returns the number of values in each leaf.
func (t *Tree) Width() int {
	for !t.IsLeaf() {
		t = t.Sides[0]
	}
	return len(t.Values)
}

// Stretch counts the cuts that z lies above.
func (t *Tree) Stretch(z float64) (k int) {
	for k < len(t.Cuts) && t.Cuts[k].Under(z) {
		k++
	}
	return k
}

// Visit calls f on t and on all its subtrees.
func (t *Tree) Visit(f func(*Tree)) {
	if f(t); !t.IsLeaf() {
		t.Sides[0].Visit(f)
		t.Sides[1].Visit(f)
	}
}

// Fork returns the tree that makes a test. That is left out if both sides are the same leaf.
func Fork(feature int, cuts []Cut, even, odd *Tree) *Tree {
	if len(cuts) == 0 || even.IsLeaf() && odd.IsLeaf() && slices.Equal(even.Values, odd.Values) {
		return even
	}
	return &Tree{Feature: feature, Cuts: cuts, Sides: [2]*Tree{even, odd}}
}

// Within returns the part of t that features in the box [lo, hi] can reach. A NaN bound leaves all its tests open.
func (t *Tree) Within(lo, hi []float64) *Tree {
	for !t.IsLeaf() {
		first, last := 0, len(t.Cuts)
		if f := t.Feature; lo[f] <= hi[f] {
			first, last = t.Stretch(lo[f]), t.Stretch(hi[f])
		}
		if first == last {
			t = t.Sides[first%2]
			continue
		}
		even, odd := t.Sides[first%2].Within(lo, hi), t.Sides[1-first%2].Within(lo, hi)
		if last-first == len(t.Cuts) && even == t.Sides[0] && odd == t.Sides[1] {
			return t
		}
		return Fork(t.Feature, t.Cuts[first:last], even, odd)
	}
	return t
}

// Forest returns the values of the leaf that each tree leads the features to, end to end.
func (b *Builder) Forest(features ID, trees []*Tree) ID {
	n := Node{Op: Forest, Args: []ID{features}, Trees: trees}
	for _, t := range trees {
		n.Size += t.Width()
	}
	return b.add(n)
}

// HasForest reports whether g has any trees.
func (g *Graph) HasForest() bool {
	return slices.ContainsFunc(g.Nodes, func(n Node) bool { return n.Op == Forest })
}

// Forests lists the nodes that are forests.
func (g *Graph) Forests() (forests []ID) {
	for id := range g.Nodes {
		if g.Nodes[id].Op == Forest {
			forests = append(forests, ID(id))
		}
	}
	return forests
}

// Of returns the graph whose outputs are some of g's nodes, end to end.
func (g *Graph) Of(nodes ...ID) *Graph {
	b := g.Extend()
	return b.graph(b.Concat(nodes...))
}

// PastTrees returns the graph that has the values of g's forests as further inputs, and reads those in their place.
// A forest for which kept has trees is computed from those instead.
func (g *Graph) PastTrees(kept [][]*Tree) *Graph {
	inputs := g.Inputs()
	for _, id := range g.Forests() {
		inputs += g.Nodes[id].Size
	}
	b, renamed, first := NewBuilder(inputs), make([]ID, len(g.Nodes)), g.Inputs()
	renamed[0] = b.Slice(b.Input(), 0, first)
	for id := 1; id < len(g.Nodes); id++ {
		n := g.Nodes[id]
		if n.Op == Forest {
			if n.Trees, first = nil, first+n.Size; len(kept) > 0 {
				n.Trees, kept = kept[0], kept[1:]
			}
			if n.Trees == nil {
				renamed[id] = b.Slice(b.Input(), first-n.Size, first)
				continue
			}
		}
		renamed[id] = b.Copy(n, renamed)
	}
	return b.graph(renamed[g.Output])
}

// RealPastTrees is Real, except that the trees' features keep their rounding. So every run reaches the leaves that it does in g.
func (g *Graph) RealPastTrees() *Graph {
	if !g.HasForest() {
		return g.Real()
	}
	front := make([]bool, len(g.Nodes))
	for id, n := range slices.Backward(g.Nodes) {
		for _, a := range n.Args {
			front[a] = front[a] || front[id] || n.Op == Forest
		}
	}
	return g.Rebuild(func(b *Builder, id ID, n Node, renamed []ID) ID {
		if front[id] {
			return b.Copy(n, renamed)
		}
		return b.CopyReal(n, renamed)
	})
}
