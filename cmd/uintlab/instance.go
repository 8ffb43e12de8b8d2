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
	m, err := bench.Load(ctx, in.model)
	if err != nil && errors.Is(err, ctx.Err()) {
		return in.unread(err), spec, nil
	} else if err != nil {
		return nil, spec, err
	}
	property := uint.Spec(in.spec)
	spec, err = vnnlib.ReadSpec(ctx, in.spec, len(m.Features), len(m.Outputs))
	switch {
	case err != nil && errors.Is(err, ctx.Err()):
		r, err = uint.Verify(m, property, options...) // which stops at once, and says why
	case err != nil:
	case in.network != "" && spec.Network != "" && in.network != spec.Network:
		err = fmt.Errorf("%s needs a model for the network %q, but --network names %q", in.spec, spec.Network, in.network)
	case spec.Copies > 1:
		r, err = verifyCopies(m, property.String(), spec.Query, options)
	default:
		r, err = uint.Verify(m, bridge.Property(property.String(), spec.Query), options...)
	}
	return r, spec, err
}

// unread is the result if time runs out, or an interrupt comes, while the model is being read.
func (in instance) unread(cause error) *uint.Result {
	r := &uint.Result{Outcome: uint.Outcome{Reason: uint.TimedOut}}
	if r.Model.Name, _, _ = strings.Cut(filepath.Base(in.model), "."); errors.Is(cause, context.Canceled) {
		r.Reason = uint.Interrupted
	}
	return r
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
