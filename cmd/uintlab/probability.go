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
	flags, ideal := addNativeFlags(cmd, 60), addIdealFlags(cmd)
	precision := cmd.Flags().Float64("precision", 1e-4, "stop once the bracket is this `wide`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !(*precision > 0 && *precision <= 1) {
			return usagef("--precision is %v, and must be over 0 and at most 1", *precision)
		}
		ctx, cancel := flags.limit(cmd.Context())
		defer cancel()
		options, err := flags.options(ctx)
		if err != nil {
			return err
		}
		r, err := measure(ctx, instance{model: args[0], spec: args[1]}, append(options, uint.Precision(*precision), ideal.option()))
		if err != nil {
			return err
		}
		// A specification states the bad case, so it is met where the property fails.
		share := r.Fails
		switch {
		case r.Verdict == uint.Vacuous:
			fmt.Fprintln(cmd.ErrOrStderr(), "Warning: no input is in the specification's region, so it has no share to measure.")
		case r.Reason != uint.Settled:
			fmt.Fprintf(cmd.ErrOrStderr(), "The bracket is wider than was asked for: %s.\n", r.Reason)
		}
		if *flags.json {
			return printJSON(cmd.OutOrStdout(), r.Summary().Answer)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "[%v, %v]\n", share.Lower, share.Upper)
		return err
	}
	return cmd
}

func measure(ctx context.Context, in instance, options []uint.Option) (r *uint.ProbabilityResult, err error) {
	m, err := uint.Load(in.model, uint.Context(ctx))
	if err == nil {
		r, err = uint.Probability(m, uint.Spec(in.spec), options...)
	}
	if run, reason := unread(in.model, m, err); reason != uint.Settled {
		return &uint.ProbabilityResult{Run: run, Reason: reason, Fails: uint.Bracket{Upper: 1}}, nil
	}
	return r, err
}
