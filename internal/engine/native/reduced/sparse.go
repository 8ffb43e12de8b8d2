package reduced

import "github.com/uintlab/uintlab/internal/engine/simd"

const (
	// A product skips the zeros of a matrix that has this many elements, of which at most one in sparseShare is not zero.
	sparseFrom  = 1 << 13
	sparseShare = 8
)

// An entry is an element of a matrix that is not zero.
type entry struct {
	row, column int32
	weight      float64
}

// entriesOf lists a large matrix that is mostly zeros, as a convolution or a tree of maxima makes one. It returns nil for any other.
func entriesOf(m simd.Matrix) []entry {
	if m.Rows*m.Cols < sparseFrom {
		return nil
	}
	count, most := 0, m.Rows*m.Cols/sparseShare
	for i := 0; i < m.Rows && count <= most; i++ {
		for _, weight := range m.Row(i) {
			if weight != 0 {
				count++
			}
		}
	}
	if count > most {
		return nil
	}
	entries := make([]entry, 0, count)
	for i := range m.Rows {
		for j, weight := range m.Row(i) {
			if weight != 0 {
				entries = append(entries, entry{int32(i), int32(j), weight})
			}
		}
	}
	return entries
}

// mulAdd adds the product of the layer's first b.Rows columns and b to c.
func (l *Layer) mulAdd(c, b simd.Matrix) {
	if l.entries == nil {
		simd.MulAdd(c, l.W.ColRange(0, b.Rows), b)
		return
	}
	used := make([]bool, l.Len())
	for k := range b.Rows {
		used[k] = !allZero(b.Row(k))
	}
	for _, e := range l.entries {
		if used[e.column] {
			simd.Axpy(c.Row(int(e.row)), e.weight, b.Row(int(e.column)))
		}
	}
}

// mulAddTransposed adds aᵀ·b' to c, where row k of b' is row pick[k] of b.
func (s *Scratch) mulAddTransposed(c, a, b simd.Matrix, pick []int32) {
	entries := entriesOf(a)
	if entries == nil {
		s.MulAddRows(c, a.T(), b, pick)
	}
	for _, e := range entries {
		simd.Axpy(c.Row(int(e.column)), e.weight, b.Row(int(pick[e.row])))
	}
}
