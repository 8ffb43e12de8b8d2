package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/uint"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify {MODEL SPEC | SPEC --network NAME=MODEL} [--timeout SECONDS] [--threads N] [--engine native|z3] [--json]",
		Short: "decide a VNN-LIB specification: sat, unsat, timeout or unknown",
		Args:  argumentCount(1, 2),
	}
	flags, ideal := addSolverFlags(cmd, 0), addIdealFlags(cmd)
	var asked instance
	cmd.Flags().Func("network", "the model of a VNN-LIB 2.0 specification, as `NAME=MODEL`", asked.setNetwork)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := asked.setFiles(args); err != nil {
			return err
		}
		started := time.Now()
		ctx, cancel := flags.limit(cmd.Context())
		defer cancel()
		options, err := flags.options(ctx)
		if err != nil {
			return err
		}
		r, record, err := asked.verify(ctx, append(options, uint.NoMargin(), ideal.option()))
		if err != nil {
			return err
		}

		fmt.Fprintln(cmd.ErrOrStderr(), inWords(r))
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), newVerifyReport(r, record, time.Since(started)))
		}
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), asked.word(r.Outcome)); err != nil || r.Witness == nil {
			return err
		}
		return record.Spec.WriteCounterexample(cmd.OutOrStdout(), record.X, record.Y)
	}
	return cmd
}

func inWords(r *uint.Result) string {
	switch {
	case r.Verdict == uint.Holds:
		return "The property holds: " + r.Statement + "."
	case r.Verdict == uint.Vacuous:
		return "Warning: the property is vacuous. No input is in the specification's region, so it says nothing about the model."
	case r.Verdict == uint.Unknown:
		return fmt.Sprintf("The property is undecided: %s.", r.Why())
	case r.Nearest:
		return "The property is violated: an input is proved to reach the equality, and the counterexample is the nearest to it."
	case !r.RealArithmetic:
		return "The property is violated: the counterexample replays in the declared types."
	case r.Float32:
		return "The property is violated: the counterexample replays in real arithmetic and in float32."
	}
	return "The property is violated: the counterexample replays in real arithmetic, though perhaps not in float32."
}

// A verifyReport is the JSON form of a verdict.
type verifyReport struct {
	Verdict string    `json:"verdict"`
	Vacuous bool      `json:"vacuous,omitempty"`
	Input   []float64 `json:"input,omitempty"`
	Output  []float64 `json:"output,omitempty"`
	Float32 bool      `json:"float32,omitempty"`
	roundingReport
	runReport
}

func newVerifyReport(r *uint.Result, record *vnnlib.Record, elapsed time.Duration) verifyReport {
	report := verifyReport{Verdict: bench.Word(r.Outcome), Vacuous: r.Verdict == uint.Vacuous, Float32: r.Float32, runReport: newRunReport(r.Run, r.Reason)}
	report.roundingReport = newRoundingReport(r.Outcome)
	if report.Seconds = elapsed.Seconds(); r.Witness != nil {
		report.Input, report.Output = record.X, record.Y
	}
	return report
}
