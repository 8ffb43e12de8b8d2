// Package simd holds the engine's dense kernels: assembly for AVX2 with FMA and
// for NEON, and a plain Go twin of each for other processors.
//
// A kernel may add its terms in any order, fused or not. Callers rely only on
// the usual bound: a sum of n products errs by at most n roundings of the sum
// of their magnitudes.
package simd

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg simd
//go:generate sh -c "go run -C gen ./neon > kernels_arm64.s"

// Matrix is a view of numbers: element (i, j) is Data[i*RowStep+j*ColStep].
type Matrix struct {
	Data             []float64
	Rows, Cols       int
	RowStep, ColStep int
}

// Dense views data as a row-major matrix.
func Dense(data []float64, rows, cols int) Matrix {
	return Matrix{data[:rows*cols], rows, cols, cols, 1}
}

// Zeros allocates a row-major matrix.
func Zeros(rows, cols int) Matrix { return Dense(make([]float64, rows*cols), rows, cols) }

// T views the transpose. Only the left factor of a product may be transposed.
func (m Matrix) T() Matrix { return Matrix{m.Data, m.Cols, m.Rows, m.ColStep, m.RowStep} }

// At returns element (i, j).
func (m *Matrix) At(i, j int) float64 { return m.Data[i*m.RowStep+j*m.ColStep] }

// Row returns row i of a matrix that is not transposed.
func (m *Matrix) Row(i int) []float64 { return m.Data[i*m.RowStep:][:m.Cols] }

// RowRange views the rows from one position up to, but without, another.
func (m Matrix) RowRange(from, to int) Matrix {
	m.Data, m.Rows = m.Data[min(from*m.RowStep, len(m.Data)):], to-from
	return m
}

// ColRange views the columns from one position up to, but without, another.
func (m Matrix) ColRange(from, to int) Matrix {
	m.Data, m.Cols = m.Data[min(from*m.ColStep, len(m.Data)):], to-from
	return m
}

// checkBounds stands in for the bounds checks that assembly does not make.
func (m *Matrix) checkBounds() {
	_ = m.Data[(m.Rows-1)*m.RowStep+(m.Cols-1)*m.ColStep]
}
