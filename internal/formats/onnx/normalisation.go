package onnx

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

func batchNormalization(c *call) tensor.Tensor {
	refuse.Unless(!c.flag("training_mode") && c.int("spatial", 1) == 1 && len(c.node.outputs) == 1,
		"only inference with one mean for each channel is supported; export the model in evaluation mode")
	x := c.in(0)
	perChannel := func(i int) tensor.Tensor {
		return c.in(i).Reshape(append([]int{-1}, slices.Repeat([]int{1}, max(x.Rank()-2, 0))...)...)
	}
	factor := c.Broadcast(c.Binary(graph.Div, perChannel(1), deviation(c, perChannel(4))), x.Shape)
	y := c.Binary(graph.Add, c.Binary(graph.Mul, c.Binary(graph.Sub, x, perChannel(3)), factor), perChannel(2))
	// A runtime computes x*factor + (shift - mean*factor), so the mean and the shift have rounding errors of their own. If it
	// folds them into a preceding matrix product, they are rounded with each of that product's terms.
	roundings := 4 + c.Terms(x)
	return c.Noise(c.Noise(y, c.Binary(graph.Mul, perChannel(3), factor), roundings), perChannel(2), roundings)
}

func deviation(c *call, variance tensor.Tensor) tensor.Tensor {
	return c.apply(graph.Pow, 0.5, c.Binary(graph.Add, variance, c.Scalar(c.float("epsilon", 1e-5))))
}

// inOnePass allows for a runtime that takes the variance of size elements as the mean of the squares less the square of the mean, which cancel.
func inOnePass(c *call, variance, average tensor.Tensor, size int) tensor.Tensor {
	return c.Noise(variance, c.apply(graph.Pow, 2, average), 3*(size/average.Size()+2))
}

// reduceMean recognises the variance in a normalisation that is spelled out, because runtimes fuse those steps.
func reduceMean(c *call) tensor.Tensor {
	mean := reduce((*tensor.Builder).Mean)(c)
	centred := c.producer(c.producer(c.node, 0, "Pow"), 0, "Sub")
	first := c.producer(centred, 1, "ReduceMean")
	if first == nil || elementOf(c.code).Integer {
		return mean
	}
	if average := c.value(first.outputs[0]); mean.Size() > 0 && slices.Equal(average.Shape, mean.Shape) {
		return inOnePass(c, mean, average, c.in(0).Size())
	}
	return mean
}

// standardised returns x with a mean of 0 and a variance of 1 along the axes, and the mean and the deviation that it had.
func standardised(c *call, x tensor.Tensor, axes []int) (y, average, spread tensor.Tensor) {
	average = c.Mean(x, axes)
	centred := c.Binary(graph.Sub, x, average)
	spread = deviation(c, inOnePass(c, c.Mean(c.apply(graph.Pow, 2, centred), axes), average, x.Size()))
	return c.Binary(graph.Div, centred, spread), average, spread
}

// lastAxes returns the axes of x from the node's axis on.
func lastAxes(c *call, x tensor.Tensor) []int {
	return slice.Span(0, x.Rank())[x.Axis(c.int("axis", -1)):]
}

func layerNormalization(c *call) tensor.Tensor {
	y, average, spread := standardised(c, c.in(0), lastAxes(c, c.in(0)))
	c.result(1, average)
	c.result(2, c.apply(graph.Pow, -1, spread))
	y = c.Binary(graph.Mul, y, c.in(1))
	if c.has(2) {
		return c.Binary(graph.Add, y, c.in(2))
	}
	return y
}

func rmsNormalization(c *call) tensor.Tensor {
	x := c.in(0)
	return c.Binary(graph.Mul, c.Binary(graph.Div, x, deviation(c, c.Mean(c.apply(graph.Pow, 2, x), lastAxes(c, x)))), c.in(1))
}

// groupNormalization serves InstanceNormalization too, where each channel is a group.
func groupNormalization(c *call) tensor.Tensor {
	x := c.in(0)
	refuse.Unless(x.Rank() >= 2 && x.Size() > 0, "shape %v has no channels", x.Shape)
	groups := c.int("num_groups", x.Shape[1])
	refuse.Unless(groups >= 1 && x.Shape[1]%groups == 0, "%d channels do not make %d groups", x.Shape[1], groups)
	y, average, spread := standardised(c, x.Reshape(x.Shape[0], groups, x.Shape[1]/groups, -1), []int{2, 3})
	// A runtime computes x*factor + (shift - mean*factor), so the mean and the shift have rounding errors of their own.
	y = c.Noise(c.Noise(y, y, 4), c.Binary(graph.Div, average, spread), 6)
	scale, shift := c.in(1).Reshape(groups, -1, 1), c.in(2).Reshape(groups, -1, 1)
	return c.Noise(c.Binary(graph.Add, c.Binary(graph.Mul, y, scale), shift), shift, 2).Reshape(x.Shape...)
}

// lpNormalization leaves a vector of zeros as it is.
func lpNormalization(c *call) tensor.Tensor {
	x, p := c.in(0), c.int("p", 2)
	measure, ok := map[int]reduction{1: sumOfMagnitudes, 2: euclidean}[p]
	refuse.Unless(ok, "p is %d, and must be 1 or 2", p)
	norm := measure(c.Builder, x, []int{c.int("axis", -1)})
	zero := c.AtLeast(c.Scalar(0), norm)
	y := c.Where(zero, c.Scalar(0), c.Binary(graph.Div, x, c.Where(zero, c.Scalar(1), norm)))
	return c.Noise(y, y, 3) // a runtime may multiply by the reciprocal
}
