package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

const apart = "UINTLAB_TEST_APART"

// Apart reports whether t has a process of its own. If not, it runs t in one,
// and the caller is to return.
func Apart(t *testing.T) bool {
	t.Helper()
	if os.Getenv(apart) == t.Name() {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), apart+"="+t.Name())
	if output, err := child.CombinedOutput(); err != nil || !bytes.Contains(output, []byte("--- PASS: "+t.Name())) {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

// OnAFullDisk runs work while no file of this process can grow past the given
// size. That includes the log that go test keeps, so t must be [Apart].
func OnAFullDisk(t testing.TB, size uint64, work func()) {
	t.Helper()
	var usual syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
		t.Fatal(err)
	}
	limit := func(l syscall.Rlimit) {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &l); err != nil {
			t.Fatal(err)
		}
	}
	limit(syscall.Rlimit{Cur: size, Max: usual.Max})
	defer limit(usual)
	work()
}
