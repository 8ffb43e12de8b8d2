package onnx

import (
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A graph holds no strings. An input that is one becomes a number: the position of its category among those that the
// file names for it. A tensor of strings is a constant that lists positions in lowering.strings, so that the operators which
// move numbers move strings too.

// A column is one element of an input tensor of strings.
type column struct {
	code       tensor.Tensor
	categories []string // as far as nodes have named them; the code after the last stands for any other string
	named      map[string]bool
	checks     []func(category string) bool // a runtime fails on a category that does not pass them all
}

// unnamed stands for every string that the file does not name. It is not UTF-8, so the file cannot name it.
const unnamed = "\xff"

// A text is one string of a tensor: a function of a column's category, or a constant if it has no column.
type text struct {
	column *column
	of     func(category string) string
}

func constantText(s string) text { return text{of: func(string) string { return s }} }

// tellApart gives each of some strings a code of its own.
func (t text) tellApart(names []string) {
	for _, name := range names {
		refuse.Unless(utf8.ValidString(name), "the category %.40q is not UTF-8", name)
		if t.column != nil && !t.column.named[name] {
			t.column.named[name], t.column.categories = true, append(t.column.categories, name)
		}
	}
}

// cases returns the text for each code that has been told apart, and last for all later codes.
func (t text) cases() []string {
	if t.column == nil {
		return []string{t.of("")}
	}
	return slice.Map(append(slices.Clip(t.column.categories), unnamed), t.of)
}

// require keeps the text's column to the categories for which a runtime does not fail.
func (t text) require(ok func(string) bool) {
	if t.column == nil {
		refuse.Unless(ok(t.of("")), "the constant %.40q is none of its categories", t.of(""))
		return
	}
	t.column.checks = append(t.column.checks, func(category string) bool { return ok(t.of(category)) })
}

func (l *lowering) tensorOf(texts []text, shape []int) tensor.Tensor {
	first := len(l.strings)
	l.strings = append(l.strings, texts...)
	return l.Generate(shape, true, func(i int) float64 { return float64(first + i) })
}

func (l *lowering) storedStrings(s *stored) tensor.Tensor {
	refuse.Unless(len(s.strings) == tensor.Count(s.shape), "%d strings do not fill shape %v", len(s.strings), s.shape)
	return l.tensorOf(slice.Map(s.strings, constantText), s.shape)
}

// mostColumns bounds the nodes that an input of strings can ask for, since each of its elements is lowered by itself.
const mostColumns = 1 << 14

// feedStrings makes a column of each element of an input.
func (l *lowering) feedStrings(t tensor.Tensor) tensor.Tensor {
	refuse.Unless(len(l.columns)+t.Size() <= mostColumns, "the network has over %d inputs that are strings", mostColumns)
	codes, texts := l.Feed(t, tensor.Int64).Reshape(-1), make([]text, t.Size())
	for k := range texts {
		input, _ := l.InputOf(codes, k)
		l.columns[input] = &column{code: l.Slice(codes, 0, k, k+1, 1), named: map[string]bool{}}
		texts[k] = text{l.columns[input], func(category string) string { return category }}
	}
	return l.tensorOf(texts, t.Shape)
}

// textsOf returns the elements of a tensor of strings.
func (l *lowering) textsOf(t tensor.Tensor) []text {
	places, known := l.Constant(t)
	refuse.Unless(known, "a string can be chosen by a computed index only as the label of a class")
	return slice.Map(places, func(place float64) text { return l.strings[int(place)] })
}

// movers are the operators that only move the elements of their first operand, or of all for a Concat.
var movers = append([]string{"Concat", "Gather", "Slice", "Split", "Transpose", classical + "ArrayFeatureExtractor"}, reshapes...)

// checkStrings refuses a string as an operand of any operator that would take it for a number.
func (c *call) checkStrings() {
	op := c.node.op
	for i, name := range c.node.inputs {
		reads := op == "Concat" && c.code == typeString || op == "Where" && i > 0 ||
			i == 0 && (slices.Contains(movers, op) || slices.Contains(encoders, op) || op == "Shape" || op == "Cast")
		refuse.Unless(name == "" || c.typeOf(name) != typeString || reads,
			"its input %q holds strings, which can only be moved, and read by a OneHotEncoder or a LabelEncoder", name)
	}
}

// lowerStrings lowers a node whose results are strings, but not a label.
func (c *call) lowerStrings() tensor.Tensor {
	from := c.node.inputs
	switch op := c.node.op; {
	case op == classical+"LabelEncoder":
		return c.relabelled()
	case op == "Constant":
		return c.storedStrings(parseTensor(c.attribute("value").tensor))
	case op == "Where":
		return c.whereStrings()
	case op == "Cast" && c.typeOf(c.operand(0)) == typeString:
		return c.in(0)
	case op == "Concat":
		refuse.Unless(!slices.ContainsFunc(from, func(name string) bool { return c.typeOf(name) != typeString }), "it joins strings with numbers")
	}
	refuse.Unless(slices.Contains(movers, c.node.op), "it cannot make strings: those are supported as categories of the input, and as the labels of classes")
	moved := operators[c.node.op](c)
	c.textsOf(moved)
	return moved
}

// whereStrings chooses by a LabelEncoder's test of a string, which is how a missing category is filled in.
func (c *call) whereStrings() tensor.Tensor {
	const only = "strings can be chosen only by what a LabelEncoder makes of the same input"
	encoder := c.producer(c.node, 0, classical+"LabelEncoder")
	refuse.Unless(encoder != nil && c.typeOf(encoder.inputs[0]) == typeString && c.typeOf(c.operand(2)) == typeString, only)
	table := (&call{lowering: c.lowering, node: encoder}).labelTable()
	operands := []tensor.Tensor{c.value(encoder.inputs[0]), c.in(1), c.in(2)}
	shape := tensor.Common(operands[0].Shape, operands[1].Shape, operands[2].Shape)
	parts := slice.Map(operands, func(t tensor.Tensor) []text { return c.textsOf(c.Broadcast(t, shape)) })
	for i, tested := range parts[0] {
		then, otherwise := parts[1][i], parts[2][i]
		refuse.Unless((then.column == nil || then.column == tested.column) && (otherwise.column == nil || otherwise.column == tested.column), only)
		parts[0][i].of = func(category string) string {
			if table.values.numbers[table.placeOf(tested.of(category))] != 0 {
				return then.of(category)
			}
			return otherwise.of(category)
		}
	}
	return c.tensorOf(parts[0], shape)
}

// choices returns the values to which the file keeps some of the inputs.
func (l *lowering) choices() map[int]graph.Choices {
	choices := map[int]graph.Choices{}
	for input, values := range l.legal {
		choices[input] = graph.Choices{Values: values}
	}
	for input, from := range l.columns {
		choices[input] = from.choices()
	}
	for _, input := range slices.Sorted(maps.Keys(choices)) {
		refuse.Unless(len(choices[input].Values) > 0, "input %d has no category that all its encoders know", input)
	}
	return choices
}

func (from *column) choices() graph.Choices {
	choices := graph.Choices{Names: slices.Clip(from.categories)}
	for code, category := range append(choices.Names, unnamed) {
		if !slices.ContainsFunc(from.checks, func(ok func(string) bool) bool { return !ok(category) }) {
			choices.Values, choices.Other = append(choices.Values, float64(code)), category == unnamed
		}
	}
	if choices.Other {
		name := "(other)"
		for from.named[name] {
			name = "(" + name + ")"
		}
		choices.Names = append(choices.Names, name)
	}
	return choices
}
