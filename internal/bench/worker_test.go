package bench

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// pipe makes a file whose reader waits for ever.
func pipe(t *testing.T, name string) {
	t.Helper()
	if err := syscall.Mkfifo(name, 0o600); err != nil {
		t.Fatal(err)
	}
}

// awaitReader returns the pipe's other end, once a worker has opened it.
func awaitReader(name string) *os.File { return uint.Must(os.OpenFile(name, os.O_WRONLY, 0)) }

const stuckInTheMiddle = "m.onnx,holds.vnnlib\nstuck.onnx,holds.vnnlib\nm.onnx,fails.vnnlib\n"

func wantStuckToBe(t *testing.T, verdict string) {
	t.Helper()
	wantRows(t, "out.csv", "m.onnx,holds.vnnlib,unsat", "stuck.onnx,holds.vnnlib,"+verdict, "m.onnx,fails.vnnlib,sat")
}

func TestAWorkerThatHeedsNoLimitIsEnded(t *testing.T) {
	tr := newTrial(t, "m.onnx,holds.vnnlib\n")
	w := &worker{command: tr.Worker}
	if err := cmp.Or(w.ready(), w.process.Process.Signal(syscall.SIGSTOP)); err != nil {
		t.Fatal(err)
	}
	pipe(t, "stuck.onnx")
	if a, _ := w.ask(t.Context(), task{Model: "stuck.onnx", Limit: time.Millisecond}); a.Verdict != Timeout || w.process != nil {
		t.Errorf("got %+v from %v", a, w.process)
	}
}

func TestTheTimeLimitEndsTheReading(t *testing.T) {
	tr := newTrial(t, "stuck.onnx,holds.vnnlib,0.01\nm.onnx,stuck.vnnlib,0.01\nm.onnx,fails.vnnlib\n")
	pipe(t, "stuck.onnx")
	pipe(t, "stuck.vnnlib")
	uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
	wantRows(t, "out.csv", "stuck.onnx,holds.vnnlib,timeout", "m.onnx,stuck.vnnlib,timeout", "m.onnx,fails.vnnlib,sat")
}

func TestARunOutlivesItsWorker(t *testing.T) {
	for signal, want := range map[syscall.Signal]answer{
		syscall.SIGKILL: {Unknown, "was killed"},
		syscall.SIGABRT: {Error, "a fault in uintlab: SIGABRT"},
	} {
		tr := newTrial(t, stuckInTheMiddle)
		pipe(t, "stuck.onnx")
		writer := make(chan *os.File, 1)
		go func() {
			writer <- awaitReader("stuck.onnx")
			_ = syscall.Kill(uint.Must(strconv.Atoi(string(uint.Must(os.ReadFile("pid"))))), signal)
		}()
		uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
		_ = (<-writer).Close()
		if wantStuckToBe(t, want.Verdict); !strings.Contains(tr.causes, want.Cause) {
			t.Errorf("%v: the cause is %q", signal, tr.causes)
		}
	}
}

func TestAnInstanceThatDoesNotFitInMemoryIsUnknown(t *testing.T) {
	if runtime.GOOS != "linux" {
		testenv.Skip(t, "only Linux enforces ulimit -v")
	}
	tr := newTrial(t, stuckInTheMiddle)
	// The model gets a doc string of 7·2^28 bytes, which take no room on the disk.
	head := string(uint.Must(os.ReadFile("m.onnx"))) + "\x32\x80\x80\x80\x80\x07"
	if err := os.Truncate(write(t, "stuck.onnx", head), int64(len(head))+7<<28); err != nil {
		t.Fatal(err)
	}
	tr.Worker = append([]string{"sh", "-c", `ulimit -v 2000000 && GOMAXPROCS=2 MALLOC_ARENA_MAX=1 exec "$@"`, "sh"}, tr.Worker...)
	uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
	if wantStuckToBe(t, Unknown); !strings.Contains(tr.causes, "out of memory") {
		t.Errorf("the cause is %q", tr.causes)
	}
}

func TestAKilledRunLeavesNoWorkerAndGoesOn(t *testing.T) {
	tr := newTrial(t, stuckInTheMiddle)
	pipe(t, "stuck.onnx")
	run := exec.Command(tr.Worker[0], "run")
	if err := run.Start(); err != nil {
		t.Fatal(err)
	}
	writer := awaitReader("stuck.onnx")
	defer func() { _ = writer.Close() }()
	if run.Process.Kill() != nil || run.Wait() == nil {
		t.Fatal("the run ended by itself")
	}
	// The pipe has a reader for as long as the worker lives.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		probe, err := os.OpenFile("stuck.onnx", os.O_WRONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			break
		} else if probe.Close() != nil || time.Now().After(deadline) {
			t.Fatal("the worker lives on")
		}
	}
	if err := os.Rename(write(t, "copy", string(uint.Must(os.ReadFile("m.onnx")))), "stuck.onnx"); err != nil {
		t.Fatal(err)
	}
	uint.Must(tr.Run(t.Context(), tr.list, "out.csv"))
	if wantStuckToBe(t, Unsat); !slices.Equal(tr.began, []int{3, 2}) {
		t.Errorf("lines %v were run again", tr.began)
	}
}

func TestAWorkerThatCannotStartEndsTheRun(t *testing.T) {
	tr := newTrial(t, fourRows)
	tr.Worker = []string{"sh", "-c", "echo broken >&2; exit 1"}
	if _, err := tr.Run(t.Context(), tr.list, "out.csv"); err == nil || !strings.Contains(err.Error(), "cannot start") || !strings.Contains(err.Error(), "broken") {
		t.Errorf("got %v", err)
	}
	wantRows(t, "out.csv")
}
