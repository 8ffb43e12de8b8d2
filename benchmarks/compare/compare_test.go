package main

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

// opened returns a session on the published lists, which measures the given program.
func opened(t *testing.T, program string) *session {
	s := &session{scratch: t.TempDir(), settings: settings{
		data: testenv.Beside(t), out: t.TempDir(), program: program, every: 1, seed: 1, limit: time.Minute, peerLimit: time.Second,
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
	in, err := s.named("lindex", "lindex_200")
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestThePeerGetsItsBestRecordOfEachInstance(t *testing.T) {
	s := opened(t, "unused")
	recorded, err := s.readEntries("reference/peers/abcrown.csv")
	if err != nil {
		t.Fatal(err)
	}
	entries := fastest(s.comparable(recorded))
	index := where(where(entries, "onnx", "Benchmarks/onnx/lindex.onnx"), "vnnlib", "Benchmarks/vnnlib/lindex_2_0.vnnlib")
	if len(entries) != 78 || len(index) != 1 || bestSeconds(index[0]) != 1.908 {
		t.Errorf("%d instances, among them %v", len(entries), index)
	}
}

func TestRowsMeetTheirTargetsOnlyWithRightAnswers(t *testing.T) {
	proved := func(own, peer float64) run {
		return run{instance: instance{expected: bench.Unsat}, verdict: bench.Unsat, own: own, wall: own, peer: peer}
	}
	runs := []run{proved(1, 4), proved(1, 400)}
	if rows := crownRows(runs); rows[0].measured != "40×" || !rows[0].met || rows[1].met {
		t.Errorf("got %+v", rows)
	}
	if !totalOf(runs).row("", "", 2).met || totalOf(runs).row("", "", 1.9).met || !agreement(runs, 2).met {
		t.Errorf("got %+v", totalOf(runs))
	}
	runs[1].verdict = bench.Sat
	if crownRows(runs)[0].met || totalOf(runs).row("", "", 2).met || agreement(runs, 2).met {
		t.Error("a wrong answer met a target")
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
	if err != nil || totalOf(runs).right != 2 {
		t.Errorf("got %+v, error %v, faults %v", runs, err, s.faults)
	}
}

func TestThePapersTimesStandInForMarabou(t *testing.T) {
	s := opened(t, answering(t, `{"verdict": "timeout", "seconds": 1}`))
	t.Setenv("UINTLAB_CACHE", t.TempDir())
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
