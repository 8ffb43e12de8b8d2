package tensor

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// A masked tensor is -inf where its mask is true, and otherwise has finite values. No engine can compute with its own node,
// so it is not Finite, and an operator that takes it works on those two parts.
type masked struct{ values, mask Tensor }

// Mask returns values, with -inf where the mask is true.
func (b *Builder) Mask(values, mask Tensor) Tensor {
	if b.never(mask) {
		return b.Broadcast(values, Common(values.Shape, mask.Shape))
	}
	t := b.Where(mask, b.Scalar(math.Inf(-1)), values)
	if _, known := b.Constant(t); !known {
		b.masks[t.ID] = masked{b.Broadcast(values, t.Shape), b.Broadcast(mask, t.Shape)}
	}
	return t
}

// Unmask undoes Mask. It reports false if t holds NaN or +inf.
func (b *Builder) Unmask(t Tensor) (values, mask Tensor, ok bool) {
	if m, ok := b.masks[t.ID]; ok {
		return Tensor{ID: m.values.ID, Shape: t.Shape}, Tensor{ID: m.mask.ID, Shape: t.Shape, Integer: true}, true
	} else if b.Finite(t) {
		return t, b.Vector(0).Reshape(), true
	}
	data, _ := b.Constant(t)
	mask = b.Test(t.Shape, func(i int) bool { return math.IsInf(data[i], -1) })
	values = b.Where(mask, b.Scalar(0), t)
	return values, mask, b.Finite(values)
}

func (b *Builder) never(mask Tensor) bool {
	data, known := b.Constant(mask)
	return known && !slices.Contains(data, 1)
}

// Never returns false wherever t is defined.
func (b *Builder) Never(t Tensor) Tensor {
	t = b.exact(graph.Mul, t, b.Scalar(0))
	t.Integer = true
	return t
}

// Either returns x or y, for Booleans. It adds nothing to the graph for one that is never true.
func (b *Builder) Either(x, y Tensor) Tensor {
	for _, pair := range [][2]Tensor{{x, y}, {y, x}} {
		if b.never(pair[0]) {
			return b.Broadcast(pair[1], Common(x.Shape, y.Shape))
		}
	}
	return b.Binary(graph.Max, x, y)
}

// Lowered stands in for -inf by a number below all the values along the axes, which ranks the same.
func (b *Builder) Lowered(values, mask Tensor, axes []int) Tensor {
	least := b.Reduce(graph.Min, values, axes)
	return b.Where(mask, b.exact(graph.Sub, least, b.Scalar(1)), values)
}

// exponentials returns exp(value - top), which cannot overflow, and zero under the mask. Top is the greatest value along the axes.
func (b *Builder) exponentials(values, mask Tensor, axes []int) (powers, top Tensor) {
	if b.never(mask) {
		top = b.Reduce(graph.Max, values, axes)
		return b.Apply(graph.Func{Kind: graph.Exp}, b.Binary(graph.Sub, values, top)), top
	}
	powers, top = b.exponentials(b.Lowered(values, mask, axes), b.Vector(0), axes)
	return b.Where(mask, b.Scalar(0), powers), top
}

// LogSumExp returns the logarithm of the sum of exp(value) along the axes, as the greatest value and the rest. It is undefined
// where all are masked.
func (b *Builder) LogSumExp(values, mask Tensor, axes []int) (top, rest Tensor) {
	powers, top := b.exponentials(values, mask, axes)
	total := b.Reduce(graph.Add, powers, axes)
	if b.never(mask) { // one power is 1, so this changes nothing, but it keeps every bound inside the logarithm's domain
		total = b.Binary(graph.Max, total, b.Scalar(0.5))
	}
	return top, b.Apply(graph.Func{Kind: graph.Log}, total)
}

// MaskedSoftmax normalises along an axis, with zeros under the mask. It is undefined where a whole run is masked.
func (b *Builder) MaskedSoftmax(values, mask Tensor, axis int) Tensor {
	if _, known := b.Constant(mask); known {
		return b.softmaxOfOpen(values, mask, axis)
	}
	powers, _ := b.exponentials(values, mask, []int{axis})
	return b.Binary(graph.Div, powers, b.Reduce(graph.Add, powers, []int{axis}))
}

// softmaxOfOpen leaves out what a stored mask covers. Runs with equally many open elements share one softmax.
func (b *Builder) softmaxOfOpen(values, mask Tensor, axis int) Tensor {
	moved, width, _ := b.runs(values, []int{axis}, choiceBytes)
	covered, _ := b.Constant(b.MoveAxis(b.Broadcast(mask, values.Shape), axis, -1))
	byCount := make([][]int32, width+1)
	for first := 0; first < len(covered); first += width {
		var open []int32
		for i := first; i < first+width; i++ {
			if covered[i] == 0 {
				open = append(open, int32(i))
			}
		}
		refuse.Unless(open != nil, "a whole row is -inf, so its softmax is NaN")
		byCount[len(open)] = append(byCount[len(open)], open...)
	}
	parts, index, next := []graph.ID{b.g.Const(0)}, make([]int32, len(covered)), int32(1)
	for count, open := range byCount {
		for _, i := range open {
			index[i] = next
			next++
		}
		if open != nil {
			parts = append(parts, b.Softmax(b.gather(moved, []int{len(open) / count, count}, open, Tensor{}), 1).ID)
		}
	}
	return b.MoveAxis(Tensor{ID: b.g.Gather(index, parts...), Shape: moved.Shape}, -1, axis)
}
