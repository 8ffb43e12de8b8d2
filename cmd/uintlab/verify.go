package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/uint"
)

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify {MODEL SPEC | SPEC --network NAME=MODEL} [--timeout SECONDS] [--threads N] [--engine native|z3] [--json]",
		Short: "decide a VNN-LIB specification: sat, unsat, timeout or unknown",
		Args:  argumentCount(1, 2),
	}
	flags := addSolverFlags(cmd, 0)
	var asked instance
	cmd.Flags().Func("network", "a model of a VNN-LIB 2.0 specification, as `NAME=MODEL`; give one for each network that is equal-to no other", asked.setNetwork)
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		if err := asked.setFiles(args); err != nil {
			return err
		}
		started := time.Now()
		r, record, err := asked.verify(cmd.Context(), append(options, uint.NoMargin()))
		if err != nil {
			return err
		}
		r.Elapsed = time.Since(started)

		fmt.Fprintln(cmd.ErrOrStderr(), inWords(r))
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), verifyAnswer(r, record))
		}
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), asked.word(r.Outcome)); err != nil || r.Witness == nil {
			return err
		}
		return record.Spec.WriteCounterexample(cmd.OutOrStdout(), record.X, record.Y)
	})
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

// verifyAnswer is the JSON answer in the specification's terms: sat or unsat, with the values of all its networks.
func verifyAnswer(r *uint.Result, record *vnnlib.Record) card.Answer {
	a := r.Summary().Answer
	a.Verdict, a.Vacuous, a.Float32 = bench.Word(r.Outcome), r.Verdict == uint.Vacuous, r.Float32
	a.Statement, a.Decision = "", ""
	if r.Witness != nil {
		a.Input, a.Output = record.X, record.Y
	}
	return a
}
