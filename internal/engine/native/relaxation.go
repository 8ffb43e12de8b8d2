package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/support/round"
)

// These limit the work of the simplex method; past them an ascent takes its place.
const (
	// Where inputs are split in turn with neurons, each subproblem starts afresh, and an ascent finds the sign of a bound sooner.
	roughTableau = 3e5
	// A minimum, or a case with constraints, needs the precision of the simplex method.
	preciseTableau = 3e7
	// A verdict that takes many neuron splits pays for a large tableau by warm starts. What two runs share
	// also cancels only under exact multipliers.
	warmTableau = 1e10
)

func (w *worker) tableauLimit(v *view) float64 {
	switch {
	case w.effort > 0 && w.goal != nil:
		return preciseTableau
	case v.net.HasDifferences(), w.goal == nil && v.region.halved > manyInputs:
		return warmTableau
	case w.goal != nil || v.job.constraints != nil:
		return preciseTableau
	}
	return roughTableau
}

// tableauWork estimates the multiplications of the simplex method on a net.
func tableauWork(n *reduced.Net) float64 {
	rows := 0.0
	for _, neuron := range n.Neurons {
		switch {
		case neuron.Twin != nil:
		case neuron.Fn.Piecewise():
			rows++
		default:
			rows += 3
		}
	}
	return rows * rows * float64(n.Vars())
}

// closedByRelaxation optimises the bound over the neurons' hulls.
func (w *worker) closedByRelaxation(v *view) bool {
	if len(v.net.Neurons) > 2*fewNeurons && tableauWork(v.net) > w.tableauLimit(v) {
		w.stepCost += v.net.Bytes() / bytesPerWork
		return w.closedBySolution(v, w.ascend(v)) || w.closedByTrying(v)
	}
	v.dual, v.simplex = lp.Dual{}, true
	w.stepCost += int(tableauWork(v.net) / productsPerWork)
	for _, loose := range [...]bool{false, true} {
		relaxed := v.net
		if loose && w.rounded {
			relaxed = v.loosened()
		}
		solution := w.solver.Solve(&w.scratch, relaxed, v.objectives, w.cutoff(), loose)
		if solution.Infeasible && !loose && w.rounded && w.goal != nil {
			w.boundLoosened(v)
		}
		proof := v.net.Certify(&w.scratch, v.intervals, solution.Duals, solution.Multiplier)
		if !loose && w.degenerate(v, solution, proof) {
			continue
		}
		if v.take(solution); w.closedBy(v, solution.Duals, proof) {
			return true
		}
		if !solution.Infeasible {
			break
		}
		v.nearlyInfeasible = true
	}
	return w.closedByTrying(v)
}

// degenerate reports whether the multipliers for a minimum are so large that their errors swamp its bound. That happens
// where two constraints leave only a sliver between them, which loosening widens.
func (w *worker) degenerate(v *view, solution *lp.Solution, proof reduced.Certificate) bool {
	const ofCutoff, ofSlack = 0.01, 16
	share := sum(solution.Duals[:v.objectives])
	return w.rounded && w.goal != nil && !solution.Infeasible && share > 0 &&
		proof.Errors > share*max(ofCutoff*math.Abs(w.cutoff()), ofSlack*v.intervals.Slack[v.leader])
}

// boundLoosened raises the bound of a subproblem that only the errors may leave any inputs in. That bound becomes
// the minimum's floor if the subproblem is given up, and the one that it inherited may be far lower.
func (w *worker) boundLoosened(v *view) {
	solution := w.polisher.Solve(&w.scratch, v.loosened(), v.objectives, w.cutoff(), true)
	if share := sum(solution.Duals[:v.objectives]); share > 0 {
		if bound := v.boundFrom(v.net.Certify(&w.scratch, v.intervals, solution.Duals, solution.Multiplier), share); bound > v.bound {
			v.bound = bound
		}
	}
}

func (w *worker) closedBySolution(v *view, solution *lp.Solution) bool {
	v.take(solution)
	return w.closedBy(v, solution.Duals, v.net.Certify(&w.scratch, v.intervals, solution.Duals, solution.Multiplier))
}

func (v *view) take(solution *lp.Solution) {
	v.point, v.values, v.args = solution.Vars[:v.net.Inputs], solution.Vars[v.net.Inputs:], solution.Args
}

// ascend runs the dual ascent from the parent's dual point, or else from the best combination of the planes.
func (w *worker) ascend(v *view) *lp.Solution {
	duals, steps := v.dual.Weights, 15
	if duals == nil {
		duals, steps = v.duals, 30
	}
	v.dual = lp.Dual{Weights: slices.Clone(duals), Alphas: slices.Clone(v.dual.Alphas)}
	if sum(duals[:v.objectives]) == 0 {
		v.dual.Weights[v.leader] = 1
	}
	// An output's unit is the weight at which it varies about as much as the objective.
	units := w.scratch.Floats.Take(v.net.Out.Len())
	for i := range v.net.Inputs {
		for j, slope := range v.planes.Weights.Row(i) {
			units[j] += math.Abs(slope) * (v.net.Hi[i] - v.net.Lo[i])
		}
	}
	reach := units[v.leader] + round.Tiny
	for j := range units {
		units[j] = min(reach/(units[j]+round.Tiny), 1e9)
	}
	return lp.Ascend(&w.scratch, v.net, v.objectives, w.cutoff(), steps, &v.dual, units)
}
