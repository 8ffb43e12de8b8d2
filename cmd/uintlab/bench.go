package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/support/progress"
)

func benchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench INSTANCES.csv --out RESULTS.csv [--root DIR] [--threads N] [--shard I/N] [--timeout SECONDS]",
		Short: "verify a list of instances; a run that was stopped goes on where it was",
		Args:  argumentCount(1, 1),
	}
	out := cmd.Flags().String("out", "", "the `file` of results")
	root := cmd.Flags().String("root", "", "the `folder` that the list's paths start from (default: the list's own)")
	threads := cmd.Flags().Int("threads", 0, "processor cores for each instance (default: all)")
	shard := cmd.Flags().String("shard", "1/1", "run only part `I/N` of the list")
	seconds := cmd.Flags().Float64("timeout", 0, "`seconds` for each instance (default: the list's, or else 180)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		part, parts, err := parseShard(*shard)
		switch {
		case err != nil:
			return err
		case *out == "":
			return usagef("--out is needed")
		case *threads < 0 || !(*seconds >= 0 && *seconds < 1e9):
			return usagef("--threads and --timeout must be positive")
		}
		list, err := bench.ReadList(args[0])
		if err != nil {
			return err
		}
		runner := bench.Runner{Root: cmp.Or(*root, filepath.Dir(args[0])), Threads: *threads, Limit: time.Duration(*seconds * float64(time.Second))}
		if _, err := os.Stat(runner.Root); err != nil {
			return fmt.Errorf("--root: %w", err)
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		runner.Worker = []string{self, workerCommand().Name()}
		return benchList(cmd, runner, bench.Shard(list, part, parts), args[0], *out)
	}
	return cmd
}

func parseShard(text string) (part, parts int, err error) {
	before, after, _ := strings.Cut(text, "/")
	part, err = strconv.Atoi(before)
	parts, _ = strconv.Atoi(after) // zero if it is no number
	if err != nil || parts < 1 || part < 0 || part > parts {
		return 0, 0, usagef("--shard %s is not I/N, with I from 1 to N or from 0 to N-1", text)
	}
	return part, parts, nil
}

func benchList(cmd *cobra.Command, runner bench.Runner, list []bench.Instance, listPath, out string) error {
	bar := progress.StartMeter("", cmd.ErrOrStderr())
	runner.Resumed = func(rows int) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s has %d results already, which are kept; remove it to start afresh\n", out, rows)
	}
	runner.Began = func(in bench.Instance, done, total int) {
		bar.Step(done, total, filepath.Base(in.ONNX)+" "+filepath.Base(in.VNNLIB))
	}
	runner.Undecided = func(in bench.Instance, verdict, cause string) {
		bar.Clear()
		fmt.Fprintf(cmd.ErrOrStderr(), "%s, line %d: %s: %s\n", listPath, in.Line, verdict, cause)
	}
	rows, err := runner.Run(cmd.Context(), list, out)
	bar.Done()
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", out, bench.Summary(rows))
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r bench.Row) bool { return r.Verdict != bench.Error }) {
		return errors.New("no instance could be run; do the list's paths start from " + runner.Root + "?")
	}
	return nil
}

// workerCommand does not heed an interrupt: bench, which gets it too, ends its worker.
func workerCommand() *cobra.Command {
	return &cobra.Command{Use: "bench-worker", Hidden: true, Args: argumentCount(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		return bench.Work(os.Stdin, cmd.OutOrStdout())
	}}
}

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge INSTANCES.csv PART.csv... --out RESULTS.csv",
		Short: "join the results of bench's shards, in the order of the list",
		Args:  argumentCount(2, math.MaxInt),
	}
	out := cmd.Flags().String("out", "", "the `file` of results")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *out == "" {
			return usagef("--out is needed")
		}
		rows, missing, err := bench.Merge(args[0], args[1:], *out)
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", *out, bench.Summary(rows))
		if len(missing) > 0 {
			return fmt.Errorf("%d instances have no result, the first on line %d of %s", len(missing), missing[0].Line, args[0])
		}
		return nil
	}
	return cmd
}
