package onnx

import (
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A pick is a value that names the class with the greatest score, or the least.
type pick struct {
	scores tensor.Tensor
	least  bool
	// Each class has a number, or else a string.
	numbers []float64
	strings []string
}

// reshapes lists the operators that leave a single value as it is.
var reshapes = []string{"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"}

// lookedUp returns the pick that the node uses as an index into a table, if it does.
func (c *call) lookedUp() *pick {
	if c.node.op != "Gather" && c.node.op != classical+"ArrayFeatureExtractor" {
		return nil
	}
	p := c.picks[c.operand(1)]
	if p == nil || p.strings != nil {
		return nil
	}
	return p
}

// entries returns the entry of a table that each class of p looks up.
func entries[T any](p *pick, table []T) (found []T) {
	for _, index := range p.numbers {
		if index < 0 || index >= float64(len(table)) {
			return nil
		}
		found = append(found, table[int(index)])
	}
	return found
}

// followPick returns the pick that the node's single numeric result stands for, or nil.
func (c *call) followPick(code int) *pick {
	switch op := c.node.op; {
	case (op == "ArgMax" || op == "ArgMin") && !c.flag("select_last_index"):
		p := &pick{scores: c.ranked(), least: op == "ArgMin"}
		for class := range p.scores.Size() {
			p.numbers = append(p.numbers, float64(class))
		}
		return p
	case slices.Contains(reshapes, op):
		return c.picks[c.operand(0)]
	case op == "Cast":
		if p := c.picks[c.operand(0)]; p != nil && !slices.ContainsFunc(p.numbers, func(v float64) bool { return !elementOf(code).Holds(v) }) {
			return p
		}
	case op == classical+"LabelEncoder" && c.picks[c.operand(0)] != nil:
		return c.labelTable().encoded(c.picks[c.operand(0)])
	case c.lookedUp() != nil:
		p := c.lookedUp()
		if table, known := c.Constant(c.in(0)); known && entries(p, table) != nil {
			return &pick{scores: p.scores, least: p.least, numbers: entries(p, table)}
		}
	}
	return nil
}

// followStrings is followPick for a result that is a string.
func (c *call) followStrings() (p *pick) {
	switch op := c.node.op; {
	case c.lookedUp() != nil:
		index, table := c.lookedUp(), c.textsOf(c.in(0))
		if !slices.ContainsFunc(table, func(t text) bool { return t.column != nil }) {
			p = &pick{scores: index.scores, least: index.least, strings: entries(index, slice.Map(table, func(t text) string { return t.of("") }))}
		}
	case op == "Cast" || slices.Contains(reshapes, op):
		p = c.picks[c.operand(0)]
	case op == classical+"LabelEncoder" && c.picks[c.operand(0)] != nil:
		p = c.labelTable().encoded(c.picks[c.operand(0)])
	}
	if p == nil || p.strings == nil {
		return nil
	}
	return p
}

// classes spells the classes as the file does.
func (p *pick) classes() []string {
	return slices.Concat(p.strings, slice.Map(p.numbers, func(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }))
}

// label finds the one output that is a pick among distinct classes, and returns
// the outputs with its scores among them.
func (l *lowering) label(outputs []tensor.Tensor) (*graph.Label, []tensor.Tensor) {
	picked := func(name string) bool {
		p := l.picks[name]
		return p != nil && p.scores.Size() > 1 && len(slices.Compact(slices.Sorted(slices.Values(p.classes())))) == p.scores.Size()
	}
	at := slices.IndexFunc(l.outputs, picked)
	if at < 0 || slices.ContainsFunc(l.outputs[at+1:], picked) {
		return nil, outputs
	}
	p := l.picks[l.outputs[at]]
	label := &graph.Label{Tensor: at, Least: p.least, Classes: p.classes(), Values: p.numbers}
	given := slices.IndexFunc(outputs, func(t tensor.Tensor) bool { return t.ID == p.scores.ID })
	if given < 0 {
		given, outputs = len(outputs), append(outputs, p.scores)
	}
	first := 0
	for _, t := range outputs[:given] {
		first += t.Size()
	}
	for class := range label.Classes {
		label.Scores = append(label.Scores, first+class)
	}
	return label, outputs
}
