package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// An invocation is one use of a command: its words and where it prints.
type invocation struct {
	flags          *flag.FlagSet
	args           []string
	stdout, stderr io.Writer
}

// A usageError is a mistake in the command line itself.
type usageError struct{ error }

func usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

func newInvocation(name string, args []string, stdout, stderr io.Writer) *invocation {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return &invocation{flags: flags, args: args, stdout: stdout, stderr: stderr}
}

// parse reads the flags, wherever they stand, and returns the other words.
// There must be from least to most of those; a negative most sets no limit.
func (c *invocation) parse(least, most int) ([]string, error) {
	var words []string
	for rest := c.args; len(rest) > 0; {
		if err := c.flags.Parse(rest); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		read := len(rest) - c.flags.NArg()
		if c.flags.NArg() == 0 || read > 0 && rest[read-1] == "--" {
			words = append(words, c.flags.Args()...)
			break
		}
		words, rest = append(words, rest[read]), rest[read+1:]
	}
	if len(words) < least {
		return nil, usagef("too few arguments")
	}
	if most >= 0 && len(words) > most {
		return nil, usagef("unexpected argument %q", words[most])
	}
	return words, nil
}

// flagHelp lists the flags with two dashes, as the manual writes them.
func (c *invocation) flagHelp() string {
	var list strings.Builder
	c.flags.SetOutput(&list)
	c.flags.PrintDefaults()
	return regexp.MustCompile(`\n  -(\w[\w-])`).ReplaceAllString(strings.TrimSuffix("\n"+list.String(), "\n"), "\n  --$1") + "\n"
}
