package dataset

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Ladder looks for counterexamples around each row, in boxes that grow from rung to rung. Rung 0 is the row itself.
//
// A proof covers the rungs below it, and a counterexample those above it, so bisection settles a row.
type Ladder struct {
	Graph *graph.Graph
	Rows  [][]float64
	Rungs int
	// Queries returns the query of each rung of a row, or nil if the row's own decision hangs on rounding.
	Queries func(row int) (func(rung int) (*query.Query, error), error)
}

// Climb is what is known of one row.
type Climb struct {
	Proved  int       // the rungs below this have no counterexample
	Refuted int       // those from this on have one
	Witness []float64 // on that rung, unless it is the row itself
	Reason  engine.Reason
}

// firstBudget settles nearly every box of a small model.
const firstBudget = 5 * resource.Moment

// Solve settles the rows themselves first, so that their share is known however hard the boxes are.
func (l Ladder) Solve(ctx context.Context, pool engine.Pool) ([]Climb, error) {
	climbs := slices.Repeat([]Climb{{Refuted: l.Rungs, Reason: engine.Stopped}}, len(l.Rows))
	err := InRounds(ctx, pool, len(l.Rows), resource.Endless, func(row int, _ resource.Work, e engine.Engine) (bool, error) {
		return false, l.start(ctx, e, row, &climbs[row])
	})
	if err != nil {
		return nil, err
	}
	return climbs, InRounds(ctx, pool, len(l.Rows), firstBudget, func(row int, budget resource.Work, e engine.Engine) (bool, error) {
		c := &climbs[row]
		if c.Reason != engine.Stopped {
			return false, nil
		}
		queries, err := l.Queries(row)
		if err != nil || queries == nil {
			return false, err
		}
		c.Reason = engine.Settled
		err = c.bisect(c.Proved, c.Refuted, func(rung int) (engine.Answer, error) {
			q, err := queries(rung)
			if ctx.Err() != nil {
				return engine.Answer{Reason: engine.Stopped}, nil
			} else if err != nil {
				return engine.Answer{}, err
			}
			return engine.Attempt(ctx, e, l.Graph, q, budget)
		})
		return c.Reason == engine.Stopped, err
	})
}

func (l Ladder) start(ctx context.Context, e engine.Engine, row int, c *Climb) error {
	queries, err := l.Queries(row)
	if err != nil || queries == nil {
		c.Reason = engine.Rounding
		return err
	}
	q, err := queries(0)
	if err != nil {
		return err
	}
	answer, err := at(ctx, e, l.Graph, q, l.Rows[row])
	switch answer.Status {
	case engine.Sat:
		c.Refuted = 0
	case engine.Unsat:
		c.Proved = 1
	case engine.Unknown:
	}
	if c.Proved == c.Refuted {
		c.Reason = engine.Settled
	}
	return err
}

// bisect asks about the rungs from lo up to hi. Where one stays open, it goes on above and below.
func (c *Climb) bisect(lo, hi int, ask func(rung int) (engine.Answer, error)) error {
	if lo, hi = max(lo, c.Proved), min(hi, c.Refuted); lo >= hi {
		return nil
	}
	rung := (lo + hi) / 2
	answer, err := ask(rung)
	if err != nil {
		return err
	} else if answer.Status == engine.Unsat {
		c.Proved = rung + 1
	} else if answer.Status == engine.Sat {
		c.Refuted, c.Witness = rung, answer.Witness.X
	}
	if err = c.bisect(lo, rung, ask); err == nil {
		err = c.bisect(rung+1, hi, ask)
	}
	switch {
	case c.Proved == c.Refuted:
		c.Reason = engine.Settled
	case c.Proved <= rung && rung < c.Refuted && c.Reason != engine.Stopped:
		c.Reason = answer.Reason
	}
	return err
}
