package models

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/train"
	"github.com/uintlab/uintlab/models/internal/system"
	"github.com/uintlab/uintlab/uint"
)

// A model that was read from ONNX is repaired inside its own file, of which only the initialisers' values change.

func hasOwnFile(m *uint.Model) bool { return uint.FileOf(m).ONNX != nil }

// ownFile returns the file of m, which must still be the one that was loaded.
func ownFile(ctx context.Context, m *uint.Model) (source onnx.Source, err error) {
	file := uint.FileOf(m)
	if source = *file.ONNX; source.Content != nil {
		return source, nil
	} else if m.SHA256 == "" {
		return source, errors.New("it was read from a pipe, and its file is needed again: save it as a file first")
	}
	if source, err = source.InMemory(); err != nil {
		return source, fmt.Errorf("its file is needed again: %w", err)
	}
	// The checksum does not cover the weights in other files.
	network, err := source.Network()
	if err == nil && (formats.Checksum(ctx, source.Path) != m.SHA256 ||
		!slices.EqualFunc(network.Graph.Nodes, file.Network.Graph.Nodes, func(a, b graph.Node) bool { return slices.Equal(a.Data, b.Data) })) {
		err = fmt.Errorf("%s has changed since it was loaded: load it again", source.Path)
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return source, err
}

func stored(weights []onnx.Weight) []train.Stored {
	return slice.Map(weights, func(w onnx.Weight) train.Stored { return train.Stored{Values: w.Values, Uses: w.Uses} })
}

// fitOwnFile trains the initialisers of m's dense layers, and returns the model that its file then is.
func fitOwnFile(run *system.Run, m *uint.Model, data train.Examples, plan train.Plan, d uint.Description, origin uint.Origin) (*uint.Model, error) {
	source, err := ownFile(run.Context, m)
	if err != nil {
		return nil, err
	}
	g, weights, err := source.Weights(train.Learnable)
	if err != nil {
		return nil, err
	} else if len(weights) == 0 {
		return nil, errors.New("its file has no dense layer whose weights are initialisers of floats, so nothing could be written back: " +
			"they may be quantised, or be attributes of a node. Repair the network as it was trained, and convert that again")
	}
	plan.Stored = stored(weights)
	if _, err = run.Fit(g, data, plan); err == nil {
		source, err = source.With(weights)
	}
	if err != nil {
		return nil, err
	}
	network, err := source.Network()
	if err != nil {
		return nil, err
	}
	return uint.ModelOfFile(formats.File{Network: network, ONNX: &source, Shapes: uint.FileOf(m).Shapes}, d, origin, checksum(source.Content))
}
