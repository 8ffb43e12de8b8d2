package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// plattProbabilities turns the margins of an SVM's duels into a probability for each class.
func (c *call) plattProbabilities(margins tensor.Tensor, classes int, slopes, offsets []float64) tensor.Tensor {
	duels := duelsOf(classes)
	refuse.Unless(len(slopes) == len(duels) && len(offsets) == len(duels),
		"it has %d of prob_a and %d of prob_b for %d pairs of classes", len(slopes), len(offsets), len(duels))
	const least float32 = 1e-7
	one := c.Scalar(1)
	logits := c.Binary(graph.Add, c.Binary(graph.Mul, margins, c.reals(slopes)), c.reals(offsets))
	first := c.Binary(graph.Sub, one, c.apply(graph.Sigmoid, 0, logits))
	first = c.clamped(first, float64(least), float64(1-least))
	// The matrix has the chance that its row's class beats its column's, and zeros on its diagonal.
	places := make([]int, classes*classes)
	for k, d := range duels {
		places[d.first*classes+d.second], places[d.second*classes+d.first] = 1+k, 1+len(duels)+k
	}
	chances := c.Concat(1, c.zeros(margins.Shape[0], 1), first, c.Binary(graph.Sub, one, first))
	beats := c.Take(chances, c.Vector(places...), 1).Reshape(-1, classes, classes)

	// The coupling may magnify rounding without bound, so it is taken in real arithmetic, and charged what is known of any run's result.
	c.ComputeIn(tensor.Element{})
	p, doubt := c.coupled(beats), 1.0
	if classes == 2 {
		// The test for stopping is then at least half the distance of p from the duel's own chances.
		const reach = 2.01 * tolerance / 2
		own := c.Slice(chances, 1, 1, 3, 1)
		p, doubt = c.Binary(graph.Add, own, c.clamped(c.Binary(graph.Sub, p, own), -reach, reach)), 2*reach
	}
	c.computeIn(typeFloat)
	return c.Noise(c.Convert(p, tensor.Float64, tensor.Float32), c.Scalar(doubt/graph.Float32.Unit()), 1)
}

// tolerance, shared among the classes, is where runtimes stop coupling.
const tolerance = 0.005

func (c *call) clamped(t tensor.Tensor, lo, hi float64) tensor.Tensor {
	return c.Binary(graph.Min, c.Binary(graph.Max, t, c.Scalar(lo)), c.Scalar(hi))
}

// coupled is the pairwise coupling of Wu, Lin and Weng (2004): it minimises p·Qp over probabilities p, one class at a time.
//
// Runtimes stop well short of the minimum, so their sweeps are spelled out. In random trials two classes took at most two, and twenty six.
func (c *call) coupled(beats tensor.Tensor) tensor.Tensor {
	batch, n := beats.Shape[0], beats.Shape[1]
	identity := c.Generate([]int{n, n}, true, func(i int) float64 { return float64(1 - min(i%(n+1), 1)) })
	loses := c.Transpose(beats, 0, 2, 1)
	q := c.Where(identity, c.Reduce(graph.Add, c.apply(graph.Pow, 2, loses), []int{2}), c.Neg(c.Binary(graph.Mul, loses, beats)))
	dot := func(a, b tensor.Tensor) tensor.Tensor {
		return c.Reduce(graph.Add, c.Binary(graph.Mul, a, b), []int{2})
	}
	// gaps returns p·Qp less each element of Qp, which are all zero at the minimum.
	gaps := func(p tensor.Tensor) tensor.Tensor {
		qp := dot(q, p).Reshape(batch, 1, n)
		return c.Binary(graph.Sub, dot(p, qp), qp)
	}
	// step adds gap/Q[i,i] to class i, and makes the sum 1 again. The limits change nothing, but keep bounds on the steps finite:
	// Q[i,i] is at least 1e-14, and the sum before that at least 2/3.
	step := func(p tensor.Tensor, i int) tensor.Tensor {
		part := func(t tensor.Tensor, axis int) tensor.Tensor { return c.Slice(t, axis, i, i+1, 1) }
		own, gap := part(part(q, 1), 2), part(gaps(p), 2)
		scaled := c.Binary(graph.Add, c.Binary(graph.Mul, p, own), c.Where(part(identity, 0), gap, c.Scalar(0)))
		return c.clamped(c.Binary(graph.Div, scaled, c.Binary(graph.Max, c.Binary(graph.Add, own, gap), c.Scalar(1e-15))), 0, 1)
	}
	var sweeps func(p tensor.Tensor, left int) tensor.Tensor
	sweeps = func(p tensor.Tensor, left int) tensor.Tensor {
		if left == 0 {
			return p
		}
		next := p
		for i := range n {
			next = step(next, i)
		}
		open := c.AtLeast(c.Reduce(graph.Max, c.apply(graph.Relu, -1, gaps(p)), []int{2}), c.single(tolerance/float32(n)))
		return c.Where(open, sweeps(next, left-1), p)
	}
	return sweeps(c.Broadcast(c.Scalar(1/float64(n)), []int{batch, 1, n}), min(3*n-4, 8)).Reshape(batch, n)
}
