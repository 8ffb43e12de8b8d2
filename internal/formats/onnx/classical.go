package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// classicalOperators are the linear models and the steps of a pipeline.
var classicalOperators = map[string]operator{
	classical + "Scaler":                scaler,
	classical + "LinearRegressor":       linearRegressor,
	classical + "ArrayFeatureExtractor": featureExtractor,
	classical + "ZipMap":                func(c *call) tensor.Tensor { return c.in(0) },
}

func scaler(c *call) tensor.Tensor {
	centred := c.Binary(graph.Sub, c.finite(c.operand(0), c.converted(typeFloat)), c.reals(c.floats("offset", 0)))
	return c.Binary(graph.Mul, centred, c.reals(c.floats("scale", 1)))
}

func linearRegressor(c *call) tensor.Tensor {
	refuse.Unless(c.text("post_transform", "NONE") == "NONE", "a post_transform is not supported")
	weights := c.reals(c.floats("coefficients")).Reshape(c.int("targets", 1), -1)
	sums, intercepts := c.MatMul(c.finite(c.operand(0), c.converted(typeFloat)), c.Transpose(weights, 1, 0)), c.floats("intercepts")
	if len(intercepts) == 0 {
		return sums
	}
	refuse.Unless(len(intercepts) == weights.Shape[0], "it has %d intercepts for %d targets", len(intercepts), weights.Shape[0])
	return c.Binary(graph.Add, sums, c.reals(intercepts))
}

func featureExtractor(c *call) tensor.Tensor {
	picked := c.Take(c.in(0), c.in(1).Reshape(-1), -1)
	if picked.Rank() == 1 {
		return picked.Unsqueeze(0)
	}
	return picked
}
