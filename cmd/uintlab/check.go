package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/formats/properties"
	"github.com/uintlab/uintlab/uint"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check MODEL [[--when FORMULA] --then FORMULA | --properties FILE] [--data FILE] [--timeout SECONDS] [--json] [--junit FILE]",
		Short: "prove a formula of a model, or a file of properties; exits 0 if all hold, 3 if one is violated, and otherwise 4",
		Args:  argumentCount(1, 1),
	}
	flags, described := addSolverFlags(cmd, 60), addModelFlags(cmd)
	when := cmd.Flags().String("when", "true", "the `formula` of the inputs that the claim is about")
	then := cmd.Flags().String("then", "", "the `formula` that must hold")
	listed := cmd.Flags().String("properties", "", "the `file` of named properties; without --then, the default is MODEL.properties.json beside the model")
	junit := cmd.Flags().String("junit", "", "also write a report to this `file`, as JUnit XML")
	cmd.RunE = flags.solving(func(cmd *cobra.Command, args []string, options []uint.Option) error {
		path, err := propertiesFor(cmd, args[0], *listed, *then)
		if err != nil {
			return err
		}
		asked := claim{path: args[0], property: uint.Formula(*when, *then), started: time.Now()}
		asked.model, err = described.load(cmd, args[0])
		shown, checked, err := asked.check(path, err, options)
		if *junit != "" && !errors.As(err, new(usageError)) { // also after bad input, so that no earlier report passes for this one
			if failure := writeJUnit(*junit, args[0], checked, err); err == nil && failure != nil {
				_ = announce(cmd, flags, shown, checked.Verdict)
				return failure
			}
		}
		if err != nil {
			return err
		}
		return announce(cmd, flags, shown, checked.Verdict)
	})
	return cmd
}

// propertiesFor returns the file of properties that a command line asks for, or "" if it gives a formula.
func propertiesFor(cmd *cobra.Command, model, given, then string) (string, error) {
	formula := cmd.Flags().Changed("when") || cmd.Flags().Changed("then")
	switch {
	case formula && cmd.Flags().Changed("properties"):
		return "", usagef("give either --properties or a formula")
	case formula && then == "":
		return "", usagef("--then is missing")
	case cmd.Flags().Changed("properties") && given == "":
		return "", usagef("--properties is empty")
	case formula || given != "":
		return given, nil
	}
	beside := properties.Beside(model)
	if _, err := os.Stat(beside); errors.Is(err, fs.ErrNotExist) {
		return "", usagef("--then is missing, and there is no file %s", beside)
	}
	return beside, nil
}

// A claim is a property of the model at a path, which is nil if it could not be read.
type claim struct {
	path     string
	model    *uint.Model
	property uint.Property
	started  time.Time
}

// verify settles the claim. Err is that of reading the files.
func (c claim) verify(err error, options []uint.Option) (*uint.Result, error) {
	r := unread(c.path, c.model, err)
	if r != nil {
		r.Statement, err = c.property.String(), nil
	} else if err == nil {
		r, err = uint.Verify(c.model, c.property, append(options, uint.NoMargin())...)
	}
	if err != nil {
		return nil, err
	}
	r.Elapsed = time.Since(c.started)
	return r, nil
}

// check is verify for the properties in a file, unless that is "". It returns the result to print, and the same as a list.
func (c claim) check(file string, err error, options []uint.Option) (uint.AnyResult, *uint.CheckResult, error) {
	name := c.property.String()
	if file != "" {
		var all *uint.CheckResult
		if err == nil {
			all, err = uint.Check(c.model, file, append(options, uint.NoMargin())...)
		}
		if err == nil {
			all.Elapsed = time.Since(c.started)
			return all, all, nil
		}
		name = "the properties in " + filepath.Base(file) // which are unknown, if the reading was stopped
	}
	r, err := c.verify(err, options)
	if err != nil {
		return nil, nil, err
	} else if file != "" {
		r.Statement = name
	}
	return r, &uint.CheckResult{Run: r.Run, Verdict: r.Verdict, Checks: []uint.Checked{{Name: name, Result: r}}}, nil
}

// announce prints a result, and returns the exit status of its verdict.
func announce(cmd *cobra.Command, flags solverFlags, r uint.AnyResult, verdict uint.Verdict) (err error) {
	if *flags.json {
		err = printJSON(cmd.OutOrStdout(), r.Summary().Answer)
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), r)
	}
	if err != nil || verdict == uint.Holds {
		return err
	} else if verdict == uint.Violated {
		return exitStatus(3)
	}
	return exitStatus(4)
}
