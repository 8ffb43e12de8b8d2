package explain

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Pool shares some cores among independent questions.
type Pool struct {
	Threads int
	Engine  func(threads int) engine.Engine
}

// Each does jobs 0 to n-1. With at least as many jobs as cores, each has an engine
// of one thread. It starts no more after an error, and returns the earliest job's.
func (p Pool) Each(n int, job func(i int, e engine.Engine) error) error {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	failures := make([]error, n)
	for range min(p.Threads, n) {
		engine := p.Engine(max(1, p.Threads/n))
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if failures[i] = Guard(func() error { return job(i, engine) }); failures[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	workers.Wait()
	for _, err := range failures {
		if err != nil {
			return err
		}
	}
	return nil
}

// Guard runs work, and turns a panic into an error, which for want of memory is [memory.ErrExhausted].
func Guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in UINT Lab, please report it: %v", fault)
		}
	}()
	defer resource.CatchOutOfMemory(&err)
	return work()
}
