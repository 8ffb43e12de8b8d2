package tensor

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// Binary applies Add, Sub, Mul, Div, Max or Min, with broadcasting.
// The quotient of integers is rounded towards zero.
func (b *Builder) Binary(op graph.Op, x, y Tensor) Tensor {
	shape, integer := Common(x.Shape, y.Shape), x.Integer && y.Integer
	x, y = b.Broadcast(x, shape), b.Broadcast(y, shape)
	xs, xKnown := b.Constant(x)
	ys, yKnown := b.Constant(y)
	if integer && xKnown && yKnown {
		return b.Generate(shape, true, func(i int) float64 { return foldIntegers(op, xs[i], ys[i]) })
	}
	b.spend(shape...)
	result := Tensor{ID: b.g.Binary(op, x.ID, y.ID), Shape: shape}
	if integer && op == graph.Div {
		return b.truncate(result)
	}
	b.round(result.ID, integer, 0)
	result.Integer = integer
	return result
}

func foldIntegers(op graph.Op, x, y float64) float64 {
	var result float64
	switch op { //nolint:exhaustive // every other operation is refused
	case graph.Max:
		return max(x, y)
	case graph.Min:
		return min(x, y)
	case graph.Add:
		result = x + y
	case graph.Sub:
		result = x - y
	case graph.Mul:
		result = x * y
	case graph.Div:
		refuse.Unless(y != 0, "an integer is divided by zero")
		result = (x - math.Mod(x, y)) / y
	default:
		refuse.Now("the operation %v is not supported on integers", op)
	}
	if max(math.Abs(x), math.Abs(y), math.Abs(result)) >= 1<<53 {
		refuse.Now("integer arithmetic on %v and %v leaves the exact range of 2^53", x, y)
	}
	return result
}

// Apply applies f to each element.
func (b *Builder) Apply(f graph.Func, t Tensor) Tensor {
	if f.Kind.Stairs() {
		return b.rounded(t, func(t Tensor) Tensor { return b.stairs(f.Kind, t) })
	}
	b.spend(t.Shape...)
	defer b.round(b.g.Next(), t.Integer, 0)
	return Tensor{ID: b.g.Apply(f, t.ID), Shape: t.Shape, Integer: t.Integer && f.Kind == graph.Relu}
}

func (b *Builder) floor(t Tensor) Tensor { return b.stairs(graph.Floor, t) }

func (b *Builder) stairs(kind graph.Kind, t Tensor) Tensor {
	if data, known := b.Constant(t); known {
		return b.Generate(t.Shape, t.Integer, func(i int) float64 { return kind.Traits().Value(data[i], 0) })
	}
	b.spend(t.Shape...)
	return Tensor{ID: b.g.Apply(graph.Func{Kind: kind}, t.ID), Shape: t.Shape}
}

// rounded applies a way of rounding to whole numbers, and clips only afterwards. That is the same
// function, but a clipped value rests on its limit, where no bound could tell on which side of the jump it is.
func (b *Builder) rounded(t Tensor, round func(Tensor) Tensor) Tensor {
	if b.g.Whole(t.ID) {
		return t
	}
	op, inner, limit, clipped := b.g.Clipped(t.ID)
	if !clipped {
		return round(t)
	}
	return b.Binary(op, b.rounded(Tensor{ID: inner, Shape: t.Shape}, round), round(Tensor{ID: limit, Shape: t.Shape}))
}

// Neg returns -t.
func (b *Builder) Neg(t Tensor) Tensor {
	if data, known := b.Constant(t); known {
		return b.Generate(t.Shape, t.Integer, func(i int) float64 { return -data[i] })
	}
	return b.Binary(graph.Mul, t, b.like(t, -1))
}

// like returns a scalar of t's type.
func (b *Builder) like(t Tensor, v float64) Tensor {
	return Tensor{ID: b.g.Const(v), Integer: t.Integer}
}

// Scale returns factor*t.
func (b *Builder) Scale(t Tensor, factor float64) Tensor {
	if factor == 1 {
		return t
	}
	return b.Binary(graph.Mul, t, b.Scalar(factor))
}

