package tensor

import (
	"cmp"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A comparison is true exactly where test >= 0. If it is negated, it is true exactly where test < 0.
type comparison struct {
	test    graph.ID
	negated bool
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// AtLeast returns x >= y. Integers are tested at half-integers, and so never sit on a tie.
func (b *Builder) AtLeast(x, y Tensor) Tensor {
	shape := Common(x.Shape, y.Shape)
	x, y = b.Broadcast(x, shape), b.Broadcast(y, shape)
	xs, xKnown := b.Constant(x)
	ys, yKnown := b.Constant(y)
	if xKnown && yKnown {
		return b.Generate(shape, true, func(i int) float64 { return truth(xs[i] >= ys[i]) })
	}
	test := x
	if !yKnown || slices.ContainsFunc(ys, func(v float64) bool { return v != 0 }) {
		test = b.exact(graph.Sub, x, y)
	}
	if x.Integer && y.Integer || b.g.Whole(x.ID) && b.g.Whole(y.ID) {
		test = b.exact(graph.Add, test, b.Scalar(0.5))
	}
	return b.mask(comparison{test: test.ID}, shape)
}

func (b *Builder) mask(c comparison, shape []int) Tensor {
	b.spendEach(2*(indexBytes+valueBytes), shape)
	id := b.g.Select(c.test, b.g.Const(truth(!c.negated)), b.g.Const(truth(c.negated)))
	return Tensor{ID: id, Shape: shape, Integer: true, origin: &c}
}

// Not negates Booleans.
func (b *Builder) Not(t Tensor) Tensor {
	if t.origin != nil {
		return b.mask(comparison{t.origin.test, !t.origin.negated}, t.Shape)
	}
	return b.Binary(graph.Sub, b.like(t, 1), t)
}

// Equal returns x == y.
func (b *Builder) Equal(x, y Tensor) Tensor {
	return b.Binary(graph.Min, b.AtLeast(x, y), b.AtLeast(y, x))
}

// Where returns then where the condition is true, and otherwise elsewhere.
func (b *Builder) Where(condition, then, otherwise Tensor) Tensor {
	shape := Common(condition.Shape, then.Shape, otherwise.Shape)
	yes, no := b.Broadcast(then, shape).ID, b.Broadcast(otherwise, shape).ID
	result := Tensor{Shape: shape, Integer: then.Integer && otherwise.Integer}
	if _, known := b.Constant(condition); known {
		holds, _ := b.Constant(b.Broadcast(condition, shape))
		b.spendOnMove(shape, yes, no)
		index := make([]int32, b.spend(shape...))
		for i, v := range holds {
			index[i] = int32(i + len(index)*int(truth(v == 0)))
		}
		result.ID = b.g.Gather(index, yes, no)
		return result
	}
	c := condition.origin
	if c == nil {
		c = &comparison{test: b.exact(graph.Sub, condition, b.Scalar(0.5)).ID}
	}
	if c.negated {
		yes, no = no, yes
	}
	b.spend(shape...)
	result.ID = b.g.Select(b.Broadcast(Tensor{ID: c.test, Shape: condition.Shape}, shape).ID, yes, no)
	return result
}

// ArgMax returns the position of the first greatest element along an axis, which stays, with size 1.
func (b *Builder) ArgMax(t Tensor, axis int) Tensor {
	moved, width, shape := b.runs(t, []int{axis}, choiceBytes)
	if _, known := b.Constant(moved); !known && (moved.Integer || b.g.Whole(moved.ID)) {
		// Whole numbers tie often, and no bound decides a tie. Less than a half off each later one keeps the winner.
		moved = b.exact(graph.Sub, moved, b.Generate([]int{width}, false, func(i int) float64 { return float64(i) / float64(2*width) }))
	}
	return Tensor{ID: b.g.ArgMax(moved.ID, width), Shape: shape, Integer: true}
}

// Greatest returns so many of the greatest elements along the last axis, in falling order, and their positions. Of equals, the
// first comes first.
func (b *Builder) Greatest(t Tensor, count int) (values, index Tensor) {
	width := t.Shape[t.Axis(-1)]
	if data, known := b.Constant(t); known {
		var best []int
		for row := range slices.Chunk(data, width) {
			order := slice.Span(0, width)
			slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(row[j], row[i]) })
			best = append(best, order[:count]...)
		}
		index = b.Vector(best...).Reshape(with(t.Shape, t.Axis(-1), count)...)
		return b.TakeElements(t, index, -1), index
	}
	tops, places, last, integer := make([]Tensor, count), make([]Tensor, count), []int{-1}, t.Integer
	b.Unroll(count)
	for k := range count {
		tops[k], places[k] = b.Reduce(graph.Max, t, last), b.ArgMax(t, -1)
		t = b.Lowered(t, b.Equal(places[k], b.Vector(slice.Span(0, width)...)), last)
	}
	values = b.Concat(-1, tops...)
	values.Integer = integer
	return values, b.Concat(-1, places...)
}

