package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/bench"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/uint"
)

// An instance is the files that verify is given.
type instance struct {
	spec     string
	models   []string
	networks []string // each model's name in the specification, if the command line is VNN-LIB 2.0's
}

// setFiles reads MODEL SPEC, or the SPEC that goes with --network NAME=MODEL.
func (in *instance) setFiles(files []string) error {
	in.spec = files[len(files)-1]
	switch {
	case in.networks != nil && len(files) == 2:
		return usagef("give the model either before the specification or with --network")
	case in.networks != nil:
		return nil
	case len(files) == 1:
		return usagef("too few arguments: a model and a specification are needed")
	}
	model, err := bench.OneModel(files[0])
	in.models = []string{model}
	return err
}

func (in *instance) setNetwork(value string) error {
	network, model, _ := strings.Cut(value, "=")
	if network == "" || model == "" {
		return errors.New("it is not NAME=MODEL")
	} else if slices.Contains(in.networks, network) {
		return errors.New("there can be only one for each network")
	}
	in.networks, in.models = append(in.networks, network), append(in.models, model)
	return nil
}

// verify also returns what the answer is printed from: the specification's declarations, and the values of all its networks.
func (in instance) verify(ctx context.Context, options []uint.Option) (*uint.Result, *vnnlib.Record, error) {
	record, models := &vnnlib.Record{Networks: in.networks}, make([]*uint.Model, len(in.models))
	for k, path := range in.models {
		m, err := uint.Load(path, uint.Context(ctx), uint.SizedBy(in.spec))
		if r := unread(in.models[0], models[0], err); r != nil {
			return r, record, nil
		} else if err != nil {
			return nil, nil, err
		}
		models[k] = m
	}
	r, err := uint.Verify(models[0], uint.RecordedSpec(in.spec, record, models[1:]...), options...)
	return r, record, err
}

// word spells the outcome as the standard whose command line was used.
func (in instance) word(o uint.Outcome) string {
	word := bench.Word(o)
	if word == bench.Timeout && in.networks != nil {
		return "timed-out"
	}
	return word
}
