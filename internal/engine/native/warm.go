package native

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Where the LP is most of a subproblem's cost, the search goes on in the same net and tableau. A subproblem there
// is only a list of cuts, and takes a few pivots. Those that are left open get nets of their own again.

const (
	// These limit the levels that share a tableau. A minimum narrows only if the lowest bound goes first, so it soon returns to the queue.
	decidingLevels, minimisingLevels = 48, 8
	// basesBytes limits them too, since each level keeps a copy of the tableau.
	basesBytes = 128 << 20
)

// A conflict has a bit for each level whose cut a proof needs.
type conflict uint64

const everyCut = ^conflict(0)

// A warmSearch is the subtree under one view, whose LP has just been solved.
type warmSearch struct {
	*worker
	levels  int
	columns []int32
	// narrowed is that view's net, with neurons of its own for a certificate to narrow.
	narrowed reduced.Net
	open     []*node
}

// splitsWarm reports whether the LP that was just solved is worth keeping for the split c.
func (w *worker) splitsWarm(v *view, c choice) bool {
	return v.simplex && !v.nearlyInfeasible && c.variable >= v.net.Inputs && isKink(&v.net.Neurons[c.variable-v.net.Inputs]) &&
		(tableauWork(v.net) > roughTableau || v.net.HasDifferences() || w.alwaysWarm) && w.without != warmStarts
}

func isKink(neuron *reduced.Neuron) bool { return neuron.Fn.Kind == graph.Relu && neuron.Twin == nil }

// searchWarm closes v, or pushes parts of it. It splits the given neuron first.
func (w *worker) searchWarm(v *view, neuron int) {
	s := &warmSearch{worker: w, levels: decidingLevels, columns: v.openColumns(), narrowed: *v.net}
	if w.goal != nil {
		s.levels = minimisingLevels
	}
	s.levels, s.narrowed.Neurons = min(s.levels, basesBytes/w.solver.Bytes()), slices.Clone(v.net.Neurons)
	s.branch(v, neuron)
	for _, n := range slices.Backward(s.open) {
		w.push(n)
	}
}

// branch splits v at neuron k, and returns the cuts that its proof needs. The solver is in v's state.
func (s *warmSearch) branch(v *view, k int) conflict {
	level := len(v.cuts)
	for len(s.bases) <= level {
		s.bases = append(s.bases, new(lp.Basis))
	}
	s.solver.Save(s.bases[level])
	var needed conflict
	for side, above := range [...]bool{v.args[k] >= 0, !(v.args[k] >= 0)} {
		if side > 0 {
			s.solver.Restore(s.bases[level])
		}
		found := s.descend(v, reduced.Cut{Neuron: k, Above: above})
		if found&(1<<level) == 0 {
			return found // the proof holds on the other side too
		}
		needed |= found
	}
	if needed == everyCut {
		return everyCut
	}
	return needed &^ (1 << level)
}

// descend deals with the part of a view that meets one more cut.
func (s *warmSearch) descend(parent *view, cut reduced.Cut) conflict {
	defer s.scratch.Floats.Release(s.scratch.Floats.Mark())
	v := *parent
	v.node = parent.withCut(cut)
	v.columns = s.columns
	if !s.stopped() {
		solution := s.solver.Resume(&s.scratch, cut, s.cutoff())
		s.charge(&v)
		proof, needed := s.certify(&v, solution)
		if beyond(&v, solution.Duals, proof, s.cutoff()) {
			return needed
		} else if solution.Infeasible { // within the errors, it may not be
			s.open = append(s.open, v.node)
			return everyCut
		}
		v.take(solution)
		if s.closedBy(&v, solution.Duals, proof) || s.closedByTrying(&v) {
			return everyCut
		}
		s.swarmIfDue(&v)
		if k := s.next(&v); k >= 0 && len(v.cuts) < s.levels && !s.wantedElsewhere() && !s.tied(&v) {
			return s.branch(&v, k)
		}
	}
	s.open = append(s.open, v.node)
	return everyCut
}

// charge spends the work of a subproblem at once, since a warm search may be long.
func (s *warmSearch) charge(v *view) {
	work := stepWork + s.solver.TakeWork()/productsPerWork
	s.nodes.Add(1)
	s.budget.Spend(resource.Work(work))
	v.region.siege.searched.Add(int64(work))
}

// next returns the neuron that is most worth splitting, or -1 if v needs a net of its own first.
func (s *warmSearch) next(v *view) int {
	losses := s.losses(v)
	k := slices.Index(losses, slices.Max(losses))
	if k < 0 || losses[k] == 0 || !isKink(&v.net.Neurons[k]) || illegalInput(v, manyValues) >= 0 ||
		slices.ContainsFunc(v.cuts, func(cut reduced.Cut) bool { return cut.Neuron == k }) {
		return -1
	}
	return k
}

// wantedElsewhere reports whether the open subproblems should go back to the queue now.
func (w *worker) wantedElsewhere() bool {
	return w.stopped() || w.idle.Load() > 0 || w.spent()
}

// certify bounds v under only those of its cuts that the solution needs.
func (s *warmSearch) certify(v *view, solution *lp.Solution) (reduced.Certificate, conflict) {
	var needed conflict
	for level, cut := range v.cuts {
		if solution.Needs(cut.Neuron) {
			needed |= 1 << level
			s.narrowed.Neurons[cut.Neuron].Keep(cut)
		}
	}
	proof := s.narrowed.Certify(&s.scratch, v.intervals, solution.Duals, solution.Multiplier)
	for _, cut := range v.cuts {
		s.narrowed.Neurons[cut.Neuron] = v.net.Neurons[cut.Neuron]
	}
	return proof, needed
}
