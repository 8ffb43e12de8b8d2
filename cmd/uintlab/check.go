package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/uint"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check MODEL [--when FORMULA] --then FORMULA [--data FILE] [--timeout SECONDS] [--json]",
		Short: "prove a formula of a model; exits 0 if it holds, 3 if it is violated, and 4 if it is unknown or vacuous",
		Args:  argumentCount(1, 1),
	}
	flags, described, ideal := addSolverFlags(cmd, 60), addModelFlags(cmd), addIdealFlags(cmd)
	when := cmd.Flags().String("when", "true", "the `formula` of the inputs that the claim is about")
	then := cmd.Flags().String("then", "", "the `formula` that must hold")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *then == "" {
			return usagef("--then is missing")
		}
		started := time.Now()
		ctx, cancel := flags.limit(cmd.Context())
		defer cancel()
		options, err := flags.options(ctx)
		if err != nil {
			return err
		}
		var r *uint.Result
		m, err := described.load(ctx, args[0])
		claim := uint.Formula(*when, *then)
		if run, reason := unread(args[0], m, err); reason != uint.Settled {
			r, err = &uint.Result{Run: run, Outcome: uint.Outcome{Statement: claim.String(), Reason: reason}}, nil
		} else if err == nil {
			r, err = uint.Verify(m, claim, append(options, uint.NoMargin(), ideal.option())...)
		}
		if err != nil {
			return err
		}
		if *flags.json {
			err = printJSON(cmd.OutOrStdout(), newCheckReport(r, time.Since(started)))
		} else {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), r)
		}
		if err != nil || r.Verdict == uint.Holds {
			return err
		} else if r.Verdict == uint.Violated {
			return exitStatus(3)
		}
		return exitStatus(4)
	}
	return cmd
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
