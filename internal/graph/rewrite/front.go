package rewrite

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Enclose bounds each output of g on a box, in every run. Both ends are NaN for one that may be undefined.
func Enclose(g *graph.Graph, box query.Box) query.Box {
	all, outputs := replay.Over(g, box.Lo, box.Hi), query.Box{Lo: make([]float64, g.Outputs()), Hi: make([]float64, g.Outputs())}
	for j := range outputs.Lo {
		outputs.Lo[j], outputs.Hi[j] = all.Range(query.Scaled(g.Inputs()+j, 1, 0))
	}
	return outputs
}

// FoldFronts returns a graph that has the same runs as g on the inputs of q. Its trees test the inputs themselves wherever
// rounding and scaling only move a threshold, and make no test that the inputs decide. Bounds on a feature's rounding
// error would leave every test in doubt near its threshold.
func FoldFronts(g *graph.Graph, q *query.Query) *graph.Graph {
	box := q.Hull()
	if !g.HasForest() || box.Empty(nil) {
		return g
	}
	return g.Rebuild(func(b *graph.Builder, _ graph.ID, n graph.Node, renamed []graph.ID) graph.ID {
		if n.Op != graph.Forest {
			return b.Copy(n, renamed)
		}
		f := folder{Graph: g, query: q, box: box, features: n.Args[0], positions: map[source]int{}}
		reach, trees := Enclose(g.Of(f.features), box), slices.Clone(n.Trees)
		for k := range reach.Lo {
			if f.chains = append(f.chains, ChainOf(g, f.features, k)); math.IsNaN(reach.Lo[k]) {
				f.chains[k] = nil
			}
		}
		for k, t := range trees {
			trees[k] = f.fold(t.Within(reach.Lo, reach.Hi))
		}
		tested := []graph.ID{b.Const(0)} // so that there is one
		for _, s := range f.sources {
			tested = append(tested, b.Elements(renamed[s.node], []int{s.element}))
		}
		return b.Forest(b.Concat(tested...), trees)
	})
}

type source struct {
	node    graph.ID
	element int
}

// A folder rewrites the trees of one forest, and lists what they then test.
type folder struct {
	*graph.Graph
	query     *query.Query
	box       query.Box
	features  graph.ID
	chains    []*Chain
	sources   []source
	positions map[source]int // from 1
}

func (f *folder) fold(t *graph.Tree) *graph.Tree {
	if t.IsLeaf() {
		return t
	}
	tested, cuts, even, odd := source{f.features, t.Feature}, t.Cuts, f.fold(t.Sides[0]), f.fold(t.Sides[1])
	if chain := f.chains[t.Feature]; chain != nil {
		if moved, ok := f.moved(chain, t.Cuts); ok {
			tested, cuts = source{0, chain.Input}, moved
			if chain.Falls && len(cuts)%2 == 1 {
				even, odd = odd, even
			}
		}
	}
	if f.positions[tested] == 0 {
		f.sources = append(f.sources, tested)
		f.positions[tested] = len(f.sources)
	}
	return graph.Fork(f.positions[tested], cuts, even, odd)
}

// moved returns the cuts of an input, unless it may take a value at which one is in doubt.
func (f *folder) moved(chain *Chain, cuts []graph.Cut) (moved []graph.Cut, ok bool) {
	i := chain.Input
	for _, cut := range cuts {
		b := chain.Border(cut)
		inDoubt := func(v float64) bool { return b.Low.Under(v) && !b.High.Under(v) }
		switch {
		case math.IsInf(b.Low.At, 0):
			return nil, false
		case b.Low == b.High || !b.Low.Under(f.box.Hi[i]) || b.High.Under(f.box.Lo[i]):
		case f.query.Legal != nil && f.query.Legal[i] != nil && !slices.ContainsFunc(f.query.Legal[i], inDoubt):
		default:
			return nil, false
		}
		moved = append(moved, b.Low)
	}
	slices.SortFunc(moved, graph.Cut.Compare)
	return moved, true
}
