package envelope

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const noSeed = -1

// peel moves faces in until the box is proved, each time where the worst input gains most for the rows that are lost.
// The seed stays inside. It returns nil if no row can be kept.
func (s *search) peel(seed int) (faces, error) {
	f, rows, q := make(faces, len(s.cuts)), s.rows, s.Bad
	if seed != noSeed {
		q = s.sideOf(s.Rows[seed])
	}
	for s.ctx.Err() == nil {
		answer, err := s.decide(q, s.box(f))
		if err != nil || answer.Status == engine.Unsat {
			return f, err
		}
		worst, err := s.worst(q.Within(s.box(f)), cmp.Or(answer.Witness, answer.Near))
		if err != nil {
			return nil, err
		}
		face, depth := s.bestCut(f, rows, seed, q, worst)
		if face < 0 {
			break
		}
		f[face] = depth
		rows = s.inside(f, rows)
	}
	return nil, nil
}

// sideOf keeps, of each bad case, only the comparison of outputs that x misses by most. That holds more inputs, so its proof is
// one of the property too. Where counterexamples are a thin sheet, as between two models, it says which side to stay on.
func (s *search) sideOf(x []float64) *query.Query {
	q, values := *s.Bad, slices.Concat(x, replay.Eval(s.Graph, x))
	q.Regions = slices.Clone(q.Regions)
	for r := range q.Regions {
		q.Regions[r].Cases = slice.Map(q.Regions[r].Cases, func(atoms query.Case) query.Case {
			var missed []query.Atom
			for _, atom := range atoms {
				if atom.Reads(q.Inputs) && atom.At(values) > 0 {
					missed = append(missed, atom)
				}
			}
			if missed == nil {
				return atoms
			}
			_, constraints := atoms.Margin(q.Inputs)
			return append(constraints, slices.MaxFunc(missed, func(a, b query.Atom) int { return cmp.Compare(a.At(values), b.At(values)) }))
		})
	}
	return &q
}

// worst returns the input of least margin that a short search finds. Failing any, a corner stands in.
func (s *search) worst(q *query.Query, known *engine.Witness) ([]float64, error) {
	const effort, gap = 8, 1e-2
	ctx, cancel := resource.LimitWork(s.ctx, s.budget)
	defer cancel()
	found, err := s.engine.Minimize(ctx, s.Graph, q, engine.Goal{Effort: effort, Gap: gap})
	worst := q.Regions[0].Hi
	for _, w := range []*engine.Witness{known, found.Near, found.Witness} {
		if w != nil && !(s.margin(q, w.X) > s.margin(q, worst)) {
			worst = w.X
		}
	}
	return worst, err
}

// margin estimates by how much x misses q.
func (s *search) margin(q *query.Query, x []float64) float64 {
	resource.BudgetOf(s.ctx).Spend(replay.EvalWork(s.Graph))
	least, values := math.Inf(1), slices.Concat(x, replay.Eval(s.Graph, x))
	for _, r := range q.Regions {
		for _, atoms := range r.Cases {
			if objective, constraints := atoms.Margin(q.Inputs); r.Contains(x) && constraints.SeemsMet(values) {
				least = min(least, slices.Max(slice.Map(objective, func(f query.Linear) float64 { return f.At(values) })))
			}
		}
	}
	return least
}

// bestCut returns a face and a new depth for it, or -1. It tries depths that lose 2%, 4%, 8%, … of the rows.
func (s *search) bestCut(f faces, rows []int, seed int, q *query.Query, worst []float64) (best, bestDepth int) {
	const leastLoss = 0.02
	whole, lost := s.weight(rows), s.histogram()
	for _, row := range rows {
		for face, depth := range s.stays[row] {
			lost[face][depth] += s.Weights[row] / whole
		}
	}
	gain, holdsWorst := s.gainFrom(q, worst), s.depthsOf(worst)
	best, bestRate := -1, 0.0
	for face := range f {
		deepest := 0
		for _, row := range rows {
			if seed == noSeed || row == seed {
				deepest = max(deepest, int(s.stays[row][face]))
			}
		}
		deepest = min(deepest, len(s.cuts[face])-1-f[face^1])
		loss, next, cost := 0.0, leastLoss, leastLoss/4
		if f[face] == 0 {
			cost += conditionCost
		}
		for depth := f[face] + 1; depth <= deepest && s.ctx.Err() == nil; depth++ {
			if loss += lost[face][depth-1]; depth <= int(holdsWorst[face]) || depth < deepest && loss+lost[face][depth] <= next {
				continue
			}
			next = 2 * max(next, loss)
			if rate := gain(s.Inputs[face/2], s.cuts[face][depth]) / (loss + cost); rate > bestRate {
				best, bestDepth, bestRate = face, depth, rate
			}
		}
	}
	return best, bestDepth
}

// gainFrom returns a function that says how much of the way to safety the worst input goes if one of its values moves.
// That is never nothing, so that some face is always moved.
func (s *search) gainFrom(q *query.Query, worst []float64) func(i int, v float64) float64 {
	const least = 1e-12
	before := s.margin(q, worst)
	return func(i int, v float64) float64 {
		x := slices.Clone(worst)
		x[i] = v
		if gain := (s.margin(q, x) - before) / math.Abs(before); gain > least {
			return min(gain, 1)
		}
		return least
	}
}
