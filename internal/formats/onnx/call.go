package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// call is one node being lowered: its operands, its attributes, and the builder.
type call struct {
	*lowering
	node  *node
	opset int   // the version of the standard operators
	code  int   // the type of its results
	asked int   // how many operands the operator has looked for
	label *pick // what its first result stands for, if it is a classifier
}

// harmless lists the attributes that do not change what an operator computes at inference.
var harmless = []string{"consumed_inputs", "is_test", "momentum", "ratio", "seed", "saturate", "round_mode",
	"storage_order", "stash_type", "broadcast", "classlabels_int64s", "classlabels_strings"}

func (c *call) lower() {
	refuse.Unless(c.opset > 0 || !isStandard(c.node.op), "the model names no version of the standard operators")
	refuse.Unless(!slices.ContainsFunc(c.node.attributes, func(a attribute) bool { return a.refers != "" }),
		"an attribute of a subgraph refers to one of a function: write the functions out first, with onnx.inliner")
	switch {
	case hasSubgraph(c.node.op):
		c.code = typeFloat // until the subgraph has been lowered
	case c.node.op == classical+"LabelEncoder":
		c.code = c.labelTable().values.code
	default:
		c.code = c.resultType()
	}
	c.checkStrings()
	if c.code != typeString {
		c.lowerNumbers()
	} else if p := c.followStrings(); p != nil {
		c.label = p
		c.defineLabel(c.Vector(0))
		return
	} else {
		c.ComputeIn(tensor.Element{})
		c.result(0, c.lowerStrings())
	}
	// An operand or attribute that nothing read could change the meaning.
	refuse.Unless(len(c.node.inputs) <= c.asked, "it has %d inputs, but takes at most %d", len(c.node.inputs), c.asked)
	for _, a := range c.node.attributes {
		if !a.used && !slices.Contains(harmless, a.name) {
			refuse.Now("attribute %q is not supported", a.name)
		}
	}
}

func (c *call) lowerNumbers() {
	c.ComputeIn(elementOf(c.code))
	result := operators[c.node.op](c)
	if c.wraps() {
		result = c.Wrap(result, elementOf(c.code))
	}
	if c.label != nil {
		c.defineLabel(result)
	} else if c.result(0, result); result.Size() == 1 {
		c.picks[c.node.outputs[0]] = c.followPick(c.code)
	}
}

func (c *call) result(i int, t tensor.Tensor) {
	if i < len(c.node.outputs) && c.node.outputs[i] != "" {
		c.define(c.node.outputs[i], t, c.code)
	}
}

// producer returns the node that computes operand i of n, looking through a cast, or nil unless it is of the given operator.
func (c *call) producer(n *node, i int, op string) *node {
	if n == nil || i >= len(n.inputs) {
		return nil
	}
	from := c.producers[n.inputs[i]]
	if from != nil && from.op == "Cast" {
		from = c.producers[from.inputs[0]]
	}
	if from == nil || from.op != op {
		return nil
	}
	return from
}

func (c *call) has(i int) bool {
	c.asked = max(c.asked, i+1)
	return i < len(c.node.inputs) && c.node.inputs[i] != ""
}

func (c *call) operand(i int) string {
	if !c.has(i) {
		refuse.Now("input %d is missing", i)
	}
	return c.node.inputs[i]
}

// unchecked returns an operand that may hold infinities.
func (c *call) unchecked(i int) tensor.Tensor { return c.value(c.operand(i)) }

func (c *call) in(i int) tensor.Tensor { return c.finite(c.operand(i), c.unchecked(i)) }

func (c *call) all() []tensor.Tensor {
	operands := []tensor.Tensor{c.in(0)}
	for i := 1; i < len(c.node.inputs); i++ {
		operands = append(operands, c.in(i))
	}
	return operands
}

// rotated returns an operand with its first axis moved to the back. A weight is decoded straight into that order.
func (c *call) rotated(i int) tensor.Tensor {
	name := c.operand(i)
	if c.weights[name] == nil {
		return c.MoveAxis(c.in(i), 0, -1)
	}
	return c.finite(name, c.lookUp(c.rotations, name, true))
}

func (c *call) attribute(name string) *attribute {
	for i := range c.node.attributes {
		if a := &c.node.attributes[i]; a.name == name {
			a.used = true
			return a
		}
	}
	return nil
}

// ints returns a list attribute, with huge values cut to a size that cannot overflow.
func (c *call) ints(name string, otherwise []int) []int {
	a := c.attribute(name)
	if a == nil {
		return otherwise
	}
	return slice.Map(a.ints, func(v int) int { return min(max(v, math.MinInt32), math.MaxInt32) })
}

func (c *call) int(name string, otherwise int) int {
	list := c.ints(name, []int{otherwise})
	refuse.Unless(len(list) == 1, "attribute %q must be one integer", name)
	return list[0]
}

func (c *call) flag(name string) bool { return c.int(name, 0) != 0 }

func (c *call) floats(name string, otherwise ...float64) []float64 {
	a := c.attribute(name)
	if a == nil {
		return otherwise
	}
	for _, v := range a.floats {
		refuse.Unless(!math.IsNaN(v) && !math.IsInf(v, 0), "attribute %q is %v", name, v)
	}
	return a.floats
}

// float returns an attribute. Like a stored one, its default is a float32.
func (c *call) float(name string, otherwise float32) float64 {
	list := c.floats(name, float64(otherwise))
	refuse.Unless(len(list) == 1, "attribute %q must be one number", name)
	return list[0]
}

func (c *call) text(name, otherwise string) string {
	if a := c.attribute(name); a != nil {
		return a.text
	}
	return otherwise
}

func (c *call) texts(name string) []string {
	if a := c.attribute(name); a != nil {
		return a.texts
	}
	return nil
}

// numbers returns the elements of an attribute that is a tensor, or a list of floats or of integers, and the code of their type.
// They may be infinite or NaN. The code is 0 if there is no such attribute.
func (c *call) numbers(name string) (values []float64, code int) {
	switch a := c.attribute(name); {
	case a == nil:
		return nil, 0
	case a.tensor != nil:
		s := parseTensor(a.tensor)
		refuse.Within(fmt.Sprintf("attribute %q", name), func() { values, _ = c.Constant(c.decode(s, false)) })
		return values, s.code
	case a.ints != nil:
		return slice.Map(a.ints, func(v int) float64 { return float64(v) }), typeInt64
	default:
		return a.floats, typeFloat
	}
}

// list returns integers that older opsets give as an attribute, and newer ones as operand i.
func (c *call) list(name string, i int, otherwise []int) []int {
	if c.has(i) {
		return c.Ints(c.in(i), name)
	}
	return c.ints(name, otherwise)
}

func (c *call) required(name string, i int) []int {
	list := c.list(name, i, nil)
	refuse.Unless(list != nil, "%q is missing", name)
	return list
}

func (c *call) reals(values []float64) tensor.Tensor {
	return c.Store(values, []int{len(values)}, false)
}
