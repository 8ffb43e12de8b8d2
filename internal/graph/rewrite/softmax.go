// Package rewrite holds the passes over a graph, a file each: those that make it easier to bound without changing the answer
// to a query, the one that adds its derivative, and the sign analysis that is run on that.
package rewrite

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// DropSoftmax returns g without its final Softmax if q only ever asks which of
// two outputs of one run is greater. Softmax keeps their order, so the same
// inputs meet q on both graphs; margins and other values of the outputs differ.
// Otherwise it returns g itself and false.
//
// A runtime's softmax keeps the order only up to its rounding, and where it does not underflow.
func DropSoftmax(g *graph.Graph, q *query.Query) (*graph.Graph, bool) {
	if !slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return n.Op == graph.Softmax }) {
		return g, false
	}
	softmax, places := graph.ID(0), outputsRead(q, nil)
	for j, read := range places {
		if read < 0 {
			continue
		}
		from, at := g.Source(g.Output, j)
		if g.Nodes[from].Op != graph.Softmax || softmax != 0 && from != softmax {
			return g, false
		}
		softmax, places[j] = from, at
	}
	if softmax == 0 {
		return g, false
	}
	for atom := range q.Atoms {
		if !needsOnlyOrder(atom.Linear, q.Inputs, places, g.Nodes[softmax].Width) {
			return g, false
		}
	}
	b := g.Extend()
	logits, err := b.Finish(b.Elements(b.Logits(softmax), places))
	if err != nil || mayUnderflow(g, softmax, q) {
		return g, false
	}
	return logits, true
}

func needsOnlyOrder(l query.Linear, inputs int, places []int, width int) bool {
	if !l.Reads(inputs) {
		return true
	}
	if len(l.Terms) != 2 || l.Const != 0 || l.Slack != 0 || min(l.Terms[0].Var, l.Terms[1].Var) < inputs {
		return false
	}
	a, b := l.Terms[0], l.Terms[1]
	return a.Coef == -b.Coef && places[a.Var-inputs]/width == places[b.Var-inputs]/width
}

// mayUnderflow reports whether two results of a softmax may both be flushed to zero in q's regions.
func mayUnderflow(g *graph.Graph, softmax graph.ID, q *query.Query) bool {
	n := g.Nodes[softmax]
	if n.Format == graph.Real || n.Width <= 2 {
		return false
	}
	logits := &graph.Graph{Nodes: g.Nodes[:n.Args[0]+1], Output: n.Args[0]}
	return slices.ContainsFunc(q.Regions, func(r query.Region) bool {
		box, least, greatest := replay.Over(logits, r.Lo, r.Hi), 0.0, 0.0
		for j := range n.Size {
			lo, hi := box.Range(query.Linear{Terms: []query.Term{{Var: q.Inputs + j, Coef: 1}}})
			least, greatest = min(least, lo), max(greatest, hi)
		}
		return !(greatest-least < n.Format.Underflow()/2)
	})
}