// forward turns negative positions, which count from the end of an axis of that size, into positions from its start.
func (b *Builder) forward(index Tensor, size int) Tensor {
	index.Integer = true
	if _, known := b.Constant(index); known {
		at := b.Ints(index, "index")
		return b.Generate(index.Shape, true, func(i int) float64 { return float64(wrap(at[i], size, "index")) })
	}
	index = b.within(index, float64(-size), float64(size-1)) // a runtime fails outside
	return b.Where(b.AtLeast(index, b.like(index, 0)), index, b.Binary(graph.Add, index, b.like(index, float64(size))))
}

// Take replaces an axis of t by the axes of index, which holds positions along it.
func (b *Builder) Take(t, index Tensor, axis int) Tensor {
	axis = t.Axis(axis)
	size, shape := t.Shape[axis], slices.Concat(t.Shape[:axis], index.Shape, t.Shape[axis+1:])
	index = b.forward(index, size)
	if at, known := b.Constant(index); known {
		return b.along(t, axis, len(at), func(i int) int { return int(at[i]) }, Tensor{}).Reshape(shape...)
	}
	options := b.MoveAxis(t, axis, 0)
	options = b.Broadcast(options, slices.Concat([]int{index.Size()}, options.Shape))
	return b.MoveAxis(b.pick(index, options), 0, axis).Reshape(shape...)
}

// pick returns options[i, index[i]] for each i.
func (b *Builder) pick(index, options Tensor) Tensor {
	refuse.Unless(options.Size() > 0, "an empty tensor cannot be indexed")
	b.spendEach(choiceBytes, options.Shape)
	id := b.g.Pick(index.ID, options.ID, options.Shape[1])
	return Tensor{ID: id, Shape: slices.Concat(options.Shape[:1], options.Shape[2:]), Integer: options.Integer}
}

// lines returns, for each element of index, the positions of t on the line through it along axis.
func (b *Builder) lines(t, index Tensor, axis int) []int32 {
	for a, size := range index.Shape {
		refuse.Unless(index.Rank() == t.Rank() && (a == axis || size <= t.Shape[a]), "indices of shape %v do not fit shape %v", index.Shape, t.Shape)
	}
	refuse.Unless(index.Rank() > 0, "the indices have no axes")
	steps := strides(t.Shape)
	steps = append(with(steps, axis, 0), steps[axis])
	return b.positions(slices.Concat(index.Shape, []int{t.Shape[axis]}), func(a, i int) int { return i * steps[a] })
}

// TakeElements replaces, for each element of index, its own position along axis by its value, and looks that up in t.
func (b *Builder) TakeElements(t, index Tensor, axis int) Tensor {
	axis = t.Axis(axis)
	size, lines := t.Shape[axis], b.lines(t, index, axis)
	index = b.forward(index, size)
	if at, known := b.Constant(index); known {
		chosen := make([]int32, len(at))
		for i, v := range at {
			chosen[i] = lines[i*size+int(v)]
		}
		return b.gather(t, index.Shape, chosen, Tensor{})
	}
	return b.pick(index, b.gather(t, []int{index.Size(), size}, lines, Tensor{})).Reshape(index.Shape...)
}

