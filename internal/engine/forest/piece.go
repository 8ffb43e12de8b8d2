package forest

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A piece is a box of cells on which the separable trees are constant.
type piece struct {
	cells []dual.Span     // for each variable
	trees [][]*graph.Tree // of each forest
}

// pieceAround returns a piece that holds the given cell of each variable, and is as large as the trees' leaves there allow.
func (g *grid) pieceAround(cells []int32) piece {
	p := piece{make([]dual.Span, len(g.variables)), slices.Clone(g.trees)}
	for k, v := range g.variables {
		p.cells[k] = v.all()
	}
	var sides [2][]dual.Span
	for k, f := range g.forests {
		if !g.separable[k] {
			continue
		}
		p.trees[k] = slices.Clone(g.trees[k])
		for i, t := range p.trees[k] {
			for !t.IsLeaf() {
				v := g.variableOf[f.firstFeature+t.Feature]
				sides = v.sides([2][]dual.Span{sides[0][:0], sides[1][:0]}, f.firstFeature+t.Feature, t)
				c, own, fork := cells[v.index], &p.cells[v.index], t
				for side, spans := range sides {
					for _, s := range spans {
						if s.From <= c && c < s.To {
							t, own.From, own.To = fork.Sides[side], max(own.From, s.From), min(own.To, s.To)
						}
					}
				}
			}
			p.trees[k][i] = t
		}
	}
	for k, f := range g.forests {
		if !g.separable[k] {
			p.trees[k] = slice.Map(g.trees[k], func(t *graph.Tree) *graph.Tree { return g.narrowed(t, f.firstFeature, p.cells) })
		}
	}
	return p
}

// narrowed returns a tree without the tests of chains that some cells decide. A box around the cells would not decide those at its faces.
func (g *grid) narrowed(t *graph.Tree, firstFeature int, cells []dual.Span) *graph.Tree {
	if t.IsLeaf() {
		return t
	}
	if v := g.variableOf[firstFeature+t.Feature]; v != nil && v.chain != nil {
		own := cells[v.index]
		for side, spans := range v.sides([2][]dual.Span{}, firstFeature+t.Feature, t) {
			if slices.ContainsFunc(spans, func(s dual.Span) bool { return s.From <= own.From && own.To <= s.To }) {
				return g.narrowed(t.Sides[side], firstFeature, cells)
			}
		}
	}
	return graph.Fork(t.Feature, t.Cuts, g.narrowed(t.Sides[0], firstFeature, cells), g.narrowed(t.Sides[1], firstFeature, cells))
}

// boxes returns a closed box around the inputs that may lie in some cells, and one of float64s that surely do. Where
// an input surely lies nowhere, the second box is as wide as the first. It reports false if no input may lie in the cells.
func (g *grid) boxes(cells []dual.Span) (outer, inner query.Box, ok bool) {
	may, must := slices.Clone(g.axes), slices.Clone(g.axes)
	for k, v := range g.variables {
		may[v.input].stretch = may[v.input].meet(g.outer(v, cells[k]))
		must[v.input].stretch = must[v.input].meet(g.inner(v, cells[k]))
	}
	outer, inner = hullOf(may), hullOf(may)
	for i := range must {
		if lo, hi := must[i].floats(); lo <= hi {
			inner.Lo[i], inner.Hi[i] = lo, hi
		}
	}
	return outer, inner, !slices.ContainsFunc(may, func(a axis) bool { return a.empty() })
}
