package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

func svmRegressor(c *call) tensor.Tensor {
	transform := c.text("post_transform", "NONE")
	refuse.Unless(transform == "NONE", ownNode, transform)
	x := c.rows()
	if count := c.int("n_supports", 0); count > 0 {
		x = c.kernels(x, count)
	}
	y := c.linearMachine(x, 1)
	if c.flag("one_class") {
		return c.Where(c.positive(y), c.Scalar(1), c.Scalar(-1))
	}
	return y
}

// linearMachine returns so many weighted sums of x, with one rho for them all.
func (c *call) linearMachine(x tensor.Tensor, sums int) tensor.Tensor {
	for _, name := range []string{"kernel_type", "kernel_params", "support_vectors"} {
		c.attribute(name) // without support vectors there is no kernel
	}
	rho := c.floats("rho")
	refuse.Unless(len(rho) > 0, "it has no rho")
	return c.Binary(graph.Add, c.products(x, c.matrix("coefficients", sums, x)), c.Scalar(rho[0]))
}

func (c *call) positive(x tensor.Tensor) tensor.Tensor { return c.Not(c.AtLeast(c.Scalar(0), x)) }

// A duel is the classifier of one pair of classes. The first gets the vote if the margin is positive, and otherwise the second.
type duel struct{ first, second int }

func duelsOf(classes int) (duels []duel) {
	tensor.Count([]int{classes, classes, classes}) // refuses too many
	for first := range classes {
		for second := first + 1; second < classes; second++ {
			duels = append(duels, duel{first, second})
		}
	}
	return duels
}

// svmClassifier picks its label by votes, even if it also gives probabilities.
func svmClassifier(c *call) tensor.Tensor {
	x, classes := c.rows(), c.classLabels()
	n, sizes := classes.count(), c.ints("vectors_per_class", nil)
	refuse.Unless(n > 1, "it has only one class")
	if len(sizes) == 0 {
		refuse.Unless(n > 2, "runtimes differ on the label of two classes without support vectors: export it as a LinearClassifier")
		scores := c.linearMachine(x, n)
		c.result(1, c.finalScores(scores))
		return c.classify(classes, scores)
	}
	refuse.Unless(len(sizes) == n, "it has %d vectors_per_class for %d class labels", len(sizes), n)
	margins := c.margins(x, sizes)
	switch slopes, offsets := c.floats("prob_a"), c.floats("prob_b"); {
	case len(slopes)+len(offsets) > 0:
		c.result(1, c.finalScores(c.plattProbabilities(margins, n, slopes, offsets)))
	case n > 2:
		c.result(1, c.finalScores(margins))
	default:
		c.result(1, c.bothScores(margins, c.Neg(margins)))
	}
	return c.classify(classes, c.standings(margins, n))
}

// margins returns the margin of each duel. onnxruntime rounds each product to float32, and adds them up in float64.
func (c *call) margins(x tensor.Tensor, sizes []int) tensor.Tensor {
	starts := []int{0}
	for _, size := range sizes {
		refuse.Unless(size >= 0, "its vectors_per_class are %v", sizes)
		starts = append(starts, starts[len(starts)-1]+size)
	}
	count, duels, rho := starts[len(sizes)], duelsOf(len(sizes)), c.floats("rho")
	refuse.Unless(len(rho) == len(duels), "it has %d of rho for %d pairs of classes", len(rho), len(duels))
	kernels := c.kernels(x, count)
	// A vector has a coefficient against each class but its own.
	coefficients, _ := c.Constant(c.matrix("coefficients", len(sizes)-1, kernels))
	weights := c.Generate([]int{count, len(duels)}, false, func(i int) float64 {
		switch v, d := i/len(duels), duels[i%len(duels)]; {
		case starts[d.first] <= v && v < starts[d.first+1]:
			return coefficients[(d.second-1)*count+v]
		case starts[d.second] <= v && v < starts[d.second+1]:
			return coefficients[d.first*count+v]
		}
		return 0
	})
	kernels = c.Noise(kernels, kernels, 1)
	c.ComputeIn(tensor.Float64)
	sums := c.Binary(graph.Add, c.MatMul(kernels, weights), c.reals(rho))
	c.computeIn(typeFloat)
	return c.Convert(sums, tensor.Float64, tensor.Float32)
}
