package graphdef

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// call is the node being lowered, with the builder and the results so far.
type call struct {
	*tensor.Builder
	*node
	values map[port]tensor.Tensor
	types  map[string]tensor.Element // by node
}

// operator lowers a node, and returns its first result.
type operator func(*call) tensor.Tensor

var operators = map[string]operator{
	"MatMul":  matMul,
	"BiasAdd": biasAdd,
	"Conv2D":  conv,
	"Softmax": func(c *call) tensor.Tensor { return c.Softmax(c.in(0), -1) },

	"Relu":      function(graph.Relu, 0),
	"Abs":       function(graph.Relu, -1),
	"Tanh":      function(graph.Tanh, 0),
	"Sigmoid":   function(graph.Sigmoid, 0),
	"Exp":       function(graph.Exp, 0),
	"Log":       function(graph.Log, 0),
	"Square":    function(graph.Pow, 2),
	"Sqrt":      function(graph.Pow, 0.5),
	"Rsqrt":     function(graph.Pow, -0.5),
	"LeakyRelu": func(c *call) tensor.Tensor { return function(graph.Relu, c.float("alpha", 0.2))(c) },
	"Relu6":     func(c *call) tensor.Tensor { return c.Binary(graph.Min, function(graph.Relu, 0)(c), c.Scalar(6)) },
	"Neg":       func(c *call) tensor.Tensor { return c.Neg(c.in(0)) },

	"Add":     arithmetic(graph.Add),
	"AddV2":   arithmetic(graph.Add),
	"Sub":     arithmetic(graph.Sub),
	"Mul":     arithmetic(graph.Mul),
	"RealDiv": arithmetic(graph.Div),
	"Maximum": arithmetic(graph.Max),
	"Minimum": arithmetic(graph.Min),
	"Sum":     reduce(graph.Add),
	"Prod":    reduce(graph.Mul),
	"Max":     reduce(graph.Max),
	"Min":     reduce(graph.Min),
	"Mean":    func(c *call) tensor.Tensor { return c.dropReduced(c.Mean(c.in(0), c.list(1, "axes"))) },

	"Const":        func(c *call) tensor.Tensor { return parseConstant(c.node).add(c.Builder) },
	"Identity":     func(c *call) tensor.Tensor { return c.in(0) },
	"StopGradient": func(c *call) tensor.Tensor { return c.in(0) },
	"Cast":         func(c *call) tensor.Tensor { return c.Convert(c.in(0), c.element("SrcT"), c.element("DstT")) },
	"Shape":        func(c *call) tensor.Tensor { return c.Vector(c.in(0).Shape...) },
	"Reshape":      func(c *call) tensor.Tensor { return c.in(0).Reshape(c.list(1, "shape")...) },
	"ExpandDims":   func(c *call) tensor.Tensor { return c.in(0).Unsqueeze(c.axis(1)) },
	"Squeeze":      func(c *call) tensor.Tensor { return c.in(0).Squeeze(c.ints("squeeze_dims")...) },
	"Transpose":    func(c *call) tensor.Tensor { return c.Transpose(c.in(0), c.list(1, "order")...) },
	"ConcatV2":     concat,
	"Pack":         pack,
	"StridedSlice": stridedSlice,
}

func (c *call) lower() {
	e := c.resultType()
	c.ComputeIn(e)
	result := operators[c.op](c)
	if slices.Contains([]string{"Add", "AddV2", "Sub", "Mul", "Neg", "Abs", "Square", "Sum", "Prod", "MatMul", "BiasAdd"}, c.op) {
		result = c.Wrap(result, e)
	}
	c.values[port{c.name, 0}], c.types[c.name] = result, e
}

func (c *call) value(p port) tensor.Tensor {
	t, ok := c.values[p]
	refuse.Unless(ok, "node %q has no result %d", p.node, p.index)
	return t
}

func (c *call) in(i int) tensor.Tensor {
	refuse.Unless(i >= 0 && i < len(c.inputs), "an input is missing")
	return c.value(c.inputs[i])
}

func (c *call) list(i int, role string) []int { return c.Ints(c.in(i), role) }

func (c *call) axis(i int) int { return c.Ints(c.in(i).Reshape(), "axis")[0] }

func function(kind graph.Kind, param float64) operator {
	return func(c *call) tensor.Tensor { return c.Apply(graph.Func{Kind: kind, Param: param}, c.in(0)) }
}

func arithmetic(op graph.Op) operator {
	return func(c *call) tensor.Tensor { return c.Binary(op, c.in(0), c.in(1)) }
}

func reduce(op graph.Op) operator {
	return func(c *call) tensor.Tensor { return c.dropReduced(c.Reduce(op, c.in(0), c.list(1, "axes"))) }
}

