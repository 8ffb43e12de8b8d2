// Package onnx reads ONNX models into graphs, and writes graphs as ONNX.
//
// Several inputs, and several outputs, are laid end to end in the order of the
// file. An operator is a row in the table in operators.go and a small function.
package onnx

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/infile"
	"github.com/uintlab/uintlab/internal/refuse"
	"github.com/uintlab/uintlab/internal/tensor"
	"github.com/uintlab/uintlab/internal/wire"
)

// Read loads the model at path, which may be gzipped. External data must be in the same folder, or below it.
func Read(path string) (*graph.Graph, error) {
	data, err := infile.Read(path, infile.Model)
	if err != nil {
		return nil, err
	}
	return load(path, filepath.Dir(path), data)
}

// Decode loads an unpacked model that has no external data. Errors call it name.
func Decode(name string, data []byte) (*graph.Graph, error) { return load(name, "", data) }

func load(name, folder string, data []byte) (g *graph.Graph, err error) {
	err = refuse.Catch(name, func() {
		l := &lowering{folder: folder, values: map[string]tensor.Tensor{}, rotations: map[string]tensor.Tensor{}}
		refuse.Within("not a readable ONNX model", func() { l.model = parseModel(data) })
		g = l.lower()
	})
	return g, err
}

// lowering is the state of one model's translation.
type lowering struct {
	*model
	*tensor.Builder
	folder    string
	values    map[string]tensor.Tensor
	rotations map[string]tensor.Tensor // weights with their first axis moved to the back
}

func (l *lowering) lower() *graph.Graph {
	l.declareInputs()
	nodes := l.needed()
	l.checkStored(nodes)
	for _, n := range nodes {
		refuse.Within(n.String(), func() { (&call{lowering: l, node: n}).lower() })
	}
	var outputs []tensor.Tensor
	for _, name := range l.outputs {
		refuse.Within("the graph's outputs", func() { outputs = append(outputs, l.finite(name, l.value(name))) })
	}
	return l.Finish(outputs...)
}

func (l *lowering) declareInputs() {
	var names []string
	var shapes [][]int
	var integer []bool
	for _, info := range l.inputs {
		name := string(wire.Find(info, valueName))
		if l.weights[name] != nil {
			continue
		}
		refuse.Within(fmt.Sprintf("input %q", name), func() {
			shape, whole := parseInput(info)
			tensor.Count(shape)
			names, shapes, integer = append(names, name), append(shapes, shape), append(integer, whole)
		})
	}
	var inputs []tensor.Tensor
	l.Builder, inputs = tensor.NewBuilder(shapes...)
	for i, t := range inputs {
		if integer[i] {
			t = l.IntegerInput(t)
		}
		l.define(names[i], t)
	}
}

// needed returns the nodes that the outputs depend on, so that no other can be in the way.
func (l *lowering) needed() []*node {
	wanted := map[string]bool{}
	for _, name := range l.outputs {
		wanted[name] = true
	}
	var nodes []*node
	for _, n := range slices.Backward(l.nodes) {
		if slices.ContainsFunc(n.outputs, func(name string) bool { return name != "" && wanted[name] }) {
			nodes = append(nodes, n)
			for _, name := range n.inputs {
				wanted[name] = true
			}
		}
	}
	slices.Reverse(nodes)
	return nodes
}

func (l *lowering) define(name string, t tensor.Tensor) {
	if _, taken := l.values[name]; taken || l.weights[name] != nil {
		refuse.Now("%q is defined twice", name)
	}
	l.values[name] = t
}

func (l *lowering) value(name string) tensor.Tensor { return l.lookUp(l.values, name, false) }

func (l *lowering) lookUp(known map[string]tensor.Tensor, name string, rotated bool) tensor.Tensor {
	t, ok := known[name]
	if !ok {
		s := l.weights[name]
		refuse.Unless(s != nil, "%q is not an input, a weight, or a supported result of an earlier node", name)
		refuse.Within(fmt.Sprintf("weight %q", name), func() { t = l.decode(s, rotated) })
		known[name] = t
	}
	return t
}

func (l *lowering) finite(name string, t tensor.Tensor) tensor.Tensor {
	if !l.Finite(t) {
		refuse.Now("%q holds NaN or an infinity", name)
	}
	return t
}
