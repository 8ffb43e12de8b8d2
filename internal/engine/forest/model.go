package forest

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// A model is a graph seen as its trees, the front before them, and the back after them, which has their values as further inputs.
// The features and the slots, which are the trees' values, are numbered through all the forests.
type model struct {
	*graph.Graph
	front     *graph.Graph // its outputs are the features
	forests   []forest
	features  []feature
	slots     int
	encodings map[int]*encoding // the last that was found for an input
}

type forest struct {
	id                      graph.ID
	firstFeature, firstSlot int
	trees                   []*graph.Tree // one that nothing reads is a leaf
}

type feature struct {
	chain *rewrite.Chain // may be nil
	input int            // the only one that it depends on, or else none or several
}

const none, several = -1, -2

// partOf returns the graph with zeros for the outputs that no row reads.
func partOf(g *graph.Graph, rows []query.Linear) *graph.Graph {
	read := slices.Repeat([]int{-1}, g.Outputs())
	for _, f := range rows {
		for _, t := range f.Terms {
			if j := t.Var - g.Inputs(); j >= 0 {
				read[j] = j
			}
		}
	}
	return g.Only(read)
}

func newModel(g *graph.Graph) *model {
	m, inputs := &model{Graph: g, encodings: map[int]*encoding{}}, inputsOf(g)
	var features []graph.ID
	for _, id := range g.Forests() {
		n := &g.Nodes[id]
		m.forests = append(m.forests, forest{id, len(m.features), m.slots, m.treesRead(id)})
		m.slots, features = m.slots+n.Size, append(features, n.Args[0])
		for k, input := range inputs(n.Args[0]) {
			m.features = append(m.features, feature{rewrite.ChainOf(g, n.Args[0], k), input})
		}
	}
	m.front = g.Of(features...)
	return m
}

// inputsOf returns the function that gives, for each element of a node, the only input that it depends on.
func inputsOf(g *graph.Graph) (of func(graph.ID) []int) {
	known := make([][]int, len(g.Nodes))
	join := func(a, b int) int {
		if a == none || a == b {
			return b
		} else if b == none {
			return a
		}
		return several
	}
	return func(id graph.ID) []int {
		n := &g.Nodes[id]
		if known[id] != nil {
			return known[id]
		} else if n.Op == graph.Gather {
			known[id] = graph.Gathered(n.Args, n.Index, of)
			return known[id]
		}
		inputs, all := slices.Repeat([]int{none}, n.Size), none
		for _, a := range n.Args {
			for k, i := range of(a) {
				switch {
				case n.Op == graph.Sum:
					inputs[k/n.Width] = join(inputs[k/n.Width], i)
				case graph.Add <= n.Op && n.Op <= graph.Noise:
					inputs[k] = join(inputs[k], i)
				default:
					all = join(all, i)
				}
			}
		}
		for k := range inputs {
			if inputs[k] = join(inputs[k], all); n.Op == graph.Input {
				inputs[k] = k
			}
		}
		known[id] = inputs
		return inputs
	}
}

// treesRead returns a forest's trees, with a leaf for each one whose values no node reads.
func (m *model) treesRead(id graph.ID) []*graph.Tree {
	trees, read := m.Nodes[id].Trees, make([]bool, m.Nodes[id].Size)
	for reader := range m.Nodes {
		n := &m.Nodes[reader]
		if graph.ID(reader) == id && id == m.Output || n.Op != graph.Gather && slices.Contains(n.Args, id) {
			return trees
		}
		first := 0
		for _, a := range n.Args {
			for i := 0; a == id && i < len(n.Index); i++ {
				if k := int(n.Index[i]) - first; k >= 0 && k < len(read) {
					read[k] = true
				}
			}
			first += m.Nodes[a].Size
		}
	}
	trees = slices.Clone(trees)
	for k, t := range trees {
		width := t.Width()
		if !slices.Contains(read[:width], true) {
			trees[k] = &graph.Tree{Values: make([]float64, width)}
		}
		read = read[width:]
	}
	return trees
}

// featuresOn encloses the features on a box, in every run. Both ends are NaN for one that may be undefined.
func (m *model) featuresOn(box query.Box) query.Box { return rewrite.Enclose(m.front, box) }

// within returns the parts of a forest's trees that some features can reach.
func (f forest) within(features query.Box) []*graph.Tree {
	trees := make([]*graph.Tree, len(f.trees))
	for k, t := range f.trees {
		trees[k] = t.Within(features.Lo[f.firstFeature:], features.Hi[f.firstFeature:])
	}
	return trees
}

// with returns the graph with other trees in each forest.
func (m *model) with(trees [][]*graph.Tree) *graph.Graph {
	next := 0
	return m.Rebuild(func(b *graph.Builder, _ graph.ID, n graph.Node, renamed []graph.ID) graph.ID {
		if n.Op != graph.Forest {
			return b.Copy(n, renamed)
		}
		n.Trees, next = trees[next], next+1
		values := make([]float64, 0, n.Size)
		for _, t := range n.Trees {
			if !t.IsLeaf() {
				return b.Copy(n, renamed)
			}
			values = append(values, t.Values...)
		}
		return b.Const(values...)
	})
}

// behind restates rows for the back graph.
func (m *model) behind(rows []query.Linear) []query.Linear {
	rows = slices.Clone(rows)
	for r := range rows {
		rows[r].Terms = slices.Clone(rows[r].Terms)
		for t, term := range rows[r].Terms {
			if term.Var >= m.Inputs() {
				rows[r].Terms[t].Var += m.slots
			}
		}
	}
	return rows
}

// backBox returns a box of the back graph whose slots are all zero.
func (m *model) backBox(inputs query.Box) query.Box {
	return query.Box{Lo: slices.Concat(inputs.Lo, make([]float64, m.slots)), Hi: slices.Concat(inputs.Hi, make([]float64, m.slots))}
}

// enclose sets the bounds of a tree's slots in a box, from the first on, to those of its leaves.
func enclose(box query.Box, first int, t *graph.Tree) {
	width := t.Width()
	lo, hi := box.Lo[first:][:width], box.Hi[first:][:width]
	for k := range width {
		lo[k], hi[k] = math.Inf(1), math.Inf(-1)
	}
	t.Visit(func(t *graph.Tree) {
		for k, v := range t.Values {
			lo[k], hi[k] = min(lo[k], v), max(hi[k], v)
		}
	})
}
