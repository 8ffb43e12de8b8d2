package rewrite

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// SplitHead returns a body of which g is the given increasing function, element by element, if there is one. It looks through
// selections, and takes 1 - sigmoid(z), as a classifier of two classes has it, for sigmoid(-z). g must not round.
func SplitHead(g *graph.Graph, head graph.Kind) (*graph.Graph, bool) {
	var last graph.ID
	places, signs := make([]int, g.Outputs()), make([]float64, g.Outputs())
	for j := range places {
		from, at := g.Source(g.Output, j)
		signs[j] = 1
		if t := head.Traits(); t.X0 == 0 && isConstant(g, from, at, t.Y0) {
			places[j] = -1 // a threshold that the function takes at zero
			continue
		}
		if n := g.Nodes[from]; head == graph.Sigmoid && n.Op == graph.Sub && isConstant(g, n.Args[0], at, 1) {
			from, at = g.Source(n.Args[1], at)
			signs[j] = -1
		}
		if n := g.Nodes[from]; n.Op != graph.Apply || n.Func.Kind != head || last != 0 && from != last {
			return g, false
		}
		last, places[j] = from, at
	}
	if last == 0 {
		return g, false
	}
	b := g.Extend()
	arguments := b.Elements(g.Nodes[last].Args[0], places)
	if slices.Contains(signs, -1) {
		arguments = b.Binary(graph.Mul, arguments, b.Const(signs...))
	}
	body, err := b.Finish(arguments)
	if err != nil {
		return g, false
	}
	return body, true
}

func isConstant(g *graph.Graph, id graph.ID, element int, value float64) bool {
	from, at := g.Source(id, element)
	return g.Nodes[from].Op == graph.Const && g.Nodes[from].Data[at] == value
}
