// Package rewrite holds passes that make a graph simpler without changing the answer to a query.
package rewrite

import (
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// DropSoftmax returns g without its final Softmax if q only ever asks which of
// two outputs of one run is greater. Softmax keeps their order, so the same
// inputs meet q on both graphs; margins and other values of the outputs differ.
// Otherwise it returns g itself and false.
func DropSoftmax(g *graph.Graph, q *query.Query) (*graph.Graph, bool) {
	last := g.Nodes[g.Output]
	if last.Op != graph.Softmax {
		return g, false
	}
	for _, r := range q.Regions {
		for _, c := range r.Cases {
			for _, atom := range c {
				if !needsOnlyOrder(atom.Linear, q.Inputs, last.Width) {
					return g, false
				}
			}
		}
	}
	logits := last.Args[0]
	return &graph.Graph{Nodes: g.Nodes[: logits+1 : logits+1], Output: logits}, true
}

func needsOnlyOrder(l query.Linear, inputs, width int) bool {
	var outputs int
	for _, t := range l.Terms {
		if t.Var >= inputs {
			outputs++
		}
	}
	if outputs == 0 {
		return true
	}
	if outputs != 2 || len(l.Terms) != 2 || l.Const != 0 {
		return false
	}
	a, b := l.Terms[0], l.Terms[1]
	return a.Coef == -b.Coef && (a.Var-inputs)/width == (b.Var-inputs)/width
}
