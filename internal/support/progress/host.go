// Package progress reports the progress of long work to a notebook or a terminal, and carries a
// notebook's interrupt to that work.
package progress

import (
	"context"
	"sync/atomic"
)

// Update is the state of one piece of long work.
type Update struct {
	Task     string  // what is being done, in words; the same for all reports of one task
	Fraction float64 // the share that is done, or negative if that is not known
	Detail   string  // what is known so far, such as the current bracket
	Done     bool    // this is the task's last report
}

// Host lets a program, such as a notebook cell, interrupt long calls and show their progress without
// handing each one a context. A plain Go program has no host, and the options of a call come first.
type Host struct {
	Context context.Context // ends when the user interrupts
	Report  func(Update)    // called often and from any goroutine
}

var host atomic.Pointer[Host]

// Install makes h the host of this process. Both its fields must be set.
func Install(h Host) { host.Store(&h) }

// Context returns the context for a call that was given none.
func Context() context.Context {
	if h := host.Load(); h != nil {
		return h.Context
	}
	return context.Background()
}

// Report passes u to the host, if there is one.
func Report(u Update) {
	if h := host.Load(); h != nil {
		h.Report(u)
	}
}
