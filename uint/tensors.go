package uint

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Tensor is an input or an output of a network's file. A formula can use its name like a group's.
type Tensor struct {
	Name    string
	Type    string // such as float32, int64 or string
	Shape   []int
	Indices []int // the positions of its elements among the model's features, or its outputs; a string has none
}

func tensorsOf(described []graph.Tensor) (tensors []Tensor) {
	next := 0
	for _, t := range described {
		indices := slice.Span(0, t.Size)
		for k := range indices {
			indices[k] += next
		}
		tensors, next = append(tensors, Tensor{t.Name, t.Type, slices.Clone(t.Shape), indices}), next+t.Size
	}
	return tensors
}

func tensorNames(tensors []Tensor) []string {
	return slice.Map(tensors, func(t Tensor) string { return t.Name })
}

// elementsOf returns the positions of the elements of the named tensor, or nil.
func elementsOf(tensors []Tensor, name string) []int {
	if at := slices.IndexFunc(tensors, func(t Tensor) bool { return t.Name == name && len(t.Indices) > 0 }); at >= 0 {
		return slices.Clone(tensors[at].Indices)
	}
	return nil
}

// fileNames returns the name that the file gives each feature: that of its tensor, if it is the only element.
func (info Info) fileNames() []string {
	names := make([]string, len(info.Features))
	for _, t := range info.InputTensors {
		if len(t.Indices) == 1 {
			names[t.Indices[0]] = t.Name
		}
	}
	return names
}

// types yields each feature's position with its tensor.
func (m *Model) types(yield func(int, *graph.Tensor) bool) {
	i := 0
	for t := range m.file.Network.Inputs {
		for range m.file.Network.Inputs[t].Size {
			if !yield(i, &m.file.Network.Inputs[t]) {
				return
			}
			i++
		}
	}
}
