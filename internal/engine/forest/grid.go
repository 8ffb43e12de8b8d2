package forest

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// A grid cuts a box into cells, on each of which the trees of the separable forests are constant. A forest is
// separable if each feature that it still tests is a chain, or is encoded from one input.
type grid struct {
	*model
	axes      []axis
	trees     [][]*graph.Tree // of each forest, within the box
	separable []bool

	variables  []*variable
	variableOf []*variable // for each feature that is tested
	starts     []int32     // the first cell of each variable, and the end of the last
}

// A variable is an input as some features see it. They share a chain, or else its cells are those of an encoding.
// Where rounding leaves a border in doubt, the cells on both its sides reach across it.
type variable struct {
	index, input int
	first        int32            // of its cells, which are in the input's order
	borders      []rewrite.Border // before each cell, and after the last

	chain    *rewrite.Chain
	cuts     []graph.Cut // of the chain's element, in rising order
	features []query.Box // without a chain: the enclosure of the features in each cell
}

func (v *variable) cells() int32 { return int32(len(v.borders) - 1) }

func newGrid(m *model, axes []axis) *grid {
	g := &grid{model: m, axes: axes, variableOf: make([]*variable, len(m.features)), starts: []int32{0}}
	features := m.featuresOn(hullOf(axes))
	for _, f := range m.forests {
		trees, separable := f.within(features), true
		forks(trees, func(t *graph.Tree) {
			at := f.firstFeature + t.Feature
			separable = (m.features[at].chain == nil || features.Lo[at] <= features.Hi[at]) && g.admit(at, t) && separable
		})
		g.trees, g.separable = append(g.trees, trees), append(g.separable, separable)
	}
	for _, v := range g.variables {
		if v.chain != nil {
			slices.SortFunc(v.cuts, graph.Cut.Compare)
			v.cuts = slices.Compact(v.cuts)
			for _, cut := range v.cuts {
				v.borders = append(v.borders, v.chain.Border(cut))
			}
			if v.chain.Falls {
				slices.Reverse(v.borders)
			}
		}
		all := closed(-inf, inf)
		v.borders = slices.Concat([]rewrite.Border{{Low: all.from, High: all.from}}, v.borders, []rewrite.Border{{Low: all.to, High: all.to}})
		v.first = g.starts[v.index]
		g.starts = append(g.starts, v.first+v.cells())
	}
	return g
}

// forks calls f on each test of some trees.
func forks(trees []*graph.Tree, f func(*graph.Tree)) {
	for _, t := range trees {
		t.Visit(func(t *graph.Tree) {
			if !t.IsLeaf() {
				f(t)
			}
		})
	}
}

// admit makes the cells fine enough to decide a test of a feature, and reports whether that can be done.
func (g *grid) admit(feature int, test *graph.Tree) bool {
	if g.variableOf[feature] == nil {
		g.variableOf[feature] = g.variableFor(g.features[feature])
	}
	v := g.variableOf[feature]
	if v == nil {
		return false
	} else if v.chain != nil {
		v.cuts = append(v.cuts, test.Cuts...)
	}
	return !slices.ContainsFunc(v.features, func(cell query.Box) bool {
		return !(cell.Lo[feature] <= cell.Hi[feature]) || test.Stretch(cell.Lo[feature]) != test.Stretch(cell.Hi[feature])
	})
}

func (g *grid) variableFor(f feature) *variable {
	if f.input < 0 {
		return nil
	}
	for _, v := range g.variables {
		if v.input == f.input && (v.chain == nil) == (f.chain == nil) && (v.chain == nil || v.chain.Alike(f.chain)) {
			return v
		}
	}
	v := &variable{index: len(g.variables), input: f.input, chain: f.chain}
	if f.chain == nil {
		var e *encoding
		if values := g.axes[f.input].listed(); values != nil {
			e = g.listedEncoding(f.input, values, hullOf(g.axes))
		} else if e = g.encodingOn(f.input, hullOf(g.axes)); e.features == nil {
			return nil
		}
		v.borders, v.features = e.borders, e.features
	}
	g.variables = append(g.variables, v)
	return v
}

// outer returns where the input may be while a variable is in some cells, and inner where the variable surely is.
func (g *grid) outer(v *variable, s dual.Span) stretch {
	return g.axes[v.input].part(stretch{v.borders[s.From-v.first].Low, v.borders[s.To-v.first].High})
}

func (g *grid) inner(v *variable, s dual.Span) stretch {
	return g.axes[v.input].part(stretch{v.borders[s.From-v.first].High, v.borders[s.To-v.first].Low})
}

func cell(c int32) dual.Span { return dual.Span{From: c, To: c + 1} }

func (v *variable) all() dual.Span { return dual.Span{From: v.first, To: v.first + v.cells()} }

// sides appends the cells in which a test of a feature goes to each of its sides, in rising order.
func (v *variable) sides(sides [2][]dual.Span, feature int, test *graph.Tree) [2][]dual.Span {
	add := func(side int, from, to int32) {
		if last := len(sides[side]) - 1; last >= 0 && sides[side][last].To == v.first+from {
			sides[side][last].To = v.first + to
		} else {
			sides[side] = append(sides[side], dual.Span{From: v.first + from, To: v.first + to})
		}
	}
	if v.chain == nil {
		for c, features := range v.features {
			add(test.Stretch(features.Lo[feature])%2, int32(c), int32(c+1))
		}
		return sides
	}
	from, n := int32(0), len(test.Cuts)
	for k := range n + 1 {
		side, to := k%2, v.cells()
		if v.chain.Falls {
			side = (n - k) % 2
		}
		if k < n && v.chain.Falls {
			to -= v.cellAbove(test.Cuts[n-1-k])
		} else if k < n {
			to = v.cellAbove(test.Cuts[k])
		}
		add(side, from, to)
		from = to
	}
	return sides
}

// cellAbove counts the cells below a cut, in the order of the chain's element.
func (v *variable) cellAbove(cut graph.Cut) int32 {
	at, _ := slices.BinarySearchFunc(v.cuts, cut, graph.Cut.Compare)
	return int32(at + 1)
}
