package tworun

import (
	"context"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Margin brackets the tolerance less the greatest fall of an output. Two equal inputs do not fall at all.
func (m *Monotone) Margin(ctx context.Context, f Finding) (lower, upper float64) {
	lower, upper = round.AddDown(m.Tolerance, -f.MostFall), m.Tolerance
	if f.Status == engine.Unsat {
		lower = max(lower, 0)
	} else if w := f.Witness; w != nil {
		upper = min(0, replay.Until(ctx).Upper(m.Pair.Graph, w.X, query.Objective{m.slack()}))
	}
	return lower, upper
}

// Worst minimises that margin over all pairs. Its witness, if it has one, refutes the claim.
//
// The margin of Query is another number, since it also counts how far a pair is from the region's limits on outputs.
func (m *Monotone) Worst(ctx context.Context, e engine.Engine, goal engine.Goal) (engine.Optimum, error) {
	pairs, err := m.pairsThat(ctx, logic.And())
	if err != nil {
		return engine.Optimum{}, err
	}
	goal.Objective = query.Objective{m.slack()}
	found, err := e.Minimize(ctx, m.Pair.Graph, pairs, goal)
	if found.Witness != nil {
		first, second := m.Pair.Split(found.Witness.X)
		found.Witness = m.check(ctx, first, second)
	}
	return found, err
}
