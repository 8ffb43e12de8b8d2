// Package round does float64 arithmetic that rounds in a chosen direction, so that a bound stays a bound.
package round

import "math"

// Unit is twice the greatest relative error of one float64 operation.
const Unit = 0x1p-52

// AddUp returns the least float64 that is at least a+b.
func AddUp(a, b float64) float64 {
	sum := a + b
	part := sum - a
	if lost := (a - (sum - part)) + (b - part); lost > 0 { // Knuth's exact error; NaN for an infinite sum
		return math.Nextafter(sum, math.Inf(1))
	}
	return sum
}

// AddDown returns the greatest float64 that is at most a+b.
func AddDown(a, b float64) float64 { return -AddUp(-a, -b) }

// MulUp returns a float64 that is at least a*b, and equal if it can be. Neither factor is negative.
func MulUp(a, b float64) float64 {
	if a == 0 || b == 0 {
		return 0
	}
	product := float64(a * b)
	if math.FMA(a, b, -product) > 0 || product < 0x1p-960 { // below that, the error may underflow
		return math.Nextafter(product, math.Inf(1))
	}
	return product
}

// Tiny TEMP
const Tiny = 0x1p-500

// Gamma TEMP
func Gamma(n int) float64 { return float64(n+8) * Unit }
