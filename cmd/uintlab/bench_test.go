package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// wantCommand runs a command line, whose words have no spaces, and checks its status and output.
func wantCommand(t *testing.T, line string, status int, parts ...string) {
	t.Helper()
	var out bytes.Buffer
	if got := run(t.Context(), strings.Fields(line), &out, &out); got != status {
		t.Errorf("%s: status %d, want %d:\n%s", line, got, status, &out)
	}
	for _, part := range parts {
		if !strings.Contains(out.String(), part) {
			t.Errorf("%s: %q is not in:\n%s", line, part, &out)
		}
	}
}

func TestGenerateBenchAndMerge(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("UINTLAB_MIRROR", t.TempDir())
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	wantCommand(t, "generate", 0, "aurora-101", "cardinality-dual")
	wantCommand(t, "generate aurora-102 --out b", 1, "cannot be had", "shipped")
	wantCommand(t, "generate aurora-102 --model aurora --count 5 --out b", 0, "5 cases of aurora-102", "trained by UINT Lab")
	wantCommand(t, "bench b/instances.csv --out 1.csv --shard 1/2", 0, "3 unsat")
	wantCommand(t, "merge b/instances.csv 1.csv --out all.csv", 1, "2 instances have no result, the first on line 2")
	wantCommand(t, "bench b/instances.csv --root b --out 2.csv --shard 2/2 --threads 1", 0, "2 unsat")
	wantCommand(t, "merge b/instances.csv 2.csv 1.csv --out all.csv", 0, "5 unsat")
	wantCommand(t, "bench b/instances.csv --out all.csv", 0, "has 5 results already")
	wantCommand(t, "bench b/instances.csv --root . --out none.csv", 1, "line 5", "no instance could be run")
	for line, cause := range map[string]string{
		"bench b/instances.csv":                         "--out",
		"bench b/instances.csv --out x.csv --shard 3/2": "I/N",
		"generate suite --out s --seed 3":               "no --seed",
		"generate bloom --out s --width 0":              "positive",
		"data show":                                     "neither list nor fetch",
	} {
		wantCommand(t, line, 2, cause)
	}
}

func TestData(t *testing.T) {
	testenv.Published(t)
	cache := t.TempDir()
	t.Setenv("UINTLAB_CACHE", cache)
	wantCommand(t, "data list aurora1.pb", 0, "mirrored", "9 kB")
	wantCommand(t, "data fetch aurora1.pb", 0, cache)
	wantCommand(t, "data list aurora1.pb", 0, "cached")
	wantCommand(t, "data fetch aurora9.pb", 1, "no published file matches")
	if _, err := os.Stat(filepath.Join(cache, "published/sngroup-xmu/UINT/model_file/aurora/aurora1.pb")); err != nil {
		t.Error(err)
	}
}
