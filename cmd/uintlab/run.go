package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/uintlab/uintlab/kernel"
)

func runCommand() command {
	return command{
		name:    "run",
		usage:   "NOTEBOOK... --out DIR [--html] [-p NAME VALUE] [-r NAME TEXT] [-f FILE.yaml] [-y YAML]",
		summary: "execute notebooks through Jupyter; fails if a cell does",
		run:     runNotebooks,
	}
}

func runNotebooks(ctx context.Context, call *invocation) (err error) {
	var job kernel.Job
	call.flags.StringVar(&job.Out, "out", "", "the `folder` for the executed notebooks")
	call.flags.BoolVar(&job.HTML, "html", false, "also export each notebook as a page")
	call.flags.Func("y", "parameters as `YAML`", func(text string) error {
		job.YAML = append(job.YAML, text)
		return nil
	})
	call.flags.Func("f", "a YAML `file` of parameters", func(path string) error {
		text, err := os.ReadFile(path)
		job.YAML = append(job.YAML, string(text))
		return err
	})
	// takeParameters reads these two, which are declared for the help.
	twoWords := func(string) error { return errors.New("it takes two words, a name and a value") }
	call.flags.Func("p", "a parameter as two words, `NAME VALUE`: a number, true or false, a duration, or text", twoWords)
	call.flags.Func("r", "a parameter as two words, `NAME TEXT`, that stays text", twoWords)
	if job.Parameters, call.args, err = takeParameters(call.args); err != nil {
		return err
	}
	if job.Notebooks, err = call.parse(1, -1); err != nil {
		return err
	}
	if job.Out == "" {
		return usagef("--out is missing")
	}
	if err := job.Check(); err != nil {
		return err
	}
	inst, err := kernel.Install(ctx, call.stderr)
	if err != nil {
		return err
	}
	return inst.Run(ctx, job, call.stderr)
}

// takeParameters takes out -p and -r. As in papermill each has two words, which
// the flag package cannot read.
func takeParameters(args []string) (parameters []kernel.Parameter, rest []string, err error) {
	for ; len(args) > 0 && args[0] != "--"; args = args[1:] {
		raw := args[0] == "-r" || args[0] == "--parameters_raw"
		if !raw && args[0] != "-p" && args[0] != "--parameters" {
			rest = append(rest, args[0])
			continue
		}
		if len(args) < 3 || strings.Contains(args[1], "=") {
			return nil, nil, usagef("%s takes two words, a name and a value", args[0])
		}
		parameters = append(parameters, kernel.Parameter{Name: args[1], Value: args[2], Raw: raw})
		args = args[2:]
	}
	return parameters, append(rest, args...), nil
}
