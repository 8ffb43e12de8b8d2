// Package graphdef reads TensorFlow frozen graphs.
package graphdef

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// deepest bounds the length of a chain of nodes, and so the recursion along it.
const deepest = 1 << 16

const convertHint = "More is read from ONNX, to which tf2onnx converts the graph: see docs/exporting.md"

// Read loads the part of the frozen graph at path that computes the node named
// output from the placeholder named input. Either name may be empty if there is only
// one candidate. The input's shape is needed if the file leaves more than the batch size open.
func Read(path, input, output string, shape ...int) (*graph.Network, error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return nil, err
	}
	return decode(path, data, input, output, shape...)
}

func decode(name string, data []byte, input, output string, shape ...int) (n *graph.Network, err error) {
	err = refuse.Catch(name, func() {
		f := parse(data)
		if output == "" {
			output = f.onlyOutput()
		}
		result := parsePort(output)
		nodes := f.needed(result.node)
		in := placeholder(nodes, parsePort(input).node, output)
		checkOperators(nodes)
		refuse.Within(in.String(), func() { shape = inputShape(f.storedShape(in), shape) })
		n = lower(nodes, in, shape, result)
	})
	return n, err
}

// Constants returns the arrays of floats in the frozen graph at path, by name and in row-major order.
func Constants(path string) (map[string][]float64, error) {
	data, err := files.Read(path, files.Model)
	if err != nil {
		return nil, err
	}
	constants := map[string][]float64{}
	err = refuse.Catch(path, func() {
		b, _ := tensor.NewBuilder([]int{1})
		for _, n := range parse(data).nodes {
			refuse.Within(n.String(), func() {
				if e, ok := elements[n.int("dtype")]; n.op == "Const" && ok && !e.Integer {
					constants[n.name], _ = b.Constant(parseConstant(n).add(b))
				}
			})
		}
	})
	if err != nil {
		return nil, err
	}
	return constants, nil
}

func (n *node) String() string { return fmt.Sprintf("node %q (%q)", n.name, n.op) }

// onlyOutput returns the one node that depends on a placeholder and that nothing reads.
func (f *file) onlyOutput() string {
	readers, reached := map[string][]string{}, map[string]bool{}
	var queue, ends []string
	for _, n := range f.nodes {
		for _, p := range n.inputs {
			readers[p.node] = append(readers[p.node], n.name)
		}
		if n.op == "Placeholder" {
			queue = append(queue, n.name)
		}
	}
	refuse.Unless(len(queue) > 0, "the graph has no placeholder: it holds weights, but no network")
	for ; len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name], queue = true, append(queue, readers[name]...)
			if len(readers[name]) == 0 && f.byName[name].op != "Placeholder" {
				ends = append(ends, name)
			}
		}
	}
	refuse.Unless(len(ends) == 1, "name the output node; the graph ends in %s", listed(ends))
	return ends[0]
}

func listed(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return words.List(slice.Map(names, strconv.Quote), 8)
}

// needed returns the nodes that output depends on, each after those that it reads.
func (f *file) needed(output string) (nodes []*node) {
	finished := map[string]bool{}
	var visit func(name string, depth int)
	visit = func(name string, depth int) {
		n := f.byName[name]
		done, seen := finished[name]
		refuse.Unless(n != nil, "there is no node %q", name)
		refuse.Unless(done || !seen && depth < deepest, "%v lies on a cycle, or over %d nodes deep", n, deepest)
		if !done {
			finished[name] = false
			for _, p := range n.inputs {
				visit(p.node, depth+1)
			}
			finished[name], nodes = true, append(nodes, n)
		}
	}
	visit(output, 0)
	return nodes
}

// placeholder returns the only placeholder among nodes, which must be the named one, if one is named.
func placeholder(nodes []*node, input, output string) *node {
	var found *node
	var names []string
	for _, n := range nodes {
		if n.op == "Placeholder" {
			found, names = n, append(names, n.name)
		}
	}
	refuse.Unless(len(names) == 1, "%q must depend on exactly one placeholder, but depends on %s. %s", output, listed(names), convertHint)
	refuse.Unless(input == "" || input == found.name, "%q depends on the placeholder %q, not on %q", output, found.name, input)
	return found
}

// inputShape settles a stored shape by the given one, if any. Otherwise an open batch size is 1.
func inputShape(stored, given []int) []int {
	const hint = `give it in the description, a .json file of the same name, such as {"uintlab": 2, "input_shape": [1, 6, 8]}`
	if len(given) > 0 {
		refuse.Unless(slices.Min(given) > 0, `"input_shape" is %v, but sizes start at 1`, given)
		fits := slices.EqualFunc(stored, given, func(size, wanted int) bool { return size == -1 || size == wanted })
		refuse.Unless(stored == nil || fits, `its shape is %v, which "input_shape" %v does not fit`, stored, given)
		return given
	}
	refuse.Unless(stored != nil, "its shape is not stored; %s", hint)
	if len(stored) > 0 && stored[0] == -1 {
		stored[0] = 1
	}
	refuse.Unless(!slices.Contains(stored, -1), "its shape %v leaves more than the batch size open; %s", stored, hint)
	return stored
}

// checkOperators refuses all the operators that are not read at once, each with its first node.
func checkOperators(nodes []*node) {
	var unread []string
	seen := map[string]bool{"Placeholder": true}
	for _, n := range nodes {
		refuse.Unless(!slices.Contains([]string{"Variable", "VariableV2", "VarHandleOp"}, n.op),
			"the graph is not frozen: the weights of %v are in a checkpoint. Load that, and the error gives the command that converts it", n)
		if operators[n.op] == nil && !seen[n.op] {
			seen[n.op], unread = true, append(unread, fmt.Sprintf("%q (node %q)", n.op, n.name))
		}
	}
	refuse.Unless(unread == nil, "these operators are not supported in a frozen graph: %s. %s", words.List(unread, 20), convertHint)
}

func lower(nodes []*node, input *node, shape []int, output port) *graph.Network {
	c, network := &call{values: map[port]tensor.Tensor{}, types: map[string]tensor.Element{}}, &graph.Network{}
	refuse.Within(input.String(), func() {
		var inputs []tensor.Tensor
		c.Builder, inputs = tensor.NewBuilder(shape)
		e := elementOf(input.int("dtype"))
		c.values[port{input.name, 0}], c.types[input.name] = c.Feed(inputs[0], e), e
		network.Inputs = []graph.Tensor{e.Describe(input.name, inputs[0].Shape)}
	})
	for _, c.node = range nodes {
		if c.node != input {
			refuse.Within(c.String(), c.lower)
		}
	}
	network.Graph = c.Finish(c.value(output))
	network.Outputs = []graph.Tensor{c.types[output.node].Describe(output.node, c.value(output).Shape)}
	return network
}
