package tworun

import (
	"context"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
)

// Margin brackets the tolerance less the greatest fall of an output. Two equal inputs do not fall at all.
func (m *Monotone) Margin(ctx context.Context, f Finding) (lower, upper float64) {
	lower, upper = explain.AddDown(m.Tolerance, -f.MostFall), m.Tolerance
	if f.Status == solve.Unsat {
		lower = max(lower, 0)
	} else if w := f.Witness; w != nil {
		upper = min(0, replay.Until(ctx).Upper(m.Pair.Graph, w.X, query.Objective{m.slack()}))
	}
	return lower, upper
}

// Worst minimises that margin over all pairs. Its witness, if it has one, refutes the claim.
//
// The margin of Query is another number, since it also counts how far a pair is from the region's limits on outputs.
func (m *Monotone) Worst(ctx context.Context, e solve.Engine, goal solve.Goal) (solve.Optimum, error) {
	pairs, err := m.pairsThat(ctx, logic.And())
	if err != nil {
		return solve.Optimum{}, err
	}
	goal.Objective = query.Objective{m.slack()}
	found, err := e.Minimize(ctx, m.Pair.Graph, pairs, goal)
	if found.Witness != nil {
		first, second := m.Pair.Split(found.Witness.X)
		found.Witness = m.check(ctx, first, second)
	}
	return found, err
}
