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
	"github.com/uintlab/uintlab/internal/support/slice"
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
	if f.models[model], err = f.models[model].asDeclared(inputs); err != nil {
		return err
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

// asDeclared reads m's file again if a specification also feeds the inputs that have stored values, or gives an open batch another size.
func (m *Model) asDeclared(inputs []vnnlib.Declared) (*Model, error) {
	given := onnx.Inputs{Stored: m.file.Path != "" && m.file.Network.Defaults && len(inputs) > len(m.InputTensors)}
	_, misfit := vnnlib.Match("input", inputs, m.file.Network.Inputs, nil)
	limited := slices.ContainsFunc(m.Features, func(f Feature) bool { return f.limits() != anything })
	if misfit != nil && m.file.Path != "" && m.file.Network.Open && m.file.Shapes == nil && !limited {
		given.Shapes = slice.Map(inputs, func(d vnnlib.Declared) []int { return d.Shape })
	} else if !given.Stored {
		return m, nil
	}
	network, err := onnx.ReadWith(m.file.Path, given)
	if err != nil && given.Shapes != nil {
		if !given.Stored {
			return nil, misfit
		}
		given.Shapes = nil // axes of size 1 need not be declared
		network, err = onnx.ReadWith(m.file.Path, given)
	}
	if err != nil {
		return nil, err
	} else if formats.Checksum(context.Background(), m.file.Path) != m.SHA256 {
		return nil, fmt.Errorf("%s has changed since it was loaded", m.file.Path)
	}
	if given.Shapes != nil {
		return newModel(formats.File{Network: network}, Description{Name: m.Name}, m.Origin, m.SHA256)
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
	asked.typed = true
	asked.accept = func(w *engine.Witness) *engine.Witness {
		w = plan.WitnessInFormats(c.late, asked.graph, asked.query, types, w)
		if w != nil && record != nil {
			return record(w)
		}
		return w
	}
}
