// Package onnx reads ONNX models into graphs, and writes graphs as ONNX.
//
// Several inputs, and several outputs, are laid end to end in the order of the file. An operator is a row in the table in
// operators.go and a small function, unless it comes from the graph's table of functions.
package onnx

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/files"
)

// Read loads the model at path, which may be gzipped. External data must be in the same folder, or below it.
func Read(path string) (*graph.Network, error) { return ReadWith(path, Inputs{}) }

// ReadWith is Read for a caller that knows more of the inputs than the file says.
func ReadWith(path string, given Inputs) (*graph.Network, error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return nil, err
	}
	return load(path, data, &lowering{folder: filepath.Dir(path), given: given})
}

// Decode loads an unpacked model that has no external data. Errors call it name.
func Decode(name string, data []byte) (*graph.Network, error) { return load(name, data, &lowering{}) }

func load(name string, data []byte, l *lowering) (n *graph.Network, err error) {
	l.values, l.rotations = map[string]tensor.Tensor{}, map[string]tensor.Tensor{}
	l.columns, l.legal = map[int]*column{}, map[int][]float64{}
	l.types, l.picks = map[string]int{}, map[string]*pick{}
	err = refuse.Catch(name, func() {
		refuse.Within("not a readable ONNX model", func() { l.model = parseModel(data) })
		if l.prepare != nil {
			l.prepare(l)
		}
		n = l.lower()
	})
	return n, err
}

// lowering is the state of one model's translation.
type lowering struct {
	*model
	*tensor.Builder
	folder    string
	given     Inputs
	prepare   func(*lowering) // if set, may change the model once it is parsed
	types     map[string]int
	picks     map[string]*pick
	values    map[string]tensor.Tensor
	producers map[string]*node         // of the values so far
	rotations map[string]tensor.Tensor // weights with their first axis moved to the back
	strings   []text
	inliner   *inliner
	depth     int // of the subgraph that is being lowered
	// By input: the column of a string, and the values to which an encoder keeps an integer.
	columns map[int]*column
	legal   map[int][]float64
}

func (l *lowering) lower() *graph.Network {
	network := &graph.Network{}
	l.inliner = &inliner{functions: l.functions}
	nodes := l.needed()
	checkOperators(nodes)
	l.declareInputs(network)
	l.lowerAll(nodes)
	network.Choices = l.choices()
	var outputs []tensor.Tensor
	for _, name := range l.outputs {
		refuse.Within("the graph's outputs", func() {
			t, described := l.output(name)
			outputs, network.Outputs = append(outputs, t), append(network.Outputs, described)
		})
	}
	network.Label, outputs = l.label(outputs)
	for i, t := range network.Outputs {
		refuse.Unless(t.Type != "string" || network.Label != nil && network.Label.Tensor == i,
			"the output %q holds strings, which are supported only as the one label of distinct classes", t.Name)
	}
	if network.Label != nil && graph.Count(network.Outputs) == 0 {
		network.Outputs = append(network.Outputs, tensor.Float32.Describe("scores", []int{len(network.Label.Scores)})) // or it would have no output
	}
	network.Graph = l.Finish(outputs...)
	return network
}

// lowerAll lowers nodes in turn.
func (l *lowering) lowerAll(nodes []*node) {
	l.checkStored(nodes)
	l.producers = make(map[string]*node, len(nodes))
	for _, n := range nodes {
		if l.depth > 0 {
			l.inliner.charge(n.cost())
		}
		refuse.Within(n.String(), func() { (&call{lowering: l, node: n, opset: cmp.Or(n.opset, l.opset)}).lower() })
		for _, name := range n.outputs {
			l.producers[name] = n
		}
	}
}

// output returns the elements that an output adds to the graph's, and what is known of it.
func (l *lowering) output(name string) (tensor.Tensor, graph.Tensor) {
	if l.typeOf(name) == typeString {
		return l.Vector(), graph.Tensor{Name: name, Type: "string", Shape: []int{1}}
	}
	t := l.finite(name, l.value(name))
	described := elementOf(l.typeOf(name)).Describe(name, t.Shape)
	described.Quantities = l.quantities(name)
	return t, described
}

// quantities reports whether the file shows that an output's elements are no scores: they are a regressor's
// targets, or integers too wide to be quantised, such as several actions.
func (l *lowering) quantities(name string) bool {
	if e := elementOf(l.typeOf(name)); e.Integer {
		return e.Width >= tensor.Int32.Width
	}
	n := l.producers[name]
	for n != nil && (n.op == "Cast" || slices.Contains(reshapes, n.op)) {
		n = l.producers[n.inputs[0]]
	}
	if n != nil && strings.HasSuffix(n.op, "Regressor") {
		return (&call{node: n}).text("post_transform", "NONE") == "NONE"
	}
	return l.producer == "skl2onnx" && len(l.outputs) == 1 // whose classifiers give a label too
}

func (l *lowering) define(name string, t tensor.Tensor, code int) {
	if _, taken := l.values[name]; taken || l.weights[name] != nil {
		refuse.Now("%q is defined twice", name)
	}
	l.values[name], l.types[name] = t, code
}

func (l *lowering) value(name string) tensor.Tensor { return l.lookUp(l.values, name, false) }

func (l *lowering) lookUp(known map[string]tensor.Tensor, name string, rotated bool) tensor.Tensor {
	t, ok := known[name]
	if !ok {
		s := l.weights[name]
		refuse.Unless(s != nil, "%q is not an input, a weight, or a supported result of an earlier node", name)
		refuse.Within(fmt.Sprintf("weight %q", name), func() {
			if s.code == typeString {
				t = l.storedStrings(s)
			} else {
				t = l.decode(s, rotated)
			}
		})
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
