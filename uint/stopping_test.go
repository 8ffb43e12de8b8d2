package uint

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestPointsAreReportedOnlyUntilTheGraceIsOver(t *testing.T) {
	m := Must(newModel(formats.File{Network: graph.Plain(random.New(1).Stack(graph.Func{}, 1, 1), graph.Real)}, Description{Name: "toy"}, Built, ""))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		late, release := withGrace(ctx)
		defer release()
		c, reason := &call{ctx: ctx, late: late, model: m}, Settled
		if err := c.use(m, true); err != nil {
			t.Fatal(err)
		}
		if time.Sleep(time.Second + grace/2); c.oneOfMany([]float64{1}, &reason) == nil || reason != Settled {
			t.Errorf("within the grace there is no point, or the reason is %q", reason)
		}
		if time.Sleep(grace); c.oneOfMany([]float64{1}, &reason) != nil || reason != TimedOut {
			t.Errorf("after the grace there is a point, or the reason is %q", reason)
		}
	})
}
