package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Pool shares some cores among independent questions.
type Pool struct {
	Threads int
	Engine  func(threads int) Engine
	Bounder Bounder
	// Progress is told how many of some jobs are done, from any goroutine.
	Progress func(done, total int)
}

// Each does jobs 0 to n-1. With at least as many jobs as cores, each has an engine
// of one thread. It starts no more after an error, and returns the earliest job's.
func (p Pool) Each(n int, job func(i int, e Engine) error) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	failures := make([]error, n)
	for range min(p.Threads, n) {
		e := p.Engine(max(1, p.Threads/n))
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if failures[i] = Guard(func() error { return job(i, e) }); failures[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	return cmp.Or(failures...)
}

// Counting is Each that reports its progress. Jobs that end after ctx does are not counted, since they were cut short.
func (p Pool) Counting(ctx context.Context, n int, job func(i int, e Engine) error) error {
	var (
		counting sync.Mutex
		done     int
	)
	return p.Each(n, func(i int, e Engine) error {
		err := job(i, e)
		counting.Lock()
		defer counting.Unlock()
		if ctx.Err() == nil {
			done++
			p.Progress(done, n)
		}
		return err
	})
}

// InTurns is Counting for jobs of which some may be hard. Every job is called at least once, with a
// share of the time, so that none starves. A job that outruns its share is called again later, and
// must then start afresh. That way the clock changes no result unless ctx itself ends.
func (p Pool) InTurns(ctx context.Context, n int, job func(turn context.Context, i int, e Engine) error) error {
	open, cutShort := slice.Span(0, n), make([]bool, n)
	for len(open) > 0 {
		err := p.Counting(ctx, len(open), func(k int, e Engine) error {
			turn, cancel := Share(ctx, (len(open)-k+p.Threads-1)/p.Threads)
			defer cancel()
			err := job(turn, open[k], e)
			cutShort[open[k]] = turn.Err() != nil
			return err
		})
		if err != nil || ctx.Err() != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(i int) bool { return !cutShort[i] })
	}
	return nil
}

// Guard runs work, and turns a panic into an error, which for want of memory is [resource.ErrOutOfMemory].
func Guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in UINT Lab, please report it: %v", fault)
		}
	}()
	defer resource.CatchOutOfMemory(&err)
	return work()
}
