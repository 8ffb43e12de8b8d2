package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/query"
)

// tryRounded is try on a rounded graph, where the net for the whole box has the outputs out at x.
//
// There the errors of a net are not negligible, and no split makes them smaller, so some inputs are neither ruled
// out nor witnesses. Decide stops at the first such input. Minimize goes by the net's own values, as if they had
// no errors, and reports the lower bound that the errors leave. Package rounding continues from either result.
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
	v.seen = min(v.seen, objective)
	switch {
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
		w.replay(n, free) // for a margin on a small budget, package rounding replays only the best input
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
	w.floor = min(w.floor, n.bound)
	if w.near == nil {
		w.near = n.candidate(free)
	}
	if w.goal == nil {
		n.region.pending.Add(1)
		w.stop()
	}
}

// loosened returns v's net with each constraint eased by its error bound. If the constraints can be met only within their
// errors, the LP on this net gives useful multipliers, and the LP on the net itself does not.
func (v *view) loosened() *reduced.Net {
	eased := *v.net
	eased.Out.Bias = slices.Clone(eased.Out.Bias)
	for j := v.objectives; j < len(eased.Out.Bias); j++ {
		eased.Out.Bias[j] -= v.intervals.Slack[j]
	}
	return &eased
}

// errorTolerance is the multiple of its errors by which a bound may fall short of the cutoff. It grows as the search goes on,
// because the errors also loosen each relaxation, and a search for the last digit might never end.
func (w *worker) errorTolerance() float64 { return min(float64(w.nodes.Load())/512, 4) }

// affordsFloor reports whether the search has gone on long enough to give up a sliver at v's bound. One that is far below the cutoff takes longer.
func (w *worker) affordsFloor(v *view) bool {
	const near, long = 1e-3, 4096
	return w.errorTolerance() >= 1 && (w.cutoff()-v.bound <= near*math.Abs(w.cutoff()) || w.nodes.Load() >= long)
}

// closed reports whether v's bound is past the cutoff, or for a minimum on a rounded graph, would be but for the errors.
func (w *worker) closed(v *view) bool {
	if v.bound > w.cutoff() {
		return true
	}
	// A warm tableau may give a degenerate cut a huge multiplier, whose errors say nothing of the subproblem's own.
	if !w.rounded || w.goal == nil || len(v.cuts) > 0 || !(v.errorless+w.errorTolerance()*v.errors > w.cutoff() || math.IsInf(v.errorless, 1)) {
		return false
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.floor = math.Min(w.floor, v.bound)
	return true
}

// closedButForErrors closes a subproblem of a minimum if only the errors let one of its constraints be met. The simplex method would
// find that too, but among curved neurons it is not tried until a box is as small as the errors, and there are countless such boxes.
// The subproblem's bound becomes the floor, so it must be near the cutoff: the longer the search, the less near.
func (w *worker) closedButForErrors(v *view) bool {
	if !w.rounded || w.goal == nil || !(w.cutoff()-v.bound < 2e-7*float64(w.nodes.Load())*math.Abs(w.cutoff())) {
		return false
	}
	for j := v.objectives; j < v.net.Out.Len(); j++ {
		if v.intervals.Hi[j] <= 0 {
			continue
		}
		alone := w.scratch.Floats.Take(v.net.Out.Len())
		alone[j] = 1
		if proof := v.net.Certify(&w.scratch, v.intervals, alone, v.net.Plain); proof.Least+proof.Errors > 0 {
			v.errorless = math.Inf(1)
			return w.closed(v)
		}
	}
	return false
}
