// Command uintlab verifies and explains the networks inside computer systems,
// and sets up the Jupyter kernel that does the same in notebooks.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/support/resource"
)

func main() {
	resource.CollectInTime()
	cobra.EnableCommandSorting = false
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process, should a command be slow to heed the first.
	context.AfterFunc(ctx, stop)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// An exitStatus is a command's answer, which it has printed already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

// A usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// run returns the exit status: 1 for a failure, 2 for a wrong command line.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root, parsed := rootCommand(), false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	root.SetArgs(joinParameters(args))
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	var answer exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &answer):
		return int(answer)
	case !parsed || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "uintlab: %v (usage: %s)\n", err, cmd.UseLine())
		return 2
	}
	fmt.Fprintf(stderr, "uintlab: %v\n", err)
	return 1
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "uintlab",
		Short:         "UINT Lab verifies and explains the networks inside computer systems.",
		Args:          cobra.ArbitraryArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		labCommand(), runCommand(), installCommand(), doctorCommand(), uninstallCommand(), kernelCommand(),
		evalCommand(), checkCommand(), compareCommand(), certifyCommand(), verifyCommand(), supportsCommand(), probabilityCommand(), explainCommand(),
		benchCommand(), workerCommand(), mergeCommand(), generateCommand(), dataCommand(), trainCommand(),
	)
	// A misspelt command is reported as that, whatever flags follow it.
	root.Flags().SetInterspersed(false)
	name := root.Flags().Bool("name", false, "print the verifier's name")
	version := root.Flags().Bool("version", false, "print the version")
	root.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case *name:
			cmd.Println("UINT Lab")
		case *version:
			cmd.Println(about.Version())
		case len(args) > 0:
			cmd.PrintErrf("uintlab: there is no command %q; \"uintlab help\" lists them\n", args[0])
			return exitStatus(2)
		default:
			cmd.PrintErr(cmd.UsageString())
			return exitStatus(2)
		}
		return nil
	}
	return root
}

// argumentCount accepts from least to most arguments, not counting flags.
func argumentCount(least, most int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return errors.New("too few arguments")
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q", args[most])
		}
		return nil
	}
}

// completeWith offers names to the shell. They are listed only when it asks, so that other runs start no slower.
func completeWith(names func() []string) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return names(), cobra.ShellCompDirectiveDefault
	}
}