// Ceil rounds up.
func (b *Builder) Ceil(t Tensor) Tensor {
	return b.rounded(t, func(t Tensor) Tensor { return b.Neg(b.floor(b.Neg(t))) })
}

// Mod returns the remainder of x/y, with the sign of y. It is exact but for the last step.
func (b *Builder) Mod(x, y Tensor) Tensor {
	return b.Binary(graph.Sub, x, b.exact(graph.Mul, b.floorOfQuotient(x, y), y))
}

// Remainder returns the remainder of x/y, with the sign of x. No runtime rounds it.
func (b *Builder) Remainder(x, y Tensor) Tensor {
	defer b.ComputeIn(b.element)
	b.ComputeIn(Element{})
	size := b.Mod(b.magnitude(x), b.magnitude(y))
	return b.Where(b.AtLeast(x, b.like(x, 0)), size, b.Neg(size))
}

func (b *Builder) magnitude(t Tensor) Tensor {
	if data, known := b.Constant(t); known {
		return b.Generate(t.Shape, t.Integer, func(i int) float64 { return math.Abs(data[i]) })
	}
	return b.Apply(graph.Func{Kind: graph.Relu, Param: -1}, t)
}

func (b *Builder) floorOfQuotient(x, y Tensor) Tensor {
	integer, shape := x.Integer && y.Integer, Common(x.Shape, y.Shape)
	xs, xKnown := b.Constant(b.Broadcast(x, shape))
	ys, yKnown := b.Constant(b.Broadcast(y, shape))
	if integer && xKnown && yKnown {
		return b.Generate(shape, true, func(i int) float64 {
			return foldIntegers(graph.Div, xs[i], ys[i]) - truth(math.Mod(xs[i], ys[i])*ys[i] < 0)
		})
	}
	if integer { // shifting by a half keeps whole numbers away from the jumps of floor
		x = b.exact(graph.Add, x, b.Where(b.AtLeast(y, b.like(y, 0)), b.Scalar(0.5), b.Scalar(-0.5)))
	}
	quotient := b.floor(b.exact(graph.Div, x, y))
	quotient.Integer = integer
	return quotient
}

// Pow raises x to y. An exponent that varies needs x > 0.
func (b *Builder) Pow(x, y Tensor) Tensor {
	shape := Common(x.Shape, y.Shape)
	x = b.Broadcast(x, shape)
	exponents, known := b.Constant(b.Broadcast(y, shape))
	refuse.Unless(!x.Integer || known && !slices.ContainsFunc(exponents, func(p float64) bool { return p < 0 || p != math.Floor(p) }),
		"an integer can only be raised to a constant whole power")
	if !known {
		return b.Apply(graph.Func{Kind: graph.Exp}, b.Binary(graph.Mul, y, b.Apply(graph.Func{Kind: graph.Log}, x)))
	}
	// Each exponent is applied to just its own elements, which keeps the others out of its domain.
	defer b.round(b.g.Next(), x.Integer, 0)
	size := b.spendEach(foldBytes, shape)
	members := map[float64][]int32{}
	for i, p := range exponents {
		members[p] = append(members[p], int32(i))
	}
	var parts []graph.ID
	index, next := make([]int32, size), int32(0)
	for first, p := range exponents {
		if members[p][0] != int32(first) {
			continue
		}
		for _, i := range members[p] {
			index[i] = next
			next++
		}
		parts = append(parts, b.g.Apply(graph.Func{Kind: graph.Pow, Param: p}, b.g.Gather(members[p], x.ID)))
	}
	return Tensor{ID: b.g.Gather(index, parts...), Shape: shape, Integer: x.Integer}
}

// MatMul multiplies stacks of matrices as NumPy does.
func (b *Builder) MatMul(x, y Tensor) Tensor {
	switch {
	case x.Rank() == 0 || y.Rank() == 0:
		refuse.Now("shapes %v and %v cannot be multiplied as matrices", x.Shape, y.Shape)
	case y.Rank() == 1:
		return b.MatMul(x, y.Unsqueeze(1)).Squeeze(-1)
	case x.Rank() == 1:
		return b.MatMul(x.Unsqueeze(0), y).Squeeze(-2)
	case x.Shape[x.Rank()-1] != y.Shape[y.Rank()-2] || x.Size() == 0 || y.Size() == 0:
		refuse.Now("shapes %v and %v cannot be multiplied as matrices", x.Shape, y.Shape)
	case b.quantised(x, y):
		return b.saturated(b.product(x, y, requantising), x, y)
	}
	return b.product(x, y, 0)
}

