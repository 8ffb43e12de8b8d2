package replay

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Outputs is Eval, corrected where rounding led it far from the real outputs.
// They are all NaN if one is undefined.
func Outputs(g *graph.Graph, x []float64) []float64 {
	p, ok := Replayer{}.evaluate(g, x, displayWidth)
	if !ok {
		return slices.Repeat([]float64{math.NaN()}, g.Outputs())
	}
	return p.outputs()
}

// Winner returns the first output that is the greatest, or the least, in real
// arithmetic. Irrational outputs that agree to some 250 bits count as equal, and
// on a network too large for exact arithmetic a near tie is settled in float64.
func Winner(g *graph.Graph, x []float64, least bool) int {
	p, ok := Replayer{}.evaluate(withoutHead(g), x, math.Inf(1))
	best := 0
	for j := 1; ok && j < len(p.y); j++ {
		if least && p.exceeds(best, j) || !least && p.exceeds(j, best) {
			best = j
		}
	}
	return best
}

// exceeds reports whether output i is greater than output j.
func (p *point) exceeds(i, j int) bool {
	if a, b := p.y[i], p.y[j]; a.lo > b.hi || a.hi <= b.lo {
		return a.lo > b.hi
	}
	p.sharpen()
	a, b := p.exact[i], p.exact[j]
	if !a.defined() || !b.defined() { // the network is too large for exact arithmetic
		return p.y[i].lo/2+p.y[i].hi/2 > p.y[j].lo/2+p.y[j].hi/2
	}
	return a.lo.Cmp(b.hi) > 0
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
