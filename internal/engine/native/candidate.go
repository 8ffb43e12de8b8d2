package native

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
)

// try evaluates the net near an input, and replays that on the graph if it looks good enough.
func (w *worker) try(v *view, near []float64) {
	x := w.scratch.Floats.Take(len(near))
	copy(x, near)
	snapPoint(v.region.legal, x, v.lo, v.hi)
	whole := cmp.Or(v.uncut, v.net)
	out, noise := whole.At(&w.scratch, x).Out.Data, v.noise()
	if w.rounded {
		w.tryRounded(v, whole, x, out)
		return
	}
	objective := slices.Max(out[:v.objectives])
	for _, constraint := range out[v.objectives:] {
		if constraint > noise {
			return
		}
	}
	if objective <= w.wanted()+noise {
		if !w.replay(v.node, x) {
			v.job.misses.Add(1)
		} else if w.goal != nil {
			v.improved = x
		}
	}
	if w.goal == nil && math.Abs(objective) <= 1e-8*slices.Max(v.intervals.Size) && !w.stopped() {
		w.replayOnFaces(v, x)
	}
	v.seen = min(v.seen, objective)
	if w.goal == nil && objective < -noise && w.stopped() {
		w.deepen(v, x)
	}
}

// noise is the size of the rounding allowances in v's outputs.
func (v *view) noise() float64 { return slices.Max(v.intervals.Slack) }

// wanted is the objective below which an input is worth replaying.
func (w *worker) wanted() float64 {
	cutoff := w.cutoff()
	if w.goal == nil || math.IsInf(cutoff, 0) {
		return cutoff
	}
	return cutoff + w.goal.Gap*max(1, math.Abs(cutoff))/2
}

// replay checks an input on the graph as loaded, and records it if it meets the query.
func (w *worker) replay(n *node, free []float64) bool {
	x := n.region.full(free)
	if w.goal == nil {
		witness := w.replayer.Prefer32(w.loaded, w.query, n.region.index, n.job.index, x)
		if witness != nil {
			w.found(witness, witnessRank(witness.Float32))
		}
		return witness != nil
	}
	constrained, given := *w.query, w.query.Regions[n.region.index]
	constrained.Regions = []query.Region{{Lo: given.Lo, Hi: given.Hi, Cases: []query.Case{n.job.constraints}}}
	witness, upper := w.replayer.Attain(w.loaded, &constrained, 0, 0, x, n.job.objectives)
	if witness != nil {
		witness.Region, witness.Case = n.region.index, n.job.index
		w.found(witness, upper)
	}
	return witness != nil
}

// replayOnFaces replays x after moving the inputs that are very near a bound of their region onto that bound. A case that is
// met only with equality needs that.
func (w *worker) replayOnFaces(v *view, x []float64) {
	given, moved := w.query.Regions[v.region.index], false
	for k, i := range v.region.free {
		for _, face := range [...]float64{given.Lo[i], given.Hi[i]} {
			if x[k] != face && math.Abs(x[k]-face) < 1e-8*(v.net.Hi[k]-v.net.Lo[k]+math.Abs(face)+1) {
				x[k], moved = face, true
			}
		}
	}
	if moved {
		w.replay(v.node, x)
	}
}

// witnessRank lets a counterexample that also holds in float32 replace one that does not.
func witnessRank(float32Too bool) float64 {
	if float32Too {
		return -1
	}
	return 0
}

// deepen moves a marginal counterexample further into the bad set, where it is likelier to survive float32.
func (w *worker) deepen(v *view, x []float64) {
	whole := cmp.Or(v.uncut, v.net)
	if out := whole.At(&w.scratch, x).Out.Data; slices.Max(out[:v.objectives]) < -1e-5*slices.Max(v.intervals.Size) {
		return
	}
	w.replay(v.node, w.descend(v, whole, x))
}

// descend returns a legal input that is further into the bad set than x, even if the search has been stopped.
func (w *worker) descend(v *view, whole *reduced.Net, x []float64) []float64 {
	w.scratch.Stop = nil
	deeper := gradientAttack(&w.scratch, whole, w.rng, w.plan(v, whole, x))
	w.scratch.Stop = w.stopped
	snapPoint(v.region.legal, deeper, v.lo, v.hi)
	return deeper
}

// samplePoints returns the centre of a box and, for a whole region, its lowest and highest corners.
func samplePoints(n *node) [][]float64 {
	points := [][]float64{centre(n.lo, n.hi)}
	if n.depth == 0 {
		points = append(points, slices.Clone(n.lo), slices.Clone(n.hi))
	}
	for _, x := range points {
		snapPoint(n.region.legal, x, n.lo, n.hi)
	}
	return points
}

// tryUnguided evaluates the graph itself at the sample points of a box that has no net, and replays the promising ones. A box
// that has no job yet is tried for each case of its region.
func (w *worker) tryUnguided(n *node) {
	for _, free := range samplePoints(n) {
		x := n.region.full(free)
		values := append(x, replay.Eval(w.loaded, x)...)
		for c, atoms := range w.query.Regions[n.region.index].Cases {
			switch {
			case w.stopped():
				return
			case n.job != nil && n.job.index != c:
			case w.goal == nil && atoms.SeemsMet(values):
				w.replay(&node{region: n.region, job: &job{index: c}}, free)
			case w.goal != nil && !slices.ContainsFunc(values, math.IsNaN):
				w.replay(n, free)
			}
		}
	}
}

// attackIfDue runs the gradient attack from several points, first within the subproblem and then over its whole region. It
// runs ever more rarely, so that it costs a proof little. A net with few inputs skips the first attack, because the corners
// that are tried anyway do as well.
func (w *worker) attackIfDue(v *view) {
	count, whole := v.job.nodes.Add(1), cmp.Or(v.uncut, v.net)
	early := bits.OnesCount64(uint64(count)) == 1 && (count >= 16 || count == 1 && v.net.Inputs > 4)
	if !early && count%256 != 0 || len(whole.Neurons) == 0 || w.stopped() {
		return
	}
	plan := w.plan(v, whole, v.point)
	plan.Points, plan.Draws = 4, int(min(count, 256)+3)/4
	w.try(v, gradientAttack(&w.scratch, whole, w.rng, plan))
	if root := v.job.root; root != nil && count > 1 {
		all := w.wholeRegion(v.region, v.job)
		all.errors = v.errors
		again := w.plan(all, root, v.point)
		again.Points, again.Draws = plan.Points, 2*plan.Draws
		w.try(all, gradientAttack(&w.scratch, root, w.rng, again))
		v.improved = all.improved
	}
	w.polishIfDue(v)
}

// wholeRegion returns a view of a job's root, for trying inputs.
func (w *worker) wholeRegion(r *region, j *job) *view {
	n := &node{region: r, job: j, net: j.root, lo: j.root.Lo[:j.root.Inputs], hi: j.root.Hi[:j.root.Inputs], bound: math.Inf(-1)}
	return &view{node: n, objectives: len(j.objectives), seen: math.Inf(1), intervals: j.root.Intervals(&w.scratch, j.root.Out)}
}

// plan returns the plan of a short attack from one point.
func (w *worker) plan(v *view, n *reduced.Net, start []float64) attackPlan {
	limits := w.scratch.Floats.Take(n.Out.Len())
	for j := range v.objectives {
		limits[j] = min(w.cutoff(), math.MaxFloat64)
	}
	return attackPlan{Lo: v.lo, Hi: v.hi, Start: start, Points: 1, Steps: 16, Limits: limits}
}
