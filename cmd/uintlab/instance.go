package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/bridge"
	"github.com/uintlab/uintlab/internal/graph"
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

// read returns a model with as many runs as the specification has networks,
// so that a counterexample has the values of them all.
func (in instance) read(ctx context.Context) (m *uint.Model, p uint.Property, spec vnnlib.Spec, err error) {
	if m, err = uint.Load(in.model); err != nil {
		return nil, nil, spec, err
	}
	p = uint.Spec(in.spec)
	spec, err = vnnlib.ReadSpec(ctx, in.spec, len(m.Features), len(m.Outputs))
	switch {
	case err != nil && errors.Is(err, ctx.Err()):
		return m, p, spec, nil // Verify will say why it has to stop
	case err != nil:
		return nil, nil, spec, err
	case in.network != "" && spec.Network != "" && in.network != spec.Network:
		return nil, nil, spec, fmt.Errorf("%s needs a model for the network %q, but --network names %q", in.spec, spec.Network, in.network)
	case spec.Copies > 1:
		m, err = copies(m, spec.Copies)
	}
	return m, bridge.Property(p.String(), spec.Query), spec, err
}

func copies(m *uint.Model, n int) (*uint.Model, error) {
	g, err := graph.Copies(bridge.Graph(m), n)
	if err != nil {
		return nil, err
	}
	return bridge.Model(g, uint.Description{Name: m.Name}, m.Origin, m.SHA256)
}

// word spells the outcome as the standard whose command line was used.
func (in instance) word(o uint.Outcome) string {
	word := bench.Word(o)
	if word == bench.Timeout && in.network != "" {
		return "timed-out"
	}
	return word
}
