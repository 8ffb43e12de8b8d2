package rewrite

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Levels are whole numbers that some elements are multiples of one step by, as the outputs of a quantised network are. Equal
// levels give equal elements in every run, and the step is too large for rounding, even a softmax's, to blur any others.
type Levels struct {
	Node   graph.ID
	Places []int // of each element's level in that node
	Step   float64
}

// LevelsOf returns the levels of some elements of a, if they have any.
func LevelsOf(g *graph.Graph, a graph.ID, elements ...int) (Levels, bool) {
	const mostLevels, leastStep = 1 << 17, 0x1p-12
	product, _ := g.Source(a, elements[0])
	n := g.Nodes[product]
	if n.Op != graph.Mul || n.Format.Unit() > graph.Float32.Unit() || n.Extra > 0 {
		return Levels{}, false
	}
	steps := g.Nodes[n.Args[1]].Data
	if len(steps) == 0 || slices.Min(steps) != slices.Max(steps) || steps[0] < leastStep || steps[0] > 1/leastStep {
		return Levels{}, false
	}
	l := Levels{Node: n.Args[0], Step: steps[0]}
	for _, j := range elements {
		from, at := g.Source(a, j)
		if l.Places = append(l.Places, at); from != product {
			return Levels{}, false
		}
	}
	b := g.Extend()
	lo, hi := b.Hull(l.Node)
	return l, max(-lo, hi) <= mostLevels && b.Whole(l.Node)
}

// clearance is how far a threshold lies from the nearest level that meets it, in steps. A small one prunes the most.
const clearance = 0.1

// BetweenLevels moves each comparison of two quantised outputs to lie between two levels. The same inputs meet it,
// but ties are common there, and no bound with a rounding error can tell on which side of a threshold one lies.
func BetweenLevels(g *graph.Graph, q *query.Query) *query.Query {
	if !slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return n.Op == graph.Apply && n.Func.Kind == graph.Nearest }) {
		return q
	}
	return logic.EditAtoms(q, func(atom *query.Atom) {
		t := atom.Terms
		if len(t) != 2 || t[0].Coef != -t[1].Coef || min(t[0].Var, t[1].Var) < q.Inputs || atom.Const != 0 || atom.Slack != 0 {
			return
		}
		if l, ok := LevelsOf(g, g.Output, t[0].Var-q.Inputs, t[1].Var-q.Inputs); ok && atom.Strict {
			atom.Const = math.Abs(t[0].Coef) * l.Step * (1 - clearance)
		} else if ok {
			atom.Const = -math.Abs(t[0].Coef) * l.Step * clearance
		}
	})
}
