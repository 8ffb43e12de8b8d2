package bench

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/uint"
)

// grace is how long after its time limit an instance may take to stop by itself.
const grace = 250 * time.Millisecond

// A task is an instance as a worker gets it.
type task struct {
	Model, Spec string
	Limit       time.Duration
	Threads     int
}

// An answer has a Cause if its verdict is Unknown or Error.
type answer struct{ Verdict, Cause string }

// Work is the whole job of a worker process: it answers the tasks that come on
// in. It returns as soon as in ends, so that it does not outlive a killed run.
func Work(in io.Reader, out io.Writer) error {
	tasks, answers := gob.NewDecoder(in), gob.NewEncoder(out)
	if err := answers.Encode(answer{}); err != nil { // the first answer says that the worker is ready
		return err
	}
	for {
		var t task
		if err := tasks.Decode(&t); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		go func() { _ = answers.Encode(t.answer()) }() // if the run has ended, Decode reports that
	}
}

func (t task) answer() answer {
	result, err := t.verify()
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return answer{Verdict: Timeout}
	case errors.Is(err, resource.ErrOutOfMemory):
		return answer{Unknown, err.Error()}
	case err != nil:
		return answer{Error, err.Error()}
	case Word(result.Outcome) == Unknown:
		return answer{Unknown, result.Reason.String()}
	}
	return answer{Verdict: Word(result.Outcome)}
}

// verify reads both files afresh.
func (t task) verify() (*uint.Result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), t.Limit)
	defer cancel()
	m, err := uint.Load(t.Model, uint.Context(ctx), uint.SizedBy(t.Spec))
	if err != nil {
		return nil, err
	}
	return uint.Verify(m, uint.Spec(t.Spec), uint.NoMargin(), uint.Context(ctx), uint.Threads(t.Threads), uint.TimeLimit(0))
}

// A worker is a process that verifies one instance after another. An instance
// that overruns, crashes or is killed for its memory ends only the worker.
type worker struct {
	command []string
	process *exec.Cmd // nil unless one runs
	tasks   *gob.Encoder
	answers *gob.Decoder
	stderr  bytes.Buffer
}

// ready starts a process if there is none.
func (w *worker) ready() error {
	if w.process != nil {
		return nil
	}
	process := exec.Command(w.command[0], w.command[1:]...)
	process.Env = append(process.Environ(), resource.MallocArenas+"=1")
	w.stderr.Reset()
	process.Stderr, process.WaitDelay = &w.stderr, time.Second
	in, err1 := process.StdinPipe()
	out, err2 := process.StdoutPipe()
	if err := cmp.Or(err1, err2, process.Start()); err != nil {
		return fmt.Errorf("the process that verifies cannot start: %w", err)
	}
	w.process, w.tasks, w.answers = process, gob.NewEncoder(in), gob.NewDecoder(out)
	if w.answers.Decode(&answer{}) != nil {
		return fmt.Errorf("the process that verifies cannot start: %s", w.diagnose().Cause)
	}
	return nil
}

// ask returns the answer to t, and the time that it took.
func (w *worker) ask(ctx context.Context, t task) (a answer, took time.Duration) {
	start, process := time.Now(), w.process.Process
	ctx, cancel := context.WithTimeout(ctx, t.Limit+grace)
	defer cancel()
	cancelKill := context.AfterFunc(ctx, func() { _ = process.Kill() })
	_ = w.tasks.Encode(t) // if the process has ended, there is no answer either
	err := w.answers.Decode(&a)
	took = time.Since(start)
	switch {
	case !cancelKill():
		w.stop()
		a.Verdict = cmp.Or(a.Verdict, Timeout)
	case err != nil:
		a = w.diagnose()
	case a.Verdict == Timeout || a.Verdict == Unknown: // its unfinished work would slow the next instance
		w.stop()
	}
	return a, took
}

// diagnose waits for a process that has stopped answering, and says what became of it.
func (w *worker) diagnose() answer {
	process := w.process
	w.stop()
	stderr := w.stderr.String()
	firstLine, _, _ := strings.Cut(stderr, "\n")
	status, _ := process.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case strings.Contains(stderr, "out of memory") || strings.Contains(stderr, "cannot allocate memory"):
		return answer{Unknown, resource.ErrOutOfMemory.Error()}
	case stderr == "" && status.Signal() == syscall.SIGKILL:
		return answer{Unknown, "its process was killed, as happens when memory runs out"}
	}
	return answer{Error, "a fault in uintlab: " + cmp.Or(firstLine, process.ProcessState.String())}
}

func (w *worker) stop() {
	if w.process != nil {
		_ = w.process.Process.Kill() // it may have ended
		_ = w.process.Wait()
		w.process = nil
	}
}
