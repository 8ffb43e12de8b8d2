package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
)

// A session is one use of the command, with all that it has measured.
type session struct {
	settings
	scratch     string
	competition []entry // of VNN-COMP
	cases       []entry // of the paper

	part      string // the one being measured
	rows      []row
	runs      []run
	peerTable string
	faults    []error
}

// An instance is a question. Its expected answer is empty if none is known.
type instance struct{ model, spec, expected string }

func (in instance) String() string {
	stem := func(path string) string {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		return name
	}
	return stem(in.model) + " / " + stem(in.spec)
}

// A run is one process on one instance. Times are in seconds.
type run struct {
	instance
	part, tool string
	threads    int // 0 for all
	verdict    string
	own        float64 // by the tool's clock, which starts before it opens the files
	wall, cpu  float64 // of the whole process
	megabytes  float64
	peer       float64 // the recorded time that it is compared with, if any
}

func (r run) decided() bool { return r.verdict == bench.Sat || r.verdict == bench.Unsat }

// right also counts a verdict where none is known.
func (r run) right() bool { return r.verdict == r.expected || r.expected == "" && r.decided() }

const ours = "UINT Lab"

func (s *session) open(ctx context.Context) (err error) {
	if s.competition, err = s.readEntries("vnncomp.csv"); err != nil {
		return err
	}
	if s.cases, err = s.readEntries("nn4sysbench/instances.csv"); err != nil {
		return err
	}
	if s.program == "" {
		s.program = filepath.Join(s.scratch, "uintlab")
		if err := execute(ctx, "go", "build", "-o", s.program, "github.com/uintlab/uintlab/cmd/uintlab"); err != nil {
			return err
		}
	}
	return os.MkdirAll(s.out, 0o750)
}

// measure keeps the rows of a part, or its error: the other parts are still worth having.
func (s *session) measure(ctx context.Context, p part) {
	s.part = p.name
	started := time.Now()
	rows, err := p.measure(s, ctx)
	if err != nil {
		s.faults = append(s.faults, fmt.Errorf("%s: %w", p.name, err))
		rows = []row{{work: p.name, measured: "failed"}}
	}
	s.rows = append(s.rows, rows...)
	for _, r := range rows {
		fmt.Fprintf(os.Stderr, "%s (took %.0f s): %s\n", p.name, time.Since(started).Seconds(), r.measured)
	}
}

func execute(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %s: %w\n%s", program, strings.Join(args, " "), err, out)
	}
	return nil
}

// timed runs a process, and fills in what the system knows of it.
func (r *run) timed(process *exec.Cmd) (stdout []byte, err error) {
	var stderr strings.Builder
	process.Stderr = &stderr
	started := time.Now()
	stdout, err = process.Output()
	r.wall = time.Since(started).Seconds()
	if state := process.ProcessState; state != nil {
		r.cpu = (state.UserTime() + state.SystemTime()).Seconds()
		r.megabytes = float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1e6
		if runtime.GOOS != "darwin" { // macOS counts bytes, and Linux kilobytes
			r.megabytes *= 1024
		}
	}
	if err != nil {
		err = fmt.Errorf("%w: %s", err, strings.TrimSpace(stderr.String()))
	}
	return stdout, err
}

// An effort says how uintlab is run. The zero value is the native engine on all cores.
type effort struct {
	threads int
	plainZ3 bool
	limit   time.Duration
}

// verify runs uintlab in a fresh process, and checks its answer. The error is only ever ctx's.
func (s *session) verify(ctx context.Context, in instance, e effort) (run, error) {
	r := run{instance: in, part: s.part, tool: ours, threads: e.threads}
	engine := "native"
	if e.plainZ3 {
		r.tool, engine = "plain Z3", "plain-z3"
	}
	process := exec.CommandContext(ctx, s.program, "verify", "--json", "--engine", engine,
		"--timeout", fmt.Sprint(cmp.Or(e.limit, s.limit).Seconds()), "--", in.model, in.spec)
	if e.threads > 0 { // this also confines the reader and the garbage collector
		process.Env = append(os.Environ(), "GOMAXPROCS="+strconv.Itoa(e.threads))
	}
	var answer struct {
		Verdict string
		Seconds float64
		Input   []float64
	}
	stdout, err := r.timed(process)
	if err == nil {
		err = json.Unmarshal(stdout, &answer)
	}
	r.verdict, r.own = answer.Verdict, answer.Seconds
	if err == nil && r.decided() && !r.right() {
		err = fmt.Errorf("the answer is %s, and should be %s", r.verdict, in.expected)
	}
	if err == nil && r.verdict == bench.Sat {
		err = confirm(ctx, in, answer.Input)
	}
	if ctx.Err() != nil {
		return r, ctx.Err()
	}
	if err != nil {
		r.verdict, r.own = bench.Error, r.wall
		s.faults = append(s.faults, fmt.Errorf("%s on %v: %w", r.tool, in, err))
	}
	s.runs = append(s.runs, r)
	return r, nil
}

// median verifies three times, and returns the middle run, or one that failed.
func (s *session) median(ctx context.Context, in instance, e effort) (run, error) {
	var runs []run
	for range 3 {
		r, err := s.verify(ctx, in, e)
		if err != nil || !r.right() {
			return r, err
		}
		runs = append(runs, r)
	}
	slices.SortFunc(runs, byOwnClock)
	s.runs = append(s.runs[:len(s.runs)-len(runs)], runs[1])
	return runs[1], nil
}

func byOwnClock(a, b run) int { return cmp.Compare(a.own, b.own) }

func (s *session) verifyAll(ctx context.Context, list []instance, e effort) ([]run, error) {
	runs := make([]run, len(list))
	for i, in := range list {
		var err error
		if runs[i], err = s.verify(ctx, in, e); err != nil {
			return nil, err
		}
	}
	return runs, nil
}
