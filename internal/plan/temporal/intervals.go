package temporal

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// enclosures bounds g over a box by intervals, in several forms. Unlike linear bounds they know that a product of gates stays
// small, which is what keeps a recurrent state bounded.
func enclosures(g *graph.Graph, box query.Box) []replay.Enclosure {
	forms := []*graph.Graph{g}
	if starts := blendStarts(g); starts != nil {
		least, greatest := ends(replay.Over(starts, box.Lo, box.Hi), starts)
		forms = append(forms, blendedAbout(g, least), blendedAbout(g, greatest))
	}
	return slice.Map(forms, func(form *graph.Graph) replay.Enclosure { return replay.Over(form, box.Lo, box.Hi) })
}

// enclosed bounds g's outputs over a box. An end that may be undefined is infinite.
func enclosed(g *graph.Graph, box query.Box) query.Box {
	found := query.Box{Lo: slices.Repeat([]float64{math.Inf(-1)}, g.Outputs()), Hi: slices.Repeat([]float64{math.Inf(1)}, g.Outputs())}
	for _, values := range enclosures(g, box) {
		lo, hi := ends(values, g)
		for j := range lo {
			if lo[j] <= hi[j] {
				found.Lo[j], found.Hi[j] = max(found.Lo[j], lo[j]), min(found.Hi[j], hi[j])
			}
		}
	}
	return found
}

// ends lists the bounds on g's outputs. They are NaN for one that may be undefined.
func ends(values replay.Enclosure, g *graph.Graph) (lo, hi []float64) {
	lo, hi = make([]float64, g.Outputs()), make([]float64, g.Outputs())
	for j := range lo {
		lo[j], hi[j] = values.Range(logic.Var(g.Inputs() + j))
	}
	return lo, hi
}

// A blend is a sum from + share*(to - from), as in a GRU.
type blend struct{ from, to, share, product graph.ID }

func blendOf(g *graph.Graph, sum graph.Node) (blend, bool) {
	alike := func(id graph.ID, op graph.Op) bool {
		n := g.Nodes[id]
		return n.Op == op && n.Format == sum.Format && n.Extra == 0
	}
	for i := 0; i < 2 && sum.Op == graph.Add && sum.Extra == 0; i++ {
		from, product := sum.Args[i], sum.Args[1-i]
		for k := 0; k < 2 && alike(product, graph.Mul); k++ {
			if share, gap := g.Nodes[product].Args[k], g.Nodes[product].Args[1-k]; alike(gap, graph.Sub) && g.Nodes[gap].Args[1] == from {
				return blend{from, g.Nodes[gap].Args[0], share, product}, true
			}
		}
	}
	return blend{}, false
}

// blendStarts returns the graph of every blend's from, or nil if g has no blend.
func blendStarts(g *graph.Graph) *graph.Graph {
	var starts []graph.ID
	for _, n := range g.Nodes {
		if found, ok := blendOf(g, n); ok {
			starts = append(starts, found.from)
		}
	}
	if starts == nil {
		return nil
	}
	b := g.Extend()
	all, _ := b.Finish(b.Concat(starts...)) // joining sound nodes cannot fail
	return all
}

// blendedAbout restates each blend as c + share*(to-c) + (1-share)*(from-c), for the next of the centres c. Intervals lose that
// a blend moves towards from. In this form they keep it on one side, if c is the end of from on that side.
func blendedAbout(g *graph.Graph, centres []float64) *graph.Graph {
	return g.Rebuild(func(b *graph.Builder, _ graph.ID, n graph.Node, renamed []graph.ID) graph.ID {
		sum := b.Copy(n, renamed)
		found, ok := blendOf(g, n)
		if !ok {
			return sum
		}
		share, centre := renamed[found.share], b.Const(centres[:n.Size]...)
		centres = centres[n.Size:]
		part := func(share, end graph.ID) graph.ID {
			return b.Binary(graph.Mul, share, b.Binary(graph.Sub, renamed[end], centre))
		}
		exact := b.Binary(graph.Add, centre, b.Binary(graph.Add, part(share, found.to), part(b.Binary(graph.Sub, b.Const(1), share), found.from)))
		// It passes neither end, but for a share outside 0 to 1.
		from, to := renamed[found.from], renamed[found.to]
		over := b.Apply(graph.Func{}, b.Binary(graph.Max, b.Binary(graph.Sub, share, b.Const(1)), b.Binary(graph.Sub, b.Const(0), share)))
		over = b.Binary(graph.Mul, over, b.Apply(graph.Func{Param: -1}, b.Binary(graph.Sub, to, from)))
		exact = b.Binary(graph.Max, exact, b.Binary(graph.Sub, b.Binary(graph.Min, from, to), over))
		exact = b.Binary(graph.Min, exact, b.Binary(graph.Add, b.Binary(graph.Max, from, to), over))
		// The first two steps round the product, and the last the sum. Each may flush its result to zero.
		rounded := b.Noise(b.Noise(exact, renamed[found.product], n.Format.Gamma(3)), sum, n.Format.Gamma(2))
		return b.Noise(b.Noise(rounded, share, 2*n.Format.Least()), b.Const(1), 4*n.Format.Least())
	})
}
