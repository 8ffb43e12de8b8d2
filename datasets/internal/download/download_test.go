package download

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/support/progress"
)

var (
	content = bytes.Repeat([]byte("weights "), 20000)
	want    = Want{Size: int64(len(content)), Sum: fmt.Sprintf("%x", sha256.Sum256(content))}
	quick   = Retries{Attempts: 3, Pause: time.Millisecond, Longest: 5 * time.Second, Stall: 5 * time.Minute}
)

func whole(w http.ResponseWriter, _ *http.Request)   { _, _ = w.Write(content) }
func corrupt(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.ToUpper(content)) }
func tooLong(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bytes.Repeat(content, 2)) }

func cut(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", fmt.Sprint(len(content)))
	_, _ = w.Write(content[:9000])
}

func stall(w http.ResponseWriter, r *http.Request) {
	_, _ = w.Write(content[:9000])
	<-r.Context().Done()
}

func status(code int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

// serve answers with each handler in turn, and then always with the last.
func serve(t *testing.T, turns ...http.HandlerFunc) (string, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		turns[min(int(requests.Add(1)), len(turns))-1](w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestGet(t *testing.T) {
	tomorrow := time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)
	for name, c := range map[string]struct {
		turns    []http.HandlerFunc
		requests int32
		failure  string
	}{
		"at once":         {[]http.HandlerFunc{whole}, 1, ""},
		"cut and corrupt": {[]http.HandlerFunc{cut, corrupt, whole}, 3, ""},
		"busy":            {[]http.HandlerFunc{status(503, ""), status(429, ""), whole}, 3, ""},
		"always cut":      {[]http.HandlerFunc{cut}, 3, "the connection was cut, in 3 attempts"},
		"always corrupt":  {[]http.HandlerFunc{corrupt}, 3, "its SHA-256 is"},
		"too long":        {[]http.HandlerFunc{tooLong}, 3, "bytes, not 160000"},
		"missing":         {[]http.HandlerFunc{status(404, "")}, 1, "404 Not Found"},
		"long wait":       {[]http.HandlerFunc{status(429, "3600")}, 1, "asks to wait 1h"},
		"wait for a date": {[]http.HandlerFunc{status(403, tomorrow)}, 1, "asks to wait 2"},
	} {
		t.Run(name, func(t *testing.T) {
			address, requests := serve(t, c.turns...)
			dir := t.TempDir()
			err := quick.Get(t.Context(), address, filepath.Join(dir, "f"), want)
			left, _ := os.ReadDir(dir)
			if c.failure == "" {
				if got, _ := os.ReadFile(filepath.Join(dir, "f")); err != nil || !bytes.Equal(got, content) || len(left) != 1 {
					t.Errorf("error %v, %d bytes, folder %v", err, len(got), left)
				}
			} else if err == nil || !strings.Contains(err.Error(), c.failure) || len(left) != 0 {
				t.Errorf("error %v, folder %v; want %q and nothing", err, left, c.failure)
			}
			if requests.Load() != c.requests {
				t.Errorf("%d requests, want %d", requests.Load(), c.requests)
			}
		})
	}
}

func TestRetryAfterIsWaitedForAndShown(t *testing.T) {
	var reports []progress.Update
	progress.Install(progress.Host{Context: t.Context(), Report: func(p progress.Update) { reports = append(reports, p) }})
	defer progress.Install(progress.Host{Context: context.Background(), Report: func(progress.Update) {}})
	address, _ := serve(t, status(429, "1"), whole)
	start := time.Now()
	if err := quick.Get(t.Context(), address, filepath.Join(t.TempDir(), "f"), want); err != nil {
		t.Fatal(err)
	}
	if waited := time.Since(start); waited < time.Second {
		t.Errorf("tried again after %v", waited)
	}
	if len(reports) < 2 || reports[0].Task != "Downloading f" || !reports[len(reports)-1].Done {
		t.Errorf("reports: %+v", reports)
	}
}

func TestStalledAttemptEnds(t *testing.T) {
	address, _ := serve(t, stall)
	brief := Retries{Attempts: 1, Stall: 50 * time.Millisecond}
	err := brief.Get(t.Context(), address, filepath.Join(t.TempDir(), "f"), want)
	if err == nil || !strings.Contains(err.Error(), "nothing arrived") {
		t.Errorf("error %v", err)
	}
}

func TestInterruptLeavesNothing(t *testing.T) {
	address, _ := serve(t, stall)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	dir := t.TempDir()
	err := quick.Get(ctx, address, filepath.Join(dir, "f"), want)
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.DeadlineExceeded) || len(left) != 0 {
		t.Errorf("error %v, folder %v", err, left)
	}
}

func TestManyAtOnce(t *testing.T) {
	address, _ := serve(t, whole)
	dest := filepath.Join(t.TempDir(), "new", "f")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := errors.Join(quick.Get(t.Context(), address, dest, want), want.Check(dest)); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestGitBlobID(t *testing.T) {
	hello := Want{Sum: "ce013625030ba8dba906f756967f9e9ca394464a"} // echo hello | git hash-object --stdin
	for text, good := range map[string]bool{"hello\n": true, "hallo\n": false} {
		address, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
		if err := quick.Get(t.Context(), address, filepath.Join(t.TempDir(), "f"), hello); (err == nil) != good {
			t.Errorf("%q: error %v", text, err)
		}
	}
}
