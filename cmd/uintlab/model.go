package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/models"
	"github.com/uintlab/uintlab/uint"
)

// modelFlags say what a description beside the model would.
type modelFlags struct {
	data, columns, output string
	tolerance, threshold  *float64 // nil unless given
}

func addModelFlags(cmd *cobra.Command) *modelFlags {
	f := &modelFlags{}
	number := func(to **float64) func(string) error {
		return func(text string) error {
			v, err := strconv.ParseFloat(text, 64)
			*to = &v
			if err != nil || !decimal.Finite(v) {
				return errors.New("it is no finite number")
			}
			return nil
		}
	}
	cmd.Flags().StringVar(&f.data, "data", "", "a CSV, .npy or .npz `file` of inputs, which are the samples and give the observed ranges")
	cmd.Flags().StringVar(&f.columns, "columns", "", "the `names` of the data's columns, one for each input, separated by commas")
	cmd.Flags().StringVar(&f.output, "output", "", "the `name` of the output tensor that decides")
	cmd.Flags().Func("tolerance", "the decision is the same while no output moves by more than this `number`", number(&f.tolerance))
	cmd.Flags().Func("threshold", "the decision is whether the one score is above this `number`", number(&f.threshold))
	return f
}

// isPath reports whether a model's name is that of a file, a folder or a checkpoint. The catalogue's names come first.
func isPath(name string) bool {
	if slices.ContainsFunc(models.Names(), func(known string) bool { return strings.EqualFold(known, name) }) {
		return false
	}
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	return filepath.Ext(name) != "" || exists(name) || exists(name+".index")
}

// loadModel reads a file, or else a model of the catalogue.
func loadModel(ctx context.Context, name string) (*uint.Model, error) {
	if isPath(name) {
		return uint.Load(name, uint.Context(ctx))
	}
	return files.Await(ctx, func() (*uint.Model, error) { return models.Load(name) })
}

// withoutData reads the named model with the rule that the flags give it.
func (f *modelFlags) withoutData(ctx context.Context, name string) (*uint.Model, error) {
	switch {
	case f.tolerance != nil && f.threshold != nil:
		return nil, usagef("give either --tolerance or --threshold")
	case f.tolerance != nil && *f.tolerance <= 0:
		return nil, usagef("--tolerance is %v, and must be over zero", *f.tolerance)
	case f.columns != "" && f.data == "":
		return nil, usagef("--columns needs --data")
	}
	m, err := loadModel(ctx, name)
	if err != nil {
		return nil, err
	}
	return f.withRule(m)
}

// load reads the named model as the flags describe it, and says what was left out of its data.
func (f *modelFlags) load(cmd *cobra.Command, name string) (*uint.Model, error) {
	ctx := cmd.Context()
	m, err := f.withoutData(ctx, name)
	if described := m; err == nil && f.data != "" {
		m, err = files.Await(ctx, func() (*uint.Model, error) { return described.WithData(f.data, commaList(f.columns)...) })
	}
	if err == nil && m.LeftOut.Notes != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "Left out of the data: %s.\n", m.LeftOut)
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

// unread returns an unknown result if err says that a limit or an interrupt stopped the work, and
// otherwise nil. The model is nil if it had not been read by then.
func unread(path string, m *uint.Model, err error) *uint.Result {
	r := &uint.Result{}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		r.Reason = uint.TimedOut
	case errors.Is(err, context.Canceled):
		r.Reason = uint.Interrupted
	case errors.Is(err, resource.ErrOutOfMemory):
		r.Reason = uint.OutOfMemory
	default:
		return nil
	}
	r.Model.Name, _, _ = strings.Cut(filepath.Base(path), ".")
	if m != nil {
		r.Model = m.Info
	}
	return r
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
