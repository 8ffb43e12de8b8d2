package download

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

func wantOnly(t *testing.T, dest string) {
	t.Helper()
	if left, err := os.ReadDir(filepath.Dir(dest)); err != nil || len(left) != 1 || want.Check(dest) != nil {
		t.Errorf("the folder has %v, %v; the file: %v", left, err, want.Check(dest))
	}
}

func TestAFullDiskLosesNothing(t *testing.T) {
	if !testenv.Apart(t) {
		return
	}
	address, requests := serve(t, whole)
	dest := filepath.Join(t.TempDir(), "f")
	if err := quick.Get(t.Context(), address, dest, want); err != nil {
		t.Fatal(err)
	}
	var err error
	testenv.OnAFullDisk(t, 100_000, func() { err = quick.Get(t.Context(), address, dest, want) })
	if !errors.Is(err, syscall.EFBIG) || requests.Load() != 2 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
	wantOnly(t, dest)
}

func TestTwoProcessesFillOneCache(t *testing.T) {
	if dest := os.Getenv("TEST_DEST"); dest != "" {
		if err := errors.Join(quick.Get(t.Context(), os.Getenv("TEST_ADDRESS"), dest, want), want.Check(dest)); err != nil {
			t.Fatal(err)
		}
		return
	}
	// The first stays halfway until the second has come and gone.
	secondIsDone := make(chan struct{})
	address, requests := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:100_000])
		select {
		case <-secondIsDone:
			_, _ = w.Write(content[100_000:])
		case <-r.Context().Done():
		}
	}, whole)
	dest := filepath.Join(t.TempDir(), "f")
	fetch := func() error {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TEST_DEST="+dest, "TEST_ADDRESS="+address)
		if output, err := child.CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		return nil
	}
	first := make(chan error, 1)
	go func() { first <- fetch() }()
	for begun := []os.DirEntry(nil); len(begun) == 0 && len(first) == 0; time.Sleep(time.Millisecond) {
		begun, _ = os.ReadDir(filepath.Dir(dest))
	}
	if _, err := os.Stat(dest); err == nil {
		t.Error("half a file is in the cache")
	}
	second := fetch()
	close(secondIsDone)
	if err := errors.Join(<-first, second); err != nil || requests.Load() != 2 {
		t.Errorf("%d requests, error %v", requests.Load(), err)
	}
	wantOnly(t, dest)
}
