package main

import (
	"context"
	"fmt"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/uint"
)

func verifyCommand() command {
	return command{
		name:    "verify",
		usage:   "{MODEL SPEC | SPEC --network NAME=MODEL} [--timeout SECONDS] [--threads N] [--engine native|z3] [--json]",
		summary: "decide a VNN-LIB specification: sat, unsat, timeout or unknown",
		run:     runVerify,
	}
}

func runVerify(ctx context.Context, call *invocation) error {
	flags, ideal := addSolverFlags(call, 0), addIdealFlags(call)
	asked, err := parseInstance(call)
	if err != nil {
		return err
	}
	started := time.Now()
	ctx, cancel := flags.limit(ctx)
	defer cancel()
	options, err := flags.options(ctx)
	if err != nil {
		return err
	}
	r, record, err := asked.verify(ctx, append(options, uint.NoMargin(), ideal.option()))
	if err != nil {
		return err
	}

	fmt.Fprintln(call.stderr, inWords(r))
	if *flags.json {
		return printJSON(call.stdout, newVerifyReport(r, record, time.Since(started)))
	}
	if _, err := fmt.Fprintln(call.stdout, asked.word(r.Outcome)); err != nil || r.Witness == nil {
		return err
	}
	return record.Spec.WriteCounterexample(call.stdout, record.X, record.Y)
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
