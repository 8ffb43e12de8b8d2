package uint

import (
	"context"
	"errors"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// inTurns is [engine.Pool.InTurns]. Each job gets a copy of the call that ends with its turn.
func (c *call) inTurns(n int, job func(turn *call, i int, e engine.Engine) error) error {
	return c.engines.InTurns(c.ctx, n, func(ctx context.Context, i int, e engine.Engine) error {
		turn := *c
		turn.ctx = ctx
		return job(&turn, i, e)
	})
}

// cutShort returns the reason that err stands for if it is only the end of the call's time or memory, and otherwise err.
func (c *call) cutShort(err error) (Reason, error) {
	switch {
	case stopped(err):
		return c.reason(engine.Stopped), nil
	case errors.Is(err, resource.ErrOutOfMemory):
		return OutOfMemory, nil
	}
	return Settled, err
}

// grace is how long after its end a call still evaluates, in exact arithmetic, the points that it reports.
const grace = 200 * time.Millisecond

// withGrace returns a context that ends a moment after ctx does. The caller must call release.
func withGrace(ctx context.Context) (late context.Context, release func() bool) {
	late, giveUp := context.WithCancel(context.Background())
	return late, context.AfterFunc(ctx, func() { time.AfterFunc(grace, giveUp) })
}

// oneOfMany is point for results that have any number of them. Once the grace is over it returns nil, and sets the reason.
func (c *call) oneOfMany(x []float64, reason *Reason) *Point {
	if x != nil && c.late.Err() != nil {
		*reason = c.reason(engine.Stopped)
		return nil
	}
	return c.point(x)
}

// stopped reports whether err is only the end of a context, which is no error to the caller.
func stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func unlessStopped(err error) error {
	if stopped(err) {
		return nil
	}
	return err
}
