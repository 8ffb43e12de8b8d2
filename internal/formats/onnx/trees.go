package onnx

import (
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
)

// treeOperators are the ensembles of decision trees. Where the standard is vague, they do what onnxruntime does.
var treeOperators = map[string]operator{
	classical + "TreeEnsembleRegressor":  treeRegressor,
	classical + "TreeEnsembleClassifier": treeClassifier,
	classical + "TreeEnsemble":           treeEnsemble,
}

const typeFloat64 = 11

// features returns the operand in the type in which it is compared with the thresholds, and makes that the type of the sums.
func (c *call) features() tensor.Tensor {
	code := typeFloat
	if c.typeOf(c.operand(0)) == typeFloat64 {
		code = typeFloat64
	}
	c.computeIn(code)
	x := c.finite(c.operand(0), c.converted(code))
	refuse.Unless(x.Size() > 0 && (x.Rank() == 1 || x.Rank() == 2), "its input has the shape %v, and must be a row or a table of features", x.Shape)
	if c.stepwise(c.operand(0), map[string]bool{}) {
		x = c.Pinned(x) // the least doubt about a rounding would leave a test open at its threshold
	}
	return x.Reshape(-1, x.Shape[x.Rank()-1])
}

// stepwiseOperators round after each step of their arithmetic, or have none. So do those of a classical pipeline.
var stepwiseOperators = strings.Fields(`Add Sub Mul Div Neg Abs Cast Identity Reshape Flatten Squeeze Unsqueeze Concat Gather Slice Split Transpose
	Constant Shape Max Min Clip Where Equal Less LessOrEqual Greater GreaterOrEqual Not And Or IsNaN ArgMax`)

// stepwise reports whether only such operators lead to a value.
func (c *call) stepwise(name string, seen map[string]bool) bool {
	n := c.producers[name]
	if n == nil || seen[name] {
		return true
	}
	seen[name] = true
	return (!isStandard(n.op) || slices.Contains(stepwiseOperators, n.op)) && !slices.ContainsFunc(n.inputs, func(in string) bool { return !c.stepwise(in, seen) })
}

// single32 converts a result to float32, in which the older operators give theirs, and every post_transform is computed.
func (c *call) single32(t tensor.Tensor, from int) tensor.Tensor {
	c.computeIn(typeFloat)
	return c.Convert(t, elementOf(from), tensor.Float32)
}

func treeRegressor(c *call) tensor.Tensor {
	x := c.features()
	e := c.listedTrees("target", c.int("n_targets", 0), x.Shape[1])
	base := c.finiteNumbers("base_values")
	refuse.Unless(len(base) == 0 || len(base) == e.targets, "it has %d base values for %d targets", len(base), e.targets)
	refuse.Unless(len(base) < 2 || !slices.Contains(e.alwaysVoted, false), "some inputs give a target no weight at all, and runtimes differ on its base value then")
	sums := c.aggregate(x, e, c.text("aggregate_function", "SUM"), base)
	return c.regressed(c.text("post_transform", "NONE"), c.single32(sums, c.code))
}

func treeEnsemble(c *call) tensor.Tensor {
	named := func(attribute string, otherwise int, names ...string) string {
		code := c.int(attribute, otherwise)
		refuse.Unless(code >= 0 && code < len(names), "the %s is %d, and must be from 0 to %d", attribute, code, len(names)-1)
		return names[code]
	}
	x := c.features()
	code := c.code
	refuse.Unless(c.typeOf(c.operand(0)) == code, "its input must be float32 or float64")
	sums := c.aggregate(x, c.linkedTrees(x.Shape[1]), named("aggregate_function", 1, "AVERAGE", "SUM", "MIN", "MAX"), nil)
	if transform := named("post_transform", 0, "NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"); transform != "NONE" {
		refuse.Unless(transform != "SOFTMAX" && transform != "LOGISTIC",
			"runtimes differ on its post_transform, as onnxruntime swaps the numbers of SOFTMAX and LOGISTIC: put a Softmax or a Sigmoid after it instead")
		sums = c.regressed(transform, c.single32(sums, code))
		c.computeIn(code)
	}
	return sums
}

// regressed applies a regressor's post_transform. For one target onnxruntime skips all but PROBIT.
func (c *call) regressed(transform string, sums tensor.Tensor) tensor.Tensor {
	if sums.Shape[1] == 1 && slices.Contains([]string{"LOGISTIC", "SOFTMAX", "SOFTMAX_ZERO"}, transform) {
		return sums
	}
	return c.transformed(transform, sums)
}

