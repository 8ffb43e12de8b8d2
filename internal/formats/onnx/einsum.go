package onnx

import (
	"slices"
	"strings"
	"unicode"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A term is a tensor with a label for each axis. The axes of an ellipsis are numbered from the back: -1, -2 and so on.
type term struct {
	tensor.Tensor
	labels []rune
}

func labelsOf(text string, spanned int) []rune {
	before, after, dotted := strings.Cut(text, "...")
	refuse.Unless(!strings.ContainsFunc(before+after, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) &&
		spanned >= 0, "%q does not name the axes of its tensor", text)
	labels := []rune(before)
	for axis := -spanned; dotted && axis < 0; axis++ {
		labels = append(labels, rune(axis))
	}
	return append(labels, []rune(after)...)
}

// einsum contracts its operands from left to right, as runtimes do.
func einsum(c *call) tensor.Tensor {
	equation := strings.ReplaceAll(c.text("equation", ""), " ", "")
	left, right, explicit := strings.Cut(equation, "->")
	texts, operands := strings.Split(left, ","), c.all()
	refuse.Unless(len(texts) == len(operands), "the equation %q does not fit %d inputs", equation, len(operands))
	terms, spanned := make([]term, len(texts)), 0
	for i, text := range texts {
		more := operands[i].Rank() - len(strings.Replace(text, "...", "", 1))
		terms[i], spanned = term{operands[i], labelsOf(text, more)}, max(spanned, more)
		refuse.Unless(len(terms[i].labels) == terms[i].Rank(), "%q does not name the axes of shape %v", text, terms[i].Shape)
	}
	if !explicit {
		once := slices.DeleteFunc([]rune(left), func(r rune) bool { return !unicode.IsLetter(r) || strings.Count(left, string(r)) > 1 })
		right = "..." + string(slices.Sorted(slices.Values(once)))
	}
	wanted, total := labelsOf(right, spanned), c.diagonals(terms[0])
	for i := 1; i < len(terms); i++ {
		later := slices.Concat(append(slice.Map(terms[i+1:], func(t term) []rune { return t.labels }), wanted)...)
		total = c.contract(total, c.diagonals(terms[i]), later)
	}
	total = c.summed(total, wanted)
	refuse.Unless(len(total.labels) == len(wanted), "the result of %q has an axis twice, or one that no input has", equation)
	return c.arranged(total, wanted)
}

// diagonals leaves one axis for each label.
func (c *call) diagonals(t term) term {
	for last, label := range t.labels {
		if first := slices.Index(t.labels, label); first < last {
			n := t.Shape[first]
			refuse.Unless(t.Shape[last] == n, "shape %v has no diagonal", t.Shape)
			moved := c.MoveAxis(c.MoveAxis(t.Tensor, last, -1), first, -1)
			flat := moved.Reshape(append(slices.Clone(moved.Shape[:t.Rank()-2]), n*n)...)
			return c.diagonals(term{c.Slice(flat, -1, 0, n*n, n+1), slices.Concat(t.labels[:first], t.labels[first+1:last], t.labels[last+1:], []rune{label})})
		}
	}
	return t
}

// among returns the labels that are, or are not, in a list.
func among(labels, list []rune, wanted bool) []rune {
	return slices.DeleteFunc(slices.Clone(labels), func(r rune) bool { return slices.Contains(list, r) != wanted })
}

func (t term) axes(labels []rune) []int {
	return slice.Map(labels, func(r rune) int { return slices.Index(t.labels, r) })
}

func (t term) sizes(labels []rune) []int { return slice.Pick(t.Shape, t.axes(labels)) }

func (c *call) arranged(t term, labels ...[]rune) tensor.Tensor {
	return c.Transpose(t.Tensor, t.axes(slices.Concat(labels...))...)
}

// summed adds up the axes that are not kept.
func (c *call) summed(t term, kept []rune) term {
	axes := t.axes(among(t.labels, kept, false))
	if len(axes) == 0 {
		return t
	}
	return term{c.Reduce(graph.Add, t.Tensor, axes).Squeeze(axes...), among(t.labels, kept, true)}
}

// contract multiplies two terms, and sums over the labels that are not kept.
func (c *call) contract(x, y term, kept []rune) term {
	x, y = c.summed(x, slices.Concat(y.labels, kept)), c.summed(y, slices.Concat(x.labels, kept))
	shared, rows, columns := among(x.labels, y.labels, true), among(x.labels, y.labels, false), among(y.labels, x.labels, false)
	stack, inner := among(shared, kept, true), among(shared, kept, false)
	stackSizes, innerSizes := tensor.Common(x.sizes(stack), y.sizes(stack)), tensor.Common(x.sizes(inner), y.sizes(inner))
	left := c.Broadcast(c.arranged(x, stack, rows, inner), slices.Concat(stackSizes, x.sizes(rows), innerSizes))
	right := c.Broadcast(c.arranged(y, stack, inner, columns), slices.Concat(stackSizes, innerSizes, y.sizes(columns)))
	count, depth := tensor.Count(stackSizes), tensor.Count(innerSizes)
	product := c.MatMul(left.Reshape(count, -1, depth), right.Reshape(count, depth, -1))
	return term{product.Reshape(slices.Concat(stackSizes, x.sizes(rows), y.sizes(columns))...), slices.Concat(stack, rows, columns)}
}
