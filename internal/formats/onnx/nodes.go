package onnx

import (
	"cmp"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A localFunction is an operator that the model itself defines, by other nodes.
type localFunction struct {
	inputs, outputs []string
	defaults        []attribute
	nodes           []*node
	opset           int
}

// A signature tells a model's functions apart.
type signature struct{ op, overload string }

func (m *model) parseFunction(data []byte) {
	f := &localFunction{}
	for field := range protowalk.Fields(data) {
		switch field.Number {
		case functionInput:
			f.inputs = append(f.inputs, field.Text())
		case functionOutput:
			f.outputs = append(f.outputs, field.Text())
		case functionDefault:
			f.defaults = append(f.defaults, parseAttribute(field.Bytes()))
		case functionNode:
			f.nodes = append(f.nodes, parseNode(field.Bytes(), len(f.nodes), 0))
		case functionOpset:
			f.opset = cmp.Or(standardVersion(field.Bytes()), f.opset)
		}
	}
	text := func(number protowire.Number) string { return string(protowalk.Find(data, number)) }
	m.functions[signature{qualified(text(functionDomain), text(functionName)), text(functionOverload)}] = f
}

// Limits on writing functions and loops out, since a small file can run them exponentially often.
const deepestCall, mostInlined = 64, 1 << 22

// An inliner replaces each call of a function by the function's nodes.
type inliner struct {
	functions map[signature]*localFunction
	nodes     []*node
	calls     int
	written   int // the cost of all copies of nodes
}

func (in *inliner) charge(cost int) {
	if in.written += cost; in.written > mostInlined {
		refuse.Now("the network is too large once its functions and loops are written out")
	}
}

func (in *inliner) add(n *node, depth int) {
	f := in.functions[signature{n.op, n.overload}]
	if f == nil || operators[n.op] != nil {
		in.nodes = append(in.nodes, n)
		return
	}
	if depth == deepestCall {
		refuse.Now("%v: functions call each other over %d deep, or in a circle", n, deepestCall)
	} else if len(n.inputs) > len(f.inputs) || len(n.outputs) > len(f.outputs) {
		refuse.Now("%v: it has more inputs or outputs than its function", n)
	}
	rename := in.renaming(n, f)
	for _, inner := range f.nodes {
		copied := *inner
		copied.inputs, copied.outputs = slice.Map(inner.inputs, rename), slice.Map(inner.outputs, rename)
		copied.attributes, copied.caller, copied.opset = resolved(inner.attributes, n.attributes, f.defaults), cmp.Or(n.caller, n), f.opset
		copied.captured = slice.Map(inner.captured, rename)
		in.charge(inner.cost() + len(f.inputs) + len(f.outputs))
		in.add(&copied, depth+1)
	}
}

// renaming gives a function's inputs and outputs the caller's names, and its other values names of this call's own.
func (in *inliner) renaming(caller *node, f *localFunction) func(string) string {
	in.calls++
	call, names := in.calls, map[string]string{"": ""}
	for i, name := range caller.outputs {
		if name != "" {
			names[f.outputs[i]] = name
		}
	}
	for i, name := range f.inputs {
		if names[name] = ""; i < len(caller.inputs) {
			names[name] = caller.inputs[i]
		}
	}
	return func(name string) string {
		if _, known := names[name]; !known {
			names[name] = fmt.Sprintf("%.100s#%d.%d", name, call, len(names))
		}
		return names[name]
	}
}

// resolved returns attributes with the caller's value, or else the default, for each that refers to one. It drops those that have neither.
func resolved(attributes, given, defaults []attribute) (found []attribute) {
	for _, a := range attributes {
		if a.refers == "" {
			found = append(found, a)
			continue
		}
		for _, list := range [][]attribute{given, defaults} {
			if at := slices.IndexFunc(list, func(b attribute) bool { return b.name == a.refers }); at >= 0 {
				found = append(found, list[at])
				found[len(found)-1].name = a.name
				break
			}
		}
	}
	return found
}

// needed returns the nodes that the outputs depend on, so that an unsupported operator elsewhere does no harm.
// Each comes after those that it reads, and otherwise in the order of the file.
func (l *lowering) needed() []*node {
	in := l.inliner
	in.nodes = nil
	for _, n := range l.nodes {
		in.add(n, 0)
	}
	makers := map[string][]*node{} // a name that has several is refused when it is defined again
	for _, n := range in.nodes {
		for _, name := range n.outputs {
			makers[name] = append(makers[name], n)
		}
	}
	delete(makers, "")
	wanted := map[*node]bool{}
	for _, n := range dependencies(makers, &node{inputs: l.outputs}) {
		wanted[n] = true
	}
	return dependencies(makers, slices.DeleteFunc(in.nodes, func(n *node) bool { return !wanted[n] })...)
}

// dependencies returns some nodes and all that they depend on, each after those that it reads.
func dependencies(makers map[string][]*node, roots ...*node) (order []*node) {
	const unseen, entered, placed = 0, 1, 2
	state, sought, stack := map[*node]int{}, map[string]bool{}, slices.Clone(roots)
	for slices.Reverse(stack); len(stack) > 0; {
		n := stack[len(stack)-1]
		if state[n] != unseen {
			if stack = stack[:len(stack)-1]; state[n] == entered {
				state[n], order = placed, append(order, n)
			}
			continue
		}
		state[n] = entered
		for _, name := range slices.Backward(n.reads()) {
			from := makers[name]
			if sought[name] {
				from = from[:min(len(from), 1)]
			}
			for _, maker := range from {
				if state[maker] == entered {
					refuse.Now("%v: its input %q depends on its own result", n, name)
				}
			}
			stack, sought[name] = append(stack, from...), true
		}
	}
	return order
}
