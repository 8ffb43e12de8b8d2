package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/support/progress"
)

func benchCommand() command {
	return command{
		name:    "bench",
		usage:   "INSTANCES.csv --out RESULTS.csv [--root DIR] [--threads N] [--shard I/N] [--timeout SECONDS]",
		summary: "verify a list of instances; a run that was stopped goes on where it was",
		run:     runBench,
	}
}

func runBench(ctx context.Context, call *invocation) error {
	out := call.flags.String("out", "", "the `file` of results")
	root := call.flags.String("root", "", "the `folder` that the list's paths start from (default: the list's own)")
	threads := call.flags.Int("threads", 0, "processor cores for each instance (default: all)")
	shard := call.flags.String("shard", "1/1", "run only part `I/N` of the list")
	seconds := call.flags.Float64("timeout", 0, "`seconds` for each instance (default: the list's, or else 180)")
	words, err := call.parse(1, 1)
	if err != nil {
		return err
	}
	part, parts, err := parseShard(*shard)
	switch {
	case err != nil:
		return err
	case *out == "":
		return usagef("--out is needed")
	case *threads < 0 || !(*seconds >= 0 && *seconds < 1e9):
		return usagef("--threads and --timeout must be positive")
	}
	list, err := bench.ReadList(words[0])
	if err != nil {
		return err
	}
	runner := bench.Runner{Root: cmp.Or(*root, filepath.Dir(words[0])), Threads: *threads, Limit: time.Duration(*seconds * float64(time.Second))}
	if _, err := os.Stat(runner.Root); err != nil {
		return fmt.Errorf("--root: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	runner.Worker = []string{self, workerCommand().name}
	return benchList(ctx, call, runner, bench.Shard(list, part, parts), words[0], *out)
}

func parseShard(text string) (part, parts int, err error) {
	before, after, _ := strings.Cut(text, "/")
	part, err = strconv.Atoi(before)
	if parts, _ = strconv.Atoi(after); err != nil || parts < 1 || part < 0 || part > parts {
		return 0, 0, usagef("--shard %s is not I/N, with I from 1 to N or from 0 to N-1", text)
	}
	return part, parts, nil
}

func benchList(ctx context.Context, call *invocation, runner bench.Runner, list []bench.Instance, listPath, out string) error {
	bar := progress.StartMeter("", call.stderr)
	runner.Resumed = func(rows int) {
		fmt.Fprintf(call.stderr, "%s has %d results already, which are kept; remove it to start afresh\n", out, rows)
	}
	runner.Began = func(in bench.Instance, done, total int) {
		bar.Step(done, total, filepath.Base(in.ONNX)+" "+filepath.Base(in.VNNLIB))
	}
	runner.Undecided = func(in bench.Instance, verdict, cause string) {
		bar.Clear()
		fmt.Fprintf(call.stderr, "%s, line %d: %s: %s\n", listPath, in.Line, verdict, cause)
	}
	rows, err := runner.Run(ctx, list, out)
	bar.Done()
	if err != nil {
		return err
	}
	fmt.Fprintf(call.stdout, "%s: %s\n", out, bench.Summary(rows))
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r bench.Row) bool { return r.Verdict != bench.Error }) {
		return errors.New("no instance could be run; do the list's paths start from " + runner.Root + "?")
	}
	return nil
}

// workerCommand does not heed an interrupt: bench, which gets it too, ends its worker.
func workerCommand() command {
	return command{name: "bench-worker", run: func(_ context.Context, call *invocation) error {
		if _, err := call.parse(0, 0); err != nil {
			return err
		}
		return bench.Work(os.Stdin, call.stdout)
	}}
}

func mergeCommand() command {
	return command{
		name:    "merge",
		usage:   "INSTANCES.csv PART.csv... --out RESULTS.csv",
		summary: "join the results of bench's shards, in the order of the list",
		run:     runMerge,
	}
}

func runMerge(_ context.Context, call *invocation) error {
	out := call.flags.String("out", "", "the `file` of results")
	words, err := call.parse(2, -1)
	if err != nil {
		return err
	}
	if *out == "" {
		return usagef("--out is needed")
	}
	rows, missing, err := bench.Merge(words[0], words[1:], *out)
	if err != nil {
		return err
	}
	fmt.Fprintf(call.stdout, "%s: %s\n", *out, bench.Summary(rows))
	if len(missing) > 0 {
		return fmt.Errorf("%d instances have no result, the first on line %d of %s", len(missing), missing[0].Line, words[0])
	}
	return nil
}
