package native

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// A run is what the workers of one search share.
type run struct {
	Engine
	// asked is the caller's context. ctx also ends at a counterexample.
	asked, ctx context.Context
	stop       context.CancelFunc
	budget     *resource.Budget
	// loaded is the graph that witnesses are replayed on, and prepared the one that is searched.
	loaded, prepared *graph.Graph
	replayer         replay.Replayer // heeds only the caller's context
	query            *query.Query
	goal             *engine.Goal // nil when deciding
	grids            []grid
	rounded          bool

	cutoffBits    atomic.Uint64
	nodes, proved atomic.Int64
	idle          atomic.Int32

	mu       sync.Mutex
	wake     sync.Cond
	unopened []int // regions
	open     queue
	// busy has a lower bound on the subproblems that each worker holds, and holders counts the workers that hold any.
	busy    []float64
	holders int
	witness *engine.Witness
	upper   float64
	// On a rounded graph, near is the input with the least value on a net, which is nearValue. floor is the least bound of the
	// subproblems that were closed below the cutoff.
	near             *engine.Witness
	nearValue, floor float64
	stuck            stuck
	err              error
	reported         time.Time
}

func (e Engine) newRun(ctx context.Context, g *graph.Graph, q *query.Query, goal *engine.Goal) *run {
	r := &run{Engine: e, asked: ctx, loaded: g, replayer: replay.Until(ctx).IntervalsOnly(), query: q, goal: goal, upper: math.Inf(1), stuck: stuck{bound: math.Inf(1)}}
	r.ctx, r.stop = context.WithCancel(ctx)
	r.wake.L, r.budget = &r.mu, resource.BudgetOf(ctx)
	r.grids, r.rounded, r.nearValue, r.floor = gridsOf(g, q), g.Rounded(), math.Inf(1), math.Inf(1)
	if goal == nil {
		if logits, ok := rewrite.DropSoftmax(g, q); ok && e.without != dropSoftmax {
			g = logits
		}
		r.open.budget = decidingBytes
	} else {
		r.cutoffBits.Store(math.Float64bits(math.Inf(1)))
		r.open.budget = int(min(minimisingBytes, resource.MemoryLimit()/4))
	}
	if e.without != shareDivisors {
		g = rewrite.ShareDivisors(g)
	}
	r.prepared = rewrite.SkipZeros(g)
	r.unopened = r.regionsToSearch()
	r.proved.Store(int64(len(q.Regions) - len(r.unopened)))
	return r
}

// cutoff is the value that an objective must not exceed to be of interest. It never rises.
func (r *run) cutoff() float64 { return math.Float64frombits(r.cutoffBits.Load()) }

func (r *run) stopped() bool { return r.ctx.Err() != nil }

// spent reports whether the search has had as many subproblems as it may.
func (r *run) spent() bool { return r.effort > 0 && r.nodes.Load() >= int64(r.effort) }

// fail ends the search for a fault of ours.
func (r *run) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.err = err
	r.stop()
	r.wake.Broadcast()
}

const (
	// manyElements is the size of a graph from which one step may be long.
	manyElements = 2000
	// grace is how long a stopped search waits for its workers.
	grace = 200 * time.Millisecond
)

// work returns when the search is over. Not every step can be interrupted, so in a large graph a worker that is slow to stop
// is left to end by itself, and its subproblems count as open.
func (r *run) work(threads int) {
	defer r.stop()
	r.busy = slices.Repeat([]float64{math.Inf(1)}, threads)
	serveAll := func() {
		var others sync.WaitGroup
		for id := 1; id < threads; id++ {
			others.Go(func() { r.serve(id) })
		}
		r.serve(0)
		others.Wait()
	}
	if computedElements(r.prepared) < manyElements {
		serveAll()
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		serveAll()
	}()
	select {
	case <-done:
	case <-r.asked.Done():
		select {
		case <-done:
		case <-time.After(grace):
		}
	}
}

func computedElements(g *graph.Graph) (count int) {
	for _, node := range g.Nodes {
		if node.Op != graph.Const {
			count += node.Size
		}
	}
	return count
}

// serve takes subproblems until none is left.
func (r *run) serve(id int) {
	// A fault in a goroutine of ours could not be recovered by the caller.
	defer func() {
		if fault := recover(); fault != nil {
			r.fail(fmt.Errorf("internal error in the search: %v", fault))
		}
	}()
	var w *worker
	for start := r.take(id); start != nil; start = r.take(id) {
		if w == nil {
			w = startWorker(r, id)
		}
		r.giveBack(id, w.dive(start))
	}
	if w != nil {
		stopWorker(w)
	}
}

// take returns the next subproblem, or nil at the end. New regions come first,
// so that an easy counterexample does not wait behind a hard proof.
func (r *run) take(id int) *node {
	r.mu.Lock()
	defer r.mu.Unlock()
	for !r.stopped() {
		var next *node
		switch {
		case len(r.unopened) > 0:
			next, r.unopened = &node{region: &region{index: r.unopened[0]}, bound: math.Inf(-1)}, r.unopened[1:]
		case r.open.len() > 0:
			next = r.open.pop()
		case r.holders == 0:
			return nil
		default:
			r.idle.Add(1)
			r.wake.Wait()
			r.idle.Add(-1)
			continue
		}
		r.busy[id] = next.bound
		r.holders++
		return next
	}
	return nil
}

// giveBack queues what is left of a worker's dive.
func (r *run) giveBack(id int, left []*node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, n := range left {
		r.open.push(n)
	}
	r.busy[id] = math.Inf(1)
	r.holders--
	r.wake.Broadcast()
	if r.spent() {
		r.stop()
	}
	if r.goal != nil && r.goal.Progress != nil && !r.stopped() && time.Since(r.reported) > 50*time.Millisecond {
		r.reported = time.Now()
		r.goal.Progress(r.lower(), r.upper)
	}
}

// lower returns the global lower bound. Every subproblem that was pruned lies above the cutoff.
func (r *run) lower() float64 {
	if len(r.unopened) > 0 {
		return math.Inf(-1)
	}
	lower := min(r.cutoff(), r.stuck.bound, r.floor, r.open.least())
	for _, bound := range r.busy {
		lower = min(lower, bound)
	}
	return lower
}

// reason says why a search that has ended left something open.
func (r *run) reason() engine.Reason {
	if len(r.unopened) > 0 || r.open.len() > 0 || r.holders > 0 {
		return engine.Stopped
	}
	return r.stuck.reason
}

// found records a witness whose objective is at most upper.
func (r *run) found(w *engine.Witness, upper float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !(upper < r.upper) {
		return
	}
	r.witness, r.upper = w, upper
	if r.goal == nil {
		r.stop()
		return
	}
	r.lowerCutoff(upper)
}

// lowerCutoff prunes whatever cannot beat upper by the goal's gap. The caller holds the lock.
func (r *run) lowerCutoff(upper float64) {
	cutoff := upper - 0.99*r.goal.Gap*max(1, math.Abs(upper))
	r.cutoffBits.Store(math.Float64bits(min(cutoff, r.cutoff())))
}
