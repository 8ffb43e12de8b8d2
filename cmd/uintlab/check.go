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
	flags, described := addSolverFlags(cmd, 60), addModelFlags(cmd)
	when := cmd.Flags().String("when", "true", "the `formula` of the inputs that the claim is about")
	then := cmd.Flags().String("then", "", "the `formula` that must hold")
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		if *then == "" {
			return usagef("--then is missing")
		}
		started := time.Now()
		m, err := described.load(cmd, args[0])
		claim := uint.Formula(*when, *then)
		r := unread(args[0], m, err)
		if r != nil {
			r.Statement, err = claim.String(), nil
		} else if err == nil {
			r, err = uint.Verify(m, claim, append(options, uint.NoMargin())...)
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
	})
	return cmd
}
