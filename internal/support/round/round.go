// Package round keeps a bound a bound in float64. It has the allowances for rounding, and arithmetic
// that rounds in a chosen direction.
package round

import "math"

const (
	// Unit is twice the relative error of one rounding.
	Unit = 0x1p-52
	// Huge is the greatest magnitude that a proof may pass through.
	Huge = 0x1p300
	// Tiny covers underflow: a product loses at most 2^-1074, and is then
	// multiplied by nothing greater than Huge.
	Tiny = 0x1p-500
)

// Gamma bounds the error of a sum of n products, relative to the sum of their
// magnitudes. It is more than twice the textbook bound, which pays for the few
// operations around the sum and for rounding the allowance itself.
func Gamma(n int) float64 { return float64(n+8) * Unit }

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