// product multiplies stacks of matrices that fit, with extra roundings of each term.
func (b *Builder) product(x, y Tensor, extra int) Tensor {
	xStack, yStack := x.Shape[:x.Rank()-2], y.Shape[:y.Rank()-2]
	m, k, n := x.Shape[x.Rank()-2], x.Shape[x.Rank()-1], y.Shape[y.Rank()-1]
	stack := Common(xStack, yStack)
	shape := slices.Concat(stack, []int{m, n})
	d := graph.Dims{Batch: 1, M: Count(stack) * m, K: k, N: n}
	if Count(yStack) > 1 {
		if _, known := b.Constant(x); known && Count(xStack) == 1 {
			// One constant matrix serves the whole stack, so it belongs on the right.
			return b.MoveAxis(b.product(b.MoveAxis(y, -1, -2), b.MoveAxis(x, -1, -2), extra), -1, -2)
		}
		d.Batch, d.M = Count(stack), m
		x, y = b.Broadcast(x, slices.Concat(stack, []int{m, k})), b.Broadcast(y, slices.Concat(stack, []int{k, n}))
	}
	b.spend(shape...)
	defer b.round(b.g.Next(), x.Integer && y.Integer, extra)
	return Tensor{ID: b.g.MatMul(x.ID, y.ID, d), Shape: shape, Integer: x.Integer && y.Integer}
}

// runs moves the given axes of t to the back, for work that takes so many bytes an element.
// It returns the number of elements that they span, and the shape in which they have size 1.
func (b *Builder) runs(t Tensor, axes []int, bytes int) (moved Tensor, width int, rest []int) {
	var front, back []int
	width, rest = 1, slices.Clone(t.Shape)
	for axis, listed := range marks(axes, t.Rank()) {
		if listed {
			back, width, rest[axis] = append(back, axis), width*t.Shape[axis], 1
		} else {
			front = append(front, axis)
		}
	}
	refuse.Unless(width > 0, "an empty axis of shape %v cannot be reduced", t.Shape)
	b.spendEach(bytes, t.Shape)
	return b.Transpose(t, append(front, back...)...), width, rest
}

// Reduce combines the elements along axes by Add, Mul, Max or Min. The axes stay, with size 1.
func (b *Builder) Reduce(op graph.Op, t Tensor, axes []int) Tensor {
	bytes := foldBytes
	if op == graph.Add {
		bytes = indexBytes
	}
	moved, width, shape := b.runs(t, axes, bytes)
	if data, known := b.Constant(moved); known && t.Integer {
		return b.Generate(shape, true, func(i int) float64 {
			total := data[i*width]
			for _, v := range data[i*width+1 : (i+1)*width] {
				total = foldIntegers(op, total, v)
			}
			return total
		})
	}
	extra := 0
	if op == graph.Mul {
		extra = 1 // a runtime may multiply in another order
	}
	defer b.round(b.g.Next(), t.Integer, extra)
	return Tensor{ID: b.g.Fold(op, moved.ID, width), Shape: shape, Integer: t.Integer}
}

// Mean averages along axes, which stay, with size 1.
func (b *Builder) Mean(t Tensor, axes []int) Tensor {
	total := b.Reduce(graph.Add, t, axes)
	return b.Binary(graph.Div, total, b.like(t, float64(t.Size()/max(total.Size(), 1))))
}

// Softmax normalises along an axis.
func (b *Builder) Softmax(t Tensor, axis int) Tensor {
	moved, width, _ := b.runs(t, []int{axis}, indexBytes)
	defer b.round(b.g.Next(), false, 0)
	return b.MoveAxis(Tensor{ID: b.g.Softmax(moved.ID, width), Shape: moved.Shape}, -1, axis)
}
