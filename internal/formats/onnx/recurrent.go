package onnx

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// A cell says what one kind of recurrent layer computes.
type cell struct {
	gates, states int
	activations   []string // the defaults
	// prepare returns the function from a step's input and the states to the next states. The first is the step's output.
	prepare func(d direction) transition
}

type transition func(x tensor.Tensor, states []tensor.Tensor) []tensor.Tensor

var (
	rnn  = cell{1, 1, []string{"Tanh"}, rnnStep}
	gru  = cell{3, 1, []string{"Sigmoid", "Tanh"}, gruStep}
	lstm = cell{4, 2, []string{"Sigmoid", "Tanh", "Tanh"}, lstmStep}
)

// A direction is one pass over the sequence. Its weights have a column for each unit of each gate, and a last row for their bias.
type direction struct {
	*call
	index, width      int
	input, recurrence tensor.Tensor
	names             []string // of the activations
	functions         []func(tensor.Tensor) tensor.Tensor
}

// The operands after the input and the two matrices.
const biasOperand, lengthsOperand, statesOperand, peepholeOperand = 3, 4, 5, 7

// lower unrolls the layer over its sequence.
func (k cell) lower(c *call) tensor.Tensor {
	backwards := map[string][]bool{"forward": {false}, "reverse": {true}, "bidirectional": {false, true}}[c.text("direction", "forward")]
	refuse.Unless(backwards != nil, "direction %q is not supported", c.text("direction", ""))
	x, batchFirst := c.in(0), c.flag("layout")
	refuse.Unless(x.Rank() == 3 && x.Size() > 0 && c.opset >= 7, "it needs a sequence of 3 axes, none empty, and opset 7 or later; the shape is %v", x.Shape)
	laidOut := func(t tensor.Tensor, batch int) tensor.Tensor {
		if batchFirst {
			return c.MoveAxis(t, batch, 0)
		}
		return t
	}
	x = laidOut(x, 1)
	c.Unroll(x.Shape[0] * len(backwards))
	lengths := c.list("sequence_lens", lengthsOperand, slices.Repeat(x.Shape[:1], x.Shape[1]))
	refuse.Unless(len(lengths) == x.Shape[1] && slices.Min(lengths) >= 1 && slices.Max(lengths) <= x.Shape[0], "the lengths %v do not fit shape %v", lengths, x.Shape)
	results := make([][]tensor.Tensor, 1+k.states)
	for _, d := range k.directions(c, len(backwards), x.Shape[2]) {
		states := slices.Repeat([]tensor.Tensor{c.Broadcast(c.Scalar(0), []int{x.Shape[1], d.width})}, k.states)
		for i := range states {
			if c.has(statesOperand + i) {
				states[i] = d.own(laidOut(c.in(statesOperand+i), 1), len(backwards), x.Shape[1], d.width)
			}
		}
		for i, t := range d.run(k.prepare(d), x, states, lengths, backwards[d.index]) {
			results[i] = append(results[i], t.Unsqueeze(-3))
		}
	}
	for i := 1; i < len(results); i++ {
		c.result(i, laidOut(c.Concat(0, results[i]...), 1))
	}
	return laidOut(c.Concat(1, results[0]...), 2)
}

// run returns the outputs of all steps, and then the last states. Past the end of a sequence its outputs are zero.
func (d direction) run(step transition, x tensor.Tensor, states []tensor.Tensor, lengths []int, backwards bool) []tensor.Tensor {
	outputs := make([]tensor.Tensor, x.Shape[0])
	for t := range outputs {
		if backwards {
			t = len(outputs) - 1 - t
		}
		next := step(d.Slice(x, 0, t, t+1, 1).Squeeze(0), states)
		outputs[t] = next[0].Unsqueeze(0)
		if t >= slices.Min(lengths) {
			ended := d.AtLeast(d.Vector(t), d.Vector(lengths...)).Unsqueeze(1)
			outputs[t] = d.Where(ended, d.Scalar(0), outputs[t])
			for i := range next {
				next[i] = d.Where(ended, states[i], next[i])
			}
		}
		states = next
	}
	return append([]tensor.Tensor{d.Concat(0, outputs...)}, states...)
}

func (k cell) directions(c *call, count, features int) []direction {
	recurrence := c.in(2)
	width := c.int("hidden_size", recurrence.Shape[recurrence.Axis(-1)])
	refuse.Unless(width > 0, "the hidden size is %d", width)
	names, units := c.texts("activations"), k.gates*width
	if names == nil {
		names = slices.Repeat(k.activations, count)
	}
	if k.gates == 1 && len(names) == 2 { // the standard's default has two
		names = names[:count]
	}
	refuse.Unless(len(names) == count*len(k.activations), "it has %d activations, and needs %d", len(names), count*len(k.activations))
	functions, all := recurrentActivations(c, names), make([]direction, count)
	for i := range all {
		d := direction{call: c, index: i, width: width, names: names[i*len(k.activations):], functions: functions[i*len(k.activations):]}
		biases := c.Broadcast(c.Scalar(0), []int{2, units})
		if c.has(biasOperand) {
			biases = d.own(c.in(biasOperand), count, 2*units).Reshape(2, units)
		}
		d.input = c.Concat(0, c.Transpose(d.own(c.in(1), count, units, features), 1, 0), c.Slice(biases, 0, 0, 1, 1))
		d.recurrence = c.Concat(0, c.Transpose(d.own(recurrence, count, units, width), 1, 0), c.Slice(biases, 0, 1, 2, 1))
		all[i] = d
	}
	return all
}

// own returns the direction's part of an operand, which must have the given shape.
func (d direction) own(t tensor.Tensor, shape ...int) tensor.Tensor {
	refuse.Unless(slices.Equal(t.Shape, shape), "an input has shape %v, where %v is needed", t.Shape, shape)
	return d.Slice(t, 0, d.index, d.index+1, 1).Squeeze(0)
}

