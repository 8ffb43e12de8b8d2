package main

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/kernel"
)

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK... --out DIR [--html] [-p NAME VALUE] [-r NAME TEXT] [-f FILE.yaml] [-y YAML]",
		Short: "execute notebooks through Jupyter; fails if a cell does",
		Args:  argumentCount(1, math.MaxInt),
	}
	var job kernel.Job
	cmd.Flags().StringVar(&job.Out, "out", "", "the `folder` for the executed notebooks")
	cmd.Flags().BoolVar(&job.HTML, "html", false, "also export each notebook as a page")
	cmd.Flags().FuncP("parameters_yaml", "y", "parameters as `YAML`", func(text string) error {
		job.YAML = append(job.YAML, text)
		return nil
	})
	cmd.Flags().FuncP("parameters_file", "f", "a YAML `file` of parameters", func(path string) error {
		text, err := os.ReadFile(path)
		job.YAML = append(job.YAML, string(text))
		return err
	})
	cmd.Flags().FuncP("parameters", "p", "a parameter as two words, `NAME VALUE`: a number, true or false, a duration, or text", addParameter(&job, false))
	cmd.Flags().FuncP("parameters_raw", "r", "a parameter as two words, `NAME TEXT`, that stays text", addParameter(&job, true))
	cmd.RunE = func(cmd *cobra.Command, notebooks []string) error {
		if job.Out == "" {
			return usagef("--out is missing")
		}
		job.Notebooks = notebooks
		if err := job.Check(); err != nil {
			return err
		}
		inst, err := kernel.Install(cmd.Context(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		return inst.Run(cmd.Context(), job, cmd.ErrOrStderr())
	}
	return cmd
}

// parameterJoint stands between a parameter's name and value. No argument of a process can contain it.
const parameterJoint = "\x00"

// joinParameters makes one argument of the two that follow run's -p or -r.
// Papermill's command line has two, and pflag gives a flag only one.
func joinParameters(args []string) []string {
	if len(args) == 0 || args[0] != "run" {
		return args
	}
	args = slices.Clone(args)
	for i := 1; i+2 < len(args) && args[i] != "--"; i++ {
		if slices.Contains([]string{"-p", "--parameters", "-r", "--parameters_raw"}, args[i]) && !strings.Contains(args[i+1], "=") {
			args = slices.Replace(args, i+1, i+3, args[i+1]+parameterJoint+args[i+2])
		}
	}
	return args
}

func addParameter(job *kernel.Job, raw bool) func(string) error {
	return func(joined string) error {
		name, value, found := strings.Cut(joined, parameterJoint)
		if !found {
			return errors.New("it takes two words, a name and a value")
		}
		job.Parameters = append(job.Parameters, kernel.Parameter{Name: name, Value: value, Raw: raw})
		return nil
	}
}
