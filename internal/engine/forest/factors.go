package forest

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/graph"
)

// A member is one tree of a separable forest.
type member struct {
	*graph.Tree
	firstFeature, firstSlot int
}

// A leaf is a way through the trees of a group.
type leaf struct {
	limits []dual.Limit
	ends   [2]*graph.Tree
}

// A group is one factor: a tree, or its copies in two runs. What the runs share then cancels within it.
type group struct {
	members []member
	leaves  []leaf
}

// A walker lists the ways through trees that some cells leave open.
type walker struct {
	*grid
	ties    [][]*tie      // of each variable
	allowed [][]dual.Span // for each variable
	limited []int32       // the variables that the way so far has narrowed

	group
	most   int // leaves of the group
	ends   [2]*graph.Tree
	spans  []dual.Span // the memory of the leaves, which only grows
	limits []dual.Limit
	sides  [2][]dual.Span
}

// groups returns the factors of the separable trees, when each variable lies in some cells.
func (g *grid) groups(cells []dual.Span, ties []*tie) (groups []group) {
	w := walker{grid: g, ties: make([][]*tie, len(cells))}
	for k := range cells {
		w.allowed = append(w.allowed, cells[k:k+1])
	}
	for _, t := range ties {
		w.ties[t.first.index], w.ties[t.second.index] = append(w.ties[t.first.index], t), append(w.ties[t.second.index], t)
	}
	for _, members := range g.copies() {
		if len(members) == 2 {
			// The ways through two copies are few as long as the runs are close.
			const perLeaf = 8
			if both, ok := w.list(members, perLeaf*(leavesOf(members[0].Tree)+leavesOf(members[1].Tree))); ok {
				groups = append(groups, both)
				continue
			}
		}
		for k := range members {
			one, _ := w.list(members[k:k+1], leavesOf(members[k].Tree))
			groups = append(groups, one)
		}
	}
	return groups
}

func leavesOf(t *graph.Tree) int {
	if t.IsLeaf() {
		return 1
	}
	return leavesOf(t.Sides[0]) + leavesOf(t.Sides[1])
}

// copies lists the separable trees, with those that are copies of one tree together.
func (g *grid) copies() (lists [][]member) {
	positions := map[*graph.Tree]int{}
	for k, f := range g.forests {
		slot := f.firstSlot
		for i := 0; g.separable[k] && i < len(f.trees); i++ {
			m := member{g.trees[k][i], f.firstFeature, slot}
			if at, seen := positions[f.trees[i]]; seen {
				lists[at] = append(lists[at], m)
			} else if lists = append(lists, []member{m}); len(g.forests) > 1 {
				positions[f.trees[i]] = len(lists) - 1
			}
			slot += m.Width()
		}
	}
	return lists
}

// list reports false if there are more than so many ways through the trees.
func (w *walker) list(members []member, most int) (group, bool) {
	w.group, w.most = group{members, make([]leaf, 0, min(most, 64))}, most
	w.walk(0, members[0].Tree)
	return w.group, len(w.leaves) <= most
}

func (w *walker) walk(member int, t *graph.Tree) {
	switch {
	case len(w.leaves) > w.most:
	case !t.IsLeaf():
		w.fork(member, t)
	case member+1 < len(w.members):
		w.ends[member] = t
		w.walk(member+1, w.members[member+1].Tree)
	default:
		w.ends[member], w.limits = t, room(w.limits, len(w.limited))
		first := len(w.limits)
		for _, v := range w.limited {
			w.limits = append(w.limits, dual.Limit{Variable: v, Cells: w.allowed[v]})
		}
		w.leaves = append(w.leaves, leaf{w.limits[first:], w.ends})
	}
}

// room returns the slice, or if so many more elements would not fit, a new one. What points into the old one stays valid.
func room[T any](chunk []T, more int) []T {
	if len(chunk)+more > cap(chunk) {
		return make([]T, 0, max(more, 64, min(2*cap(chunk), 4096)))
	}
	return chunk
}

func (w *walker) fork(member int, t *graph.Tree) {
	feature := w.members[member].firstFeature + t.Feature
	v := w.variableOf[feature]
	w.sides = v.sides([2][]dual.Span{w.sides[0][:0], w.sides[1][:0]}, feature, t)
	before, limited := w.allowed[v.index], w.limited
	for side, cells := range [2][]dual.Span{w.common(before, w.sides[0]), w.common(before, w.sides[1])} {
		if w.allowed[v.index] = cells; len(cells) == 0 || slices.ContainsFunc(w.ties[v.index], w.breaks) {
			continue
		}
		if w.limited = limited; !slices.Contains(limited, int32(v.index)) {
			w.limited = append(limited, int32(v.index))
		}
		w.walk(member, t.Sides[side])
	}
	w.allowed[v.index], w.limited = before, limited
}

func (w *walker) breaks(t *tie) bool {
	return !t.allows(hull(w.allowed[t.first.index]), hull(w.allowed[t.second.index]))
}

// common returns the cells that are in two lists.
func (w *walker) common(a, b []dual.Span) []dual.Span {
	w.spans = room(w.spans, len(a)+len(b))
	first := len(w.spans)
	for len(a) > 0 && len(b) > 0 {
		if s := (dual.Span{From: max(a[0].From, b[0].From), To: min(a[0].To, b[0].To)}); s.From < s.To {
			w.spans = append(w.spans, s)
		}
		if a[0].To < b[0].To {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return w.spans[first:]
}
