package download

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/uintlab/uintlab/internal/testenv"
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
	// Neither gets its second half before both have their first.
	halfway := make(chan struct{})
	send := func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(content[:100_000])
		select {
		case halfway <- struct{}{}:
		case <-halfway:
		case <-r.Context().Done():
		}
		_, _ = w.Write(content[100_000:])
	}
	address, _ := serve(t, send)
	dest := filepath.Join(t.TempDir(), "f")
	var both sync.WaitGroup
	for range 2 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "TEST_DEST="+dest, "TEST_ADDRESS="+address)
		both.Go(func() {
			if output, err := child.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	both.Wait()
	wantOnly(t, dest)
}
