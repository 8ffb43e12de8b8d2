package tensor

import (
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Slide says how a window moves along one spatial axis. The tensors that it
// moves over are laid out as batch, channel, and then the spatial axes.
type Slide struct {
	Taps, Stride, Dilation int
	Before, After          int  // padding
	Ceil                   bool // a last window may hang over the padding's end
}

func (s Slide) reach() int { return (s.Taps-1)*s.Dilation + 1 }

// Same returns s with SAME padding, which gives a window at every Stride-th of size positions.
// An odd cell of padding goes after, or before if lower is set.
func (s Slide) Same(size int, lower bool) Slide {
	stride := max(s.Stride, 1)
	total := max((size-1)/stride*stride+s.reach()-size, 0)
	s.Before, s.After = total/2, total-total/2
	if lower {
		s.Before, s.After = s.After, s.Before
	}
	return s
}

// stops returns the number of windows along an axis of the given size.
func (s Slide) stops(size int) int {
	overhang := 0
	if s.Ceil {
		overhang = s.Stride - 1
	}
	room := size + s.Before + s.After + overhang - s.reach()
	refuse.Unless(min(s.Taps, s.Stride, s.Dilation, size) >= 1 && min(s.Before, s.After) >= 0 &&
		max(s.Taps, s.Stride, s.Dilation, s.Before, s.After) <= MaxSize && room >= 0,
		"a window of %d, with stride %d, dilation %d and padding %d+%d, does not fit an axis of %d",
		s.Taps, s.Stride, s.Dilation, s.Before, s.After, size)
	count := room/s.Stride + 1
	if s.Ceil && (count-1)*s.Stride >= size+s.Before {
		count-- // the last window would start beyond the data
	}
	return count
}

// windows lists, window by window, the cell of one channel that each tap reads.
type windows struct {
	cells       []int32
	shape       []int // of the windows' grid
	count, taps int
	plane       int // cells in a channel
}

func (b *Builder) windows(t Tensor, slides []Slide) windows {
	refuse.Unless(t.Rank() == len(slides)+2 && t.Size() > 0, "a window of %d axes does not fit shape %v", len(slides), t.Shape)
	space := t.Shape[2:]
	w := windows{cells: []int32{0}, count: 1, taps: 1, plane: Count(space)}
	for axis, s := range slides {
		stops := s.stops(space[axis])
		cells := make([]int32, 0, b.spend(w.count, stops, w.taps, s.Taps))
		for window := range w.count * stops {
			for tap := range w.taps * s.Taps {
				cell, at := w.cells[window/stops*w.taps+tap/s.Taps], window%stops*s.Stride+tap%s.Taps*s.Dilation-s.Before
				if cell == outside || at < 0 || at >= space[axis] {
					cells = append(cells, outside)
				} else {
					cells = append(cells, cell*int32(space[axis])+int32(at))
				}
			}
		}
		w = windows{cells, append(w.shape, stops), w.count * stops, w.taps * s.Taps, w.plane}
	}
	return w
}

// patches returns t by batch, channel, window and tap, with zeros for the padding.
func (b *Builder) patches(t Tensor, w windows) Tensor {
	sizes := []int{t.Shape[0], t.Shape[1], w.count, w.taps}
	index := b.positions([]int{sizes[0] * sizes[1], len(w.cells)}, func(axis, i int) int {
		if axis == 0 {
			return i * w.plane
		}
		return int(w.cells[i])
	})
	return b.gather(t, sizes, index, b.like(t, 0))
}

// live drops the taps that only ever read padding, and lists the others.
func (w windows) live() (windows, []int) {
	used := make([]bool, w.taps)
	for i, cell := range w.cells {
		used[i%w.taps] = used[i%w.taps] || cell != outside
	}
	taps := slices.DeleteFunc(slice.Span(0, w.taps), func(tap int) bool { return !used[tap] })
	var cells []int32
	for i, cell := range w.cells {
		if used[i%w.taps] {
			cells = append(cells, cell)
		}
	}
	w.cells, w.taps = cells, len(taps)
	return w, taps
}

// Conv convolves t with a kernel laid out as channel within the group, spatial
// axes, and filter. The bias may be nil.
func (b *Builder) Conv(t, kernel Tensor, bias *Tensor, groups int, slides []Slide) Tensor {
	w := b.windows(t, slides)
	filters := kernel.Shape[kernel.Axis(-1)]
	refuse.Unless(groups >= 1 && groups <= filters && filters%groups == 0 && kernel.Shape[0]*groups == t.Shape[1],
		"%d filters over %d channels, in %d groups, do not fit shape %v", filters, kernel.Shape[0], groups, t.Shape)
	kernel = kernel.Reshape(kernel.Shape[0], w.taps, filters)
	quantised := b.quantised(t, kernel)
	if fewer, taps := w.live(); len(taps) < w.taps && len(taps) > 0 && !quantised {
		w, kernel = fewer, b.Take(kernel, b.Vector(taps...), 1)
	}
	rows, depth := t.Shape[0]*w.count, kernel.Shape[0]*w.taps
	patches := b.MoveAxis(b.patches(t, w), 2, 1).Reshape(rows, groups, depth)
	if quantised { // which terms are neighbours matters there, and an integer kernel has its channels last
		patches = b.MoveAxis(patches.Reshape(rows, groups, -1, w.taps), 2, 3).Reshape(rows, groups, depth)
		kernel = b.swapFront(kernel)
	}
	sums := b.MatMul(b.MoveAxis(patches, 1, 0), b.swapFront(kernel.Reshape(depth, groups, filters/groups)))
	sums = b.swapFront(sums).Reshape(t.Shape[0], w.count, filters)
	if bias != nil {
		sums = b.Binary(graph.Add, sums, bias.Reshape(filters))
	}
	return b.MoveAxis(sums, 2, 1).Reshape(slices.Concat([]int{t.Shape[0], filters}, w.shape)...)
}

// swapFront exchanges the first two of three axes, at no cost if one has size 1.
func (b *Builder) swapFront(t Tensor) Tensor {
	if t.Shape[0] == 1 || t.Shape[1] == 1 {
		return t.Reshape(t.Shape[1], t.Shape[0], t.Shape[2])
	}
	return b.MoveAxis(t, 1, 0)
}

// MaxPool takes the greatest element of each window. A tap in the padding reads
// another cell of its window instead, which leaves the maximum as it is.
func (b *Builder) MaxPool(t Tensor, slides []Slide) Tensor {
	w := b.windows(t, slides)
	for cells := range slices.Chunk(w.cells, w.taps) {
		inside := slices.Max(cells)
		refuse.Unless(inside != outside, "a window lies wholly in the padding")
		for i, cell := range cells {
			if cell == outside {
				cells[i] = inside
			}
		}
	}
	pool := func(t Tensor) Tensor {
		return b.Reduce(graph.Max, b.patches(t, w), []int{3}).Reshape(slices.Concat(t.Shape[:2], w.shape)...)
	}
	if l, ok := b.Levels(t); ok && l.ordered && b.element.Format == graph.Float32 {
		l.Raw = pool(l.Raw)
		return b.Dequantise(l)
	}
	return pool(t)
}

// AveragePool averages each window, over its padding too if countPadding is set.
func (b *Builder) AveragePool(t Tensor, slides []Slide, countPadding bool) Tensor {
	w := b.windows(t, slides)
	steps := strides(w.shape)
	counts := b.Generate(w.shape, false, func(window int) float64 {
		count := 1
		for axis, s := range slides {
			count *= s.counted(window/steps[axis]%w.shape[axis], t.Shape[2+axis], countPadding)
		}
		refuse.Unless(count > 0, "a window lies wholly in the padding")
		return float64(count)
	})
	sums := b.Reduce(graph.Add, b.patches(t, w), []int{3})
	return b.Binary(graph.Div, sums.Reshape(slices.Concat(t.Shape[:2], w.shape)...), counts)
}

// counted returns how many taps of the window at a stop count towards its average.
func (s Slide) counted(stop, size int, countPadding bool) int {
	count := 0
	for tap := range s.Taps {
		at := stop*s.Stride + tap*s.Dilation - s.Before
		if at >= 0 && at < size || countPadding && at < size+s.After {
			count++
		}
	}
	return count
}
