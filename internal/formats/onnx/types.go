package onnx

import (
	"cmp"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
)

// Codes of TensorProto.DataType.
const typeFloat, typeUint8, typeInt32, typeInt64, typeString, typeBool = 1, 2, 6, 7, 8, 9

var elements = map[int]tensor.Element{
	typeFloat: tensor.Float32, typeUint8: tensor.Uint8, 3: tensor.Int8, 4: tensor.Uint16, 5: tensor.Int16, typeInt32: tensor.Int32,
	typeInt64: tensor.Int64, typeBool: tensor.Bool, 10: tensor.Float16, 11: tensor.Float64, 12: tensor.Uint32,
	13: tensor.Uint64, 16: tensor.BFloat16,
}

func elementOf(code int) tensor.Element {
	e, ok := elements[code]
	refuse.Unless(code != typeString, "strings are supported only as the labels of classes")
	refuse.Unless(ok, "element type %d is not supported: only floats of 16 to 64 bits, integers and Booleans are", code)
	return e
}

// typeOf returns the type of a value that has been defined, or is stored.
func (l *lowering) typeOf(name string) int {
	if code, ok := l.types[name]; ok {
		return code
	}
	if s := l.weights[name]; s != nil {
		return s.code
	}
	return typeFloat // reading the value will fail
}

// resultType returns the type of the node's results, unless its operator sets another with computeIn or resultAs.
func (c *call) resultType() int {
	operand := 0
	switch c.node.op {
	case "Cast":
		return c.int("to", 0)
	case "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "IsNaN", "IsInf":
		return typeBool
	case "ArgMax", "ArgMin", "Shape", "Size", "NonZero":
		return typeInt64
	case "Constant", "ConstantOfShape":
		return c.constantType()
	case "EyeLike":
		return c.typeOr("dtype", 0)
	case "DequantizeLinear":
		return c.typeOr("output_dtype", 1)
	case "QuantizeLinear":
		if !c.has(2) {
			return cmp.Or(c.int("output_dtype", 0), typeUint8)
		}
		return c.typeOr("output_dtype", 2)
	case "DynamicQuantizeLinear":
		return typeUint8
	case "MatMulInteger", "ConvInteger":
		return typeInt32
	case "Where", "CastLike":
		operand = 1
	case "OneHot":
		operand = 2
	case "QLinearMatMul", "QLinearConv":
		operand = 7
	case classical + "ArrayFeatureExtractor", classical + "ZipMap":
	default:
		if !isStandard(c.node.op) {
			return typeFloat
		}
	}
	return c.typeOf(c.operand(operand))
}

// typeOr returns the type that an attribute names, or else that of operand i.
func (c *call) typeOr(attribute string, i int) int {
	return cmp.Or(c.int(attribute, 0), c.typeOf(c.operand(i)))
}

// computeIn sets the type of the arithmetic that follows, and of the results that are defined from now on.
func (c *call) computeIn(code int) {
	c.code = code
	c.ComputeIn(elementOf(code))
}

// resultAs defines result i with a type of its own.
func (c *call) resultAs(i int, t tensor.Tensor, code int) {
	if i < len(c.node.outputs) && c.node.outputs[i] != "" {
		c.define(c.node.outputs[i], t, code)
	}
}

func (c *call) constantType() int {
	if a := c.attribute("value"); a != nil {
		return parseTensor(a.tensor).code
	}
	if c.attribute("value_int") != nil || c.attribute("value_ints") != nil {
		return typeInt64
	}
	return typeFloat
}

// wraps reports whether the operator's result may leave the span of its operands' integer type.
func (c *call) wraps() bool {
	return slices.Contains([]string{"Add", "Sub", "Mul", "Div", "Neg", "Abs", "Pow", "Sum", "MatMul", "Gemm", "PRelu",
		"ReduceSum", "ReduceProd", "ReduceL1", "ReduceSumSquare", "CumSum", "Einsum", "BitwiseNot", "ScatterElements", "ScatterND"}, c.node.op)
}

func cast(c *call) tensor.Tensor { return c.converted(c.code) }

// converted returns the first operand in another type.
func (c *call) converted(code int) tensor.Tensor {
	from, to := elementOf(c.typeOf(c.operand(0))), elementOf(code)
	if to.Integer {
		return c.Convert(c.in(0), from, to)
	}
	return c.Convert(c.unchecked(0), from, to)
}
