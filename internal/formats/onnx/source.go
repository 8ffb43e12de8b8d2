package onnx

import (
	"path/filepath"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/files"
)

// Source is the file of a network, so that it can be written again with other weights.
type Source struct {
	Path    string // absolute
	Given   Inputs
	Content []byte // in one piece; nil if it is still to be read from the path
}

// InMemory returns s with its content, which holds the weights that were in other files too.
func (s Source) InMemory() (_ Source, err error) {
	if s.Content != nil {
		return s, nil
	} else if s.Content, err = files.Read(s.Path, files.Model); err != nil {
		return s, err
	}
	l := &lowering{folder: filepath.Dir(s.Path)}
	l.Builder, _ = tensor.NewBuilder([]int{1}) // for its limit on memory
	return s.withData(func(w *stored) []byte {
		if !w.external {
			return nil
		}
		return l.readExternal(w, tensor.Count(w.shape)*elementOf(w.code).Width)
	})
}

// Network reads the content.
func (s Source) Network() (*graph.Network, error) {
	return load(s.Path, s.Content, &lowering{given: s.Given})
}

// With returns s with the given values for some initialisers, each rounded to its type. Nothing else changes.
func (s Source) With(weights []Weight) (Source, error) {
	return s.withData(func(w *stored) []byte {
		if at := slices.IndexFunc(weights, func(given Weight) bool { return given.Name == w.name }); at >= 0 {
			return elementOf(w.code).Encode(weights[at].Values)
		}
		return nil
	})
}

// withData replaces the data of each initialiser for which raw returns any, and copies every other field.
func (s Source) withData(raw func(*stored) []byte) (Source, error) {
	dataFields := []protowire.Number{tensorRaw, tensorFloats, tensorDoubles, tensorInt32s, tensorExternal, tensorLocation}
	initialiser := func(old []byte) []byte {
		data := raw(parseTensor(old))
		if data == nil {
			return old
		}
		var renewed protowalk.Message
		for f := range protowalk.Fields(old) {
			if !slices.Contains(dataFields, f.Number) {
				renewed = renewed.Field(f)
			}
		}
		return renewed.Bytes(tensorRaw, data)
	}
	err := refuse.Catch(s.Path, func() {
		s.Content = protowalk.Replace(s.Content, modelGraph, func(g []byte) []byte { return protowalk.Replace(g, graphWeight, initialiser) })
		refuse.Unless(len(s.Content) <= files.Limit, "with its weights inside, it exceeds the format's limit of 2 GiB")
	})
	return s, err
}
