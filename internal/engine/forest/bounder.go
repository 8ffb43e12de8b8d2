package forest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Bounder implements engine.Bounder. It bounds each tree by the leaves that a box can reach, and leaves the rest of a graph to another.
type Bounder struct{ engine.Bounder }

// Relaxer implements engine.Bounder.
func (b Bounder) Relaxer(ctx context.Context, g *graph.Graph) engine.Relaxer {
	if !g.HasForest() {
		return b.Bounder.Relaxer(ctx, g)
	}
	m := newModel(g)
	return &relaxer{model: m, inner: b.Bounder.Relaxer(ctx, m.PastTrees(nil))}
}

type relaxer struct {
	*model
	inner engine.Relaxer

	// These are of the last box.
	back  engine.Relaxation
	tests [][]weightedCut // for each free input
	blame []float64       // for each free input
	mixed []float64       // for each feature that depends on several
}

// A weightedCut is an open test, with an estimate of how much the bounds would gain if it were decided.
type weightedCut struct {
	feature int
	cut     graph.Cut
	weight  float64
}

type weightedJump struct {
	engine.Jump
	weight float64
}

// A net is only the question, since narrowing it would cost as much as starting afresh.
type net struct {
	box   query.Box
	free  []int
	rows  []query.Linear
	signs bool
}

func (n *net) Bytes() int { return 128 + 16*len(n.box.Lo) }

func (r *relaxer) Narrow(wider engine.Net, free query.Box) (engine.Relaxation, error) {
	n := wider.(*net)
	box := n.box.Clone()
	for v, i := range n.free {
		box.Lo[i], box.Hi[i] = free.Lo[v], free.Hi[v]
	}
	return r.Relax(box, n.free, n.rows, n.signs)
}

func (r *relaxer) LeastAt(of engine.Net, points simd.Matrix) simd.Matrix {
	n := of.(*net)
	least, x := simd.Dense(make([]float64, points.Rows*len(n.rows)), points.Rows, len(n.rows)), slices.Clone(n.box.Lo)
	for p := range points.Rows {
		for v, i := range n.free {
			x[i] = points.At(p, v)
		}
		at := replay.Over(r.Graph, x, x)
		for j, row := range n.rows {
			least.Row(p)[j], _ = at.Range(row)
		}
	}
	return least
}

func (r *relaxer) Relax(box query.Box, free []int, rows []query.Linear, onlySigns bool) (engine.Relaxation, error) {
	features, whole, varying := r.featuresOn(box), r.backBox(box), slices.Clone(free)
	r.defineEncoded(features, box)
	var open []member
	for _, f := range r.forests {
		slot := f.firstSlot
		for _, t := range f.within(features) {
			first := r.Inputs() + slot
			if enclose(whole, first, t); !t.IsLeaf() {
				open = append(open, member{t, f.firstFeature, len(varying)})
				for k := range t.Width() {
					varying = append(varying, first+k)
				}
			}
			slot += t.Width()
		}
	}
	var err error
	if r.back, err = r.inner.Relax(whole, varying, r.behind(rows), onlySigns); err != nil {
		return engine.Relaxation{}, err
	} else if r.testsUndefined(open, features) {
		return engine.Relaxation{}, engine.ErrUndefined
	}
	found := r.back
	found.Curved = len(open) > 0 || curved(&found, len(varying), len(rows))
	if !found.Curved {
		found.Neurons = 0 // no row depends on any
	}
	found.Net, found.Neurons = &net{box.Clone(), free, rows, onlySigns}, found.Neurons+len(open)
	found.Box, found.Slopes = query.Box{Lo: found.Box.Lo[:len(free)], Hi: found.Box.Hi[:len(free)]}, found.Slopes.RowRange(0, len(free))
	found.Const, found.Least = slices.Clone(found.Const[:len(rows)]), slices.Clone(found.Least[:len(rows)])
	r.tests, r.blame, r.mixed = make([][]weightedCut, len(free)), make([]float64, len(free)), make([]float64, len(r.features))
	for j := range rows {
		for _, m := range open {
			least, _ := r.costs(m, m.Tree, j, free, 1)
			found.Const[j] += least
		}
		least := found.Const[j]
		for v, lo := range found.Box.Lo {
			least += min(lo*found.Slopes.At(v, j), found.Box.Hi[v]*found.Slopes.At(v, j))
		}
		found.Least[j] = max(found.Least[j], least)
	}
	found.Jumps = r.jumps(box, free)
	return found, nil
}

