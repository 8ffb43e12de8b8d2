// Package tensor lowers operations on shaped arrays to the flat vectors of
// package graph, for the readers of network files. It folds data movement and
// integer arithmetic, which are exact, and leaves all other arithmetic as nodes.
// Operands that do not fit are refused by way of package refuse.
package tensor

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Tensor is a node of the graph seen as a row-major array.
type Tensor struct {
	ID      graph.ID
	Shape   []int
	Integer bool // of an integer or Boolean type; true is 1 and false is 0
	// origin is set on the result of a comparison, so that Where can test directly.
	origin *comparison
}

// Rank returns the number of axes.
func (t Tensor) Rank() int { return len(t.Shape) }

// Size returns the number of elements.
func (t Tensor) Size() int { return Count(t.Shape) }

// Axis resolves an axis that may count from the end.
func (t Tensor) Axis(axis int) int { return wrap(axis, t.Rank(), "axis") }

// wrap resolves a position among n that may count from the end.
func wrap(i, n int, what string) int {
	if i < -n || i >= n {
		refuse.Now("%s %d is out of range: there are %d", what, i, n)
	}
	return (i + n) % n
}

// Count returns the number of elements in a shape, and refuses one beyond the limits.
func Count(shape []int) int {
	if len(shape) > maxRank {
		refuse.Now("a tensor has %d axes; the limit is %d", len(shape), maxRank)
	}
	count, extent := 1, 1
	for _, d := range shape {
		if d < 0 {
			refuse.Now("shape %v has a negative size", shape)
		}
		extent *= max(d, 1)
		if d > MaxSize || extent > MaxSize {
			refuse.Now("shape %v exceeds the limit of %d elements", shape, MaxSize)
		}
		count *= d
	}
	return count
}

// Builder assembles a graph from tensors.
type Builder struct {
	g       *graph.Builder
	element Element // the type that a runtime computes in
	budget
	// These say more of some nodes, and follow their elements when those are moved.
	masks  map[graph.ID]masked
	levels map[graph.ID]Levels
}

// NewBuilder starts a graph whose input vector is tensors of the given shapes, laid end to end.
func NewBuilder(shapes ...[]int) (*Builder, []Tensor) {
	b := &Builder{budget: budget{left: allowance}, masks: map[graph.ID]masked{}, levels: map[graph.ID]Levels{}}
	total := 0
	for _, shape := range shapes {
		total += Count(shape)
	}
	refuse.Unless(total <= MaxInputs, "the network has %d inputs; the limit is %d", total, MaxInputs)
	refuse.Unless(total > 0, "the network has no inputs")
	b.g = graph.NewBuilder(total)
	inputs, from := make([]Tensor, len(shapes)), 0
	for i, shape := range shapes {
		inputs[i] = Tensor{ID: b.g.Slice(b.g.Input(), from, from+Count(shape)), Shape: shape}
		from += Count(shape)
	}
	return b, inputs
}

// Finish returns the graph whose output vector is the outputs, laid end to end.
func (b *Builder) Finish(outputs ...Tensor) *graph.Graph {
	flat := slice.Map(outputs, func(t Tensor) Tensor { return t.Reshape(t.Size()) })
	all := b.Concat(0, flat...)
	refuse.Unless(all.Size() > 0, "the network's output is empty")
	g, err := b.g.Finish(all.ID)
	refuse.Unless(err == nil, "%w", err)
	return g.Fused()
}

// Store adds weights that were read from the file.
func (b *Builder) Store(data []float64, shape []int, integer bool) Tensor {
	refuse.Unless(len(data) == Count(shape), "%d values do not fill shape %v", len(data), shape)
	b.left += perWeight * len(data)
	return Tensor{ID: b.g.Const(data...), Shape: shape, Integer: integer}
}

// Scalar returns a real constant without axes.
func (b *Builder) Scalar(v float64) Tensor { return Tensor{ID: b.g.Const(v)} }

// Vector returns an integer constant with one axis.
func (b *Builder) Vector(values ...int) Tensor {
	return b.Generate([]int{len(values)}, true, func(i int) float64 { return float64(values[i]) })
}

// Generate returns the constant whose i-th element is at(i).
func (b *Builder) Generate(shape []int, integer bool, at func(i int) float64) Tensor {
	data := make([]float64, b.spendEach(valueBytes, shape))
	for i := range data {
		data[i] = at(i)
	}
	return Tensor{ID: b.g.Const(data...), Shape: shape, Integer: integer}
}

// Test returns the Boolean constant whose i-th element is holds(i).
func (b *Builder) Test(shape []int, holds func(i int) bool) Tensor {
	return b.Generate(shape, true, func(i int) float64 { return truth(holds(i)) })
}

// Finite reports whether t is free of masks, and of stored infinities and NaN.
func (b *Builder) Finite(t Tensor) bool {
	if _, ok := b.masks[t.ID]; ok {
		return false
	}
	data, _ := b.Constant(t)
	for _, v := range data {
		if v-v != 0 {
			return false
		}
	}
	return true
}

// Reshape gives t another shape, in which one size may be -1 for "the rest".
func (t Tensor) Reshape(shape ...int) Tensor {
	sizes := slices.Clone(shape)
	if rest := slices.Index(sizes, -1); rest >= 0 {
		sizes[rest] = 1
		sizes[rest] = t.Size() / max(Count(sizes), 1)
	}
	if Count(sizes) != t.Size() {
		refuse.Now("shape %v cannot become %v", t.Shape, shape)
	}
	t.Shape = sizes
	return t
}

// marks returns which of rank axes are listed.
func marks(axes []int, rank int) []bool {
	refuse.Unless(rank <= maxRank, "a tensor has %d axes; the limit is %d", rank, maxRank)
	listed := make([]bool, rank)
	for _, axis := range axes {
		axis = wrap(axis, rank, "axis")
		refuse.Unless(!listed[axis], "axis %d is listed twice", axis)
		listed[axis] = true
	}
	return listed
}

// Squeeze drops the given axes of size 1, or all of them if none is given.
func (t Tensor) Squeeze(axes ...int) Tensor {
	var shape []int
	for axis, listed := range marks(axes, t.Rank()) {
		refuse.Unless(!listed || t.Shape[axis] == 1, "axis %d of shape %v cannot be dropped", axis, t.Shape)
		if !listed && (len(axes) > 0 || t.Shape[axis] != 1) {
			shape = append(shape, t.Shape[axis])
		}
	}
	return t.Reshape(shape...)
}

// Unsqueeze inserts axes of size 1, at the given positions of the result.
func (t Tensor) Unsqueeze(axes ...int) Tensor {
	shape := slices.Clone(t.Shape)
	for axis, listed := range marks(axes, t.Rank()+len(axes)) {
		if listed {
			shape = slices.Insert(shape, axis, 1)
		}
	}
	return t.Reshape(shape...)
}

func with(shape []int, axis, size int) []int {
	shape = slices.Clone(shape)
	shape[axis] = size
	return shape
}

func strides(shape []int) []int {
	steps, step := make([]int, len(shape)), 1
	for axis, size := range slices.Backward(shape) {
		steps[axis] = step
		step *= size
	}
	return steps
}