// Merge says how an update meets the value that it lands on. If it is nil, the update replaces it.
type Merge func(old, update Tensor) Tensor

// ScatterElements writes updates to the places that TakeElements would read.
func (b *Builder) ScatterElements(t, index, updates Tensor, axis int, merge Merge) Tensor {
	refuse.Unless(slices.Equal(index.Shape, updates.Shape), "indices of shape %v do not fit updates of shape %v", index.Shape, updates.Shape)
	axis = t.Axis(axis)
	size, lines := t.Shape[axis], b.lines(t, index, axis)
	refuse.Unless(size > 0, "an empty tensor cannot be indexed")
	starts := b.Generate(index.Shape, true, func(i int) float64 { return float64(lines[i*size]) })
	places := b.Binary(graph.Add, starts, b.Binary(graph.Mul, b.forward(index, size), b.Vector(strides(t.Shape)[axis])))
	return b.scatter(t.Reshape(t.Size(), 1), places, updates, merge).Reshape(t.Shape...)
}

// ScatterND writes updates to the slices of t that the last axis of index names.
func (b *Builder) ScatterND(t, index, updates Tensor, merge Merge) Tensor {
	last := index.Axis(-1)
	depth := index.Shape[last]
	refuse.Unless(depth >= 1 && depth <= t.Rank() && slices.Equal(updates.Shape, slices.Concat(index.Shape[:last], t.Shape[depth:])),
		"indices of shape %v and updates of shape %v do not fit shape %v", index.Shape, updates.Shape, t.Shape)
	return b.scatter(t.Reshape(Count(t.Shape[:depth]), Count(t.Shape[depth:])), b.places(index, t.Shape[:depth]), updates, merge).Reshape(t.Shape...)
}

// places turns the last axis of index, which holds a position along each axis of shape, into one row-major position.
func (b *Builder) places(index Tensor, shape []int) Tensor {
	defer b.ComputeIn(b.element)
	b.ComputeIn(Element{})
	places := b.Vector(0)
	for axis, step := range strides(shape) {
		part := b.forward(b.Slice(index, -1, axis, axis+1, 1), shape[axis])
		places = b.Binary(graph.Add, places, b.Binary(graph.Mul, part, b.Vector(step)))
	}
	return places
}

// TakeND returns the slices of t that the last axis of index names. Both begin with that many axes of batches.
func (b *Builder) TakeND(t, index Tensor, batches int) Tensor {
	last := index.Axis(-1)
	depth := batches + index.Shape[last]
	refuse.Unless(batches >= 0 && batches <= last && depth > batches && depth <= t.Rank() && slices.Equal(index.Shape[:batches], t.Shape[:batches]),
		"indices of shape %v do not fit shape %v", index.Shape, t.Shape)
	count, width := Count(t.Shape[:batches]), Count(t.Shape[depth:])
	places := b.places(index, t.Shape[batches:depth]).Reshape(count, -1, 1)
	taken := b.TakeElements(t.Reshape(count, -1, width), b.Broadcast(places, with(places.Shape, 2, width)), 1)
	return taken.Reshape(slices.Concat(index.Shape[:last], t.Shape[depth:])...)
}

// scatter writes rows of updates, in order, to the rows of the matrix t that places names.
func (b *Builder) scatter(t, places, updates Tensor, merge Merge) Tensor {
	rows, count := t.Shape[0], places.Size()
	places, updates = places.Reshape(count, 1), updates.Reshape(count, t.Shape[1])
	if at, known := b.Constant(places); known && merge == nil {
		source := b.positions([]int{rows}, func(_, i int) int { return i })
		for i, row := range at {
			source[int(row)] = int32(rows + i)
		}
		return b.along(b.Concat(0, t, updates), 0, rows, func(i int) int { return int(source[i]) }, Tensor{})
	}
	numbers := b.Generate([]int{rows, 1}, true, func(i int) float64 { return float64(i) })
	for i := range count {
		update := b.Slice(updates, 0, i, i+1, 1)
		if merge != nil {
			update = merge(t, update)
		}
		t = b.Where(b.Equal(b.Slice(places, 0, i, i+1, 1), numbers), update, t)
	}
	return t
}
