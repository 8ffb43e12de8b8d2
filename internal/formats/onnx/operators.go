package onnx

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// operator lowers a node, and returns its first result.
type operator func(*call) tensor.Tensor

// classical is the domain of the operators that scikit-learn's exporter adds.
const classical = "ai.onnx.ml."

// The opsets whose operators are known. Files of later ones are read too.
const (
	FirstOpset = 8
	LastOpset  = 29
)

// Operators lists the operators that can be read, by name.
func Operators() []string { return slices.Sorted(maps.Keys(operators)) }

func isStandard(op string) bool { return !strings.HasPrefix(op, classical) }

var operators = joined(functionOperators(), standardOperators, classicalOperators, treeOperators)

// joined lets a later table replace the rows of an earlier one.
func joined(tables ...map[string]operator) map[string]operator {
	all := map[string]operator{}
	for _, table := range tables {
		maps.Copy(all, table)
	}
	return all
}

// functionOperators has the operator of each function in the graph's table.
func functionOperators() map[string]operator {
	table := map[string]operator{}
	for kind := graph.Relu; kind.Known(); kind++ {
		if name := kind.Traits().Operator; name != "" {
			table[name] = function(kind, 0)
		}
	}
	return table
}

var standardOperators = map[string]operator{
	// Layers.
	"Gemm":                  gemm,
	"MatMul":                matMul,
	"Einsum":                einsum,
	"Conv":                  conv,
	"ConvTranspose":         convTranspose,
	"Resize":                resize,
	"Upsample":              resize,
	"MaxPool":               maxPool,
	"AveragePool":           averagePool,
	"GlobalMaxPool":         globalPool(by(graph.Max)),
	"GlobalAveragePool":     globalPool((*tensor.Builder).Mean),
	"BatchNormalization":    batchNormalization,
	"LayerNormalization":    layerNormalization,
	"InstanceNormalization": groupNormalization,
	"GroupNormalization":    groupNormalization,
	"LpNormalization":       lpNormalization,
	"RMSNormalization":      rmsNormalization,
	"Dropout":               dropout,
	"Softmax":               alongAxis(softmax),
	"LogSoftmax":            alongAxis(logSoftmax),
	"Hardmax":               alongAxis(hardmax),
	"RNN":                   rnn.lower,
	"GRU":                   gru.lower,
	"LSTM":                  lstm.lower,

	// Functions of one variable that are built from those in the graph's table.
	"Abs":             function(graph.Relu, -1),
	"Sqrt":            function(graph.Pow, 0.5),
	"Reciprocal":      function(graph.Pow, -1),
	"Ceil":            unary((*tensor.Builder).Ceil),
	"Neg":             unary((*tensor.Builder).Neg),
	"Sign":            sign,
	"LeakyRelu":       activate("LeakyRelu"),
	"PRelu":           parametricRelu,
	"Elu":             activate("Elu"),
	"Softplus":        activate("Softplus"),
	"HardSigmoid":     activate("HardSigmoid"),
	"Softsign":        activate("Softsign"),
	"ThresholdedRelu": activate("ThresholdedRelu"),
	"Selu":            selu,
	"Celu":            celu,
	"Gelu":            gated(geluGate),
	"Mish":            gated(mishGate),
	"Swish":           gated(swishGate),
	"HardSwish":       gated(hardSwishGate),
	"Shrink":          shrink,
	"Erf":             erf,
	"Log":             logarithm,
	"Clip":            clip,

	// Arithmetic.
	"Add":             add,
	"Sub":             keepingMask(graph.Sub),
	"Mul":             keepingMask(graph.Mul),
	"Div":             keepingMask(graph.Div),
	"Mod":             mod,
	"BitwiseNot":      bitwiseNot,
	"Max":             variadic(graph.Max),
	"Min":             variadic(graph.Min),
	"Sum":             variadic(graph.Add),
	"Mean":            mean,
	"Pow":             pairwise((*tensor.Builder).Pow),
	"ReduceSum":       reduce(by(graph.Add)),
	"ReduceProd":      reduce(by(graph.Mul)),
	"ReduceMax":       reduce(by(graph.Max)),
	"ReduceMin":       reduce(by(graph.Min)),
	"ReduceMean":      reduceMean,
	"ReduceL1":        reduce(sumOfMagnitudes),
	"ReduceL2":        reduce(euclidean),
	"ReduceSumSquare": reduce(sumOfSquares),
	"ReduceLogSum":    reduce(logSum),
	"ReduceLogSumExp": func(c *call) tensor.Tensor { return c.reduced(logSumExp, c.unchecked(0)) },
	"CumSum":          cumulativeSum,

	// Choices.
	"GreaterOrEqual":  func(c *call) tensor.Tensor { return c.AtLeast(c.in(0), c.in(1)) },
	"LessOrEqual":     func(c *call) tensor.Tensor { return c.AtLeast(c.in(1), c.in(0)) },
	"Greater":         func(c *call) tensor.Tensor { return c.Not(c.AtLeast(c.in(1), c.in(0))) },
	"Less":            func(c *call) tensor.Tensor { return c.Not(c.AtLeast(c.in(0), c.in(1))) },
	"Equal":           pairwise((*tensor.Builder).Equal),
	"Not":             unary((*tensor.Builder).Not),
	"And":             arithmetic(graph.Min),
	"Or":              arithmetic(graph.Max),
	"Xor":             func(c *call) tensor.Tensor { return c.Not(c.Equal(c.in(0), c.in(1))) },
	"Where":           where,
	"IsNaN":           isNaN,
	"IsInf":           isInf,
	"ArgMax":          func(c *call) tensor.Tensor { return argMax(c, c.ranked()) },
	"TopK":            topK,
	"ArgMin":          func(c *call) tensor.Tensor { return argMax(c, c.Neg(c.in(0))) },
	"Gather":          func(c *call) tensor.Tensor { return c.Take(c.in(0), c.in(1), c.int("axis", 0)) },
	"GatherElements":  func(c *call) tensor.Tensor { return c.TakeElements(c.in(0), c.in(1), c.int("axis", 0)) },
	"GatherND":        func(c *call) tensor.Tensor { return c.TakeND(c.in(0), c.in(1), c.int("batch_dims", 0)) },
	"OneHot":          oneHot,
	"Scatter":         scatterElements,
	"ScatterElements": scatterElements,
	"ScatterND":       func(c *call) tensor.Tensor { return c.ScatterND(c.in(0), c.in(1), c.in(2), merge(c)) },

	// Constants, types and shapes.
	"Constant":        constant,
	"ConstantOfShape": constantOfShape,
	"Range":           sequence,
	"Shape":           shapeOf,
	"Size":            func(c *call) tensor.Tensor { return c.Vector(c.unchecked(0).Size()).Reshape() },
	"Identity":        func(c *call) tensor.Tensor { return c.unchecked(0) },
	"Cast":            cast,
	"CastLike":        cast,
	"Reshape":         reshape,
	"Flatten":         func(c *call) tensor.Tensor { return flatten(c.unchecked(0), c.int("axis", 1)) },
	"Squeeze":         func(c *call) tensor.Tensor { return c.unchecked(0).Squeeze(c.list("axes", 1, nil)...) },
	"Unsqueeze":       func(c *call) tensor.Tensor { return c.unchecked(0).Unsqueeze(c.required("axes", 1)...) },
	"Transpose":       transpose,
	"Expand":          expand,
	"Tile":            func(c *call) tensor.Tensor { return c.Tile(c.unchecked(0), c.required("repeats", 1)) },
	"Concat":          func(c *call) tensor.Tensor { return c.Concat(c.int("axis", 1), c.all()...) },
	"Split":           split,
	"Slice":           sliceOf,
	"Pad":             pad,
	"Trilu":           triangle,
	"DepthToSpace":    depthToSpace,
	"SpaceToDepth":    spaceToDepth,

	// Quantisation.
	"QuantizeLinear":        quantizeLinear,
	"DequantizeLinear":      dequantizeLinear,
	"DynamicQuantizeLinear": dynamicQuantizeLinear,
	"MatMulInteger":         matMulInteger,
	"ConvInteger":           convInteger,
	"QLinearMatMul":         qLinearMatMul,
	"QLinearConv":           qLinearConv,

	// Operators on constants.
	"NonZero":    nonZero,
	"Compress":   compress,
	"EyeLike":    eyeLike,
	"Tan":        tabulated(math.Tan),
	"Asin":       tabulated(math.Asin),
	"Acos":       tabulated(math.Acos),
	"Atan":       tabulated(math.Atan),
	"Sinh":       tabulated(math.Sinh),
	"Cosh":       tabulated(math.Cosh),
	"Asinh":      tabulated(math.Asinh),
	"Acosh":      tabulated(math.Acosh),
	"Atanh":      tabulated(math.Atanh),
	"BitwiseAnd": bitwise(func(x, y int64) int64 { return x & y }),
	"BitwiseOr":  bitwise(func(x, y int64) int64 { return x | y }),
	"BitwiseXor": bitwise(func(x, y int64) int64 { return x ^ y }),
}

func unary(f func(*tensor.Builder, tensor.Tensor) tensor.Tensor) operator {
	return func(c *call) tensor.Tensor { return f(c.Builder, c.in(0)) }
}

func pairwise(f func(*tensor.Builder, tensor.Tensor, tensor.Tensor) tensor.Tensor) operator {
	return func(c *call) tensor.Tensor { return f(c.Builder, c.in(0), c.in(1)) }
}
