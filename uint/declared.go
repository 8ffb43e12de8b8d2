package uint

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/formats/vnnlib"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// A fit matches the tensors that VNN-LIB 2.0 declares with a model's.
type fit struct {
	model *Model
	// inputs and outputs have the declared format of each element, network after network.
	inputs, outputs []graph.Format
}

func (f *fit) check(inputs, outputs []vnnlib.Declared) (err error) {
	if m := f.model; m.path != "" && len(inputs) > len(m.InputTensors) {
		if f.model, err = m.withAllInputs(); err != nil {
			return err
		}
	}
	if f.inputs, err = f.match("input", inputs, f.model.network.Inputs, f.inputs); err == nil {
		f.outputs, err = f.match("output", outputs, f.model.network.Outputs, f.outputs)
	}
	return err
}

// withAllInputs reads m's file again, with the inputs that have stored values as features too.
func (m *Model) withAllInputs() (*Model, error) {
	network, err := onnx.ReadAllInputs(m.path)
	if err != nil {
		return nil, err
	} else if checksum(context.Background(), m.path) != m.SHA256 {
		return nil, fmt.Errorf("%s has changed since it was loaded", m.path)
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
	return newModel(file{network: network}, d, m.Origin, m.SHA256)
}

// match checks the tensors one by one, and appends the formats of their elements. Axes of size 1 do not count.
func (f *fit) match(role string, declared []vnnlib.Declared, tensors []graph.Tensor, formats []graph.Format) ([]graph.Format, error) {
	tensors = slices.DeleteFunc(slices.Clone(tensors), func(t graph.Tensor) bool { return t.Size == 0 })
	if len(declared) != len(tensors) {
		return nil, fmt.Errorf("it declares %s, and the model has %d", count(len(declared), role+" tensor"), len(tensors))
	}
	axes := func(shape []int) []int {
		return slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 })
	}
	for k, d := range declared {
		t := tensors[k]
		if !slices.Equal(axes(d.Shape), axes(t.Shape)) {
			return nil, fmt.Errorf("its %s %s has shape %v, where the model has %q of shape %v; they are matched in order", role, d.Name, d.Shape, t.Name, t.Shape)
		} else if d.Type != "real" && d.Type != t.Type {
			return nil, fmt.Errorf("its %s %s is %s, where the model has %q of type %s; declare that, or real", role, d.Name, d.Type, t.Name, t.Type)
		} else if d.Type == "real" {
			t.Format = graph.Real
		}
		formats = append(formats, slices.Repeat([]graph.Format{t.Format}, t.Size)...)
	}
	return formats, nil
}

// inDeclaredTypes gives a problem the meaning of its float types. Its numbers are rounded to
// them, its sums may round, and a witness is made of their values.
func (c *call) inDeclaredTypes(asked *problem, f fit) {
	formats, box := slices.Concat(f.inputs, f.outputs), asked.query.Hull()
	sizes := replay.Over(asked.graph, box.Lo, box.Hi)
	q := logic.EditAtoms(asked.query, func(atom *query.Atom) {
		format, size := graph.Real, math.Abs(atom.Const)
		for _, t := range atom.Terms {
			if formats[t.Var].Unit() > format.Unit() {
				format = formats[t.Var]
			}
			lo, hi := sizes.Range(query.Linear{Terms: []query.Term{t}})
			size += max(-lo, hi)
		}
		switch terms := atom.Terms; {
		case len(terms) == 1 && math.Abs(terms[0].Coef) == 1:
			atom.Const = nearest(format, atom.Const)
		case len(terms) == 2 && math.Abs(terms[0].Coef) == 1 && math.Abs(terms[1].Coef) == 1 && atom.Const == 0:
			// The sign of a sum of two floats is exact.
		case format != graph.Real:
			if atom.Slack = format.Gamma(len(terms)+3) * size; !(atom.Slack <= format.Greatest()) {
				atom.Slack = format.Greatest()
			}
		}
	})
	for _, regions := range append([]query.Either{q.Regions}, q.Also...) {
		for k := range regions {
			regions[k].Lo, regions[k].Hi = inFormats(regions[k].Lo, formats), inFormats(regions[k].Hi, formats)
		}
	}
	q.Legal = slices.Clone(q.Legal)
	for i, values := range q.Legal {
		q.Legal[i] = slices.Compact(inFormats(values, slices.Repeat(formats[i:i+1], len(values))))
	}
	record := asked.accept
	asked.query, asked.accept = q, func(w *engine.Witness) *engine.Witness {
		if x := inFormats(w.X, formats); w.Beside || !slices.Equal(x, w.X) {
			w = replay.Until(c.late).Check(asked.graph, q, w.Region, w.Case, x)
		}
		if w != nil && record != nil {
			return record(w)
		}
		return w
	}
}

// nearest rounds v to a format, unless it is past all its values.
func nearest(f graph.Format, v float64) float64 {
	if math.Abs(v) > f.Greatest() {
		return v
	}
	return f.Nearest(v)
}

func inFormats(values []float64, formats []graph.Format) []float64 {
	values = slices.Clone(values)
	for i, v := range values {
		values[i] = nearest(formats[i], v)
	}
	return values
}
