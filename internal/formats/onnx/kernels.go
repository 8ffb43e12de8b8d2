package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// kernels returns the kernel of each row of x with each of an SVM's support vectors.
func (c *call) kernels(x tensor.Tensor, count int) tensor.Tensor {
	vectors, params := c.matrix("support_vectors", count, x), c.floats("kernel_params")
	if len(params) == 0 {
		params = []float64{0, 0, 0}
	}
	refuse.Unless(len(params) == 3, "its kernel_params are %v, and must be gamma, coef0 and the degree", params)
	gamma, offset, degree := params[0], params[1], params[2]
	shifted := func() tensor.Tensor {
		return c.Binary(graph.Add, c.Scale(c.products(x, vectors), gamma), c.Scalar(offset))
	}
	switch kind := c.text("kernel_type", "LINEAR"); kind {
	case "LINEAR":
		return c.products(x, vectors)
	case "POLY":
		return c.apply(graph.Pow, degree, shifted())
	case "SIGMOID":
		return c.apply(graph.Tanh, 0, shifted())
	default:
		refuse.Unless(kind == "RBF", "the kernel_type %q is not one of LINEAR, POLY, RBF and SIGMOID", kind)
		return c.apply(graph.Exp, 0, c.Scale(c.squaredDistances(x, vectors, gamma), -gamma))
	}
}

// squaredDistances returns |x - v|² for each row of x and each vector v.
//
// A runtime squares each difference, which would be a neuron for every feature of every vector. Written as
// |x|² - 2x·v + |v|², all the vectors share one square of each feature. That form cancels, so it is taken in real
// arithmetic, and is then charged the runtime's own error, which is relative since no term of its sum is negative.
func (c *call) squaredDistances(x, vectors tensor.Tensor, gamma float64) tensor.Tensor {
	squares := func(t tensor.Tensor) tensor.Tensor {
		return c.Reduce(graph.Add, c.apply(graph.Pow, 2, t), []int{-1})
	}
	var distances tensor.Tensor
	c.ComputeIn(tensor.Element{})
	// Past this, the cancellation would show in float32 when the graph is evaluated in float64.
	const widest = 1 << 24
	if centre, reach := c.middle(vectors); math.Abs(gamma)*reach < widest {
		x, vectors = c.Binary(graph.Sub, x, centre), c.moved(vectors, centre)
		own := c.Binary(graph.Sub, squares(x), c.Scale(c.products(x, vectors), 2))
		distances = c.Binary(graph.Add, own, squares(vectors).Reshape(-1))
	} else {
		distances = squares(c.Binary(graph.Sub, x.Unsqueeze(1), vectors)).Squeeze(-1)
	}
	c.computeIn(typeFloat)
	// A term is rounded twice by its difference, once as a square, and once for each later term.
	return c.Convert(c.Noise(distances, distances, x.Shape[1]+2), tensor.Float64, tensor.Float32)
}

// middle returns a point among the rows of a stored matrix, and a bound on their squared distances from it.
// A coordinate is zero unless float64 can subtract it from every row exactly.
func (c *call) middle(vectors tensor.Tensor) (centre tensor.Tensor, reach float64) {
	columns, _ := c.Constant(c.Transpose(vectors, 1, 0))
	var point []float64
	for column := range slices.Chunk(columns, vectors.Shape[0]) {
		lo, hi, middle := slices.Min(column), slices.Max(column), 0.0
		if lo*hi > 0 && max(lo/hi, hi/lo) < 1<<28 {
			middle = graph.Float32.Nearest(lo/2 + hi/2)
		}
		point, reach = append(point, middle), reach+math.Pow(max(hi-middle, middle-lo), 2)
	}
	return c.reals(point), reach
}

// moved returns stored vectors less their middle, as stored numbers.
func (c *call) moved(vectors, middle tensor.Tensor) tensor.Tensor {
	values, _ := c.Constant(vectors)
	centre, _ := c.Constant(middle)
	return c.Generate(vectors.Shape, false, func(i int) float64 { return values[i] - centre[i%len(centre)] })
}
