package uint

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// inTurns is each for independent jobs of which some may be hard. Every job gets a share of the
// time, so that none starves, and is called at least once. One that runs past its share is called again,
// and must then start afresh: that way the clock changes no result unless the call's own time runs out.
func (c *call) inTurns(n int, job func(turn *call, i int, e engine.Engine) error) error {
	open, cutShort := firstN(n), make([]bool, n)
	for len(open) > 0 {
		err := c.each(len(open), func(k int, e engine.Engine) error {
			turn, cores := *c, c.engines.Threads
			var cancel func()
			turn.ctx, cancel = explain.Share(c.ctx, (len(open)-k+cores-1)/cores)
			defer cancel()
			err := job(&turn, open[k], e)
			cutShort[open[k]] = turn.ctx.Err() != nil
			return err
		})
		if err != nil || c.ctx.Err() != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(i int) bool { return !cutShort[i] })
	}
	return nil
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
