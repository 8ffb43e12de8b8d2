package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/query"
)

// On a rounded graph the errors of a net are not negligible, and no split makes them smaller. So
// some inputs are neither ruled out nor witnesses. A search for a verdict ends at the first of
// them. A search for a minimum goes by the net's own values, as if they had no errors, and
// reports the lower bound that the errors leave. Package rounding goes on from either.

// tryRounded is try on a rounded graph. The whole net has the outputs out at x.
func (w *worker) tryRounded(v *view, whole *reduced.Net, x, out []float64) {
	for j := v.objectives; j < len(out); j++ {
		if out[j] > whole.Out.Err[j] {
			return
		}
	}
	objective := slices.Max(out[:v.objectives])
	reach := w.wanted()
	if w.goal == nil {
		reach = max(slices.Max(whole.Out.Err[:v.objectives]), v.errors)
	}
	switch v.seen = min(v.seen, objective); {
	case !(objective <= reach):
	case !w.meetsInputs(v.node, x):
		v.job.misses.Add(1)
	case w.goal != nil:
		w.improve(v.node, x, objective)
		v.improved = x
	case objective > 0 || !w.replay(v.node, x):
		if deeper := w.descend(v, whole, x); !w.replay(v.node, deeper) {
			w.undecided(v.node, x)
		}
	}
}

// meetsInputs reports whether x seems to meet those constraints of its job that read no output.
func (w *worker) meetsInputs(n *node, free []float64) bool {
	x := n.region.full(free)
	return !slices.ContainsFunc(n.job.constraints, func(atom query.Atom) bool { return !atom.Reads(len(x)) && !(query.Case{atom}).SeemsMet(x) })
}

// improve takes an input at which a net has the given objective, and reports whether it counts as the best so far.
func (w *worker) improve(n *node, free []float64, objective float64) bool {
	if !w.rounded {
		return w.replay(n, free)
	} else if w.goal.Effort == 0 || w.goal.Objective != nil {
		w.replay(n, free) // a glance at a margin needs only its best input replayed, which package rounding does
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if objective < w.nearValue {
		w.near, w.nearValue = n.candidate(free), objective
		w.lowerCutoff(objective)
	}
	return true
}

func (n *node) candidate(free []float64) *engine.Witness {
	return &engine.Witness{X: n.region.full(free), Region: n.region.index, Case: n.job.index}
}

// undecided gives up a subproblem for an input that rounding may or may not make meet it.
func (w *worker) undecided(n *node, free []float64) {
	free = slices.Clone(free)
	snapPoint(n.region.legal, free, n.lo, n.hi)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.floor = min(w.floor, n.bound); w.near == nil {
		w.near = n.candidate(free)
	}
	if w.goal == nil {
		n.region.pending.Add(1)
		w.stop()
	}
}

// loosened returns v's net with each constraint eased by its error. Where only the errors let the
// constraints be met, its multipliers give a bound, and those of the net itself none.
func (v *view) loosened() *reduced.Net {
	eased := *v.net
	eased.Out.Bias = slices.Clone(eased.Out.Bias)
	for j := v.objectives; j < len(eased.Out.Bias); j++ {
		eased.Out.Bias[j] -= v.intervals.Slack[j]
	}
	return &eased
}

// forgiven is how many times its errors a bound may fall short. They also loosen each
// relaxation, so a search that insisted on the last digit might never end.
func (w *worker) forgiven() float64 { return min(float64(w.nodes.Load())/512, 4) }

// closed reports whether v's bound is past the cutoff, or for a minimum on a rounded graph, would be but for the errors.
func (w *worker) closed(v *view) bool {
	if v.bound > w.cutoff() {
		return true
	}
	if !w.rounded || w.goal == nil || !(v.errorless+w.forgiven()*v.errors > w.cutoff() || math.IsInf(v.errorless, 1)) {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.floor = math.Min(w.floor, v.bound)
	return true
}