func treeClassifier(c *call) tensor.Tensor {
	x, classes := c.features(), c.classLabels()
	refuse.Unless(classes.count() > 1, "it has only one class")
	e, base, transform := c.listedTrees("class", classes.count(), x.Shape[1]), c.finiteNumbers("base_values"), c.text("post_transform", "NONE")
	if classes.count() == 2 {
		return c.binaryClassifier(x, e, classes, base, transform)
	}
	refuse.Unless(len(base) == 0 || len(base) == e.targets, "it has %d base values for %d classes", len(base), e.targets)
	// A class that no leaf has voted for cannot win, even if the others' scores are negative.
	refuse.Unless(len(base) > 0 || e.least > 0 || !slices.Contains(e.alwaysVoted, false),
		"some inputs give a class no weight at all, and runtimes then differ on the label: give it base values")
	sums := c.aggregate(x, e, "SUM", base)
	label := c.classify(classes, sums)
	c.result(1, c.transformed(transform, c.single32(sums, c.code)))
	return label
}

// binaryClassifier decides by one score: against a half if no weight is negative, as for a probability, and otherwise against zero.
func (c *call) binaryClassifier(x tensor.Tensor, e *ensemble, classes *pick, base []float64, transform string) tensor.Tensor {
	const vague = "; runtimes differ on what that means"
	voted := func(class int) bool { return slices.Contains(e.targetOf, class) }
	first := !voted(1)
	refuse.Unless(len(base) == 0 || len(base) == 1 && first, "it has two classes and %d base values"+vague, len(base))
	refuse.Unless(first || e.alwaysVoted[1], "only some leaves have a weight for the second of two classes"+vague)
	refuse.Unless(!first || transform != "PROBIT", "it has the post_transform PROBIT for one score of two classes"+vague)
	threshold := 0.0
	if voted(0) && voted(1) {
		refuse.Unless(slices.Equal(classes.numbers, []float64{0, 1}), "it has weights for both of two classes, whose labels are not 0 and 1"+vague)
	} else if e.least >= 0 {
		threshold = 0.5
	}
	if first {
		e.targets = 1
	}
	code, sums := c.code, c.aggregate(x, e, "SUM", base)
	score := c.Slice(sums, 1, e.targets-1, e.targets, 1)
	label := c.classify(classes, c.Concat(1, c.Broadcast(c.Scalar(threshold), score.Shape), score))
	if first && threshold > 0 && transform != "LOGISTIC" {
		sums = c.Concat(1, c.Binary(graph.Sub, c.Scalar(1), score), score)
	} else if first {
		sums = c.Concat(1, c.Neg(score), score)
	}
	if first && (transform == "SOFTMAX" || transform == "SOFTMAX_ZERO") {
		transform = "NONE"
	}
	c.result(1, c.transformed(transform, c.single32(sums, code)))
	return label
}

// aggregate combines the trees' values for each target, and adds the base values if there are any.
func (c *call) aggregate(x tensor.Tensor, e *ensemble, function string, base []float64) tensor.Tensor {
	op, known := map[string]graph.Op{"SUM": graph.Add, "AVERAGE": graph.Add, "MIN": graph.Min, "MAX": graph.Max}[function]
	refuse.Unless(known, "the aggregate_function %q is not one of SUM, AVERAGE, MIN and MAX", function)
	// A leaf with no weight for a target gets one that changes nothing.
	size := max(-e.least, e.greatest)
	neutral := map[graph.Op]float64{graph.Min: 4*size + 4, graph.Max: -4*size - 4}[op]
	values, positions := c.Forest(x, e.trees(neutral)), make([][]int, e.targets)
	for k, target := range e.targetOf {
		positions[target] = append(positions[target], k)
	}
	results, column := make([]tensor.Tensor, e.targets), []int{x.Shape[0], 1}
	for target := range results {
		result := c.Broadcast(c.Scalar(0), column)
		if len(positions[target]) > 0 {
			result = c.Take(values, c.Vector(positions[target]...), 1)
		}
		if result.Shape[1] > 1 {
			result = c.Reduce(op, result, []int{1})
		}
		if op != graph.Add && !e.alwaysVoted[target] {
			result = c.Where(c.AtLeast(c.apply(graph.Relu, -1, result), c.Scalar(2*size+2)), c.Scalar(0), result)
		} else if function == "AVERAGE" && len(e.roots) > 1 {
			result = c.Binary(graph.Div, result, c.Scalar(float64(len(e.roots))))
		}
		if len(base) > 0 {
			result = c.Binary(graph.Add, result, c.Scalar(base[target]))
		}
		results[target] = result
	}
	return c.Concat(1, results...)
}

// typedNumbers returns an attribute that is a list of floats, or else a tensor. Its numbers must fit the type of the features.
func (c *call) typedNumbers(name string) []float64 {
	values, _ := c.numbers(name)
	if wide, _ := c.numbers(name + "_as_tensor"); len(wide) > 0 {
		refuse.Unless(len(values) == 0, "it has both %q and %q", name, name+"_as_tensor")
		values = wide
	}
	for _, v := range values {
		refuse.Unless(math.IsNaN(v) || elementOf(c.code).Format.Nearest(v) == v, "attribute %q holds the float64 %v, but the input is no float64", name, v)
	}
	return values
}

func (c *call) finiteNumbers(name string) []float64 {
	values := c.typedNumbers(name)
	for _, v := range values {
		refuse.Unless(math.Abs(v) <= 0x1p1000, "attribute %q holds %v", name, v)
	}
	return values
}
