package onnx

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// classicalOperators are the linear models and the steps of a pipeline.
var classicalOperators = map[string]operator{
	classical + "Scaler":                scaler,
	classical + "LinearClassifier":      linearClassifier,
	classical + "SVMClassifier":         svmClassifier,
	classical + "SVMRegressor":          svmRegressor,
	classical + "LinearRegressor":       linearRegressor,
	classical + "ArrayFeatureExtractor": featureExtractor,
	classical + "Binarizer":             binarizer,
	classical + "Imputer":               imputer,
	classical + "Normalizer":            normalizer,
	classical + "OneHotEncoder":         oneHotEncoder,
	classical + "LabelEncoder":          labelEncoder,
	classical + "ZipMap":                func(c *call) tensor.Tensor { return c.in(0) },
}

func scaler(c *call) tensor.Tensor {
	centred := c.Binary(graph.Sub, c.singles(), c.reals(c.floats("offset", 0)))
	return c.Binary(graph.Mul, centred, c.reals(c.floats("scale", 1)))
}

func featureExtractor(c *call) tensor.Tensor {
	picked := c.Take(c.in(0), c.in(1).Reshape(-1), -1)
	if picked.Rank() == 1 {
		return picked.Unsqueeze(0)
	}
	return picked
}

func binarizer(c *call) tensor.Tensor {
	c.computeIn(c.typeOf(c.operand(0)))
	above := c.Not(c.AtLeast(c.Scalar(c.float("threshold", 0)), c.in(0)))
	return c.Convert(above, tensor.Bool, elementOf(c.code))
}

// imputer replaces one value by another. Where that is NaN it does nothing, since no input is NaN.
func imputer(c *call) tensor.Tensor {
	c.computeIn(c.typeOf(c.operand(0)))
	x, fill := c.in(0), c.listing("imputed_value_floats", "imputed_value_int64s").numbers
	replaced, unused := "replaced_value_float", "replaced_value_int64"
	if x.Integer {
		replaced, unused = unused, replaced
	}
	c.attribute(unused)
	missing := append(c.listing(replaced).numbers, 0)[:1]
	refuse.Unless(x.Rank() == 1 || x.Rank() == 2, "its input has shape %v, and must be a row or a matrix", x.Shape)
	refuse.Unless(len(fill) == 1 || len(fill) == x.Shape[x.Rank()-1], "it has %d imputed values for an input of shape %v", len(fill), x.Shape)
	if missing[0]-missing[0] != 0 {
		c.checkNoRepair(c.operand(0), map[string]bool{})
		return x
	}
	return c.Where(c.Matches(x, missing).Reshape(x.Shape...), c.finite("its imputed values", c.Store(fill, []int{len(fill)}, x.Integer)), x)
}

// checkNoRepair refuses an Imputer that is there to mend what an earlier step leaves undefined.
func (c *call) checkNoRepair(name string, seen map[string]bool) {
	if n := c.producers[name]; n != nil && !seen[name] {
		seen[name] = true
		refuse.Unless(!slices.Contains([]string{"Pow", "Log", "Sqrt"}, n.op),
			"it replaces the NaN that %v may give, as in a PowerTransformer: transform the data first, and export the steps after that", n)
		for _, from := range n.inputs {
			c.checkNoRepair(from, seen)
		}
	}
}

// normalizer leaves a row as it is if its norm is zero. Under MAX the norm is the greatest element, whatever its sign.
func normalizer(c *call) tensor.Tensor {
	x, last := c.rows(), []int{1}
	var norm tensor.Tensor
	kind := c.text("norm", "MAX")
	switch kind {
	case "MAX":
		norm = c.Reduce(graph.Max, x, last)
	case "L1":
		norm = c.Reduce(graph.Add, c.apply(graph.Relu, -1, x), last)
	case "L2":
		norm = c.Reduce(graph.Add, c.apply(graph.Pow, 2, x), last)
	default:
		refuse.Now("the norm %q is not one of MAX, L1 and L2", kind)
	}
	size := norm
	if kind == "MAX" {
		size = c.apply(graph.Relu, -1, norm)
	}
	if norm = c.Where(c.positive(size), norm, c.Scalar(1)); kind != "L2" {
		return c.Binary(graph.Div, x, norm).Reshape(c.in(0).Shape...)
	}
	// onnxruntime takes the root of x² over the sum. Either may underflow, which loses the root of the least normal number.
	norm = c.apply(graph.Pow, 0.5, norm)
	underflow := c.Scale(c.Binary(graph.Add, c.Scalar(1), c.apply(graph.Pow, -1, norm)), 0x1p-38)
	return c.Noise(c.Binary(graph.Div, x, norm), underflow, 1).Reshape(c.in(0).Shape...)
}
