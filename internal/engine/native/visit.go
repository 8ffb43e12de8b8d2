package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A view is what has been learnt about a subproblem while it is visited.
type view struct {
	*node
	objectives int
	intervals  reduced.Bounds
	planes     reduced.Planes
	// leader is the output that comes nearest to closing the subproblem.
	leader int

	// proof bounds the sum of the outputs under the dual weights duals. The objectives' weights add up to share.
	duals []float64
	proof reduced.Certificate
	share float64
	// errors is how much the forms' error bounds lower that proof's bound, and errorless is the best bound without them.
	errors, errorless float64
	// point is an input at which the relaxation is lowest. If an LP found it,
	// args and values have its neurons' relaxed arguments and outputs.
	point, args, values []float64
	// seen is the least objective at a candidate that was no counterexample.
	seen float64
	// improved is a candidate that became the best witness of a minimum.
	improved []float64
	// nearlyInfeasible says that the LP found no point that meets the constraints, but could not prove that there is none.
	nearlyInfeasible bool
	// simplex says that the worker's solver has the tableau of this net.
	simplex bool
}

// visit closes a subproblem, or pushes its parts. Cheap reasoning comes first.
func (w *worker) visit(n *node) {
	w.nodes.Add(1)
	if !w.specialise(n) {
		return
	}
	w.stepCost += n.net.Bytes() / bytesPerWork
	v := &view{node: n, objectives: len(n.job.objectives), seen: math.Inf(1), errorless: math.Inf(-1)}
	if w.closedByPlanes(v) || w.closedBySweep(v) || w.closedByCombining(v) || w.closedButForErrors(v) {
		return
	}
	if w.paired(n) {
		w.visit(n)
		return
	}
	choice := w.choose(v)
	if w.wantsBatches(n, choice) {
		w.startBatches(v)
		return
	}
	if choice.wantsRelaxation(v) && !w.stopped() {
		if w.closedByRelaxation(v) {
			return
		} else if w.slabFound(v) {
			w.visit(n)
			return
		}
		choice = w.choose(v)
	}
	w.attackIfDue(v)
	w.swarmIfDue(v)
	switch {
	case w.closed(v):
	case w.stopped():
		w.push(n)
	case choice.score > 0 && !w.tied(v):
		w.split(v, choice)
	case slices.Equal(v.lo, v.hi) && !slices.Equal(v.net.Lo[:v.net.Inputs], v.net.Hi[:v.net.Inputs]):
		n.net, n.uncut = nil, nil // clipping left one input, which a net of its own decides
		w.push(n)
	case w.rounded:
		w.undecided(n, v.point)
	default:
		w.giveUp(n, engine.Tie)
	}
}

// limit is the value above which output j rules an input out.
func (w *worker) limit(v *view, j int) float64 {
	if j < v.objectives {
		return w.cutoff()
	}
	return 0
}

// closedByPlanes bounds each output alone, and clips the box with the planes under them.
func (w *worker) closedByPlanes(v *view) bool {
	v.intervals = v.net.Intervals(&w.scratch, v.net.Out)
	v.planes = v.net.Under(&w.scratch, v.net.Out, v.intervals.Slack)
	for j, least := range v.planes.Least {
		if least > v.planes.Least[v.leader] && j < v.objectives {
			v.leader = j
		}
		for _, bound := range [...]float64{least, v.intervals.Lo[j]} {
			if bound > w.limit(v, j) {
				return true
			}
			if j < v.objectives && bound > v.bound {
				v.bound = bound
			}
		}
	}
	v.lo, v.hi = slices.Clone(v.lo), slices.Clone(v.hi)
	return !w.clip(v, v.node)
}

