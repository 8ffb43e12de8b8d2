package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Outputs returns Eval's results, clamped to the enclosures of the true outputs. They are all NaN if one is undefined. If r's
// budget runs out, they may be just Eval's.
func (r Replayer) Outputs(g *graph.Graph, x []float64) []float64 {
	switch p, ok := r.evaluate(g, x, displayWidth); {
	case ok:
		return p.outputs()
	case p.gaveUp():
		return Eval(g, x)
	}
	return slices.Repeat([]float64{math.NaN()}, g.Outputs())
}

// Winner returns the first output that is the greatest in real arithmetic.
// Irrational outputs that agree to some 250 bits count as equal.
// Where r gives up, and for a rounded graph, Eval decides.
func (r Replayer) Winner(g *graph.Graph, x []float64) int {
	if !g.Rounded() {
		g = withoutHead(g)
		p, ok := r.evaluate(g, x, math.Inf(1))
		best := 0
		for j := 1; ok && j < len(p.y); j++ {
			if p.exceeds(j, best) {
				best = j
			}
		}
		if !p.gaveUp() {
			return best
		}
	}
	y := Eval(g, x)
	return max(slices.Index(y, slices.Max(y)), 0)
}

// gaveUp reports whether exact arithmetic was begun, and left an output unfinished.
func (p *point) gaveUp() bool {
	return p != nil && slices.ContainsFunc(p.exact, func(a bracket) bool { return !a.defined() }) && !p.affords(0)
}

// exceeds reports whether output i is proved to be greater than output j.
func (p *point) exceeds(i, j int) bool {
	if a, b := p.y[i], p.y[j]; a.lo > b.hi || a.hi <= b.lo {
		return a.lo > b.hi
	}
	p.refine()
	a, b := p.exact[i], p.exact[j]
	return a.defined() && b.defined() && a.lo.Cmp(b.hi) > 0
}

// withoutHead drops a last function that keeps the outputs' order, but may saturate.
func withoutHead(g *graph.Graph) *graph.Graph {
	last := g.Nodes[g.Output]
	rising := last.Op == graph.Apply && (last.Func.Kind == graph.Tanh || last.Func.Kind == graph.Sigmoid)
	if rising || last.Op == graph.Softmax && last.Width == last.Size {
		return &graph.Graph{Nodes: g.Nodes[:last.Args[0]+1], Output: last.Args[0]}
	}
	return g
}
