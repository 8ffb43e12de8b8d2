package datasets

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

const small = "sngroup-xmu/UINT/model_file/aurora/aurora1.pb"

func emptyCache(t testing.TB) { t.Setenv("UINTLAB_CACHE", t.TempDir()) }

func TestPatterns(t *testing.T) {
	for pattern, count := range map[string]int{"uint": 35, "Benchmarks/onnx/": 24, "aurora?.pb": 4, small: 1, "aurora1": 0, "[": 0} {
		if files, err := Files(pattern); len(files) != count || (err != nil) != (count == 0) {
			t.Errorf("%q: %d files, error %v; want %d", pattern, len(files), err, count)
		}
	}
	if _, err := Path("LICENSE"); err == nil || !strings.Contains(err.Error(), "2 published files match") {
		t.Errorf("an ambiguous name: error %v", err)
	}
}

func TestChecksumsAreThoseOfThePublishedFiles(t *testing.T) {
	mirror, checked := testenv.Published(t), 0
	for _, f := range allFiles() {
		if err := f.want().Check(filepath.Join(mirror, f.Name)); err == nil {
			checked++
		} else if !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s: %v", f.Name, err)
		}
	}
	if checked < 238+377 {
		t.Errorf("only %d files were checked", checked)
	}
}

func TestGitHubAddressIsPinned(t *testing.T) {
	t.Setenv("UINTLAB_MIRROR", "")
	f, _ := find(small)
	address, err := f.address()
	if want := github + "/sngroup-xmu/UINT/e071ae808fa2e9ba9c3bd286ffe89539728522f4/model_file/aurora/aurora1.pb"; err != nil || address.String() != want {
		t.Errorf("address %v, error %v", address, err)
	}
}

func TestCacheServesAndMendsItself(t *testing.T) {
	files, requests := http.FileServer(http.Dir(testenv.Published(t))), 0
	server := httptest.NewServer(http.StripPrefix("/mirror", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests++
		files.ServeHTTP(w, r)
	})))
	defer server.Close()
	emptyCache(t)
	t.Setenv("UINTLAB_MIRROR", server.URL+"/mirror/")
	f, _ := find(small)
	fetch := func(wantRequests int) string {
		path, err := Path("aurora1.pb")
		if err != nil || f.want().Check(path) != nil || requests != wantRequests || f.Availability() != Cached {
			t.Fatalf("error %v after %d requests, want %d", err, requests, wantRequests)
		}
		return path
	}
	if f.Availability() != Remote {
		t.Errorf("before the download it is %s", f.Availability())
	}
	fetch(1)
	if err := os.WriteFile(fetch(1), make([]byte, f.Size), 0o644); err != nil {
		t.Fatal(err)
	}
	fetch(2)
}

func TestUnavailableFileSaysWhatToDo(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	wrong := t.TempDir()
	if err := os.MkdirAll(filepath.Join(wrong, filepath.Dir(small)), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(wrong, small), []byte("<html>"), 0o644); err != nil {
		t.Fatal(err)
	}
	for mirror, cause := range map[string]string{
		t.TempDir():       "no such file",
		"file://" + wrong: "6 bytes, not 9255",
		strings.Replace(server.URL, "//", "//class:secret@", 1): "404",
	} {
		emptyCache(t)
		t.Setenv("UINTLAB_MIRROR", mirror)
		_, err := Path(small)
		if !errors.Is(err, ErrUnavailable) || strings.Contains(err.Error(), "secret") {
			t.Fatalf("%s: error %v", mirror, err)
		}
		for _, part := range []string{small, cause, "uintlab data fetch", "UINTLAB_MIRROR", "shipped"} {
			if !strings.Contains(err.Error(), part) {
				t.Errorf("%q does not say %q", err, part)
			}
		}
	}
}

func TestAFullDiskIsNotBlamedOnTheSource(t *testing.T) {
	testenv.Published(t)
	if !testenv.Apart(t) {
		return
	}
	server := httptest.NewServer(http.FileServer(http.Dir(testenv.Published(t))))
	defer server.Close()
	for _, mirror := range []string{testenv.Published(t), server.URL} {
		emptyCache(t)
		t.Setenv("UINTLAB_MIRROR", mirror)
		var err error
		testenv.OnAFullDisk(t, 1000, func() { _, err = Path(small) })
		if !errors.Is(err, syscall.EFBIG) || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "UINTLAB_CACHE") {
			t.Errorf("%s: error %v", mirror, err)
		}
		if _, err := Path(small); err != nil {
			t.Errorf("%s, with room again: %v", mirror, err)
		}
	}
}

// Users keep caches and mirrors, so later releases must find files where this one puts them.
func TestAFullCacheIsAMirror(t *testing.T) {
	testenv.Published(t)
	emptyCache(t)
	published := filepath.Join(os.Getenv("UINTLAB_CACHE"), "published")
	if path, err := Path(small); err != nil || path != filepath.Join(published, small) {
		t.Fatalf("%s, %v", path, err)
	}
	emptyCache(t)
	t.Setenv("UINTLAB_MIRROR", published)
	if _, err := Path(small); err != nil {
		t.Error(err)
	}
}

func TestANetworkHasOneNameHoweverItIsAskedFor(t *testing.T) {
	withMirror(t)
	for _, name := range []string{"Aurora_Small_Simple", "aurora_small_s*.onnx"} {
		if m, err := Model(name); err != nil || m.Name != "nn4sys/aurora_small_simple" {
			t.Errorf("%s: %v, %v", name, m, err)
		}
	}
}

func TestZeroValuesGetErrors(t *testing.T) {
	emptyCache(t)
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	var none context.Context
	f, _ := find(small)
	_, fetching := f.Fetch(none)
	_, gathering := SaveSuite(none, t.TempDir())
	_, unnamed := File{}.Fetch(t.Context())
	_, _, loading := Case{}.Load()
	for i, err := range []error{fetching, gathering, unnamed, loading, (*Generated)(nil).Save(t.TempDir())} {
		if err == nil {
			t.Errorf("call %d gave no error", i)
		}
	}
}
