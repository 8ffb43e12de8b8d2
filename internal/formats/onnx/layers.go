package onnx

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

func gemm(c *call) tensor.Tensor {
	factor := func(i int, transposed string) tensor.Tensor {
		if c.flag(transposed) {
			return c.rotated(i)
		}
		return c.in(i)
	}
	x, weights, beta := factor(0, "transA"), factor(1, "transB"), c.float("beta", 1)
	refuse.Unless(x.Rank() == 2 && weights.Rank() == 2, "shapes %v and %v are not both matrices", x.Shape, weights.Shape)
	y := c.Scale(c.MatMul(x, weights), c.float("alpha", 1))
	if !c.has(2) {
		return y
	}
	return c.Binary(graph.Add, y, c.Broadcast(c.Scale(c.in(2), beta), y.Shape))
}

func conv(c *call) tensor.Tensor {
	x, kernel := c.in(0), c.rotated(1)
	refuse.Unless(kernel.Rank() >= 3, "the kernel has only %d axes", kernel.Rank())
	taps := kernel.Shape[1 : kernel.Rank()-1]
	refuse.Unless(slices.Equal(c.ints("kernel_shape", taps), taps), "kernel_shape differs from the kernel's %v", taps)
	var bias *tensor.Tensor
	if c.has(2) {
		bias = new(c.in(2))
	}
	return c.Conv(x, kernel, bias, c.int("group", 1), slides(c, x, taps))
}

func maxPool(c *call) tensor.Tensor {
	x := c.in(0)
	return c.MaxPool(x, slides(c, x, c.ints("kernel_shape", nil)))
}

func averagePool(c *call) tensor.Tensor {
	x := c.in(0)
	return c.AveragePool(x, slides(c, x, c.ints("kernel_shape", nil)), c.flag("count_include_pad"))
}

func slides(c *call, x tensor.Tensor, taps []int) []tensor.Slide {
	rank, ones := len(taps), slices.Repeat([]int{1}, len(taps))
	strides, dilations, pads := c.ints("strides", ones), c.ints("dilations", ones), c.ints("pads", make([]int, 2*rank))
	refuse.Unless(rank > 0 && x.Rank() == rank+2 && len(strides) == rank && len(dilations) == rank && len(pads) == 2*rank,
		"kernel %v, strides %v, dilations %v and pads %v do not fit shape %v", taps, strides, dilations, pads, x.Shape)
	all, ceil := make([]tensor.Slide, rank), c.flag("ceil_mode")
	for i := range all {
		s := tensor.Slide{Taps: taps[i], Stride: strides[i], Dilation: dilations[i], Ceil: ceil}
		switch mode := c.text("auto_pad", "NOTSET"); mode {
		case "NOTSET", "":
			s.Before, s.After = pads[i], pads[rank+i]
		case "SAME_UPPER", "SAME_LOWER":
			// For pools, onnxruntime departs from the standard here: it ignores the dilation, and crops where the padding is
			// negative.
			spare := (x.Shape[2+i]-1)%max(s.Stride, 1) + 1 - s.Taps
			refuse.Unless(c.node.op == "Conv" || spare < 2 && (s.Dilation == 1 || s.Taps == 1),
				"runtimes differ on auto_pad with this dilation or stride; export the model with explicit pads")
			s = s.Same(x.Shape[2+i], mode == "SAME_LOWER")
		default:
			refuse.Unless(mode == "VALID", "auto_pad %q is not supported", mode)
		}
		all[i] = s
	}
	return all
}

func globalPool(f reduction) operator {
	return func(c *call) tensor.Tensor {
		x := c.in(0)
		refuse.Unless(x.Rank() >= 2, "shape %v has no channels", x.Shape)
		return f(c.Builder, x, slice.Span(0, x.Rank())[2:])
	}
}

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

func layerNormalization(c *call) tensor.Tensor {
	x := c.in(0)
	axes := slice.Span(0, x.Rank())[x.Axis(c.int("axis", -1)):]
	average := c.Mean(x, axes)
	centred := c.Binary(graph.Sub, x, average)
	spread := deviation(c, inOnePass(c, c.Mean(c.apply(graph.Pow, 2, centred), axes), average, x.Size()))
	c.result(1, average)
	c.result(2, c.apply(graph.Pow, -1, spread))
	y := c.Binary(graph.Mul, c.Binary(graph.Div, centred, spread), c.in(1))
	if c.has(2) {
		return c.Binary(graph.Add, y, c.in(2))
	}
	return y
}

func dropout(c *call) tensor.Tensor {
	refuse.Unless(!c.has(2) || !slices.Contains(c.Ints(c.in(2), "training mode"), 1),
		"dropout in training mode is random; export the model in evaluation mode")
	return c.in(0)
}

// alongAxis applies a softmax or the like. Before opset 13, it spans all axes from the given one on.
func alongAxis(f func(b *tensor.Builder, t tensor.Tensor, axis int) tensor.Tensor) operator {
	return func(c *call) tensor.Tensor {
		x := c.in(0)
		if c.opset >= 13 {
			return f(c.Builder, x, c.int("axis", -1))
		}
		return f(c.Builder, flatten(x, c.int("axis", 1)), 1).Reshape(x.Shape...)
	}
}

// logSoftmax subtracts the greatest element first, so that nothing overflows.
func logSoftmax(b *tensor.Builder, x tensor.Tensor, axis int) tensor.Tensor {
	x = b.Binary(graph.Sub, x, b.Reduce(graph.Max, x, []int{axis}))
	total := b.Reduce(graph.Add, b.Apply(graph.Func{Kind: graph.Exp}, x), []int{axis})
	return b.Binary(graph.Sub, x, b.Apply(graph.Func{Kind: graph.Log}, total))
}