// clip shrinks a box within v's by all that is known there, and reports whether anything is left.
func (w *worker) clip(v *view, n *node) bool {
	for j := range v.planes.Least {
		if j%64 == 63 && w.stopped() {
			break
		}
		if !planeOf(v.planes, j).clip(n.lo, n.hi, w.limit(v, j)) {
			return false
		}
	}
	if v.proof.Weights != nil {
		limit := 0.0
		if v.share > 0 {
			limit = v.share * w.cutoff()
			limit += round.Gamma(v.objectives)*math.Abs(limit) + round.Tiny
		}
		if !(plane{reduced.Row(v.proof.Weights).T(), v.proof.Const}).clip(n.lo, n.hi, limit) {
			return false
		}
	}
	if ball := w.ball(n.region); ball != nil && !ball.Clip(n.lo, n.hi) {
		return false
	}
	return snapBox(n.region.legal, n.lo, n.hi)
}

// mostCombined limits the coefficients of the LP that combines the planes, since building its tableau cannot be interrupted.
const mostCombined = 1 << 22

// closedByCombining bounds the best weighted sum of the outputs' planes, and tries the input where that is lowest.
func (w *worker) closedByCombining(v *view) bool {
	s, inputs, outputs := &w.scratch, v.net.Inputs, v.net.Out.Len()
	duals := s.Floats.Take(outputs)
	duals[v.leader], v.point = 1, s.Floats.Take(inputs)
	planeOf(v.planes, v.leader).lowest(v.point, v.lo, v.hi)
	if outputs > 1 && outputs*inputs <= mostCombined && len(v.net.Neurons) > 0 && v.dual.Weights == nil {
		if flat, err := reduced.New(v.lo, v.hi, 0); err == nil {
			flat.Out = reduced.Forms{W: v.planes.Weights.RowRange(0, inputs), Bias: v.planes.Const}
			solution := w.solver.Solve(s, flat, v.objectives, w.cutoff(), false)
			duals, v.point = solution.Duals, solution.Vars
		}
	}
	return w.closedBy(v, duals, v.net.Certify(s, v.intervals, duals, v.net.Plain)) || w.closedByTrying(v)
}

// closedBy records a certificate for a weighted sum of the outputs, and reports whether it closes v. Where the constraints
// hold, that sum is at most the objectives' total weight times the greatest objective.
func (w *worker) closedBy(v *view, duals []float64, proof reduced.Certificate) bool {
	v.duals, v.proof, v.share = duals, proof, sum(duals[:v.objectives])
	v.errors = 0
	if v.share == 0 {
		if w.affordsFloor(v) && proof.Least+proof.Errors > 0 { // only the errors let the constraints be met
			v.errorless = math.Inf(1)
		}
		return proof.Least > 0 || w.rounded && w.closed(v)
	}
	bound := v.boundFrom(proof, v.share)
	if bound > v.bound {
		v.bound = bound
	}
	v.errors = proof.Errors / v.share
	if bound+v.errors > v.errorless {
		v.errorless = bound + v.errors
	}
	return w.closed(v) || !w.clip(v, v.node)
}

// boundFrom turns a certificate into a bound on the greatest objective, if their weights add up to a positive share.
func (v *view) boundFrom(proof reduced.Certificate, share float64) float64 {
	bound := proof.Least / share
	return bound - (round.Gamma(v.objectives)*math.Abs(bound) + round.Tiny)
}

// beyond reports whether a certificate alone puts every input past the cutoff, or outside the constraints.
func beyond(v *view, duals []float64, proof reduced.Certificate, cutoff float64) bool {
	if share := sum(duals[:v.objectives]); share != 0 {
		return v.boundFrom(proof, share) > cutoff
	}
	return proof.Least > 0
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

func ones(s *reduced.Scratch, n int) []float64 {
	all := s.Floats.Take(n)
	for i := range all {
		all[i] = 1
	}
	return all
}

// closedByTrying tries v's point, which may lower the cutoff past v's bound.
func (w *worker) closedByTrying(v *view) bool {
	w.try(v, v.point)
	w.polishIfDue(v)
	return w.closed(v)
}
