package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The test program also serves as a set-up that can be killed.
func TestMain(m *testing.M) {
	if version := os.Getenv("TEST_INSTALL"); version == "" {
		m.Run()
	} else if _, err := Install(context.Background(), sources(version), io.Discard); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// installKilledAt returns once a set-up has got SIGKILL in the middle of a step.
func installKilledAt(t *testing.T, step, version string) {
	t.Helper()
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "TEST_INSTALL="+version, "AT="+step, "DO=kill -9 $PPID $$")
	if output, err := child.CombinedOutput(); err == nil || !strings.Contains(err.Error(), "killed") {
		t.Fatalf("at %s: %v\n%s", step, err, output)
	}
}

func wantReady(t *testing.T, when, version string) {
	t.Helper()
	for _, finding := range Examine(context.Background(), sources(version)) {
		if !finding.OK {
			t.Errorf("%s: %+v", when, finding)
		}
	}
}

func takeAway(t *testing.T, path ...string) {
	t.Helper()
	if err := os.Remove(filepath.Join(path...)); err != nil {
		t.Fatal(err)
	}
}

func TestAKillAtAnyStepIsRepaired(t *testing.T) {
	for _, step := range []string{"library", "command", "tools", "venv", "jupyterlab", "z3-solver"} {
		root := standIns(t)
		takeAway(t, root, "bin", "z3")
		takeAway(t, root, "bin", "has-jupyter")
		installKilledAt(t, step, "1")
		if exists(filepath.Join(root, "jupyter")) {
			t.Errorf("%s: a half-made kernel was registered", step)
		}
		install(t, "1")
		wantReady(t, step, "1")
		if count := strings.Count(steps(root), step+"\n"); count != 2 {
			t.Errorf("%s was begun %d times", step, count)
		}
	}
}

func TestAKilledUpgradeLeavesTheOldKernelWorking(t *testing.T) {
	for _, step := range []string{"library", "command", "tools"} {
		standIns(t)
		old := install(t, "1")
		t.Setenv("GO_VERSION", "go1.27.0")
		installKilledAt(t, step, "2")
		t.Setenv("GO_VERSION", "")
		wantReady(t, "after the kill at "+step, "1")
		t.Setenv("GO_VERSION", "go1.27.0")
		install(t, "2")
		if wantReady(t, step, "2"); exists(old.Release) || exists(old.Tools) {
			t.Errorf("%s: the old version stayed", step)
		}
	}
}

func TestMendingOnePartBreaksNoOther(t *testing.T) {
	root := standIns(t)
	takeAway(t, root, "bin", "has-jupyter")
	inst := install(t, "1")

	takeAway(t, root, "bin", "z3")
	installKilledAt(t, "z3-solver", "1")
	if inst.findJupyter(t.Context()) == "" || inst.findZ3() != "" {
		t.Error("a set-up that was killed while it added z3 lost JupyterLab, or left half a z3 in use")
	}
	install(t, "1")

	write(t, filepath.Join(root, "no-modules"), "")
	if installKilledAt(t, "library", "1"); !inst.hasRelease() {
		t.Error("a set-up that was killed while it fetched modules lost the kernel")
	}
	install(t, "1")
	wantReady(t, "at the end", "1")
}

// An interrupt makes every probe fail, as if its part were broken.
func TestAnInterruptedSetUpDeletesNothing(t *testing.T) {
	root := standIns(t)
	takeAway(t, root, "bin", "has-jupyter")
	in := &installer{Installation: install(t, "1"), log: io.Discard}
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	if err := errors.Join(in.buildRelease(ctx), in.providePython(ctx)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantReady(t, "after an interrupt", "1")
}

func TestAStepThatOutlivesItsSetUpKeepsTheLock(t *testing.T) {
	root := standIns(t)
	gate, opener, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	// The step waits for the end of file descriptor 5, which it inherits.
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "TEST_INSTALL=1", "AT=tools", "DO=kill -9 $PPID; read -r _ <&5")
	child.ExtraFiles = []*os.File{nil, nil, gate}
	if child.Run() == nil || gate.Close() != nil {
		t.Fatal("the set-up was not killed")
	}
	if _, err := Install(t.Context(), sources("1"), closeOnWait{opener}); err != nil {
		t.Fatal(err)
	}
	if opener.Close() == nil {
		t.Errorf("the second set-up did not wait; the steps were:\n%s", steps(root))
	}
	wantReady(t, "afterwards", "1")
}

type closeOnWait struct{ io.Closer }

func (c closeOnWait) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "waiting for another set-up") {
		return len(line), c.Close()
	}
	return len(line), nil
}

func TestAnEnvOfTheUsersIsNotReplaced(t *testing.T) {
	root := standIns(t)
	takeAway(t, root, "bin", "z3")
	theirs := filepath.Join(root, "home", "env", "notes")
	write(t, theirs, "")
	for range 2 {
		if _, err := Install(t.Context(), sources("1"), io.Discard); err == nil || !strings.Contains(err.Error(), "UINTLAB_HOME") || !exists(theirs) {
			t.Errorf("got %v", err)
		}
	}
}
