package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/uintlab/uintlab/internal/bench"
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

// solverFlags are the flags of every command that asks the engine something.
type solverFlags struct {
	timeout *float64
	threads *int
	engine  *string
	json    *bool
}

func addSolverFlags(call *invocation, timeout float64) solverFlags {
	return solverFlags{
		timeout: call.flags.Float64("timeout", timeout, "give up after this many `seconds`, reading included; 0 sets no limit"),
		threads: call.flags.Int("threads", 0, "use this many processor cores; 0 uses all"),
		engine:  call.flags.String("engine", "native", "native, z3 or plain-z3"),
		json:    call.flags.Bool("json", false, "print one JSON object"),
	}
}

func (f solverFlags) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if limit := *f.timeout * float64(time.Second); limit > 0 && limit < math.MaxInt64 {
		return context.WithTimeout(ctx, time.Duration(limit))
	}
	return ctx, func() {}
}

// options leaves the time limit to ctx.
func (f solverFlags) options(ctx context.Context) ([]uint.Option, error) {
	engine, known := map[string]uint.Engine{"native": uint.Native, "z3": uint.Z3, "plain-z3": uint.PlainZ3}[*f.engine]
	switch {
	case !known:
		return nil, usagef("--engine is %q, and must be native, z3 or plain-z3", *f.engine)
	case !(*f.timeout >= 0):
		return nil, usagef("--timeout is %v, and must be zero or more", *f.timeout)
	case *f.threads < 0:
		return nil, usagef("--threads is %d, and must be zero or more", *f.threads)
	}
	return []uint.Option{uint.Context(ctx), uint.TimeLimit(0), uint.Threads(*f.threads), uint.Using(engine)}, nil
}

func runVerify(ctx context.Context, call *invocation) error {
	flags := addSolverFlags(call, 0)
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
	r, spec, err := asked.verify(ctx, append(options, uint.NoMargin()))
	if err != nil {
		return err
	}
	if spec.FloatTypes {
		fmt.Fprintln(call.stderr, "Warning: floating-point types are read as real. A proof says nothing of the network's own rounding.")
	}
	fmt.Fprintln(call.stderr, inWords(r))
	if *flags.json {
		return printJSON(call.stdout, newVerifyReport(r, time.Since(started)))
	}
	if _, err := fmt.Fprintln(call.stdout, asked.word(r.Outcome)); err != nil || r.Witness == nil {
		return err
	}
	return spec.WriteCounterexample(call.stdout, r.Witness.Input, r.Witness.Output)
}

func inWords(r *uint.Result) string {
	switch {
	case r.Verdict == uint.Holds:
		return "The property holds: " + r.Statement + "."
	case r.Verdict == uint.Vacuous:
		return "Warning: the property is vacuous. No input is in the specification's region, so it says nothing about the model."
	case r.Verdict == uint.Unknown:
		return fmt.Sprintf("The property is undecided: %s.", r.Reason)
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
	runReport
}

// reportVersion is the format of every JSON answer. Within one format, fields are only ever added.
const reportVersion = 1

// A runReport is the JSON form of how an answer was obtained.
type runReport struct {
	Version int     `json:"uintlab"`
	Reason  string  `json:"reason,omitempty"`
	Model   string  `json:"model"`
	Origin  string  `json:"origin"`
	SHA256  string  `json:"sha256"`
	Engine  string  `json:"engine"`
	Seconds float64 `json:"seconds"`
}

func newRunReport(r uint.Run, reason uint.Reason) runReport {
	origin := map[uint.Origin]string{uint.UserFile: "file", uint.Published: "published", uint.Shipped: "shipped", uint.Built: "built"}[r.Model.Origin]
	return runReport{reportVersion, unlessSettled(reason), r.Model.Name, origin, r.Model.SHA256, r.Engine.String(), r.Elapsed.Seconds()}
}

func unlessSettled(reason uint.Reason) string {
	if reason == uint.Settled {
		return ""
	}
	return reason.String()
}

func newVerifyReport(r *uint.Result, elapsed time.Duration) verifyReport {
	report := verifyReport{Verdict: bench.Word(r.Outcome), Vacuous: r.Verdict == uint.Vacuous, Float32: r.Float32, runReport: newRunReport(r.Run, r.Reason)}
	if report.Seconds = elapsed.Seconds(); r.Witness != nil {
		report.Input, report.Output = r.Witness.Input, r.Witness.Output
	}
	return report
}

func printJSON(w io.Writer, report any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}
