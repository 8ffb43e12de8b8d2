package graph

import (
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Network is a graph with what its file says of its inputs and outputs.
type Network struct {
	// Graph's inputs and outputs are the tensors' elements, end to end. Scores that
	// the label is picked by, and that the file does not give out, come after them.
	Graph           *Graph
	Inputs, Outputs []Tensor
	Label           *Label          // nil if the file has none
	Choices         map[int]Choices // by input
	// Defaults is set if the file lists inputs that have a stored value. Those are read as weights.
	Defaults bool
	Open     bool // the file leaves the size of an input's axis open, if only that of the batch
}

// Tensor is an input or an output of a file.
type Tensor struct {
	Name   string
	Type   string // as VNN-LIB and NumPy spell it
	Shape  []int
	Size   int    // its elements among the graph's; none for a label that is a string
	Format Format // Real unless it holds floats
	// Least and Greatest bound an integer type.
	Integer         bool
	Least, Greatest float64
	Quantities      bool // its elements each mean something by themselves, and are no scores to be ranked
}

// Choices are the only values that a runtime can be given for an input, unless there are none. A string is the number of its category.
type Choices struct {
	Values []float64 // in rising order
	Names  []string  // of the numbers 0, 1, 2, … if the input is a string
	Other  bool      // the last name stands for every string that the file does not name
}

// Allow reports whether a runtime can be given v.
func (c Choices) Allow(v float64) bool {
	_, found := slices.BinarySearch(c.Values, v)
	return found || c.Values == nil
}

// Label is an output that names the class with the greatest score, or the first of several.
type Label struct {
	Tensor  int       // position among the outputs
	Scores  []int     // positions among the graph's outputs
	Least   bool      // the least score wins instead
	Classes []string  // as the file spells them
	Values  []float64 // of the output for each class; nil if it is a string
}

// Scores are the positions, among a graph's outputs, of those that decide.
type Scores []int

// Plain returns the network of a graph that has one input and one output tensor, of the given format.
func Plain(g *Graph, f Format) *Network {
	if !g.Rounded() && f != Real {
		g = g.In(f)
	}
	tensor := func(name string, size int) []Tensor {
		return []Tensor{{Name: name, Type: f.String(), Shape: []int{1, size}, Size: size, Format: f}}
	}
	return &Network{Graph: g, Inputs: tensor("input", g.Inputs()), Outputs: tensor("output", g.Outputs())}
}

// Count returns the number of elements in tensors.
func Count(tensors []Tensor) (count int) {
	for _, t := range tensors {
		count += t.Size
	}
	return count
}

// Given returns the graph of just the outputs that the file gives.
func (n *Network) Given() *Graph {
	count := Count(n.Outputs)
	if count == n.Graph.Outputs() {
		return n.Graph
	}
	return n.Graph.Only(slice.Span(0, count))
}