// dropReduced drops the reduced axes, unless the node keeps them.
func (c *call) dropReduced(reduced tensor.Tensor) tensor.Tensor {
	if axes := c.list(1, "axes"); c.int("keep_dims") == 0 && len(axes) > 0 {
		return reduced.Squeeze(axes...)
	}
	return reduced
}

// element returns the type that an attribute names. If it is left out, that is the type of the first operand.
func (c *call) element(attribute string) tensor.Element {
	if code := c.int(attribute); code != 0 {
		return elementOf(code)
	}
	refuse.Unless(len(c.inputs) > 0, "an input is missing")
	return c.types[c.inputs[0].node]
}

func (c *call) resultType() tensor.Element {
	switch c.op {
	case "Const":
		return elementOf(parseConstant(c.node).code)
	case "Cast":
		return c.element("DstT")
	case "Shape":
		return tensor.Int32
	}
	return c.element("T")
}

func matMul(c *call) tensor.Tensor {
	factor := func(i int, transposed string) tensor.Tensor {
		if c.int(transposed) != 0 {
			return c.Transpose(c.in(i), 1, 0)
		}
		return c.in(i)
	}
	return c.MatMul(factor(0, "transpose_a"), factor(1, "transpose_b"))
}

func (c *call) needChannelsLast() {
	format := c.text("data_format")
	refuse.Unless(format == "" || format == "NHWC", "data format %q is not supported", format)
}

func biasAdd(c *call) tensor.Tensor {
	c.needChannelsLast()
	return c.Binary(graph.Add, c.in(0), c.in(1))
}

func conv(c *call) tensor.Tensor {
	c.needChannelsLast()
	x, kernel, padding := c.Transpose(c.in(0), 0, 3, 1, 2), c.Transpose(c.in(1), 2, 0, 1, 3), c.text("padding")
	refuse.Unless(padding == "SAME" || padding == "VALID", "padding %q is not supported", padding)
	strides, dilations := c.spatial("strides"), c.spatial("dilations")
	slides := make([]tensor.Slide, 2)
	for i := range slides {
		slides[i] = tensor.Slide{Taps: kernel.Shape[1+i], Stride: strides[i], Dilation: dilations[i]}
		if padding == "SAME" {
			slides[i] = slides[i].Same(x.Shape[2+i], false)
		}
	}
	return c.Transpose(c.Conv(x, kernel, nil, 1, slides), 0, 2, 3, 1)
}

// spatial returns the steps for height and width out of an attribute for all four axes.
func (c *call) spatial(name string) []int {
	steps := c.ints(name)
	if steps == nil {
		return []int{1, 1}
	}
	refuse.Unless(len(steps) == 4 && steps[0] == 1 && steps[3] == 1, "%s %v are not supported", name, steps)
	return steps[1:3]
}

func concat(c *call) tensor.Tensor {
	axis, parts := c.axis(len(c.inputs)-1), make([]tensor.Tensor, len(c.inputs))
	for i := range parts {
		parts[i] = c.in(i)
	}
	return c.Concat(axis, parts[:len(parts)-1]...)
}

func pack(c *call) tensor.Tensor {
	parts := make([]tensor.Tensor, len(c.inputs))
	for i := range parts {
		parts[i] = c.in(i).Unsqueeze(c.int("axis"))
	}
	return c.Concat(c.int("axis"), parts...)
}

// stridedSlice is Python's subscript. Bit i of each mask says what form its i-th entry has.
func stridedSlice(c *call) tensor.Tensor {
	x, starts, ends, steps := c.in(0), c.list(1, "start"), c.list(2, "end"), c.list(3, "stride")
	refuse.Unless(len(ends) == len(starts) && len(steps) == len(starts), "starts %v, ends %v and strides %v differ in length", starts, ends, steps)
	is := func(mask string, i int) bool { return c.int(mask+"_mask")>>i&1 != 0 }
	axis := 0
	for i, step := range steps {
		switch {
		case is("ellipsis", i):
			axis = x.Rank()
			for later := i + 1; later < len(steps); later++ {
				if !is("new_axis", later) {
					axis--
				}
			}
		case is("new_axis", i):
			x, axis = x.Unsqueeze(axis), axis+1
		case is("shrink_axis", i):
			x = c.Take(x, c.Vector(starts[i]).Reshape(), axis)
		default:
			far := min(max(step, -1), 1) * math.MaxInt32
			if is("begin", i) {
				starts[i] = -far
			}
			if is("end", i) {
				ends[i] = far
			}
			// Going backwards from before the first element yields nothing, where ONNX starts at that element.
			if step < 0 && starts[i] < -x.Shape[x.Axis(axis)] {
				ends[i] = math.MaxInt32
			}
			x, axis = c.Slice(x, axis, starts[i], ends[i], step), axis+1
		}
	}
	return x
}
