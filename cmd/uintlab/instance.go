package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/bridge"
	"github.com/uintlab/uintlab/internal/copies"
	"github.com/uintlab/uintlab/internal/memory"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/vnnlib"
	"github.com/uintlab/uintlab/uint"
)

// An instance is the files that verify is given.
type instance struct {
	model, spec string
	network     string // the model's name in the specification, if the command line is VNN-LIB 2.0's
}

// parseInstance reads MODEL SPEC, or SPEC --network NAME=MODEL.
func parseInstance(call *invocation) (in instance, err error) {
	call.flags.Func("network", "the model of a VNN-LIB 2.0 specification, as `NAME=MODEL`", in.setNetwork)
	files, err := call.parse(1, 2)
	switch {
	case err != nil:
		return in, err
	case in.network != "" && len(files) == 2:
		return in, usagef("give the model either before the specification or with --network")
	case in.network != "":
		in.spec = files[0]
		return in, nil
	case len(files) == 1:
		return in, usagef("too few arguments: a model and a specification are needed")
	}
	in.spec = files[1]
	in.model, err = bench.OneModel(files[0])
	return in, err
}

func (in *instance) setNetwork(value string) error {
	if in.network != "" {
		return errors.New("there can be only one; further networks must be equal-to it, and take no file")
	}
	if in.network, in.model, _ = strings.Cut(value, "="); in.network == "" || in.model == "" {
		return errors.New("it is not NAME=MODEL")
	}
	return nil
}

// verify reads the specification itself, since what is printed depends on its
// declarations. A witness has the values of all its networks, end to end.
func (in instance) verify(ctx context.Context, options []uint.Option) (r *uint.Result, spec vnnlib.Spec, err error) {
	m, err := uint.Load(in.model, uint.Context(ctx))
	if err == nil {
		spec, err = vnnlib.ReadSpec(ctx, in.spec, len(m.Features), len(m.Outputs))
	}
	if run, reason := in.unread(m, err); reason != uint.Settled {
		return &uint.Result{Run: run, Outcome: uint.Outcome{Reason: reason}}, spec, nil
	}
	switch statement := uint.Spec(in.spec).String(); {
	case err != nil:
	case in.network != "" && spec.Network != "" && in.network != spec.Network:
		err = fmt.Errorf("%s needs a model for the network %q, but --network names %q", in.spec, spec.Network, in.network)
	case spec.Copies > 1:
		r, err = verifyCopies(m, statement, spec.Query, options)
	default:
		r, err = uint.Verify(m, bridge.Property(statement, spec.Query), options...)
	}
	return r, spec, err
}

// unread says why the files were left unread, unless they are at fault or were read: then the reason is Settled.
// The model is nil if it was not reached.
func (in instance) unread(m *uint.Model, err error) (run uint.Run, reason uint.Reason) {
	if run.Model.Name, _, _ = strings.Cut(filepath.Base(in.model), "."); m != nil {
		run.Model = m.Info
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return run, uint.TimedOut
	case errors.Is(err, context.Canceled):
		return run, uint.Interrupted
	case errors.Is(err, memory.ErrExhausted):
		return run, uint.OutOfMemory
	}
	return run, uint.Settled
}

func verifyCopies(m *uint.Model, statement string, q *query.Query, options []uint.Option) (*uint.Result, error) {
	runs, err := copies.Join(bridge.Graph(m), q)
	if err != nil {
		return nil, err
	}
	if m, err = bridge.Model(runs.Graph, uint.Description{Name: m.Name}, m.Origin, m.SHA256); err != nil {
		return nil, err
	}
	r, err := uint.Verify(m, bridge.Property(statement, runs.Query), options...)
	if err == nil && r.Witness != nil {
		r.Witness.Input = runs.Restore(r.Witness.Input)
	}
	return r, err
}

// word spells the outcome as the standard whose command line was used.
func (in instance) word(o uint.Outcome) string {
	word := bench.Word(o)
	if word == bench.Timeout && in.network != "" {
		return "timed-out"
	}
	return word
}
