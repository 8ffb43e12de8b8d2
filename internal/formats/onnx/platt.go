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
	first = c.Binary(graph.Min, c.Binary(graph.Max, first, c.single(least)), c.single(1-least))
	// The matrix has the chance that its row's class beats its column's, and zeros on its diagonal.
	places := make([]int, classes*classes)
	for k, d := range duels {
		places[d.first*classes+d.second], places[d.second*classes+d.first] = 1+k, 1+len(duels)+k
	}
	chances := c.Concat(1, c.zeros(margins.Shape[0], 1), first, c.Binary(graph.Sub, one, first))
	return c.coupled(c.Take(chances, c.Vector(places...), 1).Reshape(-1, classes, classes))
}

// coupled is the pairwise coupling of Wu, Lin and Weng (2004): it minimises p·Qp over probabilities p, one class at a time.
//
// Runtimes stop well short of the minimum, so the result depends on each step, and those are spelled out. It is undefined if
// it needs more sweeps than these. Two classes take at most two, and in random trials up to twenty took at most six.
func (c *call) coupled(beats tensor.Tensor) tensor.Tensor {
	batch, n := beats.Shape[0], beats.Shape[1]
	identity := c.Generate([]int{n, n}, true, func(i int) float64 { return float64(1 - min(i%(n+1), 1)) })
	loses := c.Transpose(beats, 0, 2, 1)
	q := c.Where(identity, c.Reduce(graph.Add, c.apply(graph.Pow, 2, loses), []int{2}), c.Neg(c.Binary(graph.Mul, loses, beats)))
	var sweeps func(p tensor.Tensor, left int) tensor.Tensor
	sweeps = func(p tensor.Tensor, left int) tensor.Tensor {
		qp := c.Reduce(graph.Add, c.Binary(graph.Mul, q, p), []int{2}).Reshape(batch, 1, n)
		pqp := c.Reduce(graph.Add, c.Binary(graph.Mul, p, qp), []int{2})
		worst := c.Reduce(graph.Max, c.apply(graph.Relu, -1, c.Binary(graph.Sub, qp, pqp)), []int{2})
		done := c.Not(c.AtLeast(worst, c.single(0.005/float32(n))))
		if left == 0 {
			return c.Binary(graph.Div, p, done)
		}
		return c.Where(done, p, sweeps(c.sweep(q, p, qp, pqp, identity), left-1))
	}
	return sweeps(c.Broadcast(c.single(1/float32(n)), []int{batch, 1, n}), min(2*n-1, 8)).Reshape(batch, n)
}

// sweep gives each class in turn its best probability, and keeps their sum at 1.
func (c *call) sweep(q, p, qp, pqp, identity tensor.Tensor) tensor.Tensor {
	add := func(a, b tensor.Tensor) tensor.Tensor { return c.Binary(graph.Add, a, b) }
	mul := func(a, b tensor.Tensor) tensor.Tensor { return c.Binary(graph.Mul, a, b) }
	div := func(a, b tensor.Tensor) tensor.Tensor { return c.Binary(graph.Div, a, b) }
	for i := range q.Shape[1] {
		part := func(t tensor.Tensor, axis int) tensor.Tensor { return c.Slice(t, axis, i, i+1, 1) }
		row := part(q, 1)
		step := div(c.Binary(graph.Sub, pqp, part(qp, 2)), part(row, 2))
		total := add(c.Scalar(1), step)
		pqp = div(div(add(pqp, mul(step, add(mul(step, part(row, 2)), c.Scale(part(qp, 2), 2)))), total), total)
		qp = div(add(qp, mul(step, row)), total)
		p = div(c.Where(part(identity, 0), add(p, step), p), total)
	}
	return p
}
