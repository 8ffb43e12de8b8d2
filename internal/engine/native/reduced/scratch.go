package reduced

import (
	"unsafe"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Pool hands out zeroed slices that are all freed together. Its zero value is ready. Like NewForms, it panics through
// resource.NeedMemory when there is no room, for resource.CatchOutOfMemory to recover.
type Pool[T any] struct {
	slab []T
	used int
}

// Take returns n zeros, which are valid until Reset.
func (p *Pool[T]) Take(n int) []T {
	recycled := p.used+n <= len(p.slab)
	taken := p.Blank(n)
	if recycled {
		clear(taken)
	}
	return taken
}

// Blank is Take for a caller that sets every element: they hold whatever was there before.
func (p *Pool[T]) Blank(n int) []T {
	if p.used+n > len(p.slab) {
		p.grow(n)
		return p.slab[:n:n]
	}
	taken := p.slab[p.used : p.used+n : p.used+n]
	p.used += n
	return taken
}

// grow starts a new slab with n elements in use. It has room to spare if memory does.
func (p *Pool[T]) grow(n int) {
	size, each := max(2*len(p.slab), 2*n, 256), int(unsafe.Sizeof(*new(T)))
	p.slab = nil
	if !resource.MemoryFits(2 * size * each) {
		size = max(n, 1<<16)
		resource.NeedMemory(size * each)
	}
	p.slab, p.used = make([]T, size), n
}

// Mark returns a state for Release.
func (p *Pool[T]) Mark() int { return p.used }

// Release takes back what was handed out since the mark. If the slab has grown since, what is older is not in it.
func (p *Pool[T]) Release(mark int) { p.used = min(mark, p.used) }

// Reset takes back everything that was handed out.
func (p *Pool[T]) Reset() { p.used = 0 }

// Scratch is one worker's temporary memory. What is computed in it lasts until Reset.
type Scratch struct {
	Floats   Pool[float64]
	Indices  Pool[int32]
	Neurons  Pool[Neuron]
	outcomes Pool[Outcome]
	fates    Pool[fate]
	// weights serves one back-substitution at a time.
	weights Pool[float64]
	// Stop, if set, is polled in long computations, which give up once it is true. It must stay true.
	Stop func() bool
}

// Reset takes back everything that was computed in s.
func (s *Scratch) Reset() {
	s.Floats.Reset()
	s.Indices.Reset()
	s.Neurons.Reset()
	s.outcomes.Reset()
	s.fates.Reset()
}

// Stopped reports whether the work should be given up.
func (s *Scratch) Stopped() bool { return s.Stop != nil && s.Stop() }

// MulAddRows is simd.MulAddRows for products that may take seconds. If s is stopped, c is left unfinished.
func (s *Scratch) MulAddRows(c, a, b simd.Matrix, pick []int32) {
	const productsBetweenPolls = 1 << 28
	band := max(productsBetweenPolls/(a.Cols*c.Cols+1), 96)
	for from := 0; from < c.Rows && (from == 0 || !s.Stopped()); from += band {
		to := min(from+band, c.Rows)
		simd.MulAddRows(c.RowRange(from, to), a.RowRange(from, to), b, pick)
	}
}

// Matrix returns a matrix of zeros.
func (s *Scratch) Matrix(rows, cols int) simd.Matrix {
	return simd.Dense(s.Floats.Take(rows*cols), rows, cols)
}

// Forms returns count zero forms over the given number of variables.
func (s *Scratch) Forms(vars, count int) Forms {
	return carve(s.Floats.Take((vars+2)*count), vars, count)
}

// NewForms is like Scratch.Forms, for forms that must last.
func NewForms(vars, count int) Forms {
	resource.NeedMemory(8 * (vars + 2) * count)
	return carve(make([]float64, (vars+2)*count), vars, count)
}

func carve(data []float64, vars, count int) Forms {
	return Forms{W: simd.Dense(data[2*count:], vars, count), Bias: data[:count], Err: data[count : 2*count]}
}

// Ascending fills index with 0, 1, 2 and so on, and returns it.
func Ascending(index []int32) []int32 {
	for i := range index {
		index[i] = int32(i)
	}
	return index
}

// Row views a vector as a matrix of one row.
func Row(v []float64) simd.Matrix { return simd.Dense(v, 1, len(v)) }

// Pick returns a lasting copy of the given forms.
func (f Forms) Pick(columns []int32) Forms {
	picked := NewForms(f.W.Rows, len(columns))
	// Usually only a few columns are left out, so the runs between them are copied whole.
	ends := make([]int, 0, 64)
	for j, column := range columns {
		if j+1 == len(columns) || columns[j+1] != column+1 {
			ends = append(ends, j+1)
		}
	}
	for i := range f.W.Rows {
		from, to := f.W.Row(i), picked.W.Row(i)
		if 6*len(ends) > len(columns) {
			for j, column := range columns {
				to[j] = from[column]
			}
			continue
		}
		start := 0
		for _, end := range ends {
			copy(to[start:end], from[columns[start]:])
			start = end
		}
	}
	for j, column := range columns {
		picked.Bias[j], picked.Err[j] = f.Bias[column], f.Err[column]
	}
	return picked
}
