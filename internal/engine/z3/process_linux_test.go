package z3

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// program writes a shell script named z3 into dir.
func program(t *testing.T, dir, body string) string {
	t.Helper()
	path := filepath.Join(dir, "z3")
	if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindPrefersTheVariableThenPathThenTheEnvironment(t *testing.T) {
	onPath, data := t.TempDir(), t.TempDir()
	t.Setenv("PATH", onPath)
	t.Setenv("UINTLAB_HOME", data)
	t.Setenv("UINTLAB_Z3", "")
	g := relu.graph(t, 1)
	if _, err := (Engine{}).Decide(t.Context(), g, random.BadWhen(g, "y < 0")); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "uintlab install") {
		t.Errorf("without z3 the error is %v", err)
	}
	finds := func(want string) {
		t.Helper()
		if got, err := Find(); got != want || err != nil {
			t.Errorf("found %q, %v; want %q", got, err, want)
		}
	}
	finds(program(t, filepath.Join(data, "env", "bin"), ""))
	finds(program(t, onPath, ""))
	t.Setenv("UINTLAB_Z3", program(t, t.TempDir(), ""))
	finds(os.Getenv("UINTLAB_Z3"))
	t.Setenv("UINTLAB_Z3", filepath.Join(data, "absent"))
	if _, err := Find(); !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), "UINTLAB_Z3") {
		t.Errorf("a wrong UINTLAB_Z3 gives %v", err)
	}
}

func TestOnlyACleanReplyIsAVerdict(t *testing.T) {
	g := relu.graph(t, 1)
	for reply, want := range map[string]struct {
		reason engine.Reason
		err    string
	}{
		`echo '(error "line 3: unknown constant")'; echo unsat; echo ` + endOfReply: {engine.Stopped, "unknown constant"},
		`echo '(error "out of memory")'; exit 101`:                                  {engine.Memory, ""},
		"echo unknown; echo " + endOfReply:                                          {engine.Stopped, ""},
		"echo unsat; exit 3":                                                        {engine.Stopped, "exit status 3"},
	} {
		t.Setenv("UINTLAB_Z3", program(t, t.TempDir(), reply))
		answer, err := Engine{}.Decide(t.Context(), g, random.BadWhen(g, "y < 0"))
		if answer.Status != engine.Unknown || answer.Reason != want.reason || (err == nil) != (want.err == "") || !strings.Contains(fmt.Sprint(err), want.err) {
			t.Errorf("%s: got %+v, %v", reply, answer, err)
		}
	}
}

// decideForAges puts a question that z3 cannot answer in any test's time.
func decideForAges(ctx context.Context) (engine.Answer, error) {
	g := randomNetwork(1, 20, 60, 60, 60, 1)
	return Engine{Plain: true}.Decide(ctx, g, random.BadWhen(g, "abs(x) <= 1 && y >= 1e5"))
}

// watchZ3 returns a function that waits until the next z3 is busy, and gives its process ID.
func watchZ3(t *testing.T) func() int {
	dir := t.TempDir()
	t.Setenv("UINTLAB_Z3", program(t, dir, fmt.Sprintf(`echo $$ > "$0.pid"; exec %q "$@"`, needZ3(t))))
	return func() (pid int) {
		eventually(t, "z3 starts", func() bool {
			text, _ := os.ReadFile(filepath.Join(dir, "z3.pid"))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid > 0
		})
		time.Sleep(500 * time.Millisecond)
		return pid
	}
}

func eventually(t *testing.T, what string, happened func() bool) {
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Errorf("waited in vain until %s", what)
			return
		}
	}
}

// gone counts a zombie as gone, since a container may have no one to collect it.
func gone(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || strings.Contains(string(stat), ") Z ")
}

func TestTheEndOfTheContextKillsZ3(t *testing.T) {
	started, pid := watchZ3(t), make(chan int, 1)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		pid <- started()
		cancel()
	}()
	answer, err := decideForAges(ctx)
	if alive := !gone(<-pid); err != nil || answer.Status != engine.Unknown || answer.Reason != engine.Stopped || alive {
		t.Errorf("got %+v, %v; z3 is alive: %v", answer, err, alive)
	}
}

func TestZ3KilledFromOutsideIsAnError(t *testing.T) {
	started := watchZ3(t)
	go func() {
		if pid := started(); pid > 0 {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}()
	answer, err := decideForAges(t.Context())
	if answer.Status != engine.Unknown || !strings.Contains(fmt.Sprint(err), "ended before it answered: signal: killed") {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestZ3DiesWithItsParent(t *testing.T) {
	const asParent = "UINTLAB_TEST_AS_PARENT"
	if os.Getenv(asParent) != "" {
		_, err := decideForAges(t.Context())
		t.Fatalf("the parent was not killed: %v", err)
	}
	started := watchZ3(t)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), asParent+"=1")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pid := started()
	if gone(pid) {
		t.Fatal("z3 ended by itself")
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	eventually(t, "z3 dies", func() bool { return gone(pid) })
}

func TestModelValuesAreReadExactly(t *testing.T) {
	got := parseValues("((X_0 (- (/ 1.0 3.0)))\n ((>= (+ a 1.0) 0.0) false) (X_1 1.25?) (b true))")
	if fmt.Sprint(got) != "[-1/3 0/1 5/4 1/1]" {
		t.Errorf("got %v", got)
	}
	for _, reply := range []string{"", `(error "model is not available")`, "((X_0 (/ 1 0)))", "((X_0 1)", "((X_0 oo))"} {
		if got := parseValues(reply); got != nil {
			t.Errorf("%q gave %v", reply, got)
		}
	}
}
