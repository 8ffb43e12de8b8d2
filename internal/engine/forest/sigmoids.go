package forest

import (
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Planes under two sigmoids know nothing of how close their arguments are. But σ(s) - σ(t) is at most tanh((s-t)/4), so a
// gap between two probabilities implies one between their logits, which is a plain sum of trees.

// withLogits returns g with the arguments of the sigmoids that some rows subtract as further outputs, and the variable of each.
func withLogits(g *graph.Graph, rows []query.Linear) (*graph.Graph, map[int]int) {
	b, logits, parts := g.Extend(), map[int]int{}, []graph.ID{g.Output}
	for _, f := range rows {
		for i := 0; i < len(f.Terms) && subtractsSigmoids(g, f); i++ {
			if v := f.Terms[i].Var; logits[v] == 0 {
				from, at := g.Source(g.Output, v-g.Inputs())
				logits[v], parts = g.Inputs()+g.Outputs()+len(parts)-1, append(parts, b.Elements(g.Nodes[from].Args[0], []int{at}))
			}
		}
	}
	if longer, err := b.Finish(b.Concat(parts...)); err == nil && len(logits) > 0 {
		return longer, logits
	}
	return g, nil
}

func subtractsSigmoids(g *graph.Graph, f query.Linear) bool {
	return len(f.Terms) == 2 && f.Terms[0].Coef == -f.Terms[1].Coef && sigmoidOf(g, f.Terms[0].Var) != nil && sigmoidOf(g, f.Terms[1].Var) != nil
}

// sigmoidOf returns the sigmoid that a variable is a result of, or nil.
func sigmoidOf(g *graph.Graph, variable int) *graph.Node {
	if variable < g.Inputs() {
		return nil
	}
	from, _ := g.Source(g.Output, variable-g.Inputs())
	if n := &g.Nodes[from]; n.Op == graph.Apply && n.Func.Kind == graph.Sigmoid {
		return n
	}
	return nil
}

// betweenLogits returns a row of two logits that is at most zero wherever f is, if f asks for a gap between their sigmoids.
func (j *job) betweenLogits(f query.Linear) (row query.Linear, ok bool) {
	if j.logits == nil || !subtractsSigmoids(j.part.Graph, f) || f.Terms[0].Coef == 0 {
		return row, false
	}
	gap := (f.Const - f.Slack) / math.Abs(f.Terms[0].Coef)
	for _, t := range f.Terms {
		relative, absolute := sigmoidOf(j.part.Graph, t.Var).Error()
		gap -= relative + absolute + 0x1p-40
		row.Terms = append(row.Terms, query.Term{Var: j.logits[t.Var], Coef: math.Copysign(1, t.Coef)})
	}
	row.Const = 4 * math.Atanh(min(gap, 1-0x1p-20)) * (1 - 0x1p-30)
	return row, gap > 0
}