// recurrentError is the absolute error, in roundings, that is added to a recurrent layer's tanh and sigmoid. onnxruntime has
// rougher ones there: they err by up to 11, even near zero, and do not settle at 1.
const recurrentError = 16

// recurrentActivations returns the named functions. Each takes the next of the listed parameters, if it has any.
func recurrentActivations(c *call, names []string) (functions []func(tensor.Tensor) tensor.Tensor) {
	listed := [2][]float64{c.floats("activation_alpha"), c.floats("activation_beta")}
	for _, name := range names {
		a, ok := activations[name]
		refuse.Unless(ok, "the activation %q is not supported", name)
		refuse.Unless(name != "Softplus", "runtimes differ on Softplus here")
		var parameters [2]float64
		for i := range a.defaults {
			refuse.Unless(len(listed[i]) > 0 && c.node.op != "RNN", "runtimes differ on the parameters of %s here", name)
			parameters[i], listed[i] = listed[i][0], listed[i][1:]
		}
		functions = append(functions, func(x tensor.Tensor) tensor.Tensor {
			y := a.of(c, x, parameters[0], parameters[1])
			if name == "Tanh" || name == "Sigmoid" {
				return c.Noise(y, c.Scalar(1), recurrentError)
			}
			return y
		})
	}
	return functions
}

// activate applies the direction's i-th activation, within the layer's clip.
func (d direction) activate(i int, x tensor.Tensor) tensor.Tensor {
	if d.attribute("clip") != nil {
		limit := d.float("clip", 0)
		refuse.Unless(limit > 0, "the clip is %v", limit)
		x = d.Binary(graph.Min, d.Binary(graph.Max, x, d.Scalar(-limit)), d.Scalar(limit))
	}
	return d.functions[i](x)
}

// weigh multiplies the parts, each followed by a 1 for its bias, by the weights. As one product, it covers any order of summation.
func (d direction) weigh(weights tensor.Tensor, parts ...tensor.Tensor) tensor.Tensor {
	var row []tensor.Tensor
	for _, part := range parts {
		row = append(row, part, d.Broadcast(d.Scalar(1), []int{part.Shape[0], 1}))
	}
	return d.MatMul(d.Concat(1, row...), weights)
}

// gates returns the columns of some gates.
func (d direction) gates(t tensor.Tensor, from, to int) tensor.Tensor {
	return d.Slice(t, -1, from*d.width, to*d.width, 1)
}

func rnnStep(d direction) transition {
	weights := d.Concat(0, d.input, d.recurrence)
	return func(x tensor.Tensor, states []tensor.Tensor) []tensor.Tensor {
		return []tensor.Tensor{d.activate(0, d.weigh(weights, x, states[0]))}
	}
}

func gruStep(d direction) transition {
	weights, resetLast := d.Concat(0, d.input, d.recurrence), d.flag("linear_before_reset")
	gating, whole, input, recurrence := d.gates(weights, 0, 2), d.gates(weights, 2, 3), d.gates(d.input, 2, 3), d.gates(d.recurrence, 2, 3)
	return func(x tensor.Tensor, states []tensor.Tensor) []tensor.Tensor {
		h := states[0]
		both := d.activate(0, d.weigh(gating, x, h))
		update, reset := d.gates(both, 0, 1), d.gates(both, 1, 2)
		var candidate tensor.Tensor
		if resetLast {
			candidate = d.activate(1, d.Binary(graph.Add, d.weigh(input, x), d.Binary(graph.Mul, reset, d.weigh(recurrence, h))))
		} else {
			candidate = d.activate(1, d.weigh(whole, x, d.Binary(graph.Mul, reset, h)))
		}
		if d.names[0] != "Sigmoid" {
			fresh := d.Binary(graph.Mul, d.Binary(graph.Sub, d.Scalar(1), update), candidate)
			return []tensor.Tensor{d.Binary(graph.Add, fresh, d.Binary(graph.Mul, update, h))}
		}
		// One product bounds more tightly than the two of (1-update)*candidate + update*h, whose rounding is added.
		next := d.Binary(graph.Add, candidate, d.Binary(graph.Mul, update, d.Binary(graph.Sub, h, candidate)))
		return []tensor.Tensor{d.Noise(d.Noise(next, candidate, 4), h, 3)}
	}
}

func lstmStep(d direction) transition {
	const in, out, forget, fresh = 0, 1, 2, 3
	weights, coupled := d.Concat(0, d.input, d.recurrence), d.flag("input_forget")
	return func(x tensor.Tensor, states []tensor.Tensor) []tensor.Tensor {
		sums := d.weigh(weights, x, states[0])
		gate := func(i int, memory tensor.Tensor) tensor.Tensor {
			sum := d.gates(sums, i, i+1)
			if d.has(peepholeOperand) {
				peepholes := d.own(d.in(peepholeOperand), d.in(1).Shape[0], 3*d.width)
				sum = d.Binary(graph.Add, sum, d.Binary(graph.Mul, d.gates(peepholes, i, i+1), memory))
			}
			return d.activate(0, sum)
		}
		taken := gate(in, states[1])
		kept := d.Binary(graph.Sub, d.Scalar(1), taken)
		if !coupled {
			kept = gate(forget, states[1])
		}
		added := d.Binary(graph.Mul, taken, d.activate(1, d.gates(sums, fresh, fresh+1)))
		memory := d.Binary(graph.Add, d.Binary(graph.Mul, kept, states[1]), added)
		return []tensor.Tensor{d.Binary(graph.Mul, gate(out, memory), d.functions[2](memory)), memory}
	}
}
