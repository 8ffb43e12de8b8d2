package progress

import (
	"fmt"
	"sync"
	"time"
)

// quietTime is how long a task works before it shows progress.
const quietTime = 200 * time.Millisecond

// Task passes the progress of one call on to the host, from any goroutine.
type Task struct {
	mu     sync.Mutex
	latest Update
	shown  bool
	timer  *time.Timer
}

// StartTask begins a task. The caller must End it.
func StartTask(name string) *Task {
	t := &Task{latest: Update{Task: name, Fraction: -1}}
	t.timer = time.AfterFunc(quietTime, func() { t.change(func() { t.shown = !t.latest.Done }) })
	return t
}

// Set says what is known so far. The fraction is negative if it is not known.
func (t *Task) Set(fraction float64, format string, args ...any) {
	t.change(func() { t.latest.Fraction, t.latest.Detail = fraction, fmt.Sprintf(format, args...) })
}

// End sends the task's last report, if it has sent any.
func (t *Task) End() {
	t.timer.Stop()
	t.change(func() { t.latest.Done = true })
}

func (t *Task) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit()
	if t.shown {
		Report(t.latest)
	}
}
