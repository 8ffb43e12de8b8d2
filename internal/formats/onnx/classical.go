package onnx

import (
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
