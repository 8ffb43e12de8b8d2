package uint

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan"
)

// A fit matches the networks that VNN-LIB 2.0 declares with models.
type fit struct {
	given  []*Model
	names  []string // of the given models; if it is nil, they are taken in order
	models []*Model // those that are declared so far
	// inputs and outputs have the declared format of each element, network after network.
	inputs, outputs []graph.Format
}

func (f *fit) check(network string, model int, inputs, outputs []vnnlib.Declared) (err error) {
	if model == len(f.models) {
		if err := f.add(network); err != nil {
			return err
		}
	}
	if m := f.models[model]; m.file.Path != "" && len(inputs) > len(m.InputTensors) {
		if f.models[model], err = m.withAllInputs(); err != nil {
			return err
		}
	}
	if f.inputs, err = vnnlib.Match("input", inputs, f.models[model].file.Network.Inputs, f.inputs); err == nil {
		f.outputs, err = vnnlib.Match("output", outputs, f.models[model].file.Network.Outputs, f.outputs)
	}
	return err
}

// add takes the model of a network that is equal to none before it.
func (f *fit) add(network string) error {
	at := len(f.models)
	if f.names != nil {
		at = slices.Index(f.names, network)
	}
	switch {
	case at < 0:
		return fmt.Errorf("there is no model for the network %q: --network names only %s", network, list(f.names))
	case at >= len(f.given):
		return errors.New("it is equal-to no other, so it needs a model of its own, after the path in Spec or with --network")
	}
	m, err := f.given[at].inNormalisedUnits()
	f.models = append(f.models, m)
	return err
}

// withAllInputs reads m's file again, with the inputs that have stored values as features too.
func (m *Model) withAllInputs() (*Model, error) {
	network, err := onnx.ReadAllInputs(m.file.Path)
	if err != nil {
		return nil, err
	} else if formats.Checksum(context.Background(), m.file.Path) != m.SHA256 {
		return nil, fmt.Errorf("%s has changed since it was loaded", m.file.Path)
	}
	d, known := m.Description(), m.Description().Features
	d.Features, d.Samples = nil, nil
	for _, t := range network.Inputs {
		features := make([]Feature, t.Size)
		for k, i := range elementsOf(m.InputTensors, t.Name) {
			if features[k] = known[i]; known[i].Name == defaultName("x", i) {
				features[k].Name = ""
			}
		}
		d.Features = append(d.Features, features...)
	}
	return newModel(formats.File{Network: network}, d, m.Origin, m.SHA256)
}

// inDeclaredTypes gives a problem the meaning of its float types.
func inDeclaredTypes(c *call, asked *problem, f fit) {
	types, record := slices.Concat(f.inputs, f.outputs), asked.accept
	asked.query = plan.InFormats(asked.graph, asked.query, types)
	asked.accept = func(w *engine.Witness) *engine.Witness {
		w = plan.WitnessInFormats(c.late, asked.graph, asked.query, types, w)
		if w != nil && record != nil {
			return record(w)
		}
		return w
	}
}
