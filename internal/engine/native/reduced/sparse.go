package reduced

import "github.com/uintlab/uintlab/internal/engine/simd"

const (
	// A product skips the zeros of a matrix that has this many elements, of which at most one in sparseShare is not zero.
	sparseFrom  = 1 << 13
	sparseShare = 4
)

// compressed lists a large matrix that is mostly zeros, as a convolution or a tree of maxima makes one. It returns nil for any other.
func compressed(m simd.Matrix) *simd.Sparse {
	if m.Rows*m.Cols < sparseFrom {
		return nil
	}
	return simd.Compress(m, m.Rows*m.Cols/sparseShare)
}

// MulAdd adds the product of the layer's first b.Rows columns and b to c.
func (l *Layer) MulAdd(c, b simd.Matrix) {
	switch {
	case l.Sparse != nil && b.Rows == l.Len():
		l.Sparse.MulAdd(c, b)
	case b.Cols == 1 && b.RowStep == 1:
		for i := range l.W.Rows {
			c.Row(i)[0] += simd.Dot(b.Data[:b.Rows], l.W.Row(i))
		}
	default:
		simd.MulAdd(c, l.W.ColRange(0, b.Rows), b)
	}
}

// mulAddTransposed adds aᵀ·b' to c, where row k of b' is row pick[k] of b.
func (s *Scratch) mulAddTransposed(c, a, b simd.Matrix, pick []int32) {
	sparse := compressed(a)
	if sparse == nil {
		s.MulAddRows(c, a.T(), b, pick)
		return
	}
	for k := range a.Rows {
		columns, weights := sparse.Row(k)
		for at, i := range columns {
			simd.Axpy(c.Row(int(i)), weights[at], b.Row(int(pick[k])))
		}
	}
}
