package simd

// WithoutAssembly runs work on the pure Go kernels. It is for tests: nothing else may be computing meanwhile.
func WithoutAssembly(work func()) {
	defer func(usual bool) { vectorised = usual }(vectorised)
	vectorised = false
	work()
}

// Axpy adds a*x to y.
func Axpy(y []float64, a float64, x []float64) {
	x = x[:len(y)]
	if !vectorised || len(y) < Lanes {
		plainAxpy(y, a, x)
		return
	}
	axpy(&y[0], a, &x[0], len(y))
}

// Dot returns the sum of x[i]*y[i].
func Dot(x, y []float64) float64 {
	y = y[:len(x)]
	if !vectorised || len(x) < Lanes {
		return plainDot(x, y)
	}
	return dot(&x[0], &y[0], len(x))
}

// Relax bounds weighted sums of functions from below. Each column of a holds
// one sum's weights, and lines[k] encloses the function of row k. A weight
// takes the low line if it is positive and the high one otherwise: it adds its
// multiple of the intercept to sums, and is multiplied by the slope.
func Relax(a Matrix, lines []Lines, sums []float64) {
	if a.Rows == 0 || a.Cols == 0 {
		return
	}
	lines, sums = lines[:a.Rows], sums[:a.Cols]
	if !vectorised || a.Cols%Lanes != 0 {
		plainRelax(a, lines, sums)
		return
	}
	a.checkBounds()
	relax(&a.Data[0], a.RowStep, &lines[0].LowSlope, a.Rows, &sums[0], a.Cols)
}

// multiplyBlock adds to c the product of a with the given rows of b.
func multiplyBlock(c, a, b Matrix, rows []int32, abs bool) {
	if !vectorised {
		plainBlock(c, a, b, rows, abs)
		return
	}
	for i := 0; i < c.Rows; i += 4 {
		variant := min(c.Rows-i, 4)
		if abs {
			variant += 4
		}
		panel(variant, &c.Data[i*c.RowStep], c.RowStep, c.Cols,
			&a.Data[i*a.RowStep], a.RowStep, a.ColStep, &b.Data[0], b.RowStep, &rows[0], len(rows))
	}
}
