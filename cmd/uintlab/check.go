package main

import (
	"encoding/json"
	"fmt"
	"io"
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
		r.Elapsed = time.Since(started)
		if *flags.json {
			err = printJSON(cmd.OutOrStdout(), r.Summary().Answer)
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

func printJSON(w io.Writer, answer any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}
