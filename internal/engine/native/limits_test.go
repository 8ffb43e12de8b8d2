package native

import (
	"context"
	"math"
	"sync/atomic"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// The weights take 4 MB, and the second layer's forms 200 MB.
func TestANetThatDoesNotFitInMemoryIsUnknown(t *testing.T) {
	g := random.New(1).Stack(graph.Func{}, 2, 5000, 50, 5000, 1)
	q := random.BadWhen(g, "abs(x) <= 9 && y >= 1000")
	testenv.LimitMemory(t, 100<<20)
	if got := decide(t, Engine{}, g, q); got.Status != engine.Unknown || got.Reason != engine.Memory {
		t.Errorf("got %+v", got)
	}
	got, err := Engine{}.Minimize(t.Context(), g, q, engine.Goal{})
	if err != nil || got.Reason != engine.Memory || got.Witness == nil || !(got.Lower < got.Upper) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := decide(t, Engine{}, g, random.BadWhen(g, "abs(x) <= 1e-6 && y >= 1000")); got.Status != engine.Unsat {
		t.Errorf("a query that needs little memory then gives %+v", got)
	}
}

// stalling holds up the worker that asks it for the second time, which has then taken a subproblem.
type stalling struct {
	context.Context
	asked atomic.Int32
	stall func()
}

func (c *stalling) Err() error {
	if c.asked.Add(1) == 2 {
		c.stall()
	}
	return c.Context.Err()
}

func TestAStoppedSearchLeavesASlowWorkerAndProvesNothing(t *testing.T) {
	g := random.New(1).Stack(graph.Func{}, 1, manyElements, 1)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := Engine{}.newRun(ctx, g, random.BadWhen(g, "abs(x) <= 1 && y >= 1000"), nil)
	r.ctx = &stalling{Context: r.ctx, stall: func() {
		cancel()
		<-t.Context().Done()
	}}
	r.work(1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.holders != 1 || r.reason() != engine.Stopped || !math.IsInf(r.lower(), -1) {
		t.Errorf("%d workers hold a subproblem, the reason is %d, and the bound %v", r.holders, r.reason(), r.lower())
	}
}
