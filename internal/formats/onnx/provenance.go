package onnx

import (
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// Lowering transposes, slices and repeats a file's weights. To follow each one, it is given a mark
// in those bits of its float64 that a float32 lacks. Moving it keeps the mark, and hardly changes its value.
const markBits = 1<<29 - 1

// Weight is an initialiser of floats, and the places where a graph has it.
type Weight struct {
	Name   string
	Values []float64 // in the file's order
	// Uses has, for each element of some constants, the position of its value among the Values, or -1 if it has none of them.
	Uses map[graph.ID][]int32
}

// Weights returns the network in real arithmetic, and the initialisers that are behind the constants which wanted picks in it.
func (s Source) Weights(wanted func(*graph.Graph) []graph.ID) (g *graph.Graph, weights []Weight, err error) {
	var names []string
	if err := refuse.Catch(s.Path, func() { names = parseModel(s.Content).markable() }); err != nil {
		return nil, nil, err
	}
	if g, weights, err = s.follow(names); err != nil {
		return nil, nil, err
	}
	names, constants := nil, wanted(g)
	for _, w := range weights {
		if slices.ContainsFunc(constants, func(id graph.ID) bool { return w.Uses[id] != nil }) {
			names = append(names, w.Name)
		}
	}
	return s.follow(names) // the others lose their marks, as a zero with one may read as true
}

// markable names the initialisers of floats, but for single numbers and others whose exact values shape the graph.
func (m *model) markable() (names []string) {
	exact := map[string]bool{}
	for _, n := range m.nodes {
		for _, name := range n.inputs {
			exact[name] = exact[name] || slices.Contains([]string{"Pow", "Resize", "Upsample", "OneHot", "QuantizeLinear", "DequantizeLinear"}, n.op)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.weights)) {
		if e, known := elements[m.weights[name].code]; known && !e.Integer && len(m.weights[name].shape) > 0 && !exact[name] {
			names = append(names, name)
		}
	}
	return names
}

// A slot is an element of one of the weights that are followed, with its marked value.
type slot struct {
	weight, element int32
	marked          float64
}

// follow lowers the file with marks on the named initialisers, and reads the marks off the graph's constants.
func (s Source) follow(names []string) (g *graph.Graph, weights []Weight, err error) {
	slots := []slot{{marked: math.NaN()}} // by their marks, of which zero is none
	network, err := load(s.Path, s.Content, &lowering{given: s.Given, prepare: func(l *lowering) {
		for _, name := range names {
			w := l.weights[name]
			e, raw := l.bytesOf(w)
			values := e.Decode(raw, 1, tensor.Count(w.shape))
			if slices.ContainsFunc(values, func(v float64) bool { return !decimal.Finite(v) }) {
				continue // a mask
			}
			refuse.Unless(len(slots)+len(values) <= markBits, "it has over %d weights", markBits)
			marked := make([]float64, len(values))
			for k, v := range values {
				marked[k] = math.Float64frombits(math.Float64bits(v)&^markBits | uint64(len(slots)))
				slots = append(slots, slot{int32(len(weights)), int32(k), marked[k]})
			}
			w.marked, weights = tensor.Float64.Encode(marked), append(weights, Weight{name, values, map[graph.ID][]int32{}})
		}
	}})
	if err != nil {
		return nil, nil, err
	}
	g = network.Given().Real()
	for id := range g.Nodes {
		n, id := &g.Nodes[id], graph.ID(id)
		n.Data = slices.Clone(n.Data)
		for k, v := range n.Data {
			if mark := math.Float64bits(v) & markBits; mark < uint64(len(slots)) && slots[mark].marked == v {
				w, element := weights[slots[mark].weight], slots[mark].element
				if w.Uses[id] == nil {
					w.Uses[id] = slices.Repeat([]int32{-1}, len(n.Data))
				}
				n.Data[k], w.Uses[id][k] = w.Values[element], element
			}
		}
	}
	return g, weights, nil
}
