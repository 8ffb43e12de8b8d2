package simd

// Sparse is a matrix that lists, row by row, the elements that are not zero.
type Sparse struct {
	Rows, Cols int
	ends       []int32 // of each row's elements
	columns    []int32
	values     []float64
}

// Compress returns m as a sparse matrix, or nil if more than the given number of its elements are not zero.
func Compress(m Matrix, most int) *Sparse {
	count := 0
	for i := range m.Rows {
		for _, v := range m.Row(i) {
			if v != 0 {
				count++
			}
		}
		if count > most {
			return nil
		}
	}
	a := &Sparse{m.Rows, m.Cols, make([]int32, m.Rows), make([]int32, 0, count), make([]float64, 0, count)}
	for i := range m.Rows {
		for j, v := range m.Row(i) {
			if v != 0 {
				a.columns, a.values = append(a.columns, int32(j)), append(a.values, v)
			}
		}
		a.ends[i] = int32(len(a.values))
	}
	return a
}

// Len returns the number of elements that are not zero.
func (a *Sparse) Len() int { return len(a.values) }

// Row returns the elements of row i that are not zero, and their columns.
func (a *Sparse) Row(i int) (columns []int32, values []float64) {
	from := int32(0)
	if i > 0 {
		from = a.ends[i-1]
	}
	return a.columns[from:a.ends[i]], a.values[from:a.ends[i]]
}

// T returns the transpose, which is a copy.
func (a *Sparse) T() *Sparse {
	t := &Sparse{a.Cols, a.Rows, make([]int32, a.Cols), make([]int32, a.Len()), make([]float64, a.Len())}
	for _, j := range a.columns {
		t.ends[j]++
	}
	// Each end starts at its row's beginning, and moves on as the row is filled.
	total := int32(0)
	for j, count := range t.ends {
		t.ends[j], total = total, total+count
	}
	for i := range a.Rows {
		columns, values := a.Row(i)
		for k, j := range columns {
			t.columns[t.ends[j]], t.values[t.ends[j]] = int32(i), values[k]
			t.ends[j]++
		}
	}
	return t
}

// MulAdd adds a·b to c.
func (a *Sparse) MulAdd(c, b Matrix) {
	if a.Len() == 0 || c.Cols == 0 {
		return
	}
	checkProduct(c, Matrix{Data: a.values, Rows: a.Rows, Cols: a.Cols}, b, nil)
	for i := range a.Rows {
		switch columns, values := a.Row(i); {
		case len(values) == 0:
		case c.Cols == 1:
			sum := 0.0
			for k, j := range columns {
				sum += values[k] * b.Data[int(j)*b.RowStep]
			}
			c.Data[i*c.RowStep] += sum
		case vectorised:
			panel(1, &c.Data[i*c.RowStep], c.RowStep, c.Cols, &values[0], len(values), 1, &b.Data[0], b.RowStep, &columns[0], len(values))
		default:
			plainBlock(c.RowRange(i, i+1), Dense(values, 1, len(values)), b, columns, false)
		}
	}
}
