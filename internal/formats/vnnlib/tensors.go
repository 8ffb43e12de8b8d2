package vnnlib

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Match checks declared tensors against a model's, one by one, and appends the formats of their elements.
// Axes of size 1 do not count.
func Match(role string, declared []Declared, tensors []graph.Tensor, formats []graph.Format) ([]graph.Format, error) {
	tensors = slices.DeleteFunc(slices.Clone(tensors), func(t graph.Tensor) bool { return t.Size == 0 })
	if len(declared) != len(tensors) {
		return nil, fmt.Errorf("it declares %s, and the model has %d", words.Count(len(declared), role+" tensor"), len(tensors))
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
