package main

import (
	"context"
	"errors"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/uint"
)

// An instance is the files that verify is given.
type instance struct {
	model, spec string
	network     string // the model's name in the specification, if the command line is VNN-LIB 2.0's
}

// setFiles reads MODEL SPEC, or the SPEC that goes with --network NAME=MODEL.
func (in *instance) setFiles(files []string) (err error) {
	in.spec = files[len(files)-1]
	switch {
	case in.network != "" && len(files) == 2:
		return usagef("give the model either before the specification or with --network")
	case in.network != "":
		return nil
	case len(files) == 1:
		return usagef("too few arguments: a model and a specification are needed")
	}
	in.model, err = bench.OneModel(files[0])
	return err
}

func (in *instance) setNetwork(value string) error {
	if in.network != "" {
		return errors.New("there can be only one; further networks must be equal-to it, and take no file")
	}
	in.network, in.model, _ = strings.Cut(value, "=")
	if in.network == "" || in.model == "" {
		return errors.New("it is not NAME=MODEL")
	}
	return nil
}

// verify also returns what the answer is printed from: the specification's declarations, and the values of all its networks.
func (in instance) verify(ctx context.Context, options []uint.Option) (*uint.Result, *vnnlib.Record, error) {
	record := &vnnlib.Record{Network: in.network}
	m, err := uint.Load(in.model, uint.Context(ctx))
	if r := unread(in.model, m, err); r != nil {
		return r, record, nil
	} else if err != nil {
		return nil, nil, err
	}
	r, err := uint.Verify(m, uint.RecordedSpec(in.spec, record), options...)
	return r, record, err
}

// word spells the outcome as the standard whose command line was used.
func (in instance) word(o uint.Outcome) string {
	word := bench.Word(o)
	if word == bench.Timeout && in.network != "" {
		return "timed-out"
	}
	return word
}
