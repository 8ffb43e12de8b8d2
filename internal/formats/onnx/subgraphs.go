package onnx

import (
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/protowalk"
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// These operators lower other nodes, so the table cannot name them before it exists.
func init() { operators["If"], operators["Loop"] = branch, loop }

func hasSubgraph(op string) bool { return op == "If" || op == "Loop" }

// A subgraph is a branch of an If, or the body of a Loop.
type subgraph struct {
	*model
	inputs []string
	outer  []string // the names that it reads from the graphs around it
	order  []*node  // those that are needed, once it has been entered
}

func parseSubgraph(data []byte, depth int) *subgraph {
	refuse.Unless(depth < deepestCall, "its graphs are nested over %d deep", deepestCall)
	g := &subgraph{model: &model{weights: map[string]*stored{}}}
	g.parseGraph(data, depth)
	g.inputs = slice.Map(g.model.inputs, func(info []byte) string { return string(protowalk.Find(info, valueName)) })
	read := map[string]bool{}
	for _, n := range append([]*node{{inputs: g.outputs}}, g.nodes...) {
		for _, name := range n.reads() {
			read[name] = true
		}
	}
	for _, n := range append([]*node{{outputs: append(slices.Collect(maps.Keys(g.weights)), "")}, {outputs: g.inputs}}, g.nodes...) {
		for _, name := range n.outputs {
			delete(read, name)
		}
	}
	g.outer = slices.Sorted(maps.Keys(read))
	return g
}

// A typed is a value that passes into or out of a subgraph.
type typed struct {
	tensor.Tensor
	code int
}

func (l *lowering) typed(name string) typed { return typed{l.value(name), l.typeOf(name)} }

// subgraph returns a function that lowers the graph of an attribute once more.
func (c *call) subgraph(name string) func(inputs ...typed) []typed {
	a := c.attribute(name)
	refuse.Unless(a != nil && a.graph != nil, "%q is missing", name)
	g, weights, rotations := a.graph, map[string]tensor.Tensor{}, map[string]tensor.Tensor{}
	return func(inputs ...typed) (outputs []typed) {
		refuse.Unless(len(inputs) == len(g.inputs), "its %s has %d inputs, and needs %d", name, len(g.inputs), len(inputs))
		inner := *c.lowering
		inner.model, inner.depth, g.opset = g.model, c.depth+1, c.opset
		inner.values, inner.rotations, inner.types, inner.picks = maps.Clone(weights), rotations, map[string]int{}, map[string]*pick{}
		refuse.Unless(inner.depth < deepestCall, "its graphs are nested over %d deep", deepestCall)
		refuse.Within(name, func() {
			if g.order == nil {
				g.order = inner.needed()
				checkOperators(g.order)
			}
			c.inliner.charge(1 + len(g.inputs) + len(g.outputs) + len(g.outer) + len(g.weights))
			for i, input := range inputs {
				inner.define(g.inputs[i], input.Tensor, input.code)
			}
			for i, outer := range g.outer {
				from := c.typed(c.node.captured[a.firstCaptured+i])
				inner.define(outer, from.Tensor, from.code)
			}
			inner.lowerAll(g.order)
			outputs = slice.Map(g.outputs, inner.typed)
		})
		refuse.Unless(!slices.ContainsFunc(outputs, func(t typed) bool { return t.code == typeString }), "its %s gives strings", name)
		for stored := range g.weights {
			if t, decoded := inner.values[stored]; decoded {
				weights[stored] = t
			}
		}
		return outputs
	}
}

// results defines all but the first of the node's results, and returns that.
func (c *call) results(values []typed) tensor.Tensor {
	refuse.Unless(len(values) > 0 && len(values) >= len(c.node.outputs), "it has %d results, but its graph gives %d", len(c.node.outputs), len(values))
	for i, v := range values[1:] {
		c.resultAs(1+i, v.Tensor, v.code)
	}
	c.computeIn(values[0].code)
	return values[0].Tensor
}

// branch lowers only the branch that is taken, if that is the same for every input. Otherwise it chooses between both.
func branch(c *call) tensor.Tensor {
	condition, then, otherwise := c.in(0).Reshape(), c.subgraph("then_branch"), c.subgraph("else_branch")
	if c.Fixed(condition) {
		if c.Known(condition, "condition")[0] == 0 {
			then = otherwise
		}
		return c.results(then())
	}
	chosen, others := then(), otherwise()
	refuse.Unless(slices.EqualFunc(chosen, others, func(a, b typed) bool { return a.code == b.code && slices.Equal(a.Shape, b.Shape) }),
		"its condition depends on the input, so its branches must give results of the same shapes and types")
	for i, other := range others {
		chosen[i].Tensor = c.Where(condition, c.finite("then_branch", chosen[i].Tensor), c.finite("else_branch", other.Tensor))
	}
	return c.results(chosen)
}

// loop writes out every turn, so their number must be the same for every input.
func loop(c *call) tensor.Tensor {
	body, turns, goesOn := c.subgraph("body"), math.MaxInt32, true
	holds := func(t tensor.Tensor) bool { return c.Known(t.Reshape(), "condition of a loop")[0] != 0 }
	if c.has(0) {
		turns = c.Ints(c.in(0).Reshape(), "number of turns of a loop")[0]
	}
	if c.has(1) {
		goesOn = holds(c.in(1))
	}
	var carried []typed
	for i := 2; i < len(c.node.inputs); i++ {
		carried = append(carried, c.typed(c.operand(i)))
	}
	var scanned [][]typed // by turn
	for turn := 0; turn < turns && goesOn; turn++ {
		results := body(append([]typed{{c.Vector(turn).Reshape(), typeInt64}, {c.Vector(1).Reshape(), typeBool}}, carried...)...)
		refuse.Unless(len(results) > len(carried), "its body gives %d results, too few for a condition and %d carried values", len(results), len(carried))
		goesOn, carried, scanned = holds(results[0].Tensor), results[1:1+len(carried)], append(scanned, results[1+len(carried):])
		refuse.Unless(goesOn || c.has(1), "runtimes differ on a body that ends a loop which has no condition")
	}
	refuse.Unless(scanned != nil || len(c.node.outputs) <= len(carried), "it makes no turn, so its stacked results have no shape")
	for k := 0; scanned != nil && k < len(scanned[0]); k++ {
		stack := slice.Map(scanned, func(turn []typed) tensor.Tensor { return c.finite("body", turn[k].Tensor).Unsqueeze(0) })
		carried = append(slices.Clip(carried), typed{c.Concat(0, stack...), scanned[0][k].code})
	}
	return c.results(carried)
}