func (r *relaxer) testsUndefined(open []member, features query.Box) (undefined bool) {
	for i := 0; i < len(open) && slices.ContainsFunc(features.Lo, math.IsNaN); i++ {
		forks([]*graph.Tree{open[i].Tree}, func(t *graph.Tree) { undefined = undefined || math.IsNaN(features.Lo[open[i].firstFeature+t.Feature]) })
	}
	return undefined
}

// costs returns the least and the greatest that a subtree adds to a row's plane, and notes its tests. About a share of the box reaches it.
func (r *relaxer) costs(m member, t *graph.Tree, row int, free []int, share float64) (least, greatest float64) {
	if t.IsLeaf() {
		for k, v := range t.Values {
			least += r.back.Slopes.At(m.firstSlot+k, row) * v
		}
		return least, least
	}
	least, greatest = r.costs(m, t.Sides[0], row, free, share/2)
	lo, hi := r.costs(m, t.Sides[1], row, free, share/2)
	weight := share*(math.Abs(least-lo)+math.Abs(greatest-hi)+(max(greatest, hi)-min(least, lo))/4) + 0x1p-200
	f := r.features[m.firstFeature+t.Feature]
	switch v, isFree := slices.BinarySearch(free, f.input); {
	case isFree:
		r.tests[v] = append(r.tests[v], weightedCut{m.firstFeature + t.Feature, t.Cuts[len(t.Cuts)/2], weight})
	case f.input == several:
		r.mixed[m.firstFeature+t.Feature] += weight
	}
	return min(least, lo), max(greatest, hi)
}

// jumps returns, for each free input, the weighted median of the cuts inside its range.
func (r *relaxer) jumps(box query.Box, free []int) []engine.Jump {
	jumps := make([]engine.Jump, len(r.tests))
	for v, tests := range r.tests {
		i, inside, total := free[v], make([]weightedJump, 0, len(tests)), 0.0
		add := func(b rewrite.Border, weight float64) {
			_, before := stretch{to: b.Low}.floats()
			after, _ := stretch{from: b.High}.floats()
			// Intervals cannot tell the tiniest numbers from zero.
			if before < 0 {
				before = min(before, -round.Tiny)
			}
			if after > 0 {
				after = max(after, round.Tiny)
			}
			// A box that lies within the doubt around a border gains nothing from a split.
			jump := engine.Jump{Before: max(before, box.Lo[i]), After: min(after, box.Hi[i])}
			if jump.Found() && (jump.Before > box.Lo[i] || jump.After < box.Hi[i]) {
				inside, total = append(inside, weightedJump{jump, weight}), total+weight
			}
		}
		encoded := 0.0
		for _, t := range tests {
			if chain := r.features[t.feature].chain; chain != nil {
				add(chain.Border(t.cut), t.weight)
			} else {
				encoded += t.weight
			}
		}
		if r.blame[v] = total + encoded; encoded > 0 {
			e := r.encodingOn(i, box)
			for k := 0; k+1 < len(e.features); k++ {
				add(e.borders[k], encoded)
			}
		}
		slices.SortFunc(inside, func(a, b weightedJump) int { return cmp.Compare(a.Before, b.Before) })
		for k, below := 0, 0.0; k < len(inside) && below <= total/2; k++ {
			jumps[v], below = inside[k].Jump, below+inside[k].weight
		}
	}
	return jumps
}

func (r *relaxer) Blame(found *engine.Relaxation, gaps []float64, open func(row int) bool) []float64 {
	all := make([]float64, len(r.back.Box.Lo))
	copy(all, gaps)
	scores := r.inner.Blame(&r.back, all, open)[:len(found.Box.Lo)]
	for v := range scores {
		scores[v] += r.blame[v]
	}
	if n := found.Net.(*net); slices.ContainsFunc(r.mixed, func(weight float64) bool { return weight > 0 }) {
		r.blameMixed(scores, n)
	}
	return scores
}

// blameMixed shares out the weight of each mixed feature, by how much narrower it gets when an input is fixed.
func (r *relaxer) blameMixed(scores []float64, n *net) {
	whole := r.featuresOn(n.box)
	for v, i := range n.free {
		box := n.box.Clone()
		box.Lo[i] = box.Lo[i]/2 + box.Hi[i]/2
		box.Hi[i] = box.Lo[i]
		part := r.featuresOn(box)
		for f, weight := range r.mixed {
			if narrower := 1 - (part.Hi[f]-part.Lo[f])/(whole.Hi[f]-whole.Lo[f]); narrower > 0 {
				scores[v] += weight * narrower
			}
		}
	}
}
