package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/datasets"
	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// opened returns a session on the published lists, which measures the given program.
func opened(t *testing.T, program string) *session {
	testenv.Published(t)
	t.Setenv("UINTLAB_CACHE", t.TempDir())
	s := &session{scratch: t.TempDir(), settings: settings{
		data: testenv.Reference(), out: t.TempDir(), program: program, every: 1, seed: 1, limit: time.Minute, peerLimit: time.Second,
	}}
	if err := s.open(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

// answering makes a program that prints the same answer to everything.
func answering(t *testing.T, answer string) string {
	path := filepath.Join(t.TempDir(), "verifier")
	if err := os.WriteFile(path, []byte("#!/bin/sh\necho '"+answer+"'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func smallIndex(t *testing.T, s *session) instance {
	in, err := s.named(t.Context(), "lindex", "lindex_200")
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestThePeerGetsItsBestRecordOfEachInstance(t *testing.T) {
	s := opened(t, "unused")
	recorded, err := s.readEntries("abcrown.csv")
	if err != nil {
		t.Fatal(err)
	}
	entries := fastest(recorded)
	index := where(where(entries, "onnx", "Benchmarks/onnx/lindex.onnx"), "vnnlib", "Benchmarks/vnnlib/lindex_2_0.vnnlib")
	if len(entries) != 78 || len(index) != 1 || bestSeconds(index[0]) != 1.908 {
		t.Errorf("%d instances, among them %v", len(entries), index)
	}
}

func TestRowsCountOnlyRightAnswers(t *testing.T) {
	proved := func(own, peer float64) run {
		return run{instance: instance{expected: bench.Unsat}, verdict: bench.Unsat, own: own, wall: own, peer: peer}
	}
	runs := []run{proved(1, 4), proved(1, 400)}
	if rows := crownRows(runs); rows[0].measured != "40×" || rows[1].measured != "4× (1 s)" {
		t.Errorf("got %+v", rows)
	}
	if total := totalRow("", "", runs); !strings.HasPrefix(total.measured, "2 in 2 s") || agreement(runs, 2).measured != "they agree" {
		t.Errorf("got %+v and %+v", total, agreement(runs, 2))
	}
	runs[1].verdict = bench.Sat
	if crownRows(runs)[0].measured != "0×" || !strings.HasPrefix(totalRow("", "", runs).measured, "1 in 2 s") ||
		!strings.Contains(agreement(runs, 2).measured, "says sat") {
		t.Error("a wrong answer was counted")
	}
}

func TestEachNameInTheListsIsOnePublishedFile(t *testing.T) {
	competition, recorded := testenv.Rows(t, testenv.Reference("vnncomp.csv")), testenv.Rows(t, testenv.Reference("abcrown.csv"))
	twoRuns, larger := testenv.Rows(t, testenv.Reference("diffrl.csv")), testenv.Rows(t, testenv.Reference("larger.csv"))
	for _, row := range slices.Concat(competition, recorded, twoRuns, larger) {
		for _, name := range []string{row["onnx"], row["vnnlib"]} {
			if published, err := datasets.Files(name); len(published) != 1 {
				t.Errorf("%s: %d files, error %v", name, len(published), err)
			}
		}
	}
}

func TestWrongAnswersAreFaults(t *testing.T) {
	for expected, fault := range map[string]string{bench.Unsat: "should be unsat", bench.Sat: "does not replay"} {
		s := opened(t, answering(t, `{"verdict": "sat", "input": [0.5], "seconds": 1}`))
		in := smallIndex(t, s)
		in.expected = expected
		r, err := s.verify(t.Context(), in, effort{})
		if err != nil || r.right() || len(s.faults) != 1 || !strings.Contains(s.faults[0].Error(), fault) {
			t.Errorf("got %+v, error %v, faults %v", r, err, s.faults)
		}
	}
}

func TestATwinIsViolatedWhereItsOriginalHolds(t *testing.T) {
	s := opened(t, "")
	in := smallIndex(t, s)
	twin := instance{in.model, filepath.Join(s.scratch, "twin.vnnlib"), bench.Sat}
	if err := writeTwin(t.Context(), in, twin.spec, rand.New(rand.NewPCG(1, 1))); err != nil {
		t.Fatal(err)
	}
	runs, err := s.verifyAll(t.Context(), []instance{in, twin}, effort{threads: 1})
	if err != nil || !runs[0].right() || !runs[1].right() {
		t.Errorf("got %+v, error %v, faults %v", runs, err, s.faults)
	}
}

func TestThePapersTimesStandInForMarabou(t *testing.T) {
	s := opened(t, answering(t, `{"verdict": "timeout", "seconds": 1}`))
	t.Setenv("PATH", t.TempDir()) // without Python, Marabou cannot be installed
	s.every = 4
	if _, err := s.peers(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(s.peerTable, "| Marabou in the paper† | 3 of 3 |") || !strings.Contains(s.peerTable, "| UINT Lab | 0 of 6 |") {
		t.Errorf("got\n%s", s.peerTable)
	}
	if _, err := os.Stat(filepath.Join(s.out, "cactus.svg")); err != nil {
		t.Error(err)
	}
}
