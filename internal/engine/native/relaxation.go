package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// These limit the work of the simplex method. A verdict needs only the sign of a bound, which an ascent finds sooner. A
// minimum, or a case with constraints, needs the precision of the simplex method.
const (
	roughTableau   = 3e5
	preciseTableau = 3e7
)

// tableauWork estimates the multiplications of the simplex method on a net.
func tableauWork(n *reduced.Net) float64 {
	rows := 0.0
	for _, neuron := range n.Neurons {
		rows++
		if !neuron.Fn.Piecewise() {
			rows += 2
		}
	}
	return rows * rows * float64(n.Vars())
}

// closedByRelaxation optimises the bound over the neurons' hulls.
func (w *worker) closedByRelaxation(v *view) bool {
	limit := roughTableau
	if w.goal != nil || v.job.constraints != nil {
		limit = preciseTableau
	}
	if len(v.net.Neurons) > 2*fewNeurons && tableauWork(v.net) > limit {
		w.stepCost += v.net.Bytes() / bytesPerWork
		return w.closedBySolution(v, w.ascend(v)) || w.closedByTrying(v)
	}
	v.dual = lp.Dual{}
	w.stepCost += int(tableauWork(v.net) / productsPerWork)
	for _, loose := range [...]bool{false, true} {
		relaxed := v.net
		if loose && w.rounded {
			relaxed = v.loosened()
		}
		solution := w.solver.Solve(&w.scratch, relaxed, v.objectives, w.cutoff(), loose)
		if w.closedBySolution(v, solution) {
			return true
		}
		if !solution.Infeasible {
			break
		}
		v.nearlyInfeasible = true
	}
	return w.closedByTrying(v)
}

func (w *worker) closedBySolution(v *view, solution *lp.Solution) bool {
	v.point, v.values, v.args = solution.Vars[:v.net.Inputs], solution.Vars[v.net.Inputs:], solution.Args
	return w.closedBy(v, solution.Duals, v.net.Certify(&w.scratch, v.intervals, solution.Duals, solution.Multiplier))
}

// ascend runs the dual ascent from the parent's dual point, or else from the best combination of the planes.
func (w *worker) ascend(v *view) *lp.Solution {
	duals, steps := v.dual.Weights, 15
	if duals == nil {
		duals, steps = v.duals, 30
	}
	v.dual = lp.Dual{Weights: slices.Clone(duals), Alphas: slices.Clone(v.dual.Alphas)}
	if simd.Dot(duals[:v.objectives], ones(&w.scratch, v.objectives)) == 0 {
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
