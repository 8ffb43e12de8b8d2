// Package equality answers queries that ask for an output to equal a value.
//
// Hardly any float64 input meets such a case, so a search finds no witness. This package uses the intermediate value theorem
// instead: if one input gives less and another more, and the network is continuous between them, some input meets the case.
package equality

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Engine implements engine.Engine. A witness for an equality may lie just beside the input that is proved to meet it.
type Engine struct{ Inner engine.Engine }

// mostEqualities limits the cases that are worked on one by one.
const mostEqualities = 256

// An equality is a case of which two atoms say that a function of the outputs is zero.
type equality struct {
	query        *query.Query
	region, c    int
	below, above int // the atoms that say f <= 0 and f >= 0
}

func equalities(q *query.Query) (found []equality) {
	for r := range q.Regions {
		for c, atoms := range q.Regions[r].Cases {
			if below, above, ok := opposites(atoms, q.Inputs); ok && len(found) < mostEqualities {
				found = append(found, equality{q, r, c, below, above})
			}
		}
	}
	return found
}

func opposites(atoms query.Case, inputs int) (below, above int, ok bool) {
	const mostAtoms = 64
	for i := 1; i < len(atoms) && len(atoms) <= mostAtoms; i++ {
		for j, b := range atoms[:i] {
			if a := atoms[i]; a.Const == -b.Const && !a.Strict && !b.Strict && a.Reads(inputs) &&
				slices.EqualFunc(a.Terms, b.Terms, func(s, t query.Term) bool { return s.Var == t.Var && s.Coef == -t.Coef }) {
				return j, i, true
			}
		}
	}
	return 0, 0, false
}

func (e equality) atoms() query.Case { return e.query.Regions[e.region].Cases[e.c] }

// without returns the query of this case alone, with one atom dropped. If x is not nil, discrete inputs are fixed as in x.
func (e equality) without(atom int, g *graph.Graph, x []float64) *query.Query {
	q, given := *e.query, e.query.Regions[e.region]
	lo, hi := slices.Clone(given.Lo), slices.Clone(given.Hi)
	for i, v := range x {
		if q.Legal != nil && q.Legal[i] != nil || slices.Contains(g.Integers(), int32(i)) {
			lo[i], hi[i] = v, v
		}
	}
	q.Regions = []query.Region{{Lo: lo, Hi: hi, Cases: []query.Case{slices.Delete(slices.Clone(e.atoms()), atom, atom+1)}}}
	return &q
}

// settled returns q with the given cases made impossible. The others keep their positions.
func settled(q *query.Query, cases []equality) *query.Query {
	rest := *q
	rest.Regions = slices.Clone(q.Regions)
	for _, e := range cases {
		region := &rest.Regions[e.region]
		region.Cases = slices.Clone(region.Cases)
		region.Cases[e.c] = query.Case{{Linear: query.Linear{Const: 1}}}
	}
	return &rest
}

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	var refuted []equality
	for _, eq := range equalities(q) {
		status, w, err := eq.solve(ctx, g, func(side *query.Query) (engine.Status, *engine.Witness, error) {
			answer, err := e.Inner.Decide(ctx, g, side)
			return answer.Status, answer.Witness, err
		})
		if err != nil || status == engine.Sat {
			return engine.Answer{Status: status, Witness: w}, err
		} else if status == engine.Unsat {
			refuted = append(refuted, eq)
		}
	}
	if refuted != nil {
		q = settled(q, refuted)
	}
	return e.Inner.Decide(ctx, g, q)
}

// Minimize implements engine.Engine. An objective over the inputs is convex, so it is no greater
// at a crossing than at the two inputs around it. That is exact for the distance to an equality.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if goal.Objective == nil {
		return e.Inner.Minimize(ctx, g, q, goal)
	}
	var done []equality
	best, quiet := engine.Optimum{Bracket: engine.Nothing()}, goal
	quiet.Progress = nil
	for _, eq := range equalities(q) {
		lower, reason := math.Inf(-1), engine.Settled
		status, w, err := eq.solve(ctx, g, func(side *query.Query) (engine.Status, *engine.Witness, error) {
			found, err := e.Inner.Minimize(ctx, g, side, quiet)
			reason = max(reason, found.Reason)
			if slices.Equal(side.Regions[0].Lo, q.Regions[eq.region].Lo) &&
				slices.Equal(side.Regions[0].Hi, q.Regions[eq.region].Hi) {
				lower = max(lower, found.Lower)
			}
			return engine.Unknown, found.Witness, err
		})
		if err != nil {
			return best, err
		}
		upper := math.Inf(1)
		if status == engine.Sat {
			upper = replay.Until(ctx).Upper(g, w.X, goal.Objective)
			upper += 0x1p-40 * max(1, math.Abs(upper))
			if upper < best.Upper { // the crossing lies beside w
				best.Upper, best.Witness = upper, w
			}
		}
		if lower == math.Inf(1) || upper < math.Inf(1) && upper-lower <= 0.1*math.Abs(upper)+goal.Gap {
			done, best.Lower, best.Reason = append(done, eq), min(best.Lower, lower), max(best.Reason, reason)
		}
	}
	if done != nil {
		q = settled(q, done)
	}
	found, err := e.Inner.Minimize(ctx, g, q, goal)
	found.Lower, found.Reason = min(found.Lower, best.Lower), max(found.Reason, best.Reason)
	if best.Upper < found.Upper {
		found.Upper, found.Witness = best.Upper, best.Witness
	}
	return found, err
}

// solve asks for an input on each side of the equality, and looks between them.
func (e equality) solve(ctx context.Context, g *graph.Graph, ask func(*query.Query) (engine.Status, *engine.Witness, error)) (engine.Status, *engine.Witness, error) {
	var ends [2][]float64
	for side, dropped := range []int{e.above, e.below} {
		status, w, err := ask(e.without(dropped, g, nil))
		if w != nil && side == 1 && !e.without(dropped, g, ends[0]).Regions[0].Contains(w.X) {
			status = engine.Unknown
			_, w, err = ask(e.without(dropped, g, ends[0]))
		}
		if w == nil {
			return status, nil, err
		}
		if exact := replay.Until(ctx).Check(g, e.query, e.region, e.c, w.X); exact != nil {
			return engine.Sat, exact, nil
		}
		ends[side] = w.X
	}
	if w := e.between(ctx, g, ends[0], ends[1]); w != nil {
		return engine.Sat, w, nil
	}
	return engine.Unknown, nil, nil
}
