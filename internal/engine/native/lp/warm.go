package lp

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// A ReLU is on one side of its kink exactly if it lies on that side's facet. So a split only turns one row's
// inequality into an equality. The basis stays dual feasible, and a few pivots solve the subproblem.

// Basis is a saved state of a solver. Its zero value is ready, and it reuses its memory.
type Basis struct{ tableau }

// Save copies the state of the last Solve or Resume to b.
func (p *Solver) Save(b *Basis) { b.copyFrom(&p.tableau) }

// Restore goes back to a state that was saved since the last Solve.
func (p *Solver) Restore(b *Basis) { p.copyFrom(&b.tableau) }

// Bytes is about the memory of a saved state.
func (p *Solver) Bytes() int { return 8 * len(p.slopes.Data) }

// TakeWork returns the multiplications of the calls to Resume since it was last called.
func (p *Solver) TakeWork() (work int) {
	work, p.work = p.work, 0
	return work
}

func (t *tableau) copyFrom(from *tableau) {
	if cap(t.slopes.Data) < len(from.slopes.Data) {
		resource.NeedMemory(8 * len(from.slopes.Data))
	}
	t.slopes = simd.Dense(append(t.slopes.Data[:0], from.slopes.Data...), from.slopes.Rows, from.slopes.Cols)
	t.costs, t.weights = append(t.costs[:0], from.costs...), append(t.weights[:0], from.weights...)
	t.basic, t.nonbasic = append(t.basic[:0], from.basic...), append(t.nonbasic[:0], from.nonbasic...)
	t.objective, t.blocked, t.direction = from.objective, from.blocked, from.direction
}

// Resume is Solve with one more cut, which keeps a ReLU that is no difference to one side of its kink.
func (p *Solver) Resume(s *reduced.Scratch, cut reduced.Cut, cutoff float64) *Solution {
	for _, variables := range [...][]variable{p.basic, p.nonbasic} {
		if at := slices.IndexFunc(variables, func(v variable) bool { return v.id == p.rowOf(cut) }); at >= 0 {
			variables[at].lo = 0
		}
	}
	return p.run(s, cutoff)
}

// rowOf returns the id of the facet on a cut's side.
func (p *Solver) rowOf(cut reduced.Cut) int {
	id := len(p.nonbasic) + p.firstFacet[cut.Neuron]
	if !cut.Above {
		id++
	}
	return id
}

// Needs reports whether the solution's bound rests on a cut that Resume has made.
func (s *Solution) Needs(neuron int) bool { return slices.Contains(s.pulled, neuron) }
