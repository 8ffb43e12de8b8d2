package onnx

import (
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

func gemm(c *call) tensor.Tensor {
	x, beta := c.in(0), c.float("beta", 1)
	if c.flag("transA") && x.Rank() > 1 {
		x = c.MoveAxis(x, -2, -1)
	}
	factor := c.in
	if c.flag("transB") {
		factor = c.rotated
	}
	weights := factor(1)
	refuse.Unless((x.Rank() == 2 || c.opset >= 29) && weights.Rank() == 2, "shapes %v and %v are not both matrices", x.Shape, weights.Shape)
	y := c.Scale(c.MatMul(c.asFusedFactor(x, weights), weights), c.float("alpha", 1))
	if !c.has(2) {
		return y
	}
	return c.Binary(graph.Add, y, c.Broadcast(c.Scale(c.asFusedBias(c.in(2), c.node), beta), y.Shape))
}

func matMul(c *call) tensor.Tensor { return c.MatMul(c.asFusedFactor(c.in(0), c.in(1)), c.in(1)) }

func conv(c *call) tensor.Tensor { return convolve(c, c.in(0), c.rotated(1), c.bias()) }

func (c *call) bias() *tensor.Tensor {
	if !c.has(2) {
		return nil
	}
	return new(c.asFusedBias(c.in(2), c.node))
}

// convolve takes a kernel with its filters last.
func convolve(c *call, x, kernel tensor.Tensor, bias *tensor.Tensor) tensor.Tensor {
	refuse.Unless(kernel.Rank() >= 3, "the kernel has only %d axes", kernel.Rank())
	return c.Conv(x, kernel, bias, c.int("group", 1), slides(c, x, tapsOf(c, kernel.Shape[1:kernel.Rank()-1])))
}

func tapsOf(c *call, taps []int) []int {
	refuse.Unless(slices.Equal(c.ints("kernel_shape", taps), taps), "kernel_shape differs from the kernel's %v", taps)
	return taps
}

// convTranspose spreads the input out by its strides, and convolves that with the mirrored kernel.
func convTranspose(c *call) tensor.Tensor {
	x, kernel, groups := c.in(0), c.in(1), c.int("group", 1)
	refuse.Unless(kernel.Rank() >= 3 && groups >= 1, "the kernel has shape %v, in %d groups", kernel.Shape, groups)
	taps, mode := tapsOf(c, kernel.Shape[2:]), c.text("auto_pad", "NOTSET")
	all, extra, sizes := slides(c, x, taps), c.ints("output_padding", make([]int, len(taps))), c.ints("output_shape", nil)
	refuse.Unless(len(extra) == len(taps) && (sizes == nil || len(sizes) == len(taps)), "output_padding %v and output_shape %v do not fit shape %v", extra, sizes, x.Shape)
	for i, s := range all {
		refuse.Unless(min(s.Stride, s.Dilation) >= 1 && min(s.Before, s.After, extra[i]) >= 0, "a stride or a dilation is under 1, or a padding is negative")
		reach := (s.Taps - 1) * s.Dilation
		full := (x.Shape[2+i]-1)*s.Stride + reach + 1 + extra[i]
		size := full - s.Before - s.After
		if strings.HasPrefix(mode, "SAME") || sizes != nil {
			if size = x.Shape[2+i] * s.Stride; sizes != nil {
				size = sizes[i]
			}
			refuse.Unless(sizes != nil || size <= full, "runtimes differ on auto_pad with this stride; export the model with explicit pads")
			if s.Before = max(full-size+1, 0) / 2; mode == "SAME_UPPER" {
				s.Before = max(full-size, 0) / 2
			}
		}
		x = c.Spread(x, 2+i, size+reach, reach-s.Before, s.Stride)
		kernel, all[i] = c.Slice(kernel, 2+i, -1, math.MinInt32, -1), tensor.Slide{Taps: s.Taps, Stride: 1, Dilation: s.Dilation}
	}
	grouped := c.Transpose(kernel.Reshape(groups, -1, kernel.Shape[1], tensor.Count(taps)), 1, 3, 0, 2)
	return c.Conv(x, grouped.Reshape(grouped.Shape[0], grouped.Shape[1], -1), c.bias(), groups, all)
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
			refuse.Unless(!strings.HasSuffix(c.node.op, "Pool") || spare < 2 && (s.Dilation == 1 || s.Taps == 1),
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

func dropout(c *call) tensor.Tensor {
	refuse.Unless(!c.has(2) || !slices.Contains(c.Ints(c.in(2), "training mode"), 1),
		"dropout in training mode is random; export the model in evaluation mode")
	return c.in(0)
}
