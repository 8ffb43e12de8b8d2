package main

import (
	"context"
	"fmt"
	"time"

	"github.com/uintlab/uintlab/uint"
)

func checkCommand() command {
	return command{
		name:    "check",
		usage:   "MODEL [--when FORMULA] --then FORMULA [--data FILE] [--timeout SECONDS] [--json]",
		summary: "prove a formula of a model; exits 0 if it holds, 3 if it is violated, and 4 if it is unknown or vacuous",
		run:     runCheck,
	}
}

func runCheck(ctx context.Context, call *invocation) error {
	flags, described, ideal := addSolverFlags(call, 60), addModelFlags(call), addIdealFlags(call)
	when := call.flags.String("when", "true", "the `formula` of the inputs that the claim is about")
	then := call.flags.String("then", "", "the `formula` that must hold")
	words, err := call.parse(1, 1)
	if err != nil {
		return err
	} else if *then == "" {
		return usagef("--then is missing")
	}
	started := time.Now()
	ctx, cancel := flags.limit(ctx)
	defer cancel()
	options, err := flags.options(ctx)
	if err != nil {
		return err
	}
	var r *uint.Result
	m, err := described.load(ctx, words[0])
	claim := uint.Formula(*when, *then)
	if run, reason := unread(words[0], m, err); reason != uint.Settled {
		r, err = &uint.Result{Run: run, Outcome: uint.Outcome{Statement: claim.String(), Reason: reason}}, nil
	} else if err == nil {
		r, err = uint.Verify(m, claim, append(options, uint.NoMargin(), ideal.option())...)
	}
	if err != nil {
		return err
	}
	if *flags.json {
		err = printJSON(call.stdout, newCheckReport(r, time.Since(started)))
	} else {
		_, err = fmt.Fprintln(call.stdout, r)
	}
	if err != nil || r.Verdict == uint.Holds {
		return err
	} else if r.Verdict == uint.Violated {
		return exitStatus(3)
	}
	return exitStatus(4)
}

// A checkReport is the JSON form of a checked formula.
type checkReport struct {
	Verdict   string    `json:"verdict"`
	Statement string    `json:"statement"`
	Input     []float64 `json:"input,omitempty"`
	Output    []float64 `json:"output,omitempty"`
	Decision  string    `json:"decision,omitempty"`
	roundingReport
	runReport
}

func newCheckReport(r *uint.Result, elapsed time.Duration) checkReport {
	report := checkReport{Verdict: r.Verdict.String(), Statement: r.Statement, roundingReport: newRoundingReport(r.Outcome), runReport: newRunReport(r.Run, r.Reason)}
	if report.Seconds = elapsed.Seconds(); r.Witness != nil {
		report.Input, report.Output, report.Decision = r.Witness.Input, r.Witness.Output, r.Witness.Decision
	}
	return report
}
