package onnx

import (
	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// singles returns the first operand in float32, in which onnxruntime computes the classical operators.
func (c *call) singles() tensor.Tensor { return c.finite(c.operand(0), c.converted(typeFloat)) }

// rows returns the first operand in float32, with a row for each input of the batch.
func (c *call) rows() tensor.Tensor {
	x := c.singles()
	refuse.Unless(x.Size() > 0 && (x.Rank() == 1 || x.Rank() == 2), "its input has shape %v, and must be a row or a matrix", x.Shape)
	return x.Reshape(-1, x.Shape[x.Rank()-1])
}

// matrix returns an attribute that lists so many rows, one after the other, each as long as those of x.
func (c *call) matrix(name string, rows int, x tensor.Tensor) tensor.Tensor {
	values := c.floats(name)
	refuse.Unless(rows > 0 && len(values) == rows*x.Shape[1], "it has %d %s, which are not %d rows of %d", len(values), name, rows, x.Shape[1])
	return c.reals(values).Reshape(rows, -1)
}

// products returns the dot product of each row of x with each row of y.
func (c *call) products(x, y tensor.Tensor) tensor.Tensor { return c.MatMul(x, c.Transpose(y, 1, 0)) }

// finalScores applies the post_transform of a linear model or an SVM.
func (c *call) finalScores(scores tensor.Tensor) tensor.Tensor {
	transform := c.text("post_transform", "NONE")
	refuse.Unless(scores.Shape[1] > 1 || transform == "NONE" || transform == "PROBIT", ownNode, transform)
	return c.transformed(transform, scores)
}

const ownNode = "runtimes differ on the post_transform %q of one score: apply it in a node of its own"

func linearRegressor(c *call) tensor.Tensor {
	x, targets, intercepts := c.rows(), c.int("targets", 1), c.floats("intercepts")
	scores := c.products(x, c.matrix("coefficients", targets, x))
	if len(intercepts) > 0 {
		refuse.Unless(len(intercepts) == targets, "it has %d intercepts for %d targets", len(intercepts), targets)
		scores = c.Binary(graph.Add, scores, c.reals(intercepts))
	}
	return c.finalScores(scores)
}

// linearClassifier picks its label by the scores before their post_transform, which may round them to a tie.
func linearClassifier(c *call) tensor.Tensor {
	c.attribute("multi_class") // says only how it was trained
	x, classes, intercepts := c.rows(), c.classLabels(), c.floats("intercepts")
	refuse.Unless(len(intercepts) > 0, "it has no intercepts")
	scores := c.Binary(graph.Add, c.products(x, c.matrix("coefficients", len(intercepts), x)), c.reals(intercepts))
	if len(intercepts) > 1 {
		c.result(1, c.finalScores(scores))
		return c.classify(classes, scores)
	}
	refuse.Unless(classes.count() == 2, "it has one score for %d class labels", classes.count())
	c.result(1, c.bothScores(scores, c.Binary(graph.Sub, c.Scalar(1), scores)))
	return c.classify(classes, c.Concat(1, c.zeros(scores.Shape...), scores))
}

// bothScores returns the second result of a model that has one score for two classes. Opposite is the first class's, untransformed.
func (c *call) bothScores(score, opposite tensor.Tensor) tensor.Tensor {
	transform := c.text("post_transform", "NONE")
	if transform == "LOGISTIC" {
		return c.transformed(transform, c.Concat(1, c.Neg(score), score))
	}
	refuse.Unless(transform == "NONE", ownNode, transform)
	return c.Concat(1, opposite, score)
}

func (c *call) zeros(shape ...int) tensor.Tensor { return c.Broadcast(c.Scalar(0), shape) }
