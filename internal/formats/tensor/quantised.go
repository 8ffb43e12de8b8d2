package tensor

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Levels are the integers that a quantised tensor is stored as. Its values are (Raw - Zero) * Scale.
type Levels struct {
	// Zero and Scale are laid out for the tensor as it was dequantised, and do not follow when it is moved.
	Raw, Zero, Scale Tensor
	Element          Element
	// ordered says that one positive scale gave values in float32, which therefore tell all the levels apart, in their order.
	ordered bool
}

// PerTensor reports whether all the levels have one scale.
func (l Levels) PerTensor() bool { return l.Scale.Size() == 1 && l.Zero.Size() == 1 }

// Levels returns the integers that t was dequantised from, if it has only been moved since.
func (b *Builder) Levels(t Tensor) (Levels, bool) {
	l, ok := b.levels[t.ID]
	l.Raw.Shape, l.Raw.Integer = t.Shape, true
	return l, ok
}

// Quantise returns the levels for values that have been divided by their scale. Ties go to the even side, before zero is added.
func (b *Builder) Quantise(steps, zero Tensor, e Element) Tensor {
	raw := b.Apply(graph.Func{Kind: graph.Nearest}, steps)
	raw.Integer = true
	least, most := e.Span()
	raw = b.exact(graph.Add, raw, zero)
	return b.Binary(graph.Min, b.Binary(graph.Max, raw, b.like(raw, least)), b.like(raw, most))
}

// Centred returns the levels less their zero point, as integers.
func (b *Builder) Centred(l Levels) Tensor {
	t := b.exact(graph.Sub, l.Raw, l.Zero)
	l.Scale = b.Scalar(1)
	b.levels[t.ID] = l
	return t
}

// Dequantise returns the values that levels stand for. Stored ones become weights of the type that is computed in.
func (b *Builder) Dequantise(l Levels) Tensor {
	steps, f := b.exact(graph.Sub, l.Raw, l.Zero), b.element.Format
	steps.Integer = false
	if 8*l.Element.Width >= -math.Ilogb(f.Unit()) {
		steps = b.toFloat(steps, Int64, f)
	}
	scale := b.Broadcast(l.Scale, steps.Shape)
	counts, stored := b.Constant(steps)
	scales, known := b.Constant(scale)
	var t Tensor
	if stored && known {
		t = b.Generate(steps.Shape, false, func(i int) float64 { return f.Nearest(counts[i] * scales[i]) })
	} else {
		t = b.Binary(graph.Mul, steps, scale)
	}
	l.ordered = l.PerTensor() && known && len(scales) > 0 && f == graph.Float32 && l.Element.Width <= 2 && scales[0] >= f.Least() && scales[0] < 0x1p100
	b.levels[t.ID] = l
	return t
}

// Requantises reports whether quantising values to the levels to gives back those that they came from.
func (b *Builder) Requantises(from, to Levels) bool {
	same := func(x, y Tensor) bool {
		xs, known := b.Constant(x)
		ys, _ := b.Constant(y)
		return known && slices.Equal(xs, ys)
	}
	return from.ordered && b.element.Format == graph.Float32 && from.Element.Type == to.Element.Type && same(from.Scale, to.Scale) && same(from.Zero, to.Zero)
}

// requantising counts the roundings by which an integer kernel may differ from a product of dequantised values: those of a
// weight, of the product of the scales, of the sum as a float, and of the sum times the scales.
const requantising = 4

// quantised reports whether a runtime may multiply the levels of x and y in place of their values.
func (b *Builder) quantised(x, y Tensor) bool {
	_, left := b.levels[x.ID]
	_, right := b.levels[y.ID]
	return left && right
}

// saturated allows for the integer kernels of x86 processors without VNNI in the product of x and y. They take x as unsigned
// bytes and y as signed ones, and add each two neighbouring terms in 16 bits that saturate. The error is zero unless that happens.
func (b *Builder) saturated(product, x, y Tensor) Tensor {
	left, _ := b.Levels(x)
	right, _ := b.Levels(y)
	if left.Element.Width != 1 || right.Element.Type != Int8.Type {
		return product
	}
	stack := product.Shape[:product.Rank()-2]
	d := graph.Dims{Batch: Count(stack), M: x.Shape[x.Rank()-2], K: x.Shape[x.Rank()-1], N: y.Shape[y.Rank()-1]}
	weights := b.Broadcast(right.Raw, slices.Concat(stack, []int{d.K, d.N}))
	pairs := b.riskyPairs(weights, d)
	if len(pairs.left) == 0 {
		return product
	}
	defer b.ComputeIn(b.element)
	b.ComputeIn(Element{})
	least, _ := left.Element.Span()
	unsigned := b.Broadcast(b.Binary(graph.Sub, left.Raw, b.Scalar(least)), slices.Concat(stack, []int{d.M, d.K}))
	shape := []int{len(pairs.left) / 2, 2}
	sums := b.Reduce(graph.Add, b.Binary(graph.Mul, b.gather(unsigned, shape, pairs.left, Tensor{}), b.gather(weights, shape, pairs.right, Tensor{})), []int{1})
	excess := b.Apply(graph.Func{}, b.Binary(graph.Sub, b.Apply(graph.Func{Param: -1}, sums), b.Scalar(math.MaxInt16)))
	lost := b.Reduce(graph.Add, b.gather(excess, []int{product.Size(), pairs.widest}, pairs.byResult(), b.Scalar(0)), []int{1})
	for _, scale := range []Tensor{left.Scale, right.Scale} {
		lost = b.Binary(graph.Mul, lost, b.Reduce(graph.Max, b.Apply(graph.Func{Param: -1}, scale.Reshape(-1)), []int{0}))
	}
	return b.GiveOrTake(product, lost.Reshape(product.Shape...), 1+0x1p-8) // the kernel rounds what is left
}

// pairs lists neighbouring terms of a matrix product, by the positions of their factors.
type pairs struct {
	left, right []int32
	counts      []int // for each element of the product
	widest      int
}

// riskyPairs lists the pairs whose weights are large enough to saturate.
func (b *Builder) riskyPairs(weights Tensor, d graph.Dims) (p pairs) {
	data, known := b.Constant(weights)
	p.counts = make([]int, b.spendEach(valueBytes, []int{d.Batch, d.M, d.N}))
	for i := range p.counts {
		row, column := i/d.N, i/(d.M*d.N)*d.K*d.N+i%d.N
		for k := 0; k+1 < d.K; k += 2 {
			if at := column + k*d.N; !known || math.Abs(data[at]+data[at+d.N])*math.MaxUint8 > math.MaxInt16 {
				b.spend(4)
				p.left, p.right = append(p.left, int32(row*d.K+k), int32(row*d.K+k+1)), append(p.right, int32(at), int32(at+d.N))
				p.counts[i]++
			}
		}
		p.widest = max(p.widest, p.counts[i])
	}
	b.spend(len(p.counts), p.widest)
	return p
}

// byResult numbers the pairs of each element of the product, padded to the widest.
func (p pairs) byResult() []int32 {
	index, next := slices.Repeat([]int32{outside}, len(p.counts)*p.widest), int32(0)
	for i, count := range p.counts {
		for slot := range count {
			index[i*p.widest+slot] = next
			next++
		}
	}
	return index
}
