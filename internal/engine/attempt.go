package engine

import (
	"context"
	"time"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Attempt is Decide with a work budget. A planner whose next step depends on the answer limits
// work and not time, so that every run takes the same steps.
//
// The reason is Stopped exactly if more work may help. An engine that gave up within its budget reports a Tie.
func Attempt(ctx context.Context, e Engine, g *graph.Graph, q *query.Query, limit resource.Work) (Answer, error) {
	if ctx.Err() != nil {
		return Answer{Reason: Stopped}, nil
	}
	ctx, cancel := resource.LimitWork(ctx, limit)
	defer cancel()
	answer, err := e.Decide(ctx, g, q)
	switch {
	case answer.Status != Unknown:
	case ctx.Err() != nil:
		answer.Reason = Stopped
	case answer.Reason == Stopped:
		answer.Reason = Tie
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
