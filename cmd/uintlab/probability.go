package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/uint"
)

func probabilityCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "probability MODEL SPEC [--timeout SECONDS] [--precision WIDTH] [--threads N] [--json]",
		Short: "bracket the share of a specification's box on which its output conditions are met",
		Args:  argumentCount(2, 2),
	}
	flags := addNativeFlags(cmd, 60)
	precision := cmd.Flags().Float64("precision", 1e-4, "stop once the bracket is this `wide`")
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		if !(*precision > 0 && *precision <= 1) {
			return usagef("--precision is %v, and must be over 0 and at most 1", *precision)
		}
		r, err := measure(cmd.Context(), args[0], args[1], append(options, uint.Precision(*precision)))
		if err != nil {
			return err
		}
		switch {
		case r.Verdict == uint.Vacuous:
			fmt.Fprintln(cmd.ErrOrStderr(), "Warning: no input is in the specification's region, so it has no share to measure.")
		case r.Reason != uint.Settled:
			fmt.Fprintf(cmd.ErrOrStderr(), "The bracket is wider than was asked for: %s.\n", r.Reason)
		}
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), r.Summary().Answer)
		}
		// A specification states the bad case, so it is met where the property fails.
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "[%v, %v]\n", r.Fails.Lower, r.Fails.Upper)
		return err
	})
	return cmd
}

func measure(ctx context.Context, model, spec string, options []uint.Option) (r *uint.ProbabilityResult, err error) {
	m, err := uint.Load(model, uint.Context(ctx), uint.SizedBy(spec))
	if err == nil {
		r, err = uint.Probability(m, uint.Spec(spec), options...)
	}
	if stopped := unread(model, m, err); stopped != nil {
		return &uint.ProbabilityResult{Run: stopped.Run, Reason: stopped.Reason, Fails: uint.Bracket{Upper: 1}}, nil
	}
	return r, err
}
