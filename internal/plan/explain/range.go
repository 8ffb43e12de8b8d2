package explain

import (
	"context"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Extent asks for the least and the greatest value of a function over the inputs that meet a query.
type Extent struct {
	Graph    *graph.Graph
	Query    *query.Query
	Function query.Linear
	Goal     engine.Goal // needs no objective
}

// Least brackets the least value, which is +Inf if no input meets the query.
func (x Extent) Least(ctx context.Context, e engine.Engine) (Best, error) {
	if ctx.Err() != nil {
		return Unknown(), nil
	}
	x.Goal.Objective = query.Objective{x.Function}
	found, err := e.Minimize(ctx, x.Graph, x.Query, x.Goal)
	b := Best{Bracket: found.Bracket, Reason: found.Reason}
	if found.Witness != nil {
		b.Witness = found.Witness.X
	}
	if ctx.Err() != nil {
		b.Reason = engine.Stopped // whatever the engine says, it might have gone on
	}
	return b, err
}

// Negated asks about the negative of the function, whose least value is minus the greatest.
func (x Extent) Negated() Extent {
	x.Function = x.Function.Negated()
	if x.Goal.Progress != nil {
		tell := x.Goal.Progress
		x.Goal.Progress = func(lower, upper float64) { tell(-upper, -lower) }
	}
	return x
}

// Unknown is the bracket of a search that has not begun.
func Unknown() Best {
	return Best{Bracket: engine.Anything(), Reason: engine.Stopped}
}

// Range is what is known of an Extent: the least value of its function, and of the negative.
type Range [2]Best

// Narrow works on the ends that are still open. The first gets half the time, and then what the second leaves.
func (r *Range) Narrow(ctx context.Context, e engine.Engine, x Extent) error {
	half, cancel := engine.Share(ctx, 2)
	defer cancel()
	if err := r[0].narrow(half, e, x); err != nil {
		return err
	}
	cutShort := half.Err() != nil
	if err := r[1].narrow(ctx, e, x.Negated()); err != nil || !cutShort {
		return err
	}
	return r[0].narrow(ctx, e, x)
}

func (b *Best) narrow(ctx context.Context, e engine.Engine, x Extent) error {
	if b.Reason != engine.Stopped {
		return nil
	}
	found, err := x.Least(ctx, e)
	*b = b.Retried(found)
	return err
}
