package uint

import (
	"fmt"
	"sync"
	"time"

	"github.com/uintlab/uintlab/internal/support/progress"
)

// quietTime is how long a call works before it shows progress.
const quietTime = 200 * time.Millisecond

// reporter is the latest report of a call.
type reporter struct {
	sync.Mutex
	progress.Update
	shown bool
}

// showProgress starts passing reports on once the quiet time is over, and returns the function that ends them.
func (c *call) showProgress(task string) (end func()) {
	p := &reporter{Update: progress.Update{Task: task, Fraction: -1}}
	c.progress = p
	timer := time.AfterFunc(quietTime, func() {
		p.Lock()
		defer p.Unlock()
		if p.shown = !p.Done; p.shown {
			progress.Report(p.Update)
		}
	})
	return func() {
		timer.Stop()
		p.Lock()
		defer p.Unlock()
		if p.Done = true; p.shown {
			progress.Report(p.Update)
		}
	}
}

// report says what is known so far. The fraction is negative if it is not known.
func (c *call) report(fraction float64, format string, args ...any) {
	p := c.progress
	p.Lock()
	defer p.Unlock()
	p.Fraction, p.Detail = fraction, fmt.Sprintf(format, args...)
	if p.shown {
		progress.Report(p.Update)
	}
}

// narrowing returns a function that reports the bracket of the named number.
func (c *call) narrowing(name string) func(lower, upper float64) {
	return func(lower, upper float64) { c.report(-1, "%s: %s", name, Bracket{lower, upper}) }
}
