package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/query"
)

// slabRatio is how many times lower some objectives' bounds must be alone than together, for them to make a slab.
const slabRatio = 20

// slabFound turns those objectives of a whole region that nearly cancel each other into constraints, and reports whether it did.
//
// If one run prefers a to b and a close one b to a, the two comparisons leave only a thin slab between them. The least
// greatest objective is then the slab's half width, which no split raises, and so it says nothing of where to split.
// A verdict asks only whether all can be at most zero, which is the same for a constraint.
func (w *worker) slabFound(v *view) bool {
	old := v.job
	if w.goal != nil || v.depth > 0 || old.root == nil || v.share == 0 || !slices.Contains(v.duals[:v.objectives], 0) {
		return false
	}
	alone := 0.0
	for j, dual := range v.duals[:v.objectives] {
		alone += dual * v.planes.Least[j]
	}
	if !(alone < slabRatio*v.proof.Least) {
		return false
	}
	j := &job{index: old.index, target: old.target, constraints: slices.Clone(old.constraints)}
	var objectives, slab []int32
	for k, row := range old.objectives {
		if v.duals[k] == 0 {
			j.objectives, objectives = append(j.objectives, row), append(objectives, int32(k))
		} else {
			j.constraints, slab = append(j.constraints, query.Atom{Linear: row}), append(slab, int32(k))
		}
	}
	columns := slices.Concat(objectives, everyColumn(v.net)[v.objectives:], slab)
	j.root = withColumns(old.root, columns)
	v.job, v.net, v.bound, v.dual = j, withColumns(v.net, columns), math.Inf(-1), lp.Dual{}
	return true
}

// thinSlab is the width up to which two opposite comparisons make a slab as they are written.
const thinSlab = 1e-4

// constrainStatedSlab does the same at once for two objectives that are opposite but for a small constant, if there is a third.
func (j *job) constrainStatedSlab() {
	const most = 64 // objectives that are compared with each other
	for a := 0; a < len(j.objectives) && len(j.objectives) > 2 && len(j.objectives) <= most; a++ {
		one := j.objectives[a]
		b := slices.IndexFunc(j.objectives[:a], func(other query.Linear) bool {
			return math.Abs(one.Const+other.Const) <= thinSlab &&
				slices.EqualFunc(one.Terms, other.Terms, func(s, t query.Term) bool { return s.Var == t.Var && s.Coef == -t.Coef })
		})
		if b >= 0 {
			j.constraints = append(slices.Clip(j.constraints), query.Atom{Linear: one}, query.Atom{Linear: j.objectives[b]})
			j.objectives = slices.Concat(j.objectives[:b], j.objectives[b+1:a], j.objectives[a+1:])
			return
		}
	}
}

func withColumns(n *reduced.Net, columns []int32) *reduced.Net {
	picked := *n
	picked.Out = n.Out.Pick(columns)
	return &picked
}
