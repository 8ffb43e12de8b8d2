package rewrite

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// DropUnused returns g with zeros for the outputs that neither q nor the objective reads, if that saves computing any node. A
// classifier's label, or a critic beside an actor, then costs nothing.
func DropUnused(g *graph.Graph, q *query.Query, objective ...query.Linear) *graph.Graph {
	if last := g.Nodes[g.Output]; last.Op != graph.Gather || len(last.Args) == 1 {
		return g
	}
	if fewer := g.Only(outputsRead(q, objective)); computed(fewer) < computed(g) {
		return fewer
	}
	return g
}

// outputsRead returns, for each output, its position if q or the objective reads it, and otherwise -1.
func outputsRead(q *query.Query, objective query.Objective) []int {
	positions := slices.Repeat([]int{-1}, q.Outputs)
	read := func(f query.Linear) {
		for _, t := range f.Terms {
			if j := t.Var - q.Inputs; j >= 0 {
				positions[j] = j
			}
		}
	}
	for atom := range q.Atoms {
		read(atom.Linear)
	}
	for _, f := range objective {
		read(f)
	}
	return positions
}

func computed(g *graph.Graph) int {
	return slice.Count(g.Nodes, func(n graph.Node) bool { return n.Op != graph.Const && n.Op != graph.Gather })
}

// For returns the part of g that decides which inputs meet q.
func For(g *graph.Graph, q *query.Query) *graph.Graph {
	g, _ = DropSoftmax(DropUnused(g, q), q)
	return g
}
