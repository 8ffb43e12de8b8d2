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
		return judge(cmd, flags, claim{args[0], m, uint.Formula(*when, *then), started}, err, options)
	})
	return cmd
}

// A claim is a property of the model at a path, which is nil if it could not be read.
type claim struct {
	path     string
	model    *uint.Model
	property uint.Property
	started  time.Time
}

// judge prints the verdict on a claim, and returns its exit status. Err is that of reading the files.
func judge(cmd *cobra.Command, flags solverFlags, c claim, err error, options []uint.Option) error {
	r := unread(c.path, c.model, err)
	if r != nil {
		r.Statement, err = c.property.String(), nil
	} else if err == nil {
		r, err = uint.Verify(c.model, c.property, append(options, uint.NoMargin())...)
	}
	if err != nil {
		return err
	}
	r.Elapsed = time.Since(c.started)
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
