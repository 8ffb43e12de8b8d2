package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Inputs says what a file leaves open about its inputs. Each field may be empty.
type Inputs struct {
	// Shapes has one for each input tensor, in order. Without them, an open first axis is a batch of one.
	Shapes [][]int
	// Count is the number of elements in all the tensors, which settles one open size.
	Count int
	// Stored makes inputs of those that have a stored value, which are otherwise weights.
	Stored bool
}

// ErrOpenAxis is wrapped by the error for an input whose shape neither the file nor the caller gives.
var ErrOpenAxis = errors.New("the file leaves a size open")

// A declaredInput is an input as the file declares it.
type declaredInput struct {
	name   string
	code   int
	ranked bool
	axes   []axis
}

// An axis is open if its size is zero. It may then have a name.
type axis struct {
	size int
	name string
}

func (a axis) String() string {
	switch {
	case a.size > 0:
		return fmt.Sprint(a.size)
	case a.name == "":
		return "?"
	}
	return printable(words.Clip(a.name, 40))
}

func (d declaredInput) String() string {
	if !d.ranked {
		return fmt.Sprintf("%q has no shape", d.name)
	}
	return fmt.Sprintf("%q has shape [%s]", d.name, words.List(slice.Map(d.axes, axis.String), 32))
}

func parseInput(info []byte) declaredInput {
	d := declaredInput{name: string(protowalk.Find(info, valueName))}
	description := protowalk.Find(info, valueType, typeTensor)
	refuse.Unless(description != nil, "it is not a tensor: export the model with tensors for its inputs")
	dims := protowalk.Find(description, typeShape)
	d.code, d.ranked = protowalk.FindInt(description, typeElement, typeFloat), dims != nil
	for dim := range protowalk.Fields(dims) {
		d.axes = append(d.axes, axis{max(protowalk.FindInt(dim.Bytes(), dimValue, 0), 0), string(protowalk.Find(dim.Bytes(), dimName))})
	}
	return d
}

func (a axis) open() bool { return a.size == 0 }

// shapeWith returns the shape with a batch of one, and the given size for any other open axis.
func (d declaredInput) shapeWith(size int) []int {
	shape := make([]int, len(d.axes))
	for i, a := range d.axes {
		if shape[i] = max(a.size, 1); a.open() && i > 0 {
			shape[i] = size
		}
	}
	return shape
}

// shapes returns the shape of each input.
func (given Inputs) shapes(declared []declaredInput) [][]int {
	if given.Shapes != nil {
		checkShapes(declared, given.Shapes)
		return given.Shapes
	}
	with := func(size int) (shapes [][]int, count int) {
		for _, d := range declared {
			shapes = append(shapes, d.shapeWith(size))
			count += tensor.Count(d.shapeWith(size))
		}
		return shapes, count
	}
	var open []string
	for _, d := range declared {
		if !d.ranked || len(d.axes) > 1 && slices.ContainsFunc(d.axes[1:], axis.open) {
			open = append(open, d.String())
		}
	}
	shapes, least := with(1)
	if open == nil {
		return shapes
	}
	// If every open axis has the same size, the count grows by one step with it. A tensor with two such axes fails the check.
	if _, next := with(2); given.Count >= least && given.Count <= tensor.MaxInputs && oneUnknown(declared) {
		if shapes, count := with(1 + (given.Count-least)/(next-least)); count == given.Count {
			return shapes
		}
	}
	example, _ := with(8)
	key, value := "input_shapes", fmt.Sprint(example)
	if len(example) == 1 {
		key, value = "input_shape", fmt.Sprint(example[0])
	}
	refuse.Now("%w: the input %s: give the sizes in the model's description, as in {\"uintlab\": 2, %q: %s}, or declare them in the query",
		ErrOpenAxis, words.List(open, 5), key, strings.ReplaceAll(value, " ", ", "))
	return nil
}

// oneUnknown reports whether there is one open axis besides the batch, or several of one name.
func oneUnknown(declared []declaredInput) bool {
	var names []string
	for _, d := range declared {
		if !d.ranked {
			return false
		}
		for i, a := range d.axes {
			if i > 0 && a.open() {
				names = append(names, a.name)
			}
		}
	}
	return len(names) == 1 || names[0] != "" && len(slices.Compact(names)) == 1
}

func checkShapes(declared []declaredInput, shapes [][]int) {
	refuse.Unless(len(shapes) == len(declared), "it has %s, but the shapes of %d are given", words.Count(len(declared), "input tensor"), len(shapes))
	named := map[string]int{}
	for k, d := range declared {
		fits := !d.ranked || slices.EqualFunc(d.axes, shapes[k], func(a axis, size int) bool { return a.open() || a.size == size })
		refuse.Unless(fits && !slices.ContainsFunc(shapes[k], func(size int) bool { return size < 1 }), "the input %s, and cannot be given the shape %v", d, shapes[k])
		for i, a := range d.axes {
			if a.open() && a.name != "" {
				refuse.Unless(named[a.name] == 0 || named[a.name] == shapes[k][i], "the axis %q is given the sizes %d and %d", a.name, named[a.name], shapes[k][i])
				named[a.name] = shapes[k][i]
			}
		}
	}
}

func (l *lowering) declareInputs(network *graph.Network) {
	var declared []declaredInput
	for _, info := range l.inputs {
		name := string(protowalk.Find(info, valueName))
		if l.given.Stored {
			delete(l.weights, name)
		} else if l.weights[name] != nil {
			network.Defaults = true
			continue
		}
		refuse.Within(fmt.Sprintf("input %q", name), func() { declared = append(declared, parseInput(info)) })
	}
	var inputs []tensor.Tensor
	l.Builder, inputs = tensor.NewBuilder(l.given.shapes(declared)...)
	for k, d := range declared {
		network.Open = network.Open || !d.ranked || slices.ContainsFunc(d.axes, axis.open)
		refuse.Within(fmt.Sprintf("input %q", d.name), func() {
			if d.code == typeString {
				network.Inputs = append(network.Inputs, tensor.Int64.Describe(d.name, inputs[k].Shape))
				network.Inputs[k].Type = "string"
				l.define(d.name, l.feedStrings(inputs[k]), d.code)
				return
			}
			network.Inputs = append(network.Inputs, elementOf(d.code).Describe(d.name, inputs[k].Shape))
			l.define(d.name, l.Feed(inputs[k], elementOf(d.code)), d.code)
		})
	}
}
