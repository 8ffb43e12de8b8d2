//go:build !purego

package simd

// Every arm64 processor has NEON.
var vectorised = true

// panel equals plainBlock for one to four rows. The variant is their number, plus four for magnitudes.
//
//go:noescape
func panel(variant int, c *float64, cRow int, cols int, a *float64, aRow int, aCol int, b *float64, bRow int, pick *int32, depth int)

// axpy equals plainAxpy.
//
//go:noescape
func axpy(y *float64, a float64, x *float64, n int)

// dot equals plainDot.
//
//go:noescape
func dot(x *float64, y *float64, n int) float64

// relax equals plainRelax for a multiple of four columns.
//
//go:noescape
func relax(a *float64, step int, lines *float64, rows int, sums *float64, cols int)
