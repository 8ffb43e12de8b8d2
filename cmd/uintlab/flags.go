package main

import (
	"context"
	"encoding/json"
	"io"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/uint"
)

// solverFlags are the flags of every command that asks the engine something.
type solverFlags struct {
	timeout *float64
	threads *int
	engine  *string
	json    *bool
	ideal   switches // these ask for the papers' idealisation
}

func addSolverFlags(cmd *cobra.Command, timeout float64) solverFlags {
	flags := addNativeFlags(cmd, timeout)
	cmd.Flags().StringVar(flags.engine, "engine", *flags.engine, "native, z3 or plain-z3")
	_ = cmd.RegisterFlagCompletionFunc("engine", cobra.FixedCompletions([]string{"native", "z3", "plain-z3"}, cobra.ShellCompDirectiveNoFileComp))
	return flags
}

// addNativeFlags is addSolverFlags for a command that has no choice of engine.
func addNativeFlags(cmd *cobra.Command, timeout float64) solverFlags {
	return solverFlags{
		timeout: cmd.Flags().Float64("timeout", timeout, "give up after this many `seconds`, reading included; 0 sets no limit"),
		threads: cmd.Flags().Int("threads", 0, "use this many processor cores; 0 uses all"),
		engine:  new("native"),
		json:    cmd.Flags().Bool("json", false, "print one JSON object"),
		ideal: switches{
			cmd.Flags().Bool("real-arithmetic", false, "answer for real numbers, and not for the file's number types"): uint.RealArithmetic(),
			cmd.Flags().Bool("unlimited", false, "pass over the features' declared limits"):                            uint.Unlimited(),
		},
	}
}

// switches are flags that each turn on an option.
type switches map[*bool]uint.Option

// option joins the options that were turned on.
func (s switches) option() uint.Option {
	var options []uint.Option
	for on, option := range s {
		if *on {
			options = append(options, option)
		}
	}
	return uint.Options(options...)
}

// solving makes a command's RunE from its work. It checks the flags, puts the time limit on the
// command's context, and gives work the options that the flags ask for.
func (f solverFlags) solving(work func(cmd *cobra.Command, args []string, options []uint.Option) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		engine, known := map[string]uint.Engine{"native": uint.Native, "z3": uint.Z3, "plain-z3": uint.PlainZ3}[*f.engine]
		switch {
		case !known:
			return usagef("--engine is %q, and must be native, z3 or plain-z3", *f.engine)
		case !(*f.timeout >= 0):
			return usagef("--timeout is %v, and must be zero or more", *f.timeout)
		case *f.threads < 0:
			return usagef("--threads is %d, and must be zero or more", *f.threads)
		}
		if limit := *f.timeout * float64(time.Second); limit > 0 && limit < math.MaxInt64 {
			ctx, cancel := context.WithTimeout(cmd.Context(), time.Duration(limit))
			defer cancel()
			cmd.SetContext(ctx)
		}
		return work(cmd, args, []uint.Option{
			uint.Context(cmd.Context()), uint.TimeLimit(0), uint.Threads(*f.threads), uint.Using(engine), f.ideal.option(),
		})
	}
}

func printJSON(w io.Writer, answer any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(answer)
}
