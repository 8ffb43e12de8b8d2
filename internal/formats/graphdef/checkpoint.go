package graphdef

import (
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/support/files"
)

// metaGraphDef is the field of a checkpoint's .meta file that holds its graph.
const metaGraphDef = 2

// Ends names the nodes between which a network lies in a larger graph.
type Ends struct {
	Inputs []Placeholder
	Output string
}

// Placeholder is an input of a graph.
type Placeholder struct {
	Name  string
	Shape []int // -1 for an open size, and nil if the file stores none
}

var (
	layers = []string{"MatMul", "Conv2D"}
	// finishes are the operators that count as a part of the layer before them.
	finishes = []string{"BiasAdd", "Add", "AddV2", "Relu", "Tanh", "Sigmoid", "Softplus", "Softmax", "Identity"}
)

// Networks lists the last layers of the graph in a checkpoint's .meta file, which also holds losses and optimisers.
// They are suggestions for the user of a converter.
func Networks(path string) (networks []Ends, err error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return nil, err
	}
	err = refuse.Catch(path, func() { networks = parse(protowalk.Find(data, metaGraphDef)).networks() })
	return networks, err
}

// mostNetworks bounds the suggestions, each of which takes a walk through the graph.
const mostNetworks = 16

func (f *file) networks() (networks []Ends) {
	forward := slices.DeleteFunc(slices.Clone(f.nodes), func(n *node) bool { return strings.Contains(n.name, "gradients") })
	readers, inner := map[string][]*node{}, map[string]bool{}
	var queue []port
	for _, n := range forward {
		for _, p := range n.inputs {
			readers[p.node] = append(readers[p.node], n)
		}
		if slices.Contains(layers, n.op) {
			queue = append(queue, n.inputs...)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		if n := f.byName[queue[0].node]; n != nil && !inner[n.name] {
			inner[n.name], queue = true, append(queue, n.inputs...)
		}
	}
	last := slices.DeleteFunc(forward, func(n *node) bool { return inner[n.name] || !slices.Contains(layers, n.op) })
	for _, layer := range last[:min(len(last), mostNetworks)] {
		ends := Ends{Output: finished(layer, readers).name}
		for _, n := range f.needed(ends.Output) {
			if n.op == "Placeholder" {
				ends.Inputs = append(ends.Inputs, Placeholder{n.name, f.storedShape(n)})
			}
		}
		if ends.Inputs != nil {
			networks = append(networks, ends)
		}
	}
	return networks
}

// finished follows a layer through its bias and its activation.
func finished(n *node, readers map[string][]*node) *node {
	for range finishes { // the bound ends a cycle
		next := readers[n.name]
		if len(next) != 1 || !slices.Contains(finishes, next[0].op) {
			break
		}
		n = next[0]
	}
	return n
}
