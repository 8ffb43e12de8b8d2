// Command uintlab verifies and explains the networks inside computer systems,
// and sets up the Jupyter kernel that does the same in notebooks.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/uintlab/uintlab/internal/support/about"
	"github.com/uintlab/uintlab/internal/support/resource"
	_ "github.com/uintlab/uintlab/internal/support/resource/oneheap" // to run under ulimit -v
)

// A command is one word of the command line. Each lives in a file of its own.
type command struct {
	name    string
	usage   string // what follows the name
	summary string // empty for a command that users do not call
	run     func(ctx context.Context, call *invocation) error
}

func commands() []command {
	return []command{
		labCommand(),
		runCommand(),
		installCommand(),
		doctorCommand(),
		uninstallCommand(),
		kernelCommand(),
		evalCommand(),
		checkCommand(),
		verifyCommand(),
		supportsCommand(),
		probabilityCommand(),
		explainCommand(),
		benchCommand(),
		workerCommand(),
		mergeCommand(),
		generateCommand(),
		dataCommand(),
		trainCommand(),
	}
}

func main() {
	resource.CollectInTime()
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

// run returns the exit status: 1 for a failure, 2 for a wrong command line.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		printCommands(stderr)
		return 2
	}
	switch args[0] {
	case "help", "--help", "-h":
		printCommands(stdout)
		return 0
	case "--name":
		fmt.Fprintln(stdout, "UINT Lab")
		return 0
	case "--version":
		fmt.Fprintln(stdout, about.Version())
		return 0
	}
	for _, c := range commands() {
		if c.name == args[0] {
			return c.execute(ctx, args[1:], stdout, stderr)
		}
	}
	fmt.Fprintf(stderr, "uintlab: there is no command %q; \"uintlab help\" lists them\n", args[0])
	return 2
}

func (c command) execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	call := newInvocation(c.name, args, stdout, stderr)
	err := c.run(ctx, call)
	var misuse usageError
	var answer exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &answer):
		return int(answer)
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(stdout, "%s\n\n%s\n%s", c.synopsis(), c.summary, call.flagHelp())
		return 0
	case errors.As(err, &misuse):
		fmt.Fprintf(stderr, "uintlab: %v (%s)\n", err, c.synopsis())
		return 2
	}
	fmt.Fprintf(stderr, "uintlab: %v\n", err)
	return 1
}

func (c command) synopsis() string {
	return strings.TrimSpace("usage: uintlab " + c.name + " " + c.usage)
}

func printCommands(w io.Writer) {
	fmt.Fprint(w, "usage: uintlab COMMAND [ARGUMENTS]\n\n")
	for _, c := range commands() {
		if c.summary != "" {
			fmt.Fprintf(w, "  %-12s %s\n", c.name, c.summary)
		}
	}
	fmt.Fprint(w, "\n\"uintlab COMMAND --help\" lists a command's flags, and \"uintlab --version\" prints the version.\n")
}
