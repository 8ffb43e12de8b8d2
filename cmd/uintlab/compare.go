package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/uint"
)

func compareCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare MODEL OTHER [--when FORMULA] [--tolerance T] [--data FILE] [--timeout SECONDS] [--json]",
		Short: "prove that two models decide alike, or stay within a tolerance; exits as check does",
		Args:  argumentCount(2, 2),
	}
	flags, described := addSolverFlags(cmd, 60), addModelFlags(cmd)
	when := cmd.Flags().String("when", "true", "the `formula` of the inputs that the claim is about")
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		started := time.Now()
		var other *uint.Model
		m, err := described.load(cmd, args[0])
		if err == nil {
			other, err = loadModel(cmd.Context(), args[1])
		}
		r, err := claim{args[0], m, uint.Agrees(other, uint.Where(*when)), started}.verify(err, options)
		if err != nil {
			return err
		}
		return announce(cmd, flags, r, r.Verdict)
	})
	return cmd
}
