package simd

// Blocks of the right factor of this size stay in the first-level cache.
const (
	blockDepth = 128
	blockWidth = 24
)

// everyRow picks each row of a block in turn.
var everyRow = func() (rows [blockDepth]int32) {
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}()

// Mul sets c to a·b.
func Mul(c, a, b Matrix) {
	for i := range c.Rows {
		clear(c.Row(i))
	}
	MulAdd(c, a, b)
}

// MulAdd adds a·b to c.
func MulAdd(c, a, b Matrix) { multiply(c, a, b, nil, false) }

// MulAddRows adds a·b' to c, where row k of b' is row pick[k] of b.
// It lets callers leave out the rows that a would multiply by zero.
func MulAddRows(c, a, b Matrix, pick []int32) { multiply(c, a, b, pick, false) }

// MulAddAbs is MulAddRows on the magnitudes of b. A nil pick takes every row.
func MulAddAbs(c, a, b Matrix, pick []int32) { multiply(c, a, b, pick, true) }

func multiply(c, a, b Matrix, pick []int32, abs bool) {
	if c.Rows == 0 || c.Cols == 0 || a.Cols == 0 {
		return
	}
	checkProduct(c, a, b, pick)
	// Rows that are far apart evict each other, so a block that is used often is copied first.
	repack := c.Rows >= 24 && c.Cols > 2*blockWidth && (b.RowStep%64 == 0 || b.RowStep > 400)
	for from := 0; from < a.Cols; from += blockDepth {
		to := min(from+blockDepth, a.Cols)
		part, rows := b, everyRow[:to-from]
		if pick == nil {
			part = b.RowRange(from, to)
		} else {
			rows = pick[from:to]
		}
		if repack {
			multiplyPacked(c, a.ColRange(from, to), part, rows, abs)
		} else {
			multiplyBlock(c, a.ColRange(from, to), part, rows, abs)
		}
	}
}

func multiplyPacked(c, a, b Matrix, rows []int32, abs bool) {
	var buffer [blockDepth * blockWidth]float64
	for from := 0; from < c.Cols; from += blockWidth {
		to := min(from+blockWidth, c.Cols)
		packed := Dense(buffer[:], len(rows), to-from)
		for k, row := range rows {
			copy(packed.Row(k), b.Data[int(row)*b.RowStep+from:])
		}
		multiplyBlock(c.ColRange(from, to), a, packed, everyRow[:len(rows)], abs)
	}
}

func checkProduct(c, a, b Matrix, pick []int32) {
	fits := a.Rows == c.Rows && b.Cols == c.Cols && b.ColStep == 1 && c.ColStep == 1
	if pick == nil {
		fits = fits && a.Cols == b.Rows
	}
	for _, row := range pick {
		fits = fits && uint(row) < uint(b.Rows)
	}
	if !fits {
		panic("simd: the factors do not fit the product")
	}
	a.checkBounds()
	b.checkBounds()
	c.checkBounds()
}
