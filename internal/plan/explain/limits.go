package explain

import (
	"context"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// A part of a plan whose outcome steers the rest is limited by its work, so that every run
// takes the same way. Only independent jobs, which start afresh when they are cut short, share time.

// Attempt is Decide with a limit on its work. The reason is Stopped exactly if more work may help:
// not if the engine gave up by itself, but even for a tie, if its judge was cut short.
func Attempt(ctx context.Context, e engine.Engine, g *graph.Graph, q *query.Query, limit resource.Work) (engine.Answer, error) {
	if ctx.Err() != nil {
		return engine.Answer{Reason: engine.Stopped}, nil
	}
	ctx, cancel := resource.LimitWork(ctx, limit)
	defer cancel()
	answer, err := e.Decide(ctx, g, q)
	switch {
	case answer.Status != engine.Unknown:
	case ctx.Err() != nil:
		answer.Reason = engine.Stopped
	case answer.Reason == engine.Stopped:
		answer.Reason = engine.Tie
	}
	return answer, err
}

// Share returns a context with one of n equal shares of the time that ctx has left.
func Share(ctx context.Context, n int) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok && n > 1 {
		return context.WithTimeout(ctx, time.Until(deadline)/time.Duration(n))
	}
	return context.WithCancel(ctx)
}
