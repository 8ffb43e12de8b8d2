package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mattn/go-isatty"
)

const (
	drawInterval = 100 * time.Millisecond // between drawings, so that quick work draws nothing
	logInterval  = 2 * time.Second
	barWidth     = 20
	columns      = 79
)

// Meter shows the progress of one task, to the host and as a bar on a terminal. It serves one goroutine.
type Meter struct {
	task     string
	out      io.Writer
	terminal bool
	last     time.Time
	drawn    bool
}

// StartMeter begins a task. Its bar goes to out only if that is a terminal.
func StartMeter(task string, out io.Writer) *Meter {
	file, isFile := out.(*os.File)
	return &Meter{task: task, out: out, terminal: isFile && isatty.IsTerminal(file.Fd()), last: time.Now()}
}

// Set reports the share that is done, which is negative if it is not known. It drops reports that come too fast to read.
func (m *Meter) Set(fraction float64, detail string) {
	if time.Since(m.last) >= drawInterval {
		m.Show(fraction, detail)
	}
}

// Show is Set for a report that must not be dropped, because a long wait follows it.
func (m *Meter) Show(fraction float64, detail string) {
	m.last, m.drawn = time.Now(), true
	Report(Update{Task: m.task, Fraction: fraction, Detail: detail})
	if m.terminal {
		fmt.Fprint(m.out, "\r\x1b[K", line(m.task, fraction, detail))
	}
}

// Done ends the task and clears its bar.
func (m *Meter) Done() {
	if !m.drawn {
		return
	}
	Report(Update{Task: m.task, Fraction: 1, Done: true})
	m.Clear()
}

// Clear takes the bar away until the next report, so that something else can be printed.
func (m *Meter) Clear() {
	if m.terminal {
		fmt.Fprint(m.out, "\r\x1b[K")
	}
}

// Step reports that the next of a number of steps begins. As it may be a long
// one, a terminal always shows it. A log gets a line now and then.
func (m *Meter) Step(done, total int, name string) {
	detail := fmt.Sprintf("%d/%d %s", done, total, name)
	if m.terminal {
		m.Show(float64(done)/float64(total), detail)
	} else if time.Since(m.last) >= logInterval {
		m.last = time.Now()
		fmt.Fprintln(m.out, detail)
	}
}

// line never wraps, since a wrapped line cannot be drawn over.
func line(task string, fraction float64, detail string) string {
	text := detail + "  " + task
	if fraction >= 0 {
		full := int(min(fraction, 1) * barWidth)
		text = strings.Repeat("█", full) + strings.Repeat("░", barWidth-full) + " " + text
	}
	runes := []rune(text)
	return string(runes[:min(len(runes), columns)])
}

// Bytes prints a size as people read it.
func Bytes(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.0f kB", float64(n)/1e3)
	}
	return fmt.Sprintf("%d B", n)
}
