package reduced

import "github.com/uintlab/uintlab/internal/support/round"

const (
	// Unit is twice the relative error of one rounding.
	Unit = round.Unit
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
