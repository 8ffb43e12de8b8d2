package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// Limits that keep a slip of the finger from filling the memory.
const (
	maxLayers = 8
	maxWidth  = 2048
	maxEffort = 20
)

// Training holds the settings of [Train]. Its zero value trains a model as it was shipped.
type Training struct {
	Seed    int
	Hidden  []int           // the sizes of the hidden layers; in a model of several blocks, of each block
	Effort  float64         // a multiple of the usual steps and simulated episodes, up to 20; zero means 1
	Traces  []string        // files of throughput, as for [Stream], for "pensieve" to learn on
	Log     io.Writer       // if set, gets a line for each tenth of the work
	Context context.Context // ends the training; in a notebook the default is the cell's interrupt
}

// Train trains a shipped model again from random weights. The same settings give
// the same weights on the same kind of processor.
func Train(name string, t Training) (*uint.Model, error) {
	s, err := systemNamed(name)
	if err != nil {
		return nil, err
	}
	if err := t.check(s); err != nil {
		return nil, fmt.Errorf("training %s: %w", name, err)
	}
	if len(t.Hidden) == 0 {
		t.Hidden = s.Hidden
	}
	meter := progress.StartMeter("training "+name, nil)
	defer meter.Done()
	logged := 0
	g, err := s.Train(&system.Run{
		Context: cmp.Or(t.Context, progress.Context()), Rand: system.Training.Rand(t.Seed),
		Hidden: t.Hidden, Effort: cmp.Or(t.Effort, 1), Traces: t.Traces,
		Report: func(done, loss float64) {
			meter.Set(done, fmt.Sprintf("loss %.3g", loss))
			if tenths := int(10*done + 0.01); tenths > logged && t.Log != nil {
				logged = tenths
				fmt.Fprintf(t.Log, "training %s: %3d%%, loss %.3g\n", name, 10*tenths, loss)
			}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("training %s: %w", name, err)
	}
	d := s.Describe()
	d.Name = fmt.Sprintf("%s (seed %d)", s.name, t.Seed)
	return trained(g, d, uint.Shipped)
}

func (t Training) check(s shipped) error {
	switch {
	case len(t.Hidden) > maxLayers || slices.ContainsFunc(t.Hidden, func(n int) bool { return n < 1 || n > maxWidth }):
		return fmt.Errorf("the hidden layers are %v; there may be up to %d, each of 1 to %d neurons", t.Hidden, maxLayers, maxWidth)
	case len(t.Traces) > 0 && s.name != "pensieve":
		return errors.New("only pensieve learns on throughput traces")
	}
	return checkEffort(t.Effort)
}

func checkEffort(effort float64) error {
	if !(effort >= 0 && effort <= maxEffort) {
		return fmt.Errorf("the effort is %v, and must be from 0 to %d", effort, maxEffort)
	}
	return nil
}

// trained makes the model that is exactly what Save would write of g.
func trained(g *graph.Graph, d uint.Description, origin uint.Origin) (*uint.Model, error) {
	g, d.Decider = train.Rounded(g), ""
	file, err := encode(g, d.Name, origin)
	if err != nil {
		return nil, err
	}
	return uint.ModelOfGraph(g, d, origin, checksum(file))
}

// checkOneTensor refuses a model that would decide otherwise if its outputs were one tensor of floats.
func checkOneTensor(m *uint.Model) error {
	scores := slice.Map(m.Outputs, func(output uint.Output) string { return output.Name })
	switch classifies := m.Rule == uint.Argmax || m.Rule == uint.Argmin; {
	case classifies && !slices.Equal(m.Classes, scores), len(m.OutputTensors) > 1 && (m.Decider != "" || m.Rule == uint.Automatic):
		return errors.New("its decision is a label, or one of several output tensors: export the deciding scores alone")
	}
	return nil
}

func encode(g *graph.Graph, name string, origin uint.Origin) ([]byte, error) {
	if origin == uint.Shipped {
		name += ": trained by UINT Lab on a simulator of its own; not the network of any paper's authors"
	}
	return onnx.Encode(g, onnx.Meta{Producer: "UINT Lab", Doc: name})
}

// Save writes m's network as ONNX. For a model that was read from ONNX, and perhaps repaired, that is its
// own file with its names, shapes and nodes, and with any external weights inside.
//
// Any other gets float32 weights, from an "input" of shape [1, features] to an "output" of shape [1, outputs].
// It is refused if its decision is a label or one of several tensors, since that file would lose it.
func Save(m *uint.Model, path string) error {
	if err := check(m); err != nil {
		return err
	} else if hasOwnFile(m) {
		source, err := ownFile(progress.Context(), m)
		if err != nil {
			return fmt.Errorf("saving %s: %w", m.Name, err)
		}
		return files.WriteBytes(path, source.Content)
	} else if err := checkOneTensor(m); err != nil {
		return fmt.Errorf("saving %s: %w", m.Name, err)
	}
	file, err := encode(uint.GraphOf(m), m.Name, m.Origin)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return files.WriteBytes(path, file)
}
