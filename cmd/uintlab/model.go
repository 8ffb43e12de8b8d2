package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// modelFlags say what a description beside the model would.
type modelFlags struct {
	data, columns, output string
	tolerance, threshold  *float64 // nil unless given
	notes                 func() io.Writer
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	f := &modelFlags{notes: cmd.ErrOrStderr}
	number := func(to **float64) func(string) error {
		return func(text string) error {
			v, err := strconv.ParseFloat(text, 64)
			*to = &v
			if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
				return errors.New("it is no finite number")
			}
			return nil
		}
	}
	cmd.Flags().StringVar(&f.data, "data", "", "a CSV or .npy `file` of inputs, which are the samples and give the observed ranges")
	cmd.Flags().StringVar(&f.columns, "columns", "", "the `names` of the data's columns, one for each input, separated by commas")
	cmd.Flags().StringVar(&f.output, "output", "", "the `name` of the output tensor that decides")
	cmd.Flags().Func("tolerance", "the decision is the same while no output moves by more than this `number`", number(&f.tolerance))
	cmd.Flags().Func("threshold", "the decision is whether the one score is above this `number`", number(&f.threshold))
	return f
}

func (f *modelFlags) check() error {
	switch {
	case f.tolerance != nil && f.threshold != nil:
		return usagef("give either --tolerance or --threshold")
	case f.tolerance != nil && *f.tolerance <= 0:
		return usagef("--tolerance is %v, and must be over zero", *f.tolerance)
	case f.columns != "" && f.data == "":
		return usagef("--columns needs --data")
	}
	return nil
}

// load reads the named model as the flags describe it, and says what was left out of its data.
func (f *modelFlags) load(ctx context.Context, name string) (m *uint.Model, err error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	if filepath.Ext(name) != "" {
		m, err = uint.Load(name, uint.Context(ctx))
	} else {
		m, err = files.Await(ctx, func() (*uint.Model, error) { return models.Load(name) })
	}
	if err == nil {
		m, err = f.withRule(m)
	}
	if described := m; err == nil && f.data != "" {
		m, err = files.Await(ctx, func() (*uint.Model, error) { return described.WithData(f.data, commaList(f.columns)...) })
	}
	if err == nil && m.LeftOut.Notes != nil {
		fmt.Fprintf(f.notes(), "Left out of the data: %s.\n", m.LeftOut)
	}
	return m, err
}

func (f *modelFlags) withRule(m *uint.Model) (*uint.Model, error) {
	if f.output == "" && f.tolerance == nil && f.threshold == nil {
		return m, nil
	}
	d := m.Description()
	if f.output != "" {
		d.Decider = f.output
	}
	if f.tolerance != nil {
		d.Rule, d.Tolerance, d.Threshold = uint.WithinTolerance, *f.tolerance, 0
	} else if f.threshold != nil {
		d.Rule, d.Tolerance, d.Threshold = uint.AboveThreshold, 0, *f.threshold
	}
	return m.Describe(d)
}

// unread says why the files were left unread, unless they are at fault or were read: then the reason is Settled.
// The model is nil if it was not reached.
func unread(path string, m *uint.Model, err error) (run uint.Run, reason uint.Reason) {
	run.Model.Name, _, _ = strings.Cut(filepath.Base(path), ".")
	if m != nil {
		run.Model = m.Info
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return run, uint.TimedOut
	case errors.Is(err, context.Canceled):
		return run, uint.Interrupted
	case errors.Is(err, resource.ErrOutOfMemory):
		return run, uint.OutOfMemory
	}
	return run, uint.Settled
}

func commaList(text string) (names []string) {
	if text == "" {
		return nil
	}
	for name := range strings.SplitSeq(text, ",") {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}
