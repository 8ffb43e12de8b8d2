package onnx

import (
	"math"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// classLabels returns the classes that a classifier lists, as a pick that has no scores yet.
func (c *call) classLabels() *pick {
	p := &pick{strings: c.texts("classlabels_strings")}
	for _, name := range []string{"classlabels_ints", "classlabels_int64s"} {
		if numbers, _ := c.numbers(name); p.count() == 0 {
			p.numbers = numbers
		}
	}
	for _, v := range p.numbers {
		refuse.Unless(math.Abs(v) < 1<<53, "the class label %v is outside the exact range of 2^53", v)
	}
	refuse.Unless(p.count() > 0, "it lists no class labels")
	return p
}

func (p *pick) count() int { return len(p.numbers) + len(p.strings) }

// classify makes the node's first result the label of the class with the greatest score, or of the first of several.
// The scores have a row for each input of the batch. The operator must return what this returns.
func (c *call) classify(classes *pick, scores tensor.Tensor) tensor.Tensor {
	refuse.Unless(scores.Rank() == 2 && scores.Shape[1] == classes.count(), "it has %d class labels for scores of shape %v", classes.count(), scores.Shape)
	c.label = &pick{scores: scores, numbers: classes.numbers, strings: classes.strings}
	best := c.ArgMax(scores, 1).Reshape(-1)
	if classes.strings != nil {
		refuse.Unless(best.Size() == 1, "labels that are strings need a batch of one input, not %d", best.Size())
		return best
	}
	defer c.computeIn(c.code)
	c.computeIn(typeInt64)
	return c.Take(c.Store(classes.numbers, []int{classes.count()}, true), best, 0)
}

func (c *call) defineLabel(label tensor.Tensor) {
	name := c.node.outputs[0]
	if c.label.strings != nil {
		c.types[name] = typeString
	} else {
		c.resultAs(0, label, typeInt64)
	}
	if label.Size() == 1 {
		c.picks[name] = c.label
	}
}

// transformed applies a post_transform to each row of scores, by the steps that onnxruntime takes.
func (c *call) transformed(transform string, scores tensor.Tensor) tensor.Tensor {
	switch transform {
	case "NONE":
	case "LOGISTIC":
		return c.apply(graph.Sigmoid, 0, scores)
	case "SOFTMAX":
		return c.Softmax(scores, -1)
	case "SOFTMAX_ZERO":
		return c.softmaxOfNonzero(scores)
	case "PROBIT":
		return c.probit(scores)
	default:
		refuse.Now("the post_transform %q is not one of NONE, LOGISTIC, SOFTMAX, SOFTMAX_ZERO and PROBIT", transform)
	}
	return scores
}

func (c *call) single(v float32) tensor.Tensor { return c.Scalar(float64(v)) }

// softmaxOfNonzero leaves scores that are nearly zero out of the sum.
func (c *call) softmaxOfNonzero(x tensor.Tensor) tensor.Tensor {
	const zero = 1e-7
	skipped, greatest := c.AtLeast(c.single(zero), c.apply(graph.Relu, -1, x)), c.Reduce(graph.Max, x, []int{-1})
	powers := c.apply(graph.Exp, 0, c.Binary(graph.Sub, x, greatest))
	// The greatest score is at least any that is skipped, so the limit only keeps an unused value from overflowing.
	tiny := c.Binary(graph.Mul, x, c.apply(graph.Exp, 0, c.Neg(c.Binary(graph.Max, greatest, c.single(-zero)))))
	total := c.Reduce(graph.Add, c.Where(skipped, c.Scalar(0), powers), []int{-1})
	return c.Binary(graph.Div, c.Where(skipped, tiny, powers), total)
}

// probit is the normal quantile by Winitzki's approximation of the inverse error function, which is what runtimes compute.
func (c *call) probit(p tensor.Tensor) tensor.Tensor {
	pi, a, one := float32(3.14159), float32(0.147), c.Scalar(1)
	x := c.Binary(graph.Sub, c.Scale(p, 2), one)
	log := c.apply(graph.Log, 0, c.Binary(graph.Mul, c.Binary(graph.Sub, one, x), c.Binary(graph.Add, one, x)))
	v := c.Binary(graph.Add, c.single(2/(pi*a)), c.Scale(log, 0.5))
	root := c.apply(graph.Pow, 0.5, c.Binary(graph.Sub, c.Binary(graph.Mul, v, v), c.Binary(graph.Mul, log, c.single(1/a))))
	size := c.Binary(graph.Mul, c.apply(graph.Pow, 0.5, c.Binary(graph.Sub, root, v)), c.single(math.Sqrt2))
	return c.Where(c.AtLeast(x, c.Scalar(0)), size, c.Neg(size))
}
