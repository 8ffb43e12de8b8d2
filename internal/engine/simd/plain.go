package simd

import "math"

// Lines are the slopes and intercepts of a line below a function and a line above it.
type Lines struct{ LowSlope, Low, HighSlope, High float64 }

// Lanes is the multiple to which Relax wants its columns padded.
const Lanes = 4

func plainBlock(c, a, b Matrix, rows []int32, abs bool) {
	for i := range c.Rows {
		sums := c.Row(i)
		for k, row := range rows {
			if !abs {
				plainAxpy(sums, a.At(i, k), b.Row(int(row)))
				continue
			}
			factor := a.At(i, k)
			for j, v := range b.Row(int(row)) {
				sums[j] += factor * math.Abs(v)
			}
		}
	}
}

func plainAxpy(y []float64, a float64, x []float64) {
	for i, v := range x[:len(y)] {
		y[i] += a * v
	}
}

func plainDot(x, y []float64) (sum float64) {
	for i, v := range y[:len(x)] {
		sum += x[i] * v
	}
	return sum
}

func plainRelax(a Matrix, lines []Lines, sums []float64) {
	for k, line := range lines {
		row := a.Row(k)
		for j, v := range row {
			slope, intercept := line.LowSlope, line.Low
			if math.Signbit(v) {
				slope, intercept = line.HighSlope, line.High
			}
			row[j] = v * slope
			sums[j] += v * intercept
		}
	}
}
