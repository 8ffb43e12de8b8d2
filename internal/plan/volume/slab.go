package volume

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/round"
)

const (
	// sharePad is taken from every share under 1. It covers the rounding of the
	// closed forms below, and of the sums in which shares are later combined.
	sharePad = 0x1p-44
	// The series stops at this many terms, or once its tail is this small.
	mostTerms = 256
	smallTail = 1e-6
)

// shareAbove bounds from below the share of a box on which a plane is positive.
// The plane starts at least, and gains rises[i] across side i. It reorders rises.
func shareAbove(least float64, rises []float64) float64 {
	total := 0.0
	for _, rise := range rises {
		total += rise
	}
	// By symmetry, the gain exceeds -least as often as it is under total+least.
	greatest := total*(1-round.Gamma(len(rises))) + least
	if !(greatest > 0) {
		return 0
	}
	slices.Sort(rises)
	var first, second, rest float64
	for _, rise := range rises {
		first, second, rest = rise, first, rest+second
	}
	share := underTrapezoid(greatest-rest*(1+round.Gamma(len(rises))), first, second)
	if rest > smallTail*first {
		share = max(share, underSeries(greatest/total, total, rises))
	}
	return max(0, min(share, 1)-sharePad)
}

// underTrapezoid is the chance that a*u + b*v < t for u and v uniform on [0, 1], where a >= b.
func underTrapezoid(t, a, b float64) float64 {
	switch {
	case t <= 0:
		return 0
	case t < b:
		return t / a * (t / b) / 2
	case t <= a:
		return (t - b/2) / a
	}
	if left := b - (t - a); left > 0 {
		return 1 - left/a*(left/b)/2
	}
	return 1
}

// underSeries bounds from below the chance that a sum of uniform variables, of
// the given widths, is under the share t of their total.
//
// The sum's density lies on one period, so its Fourier series is exact, and the
// k-th coefficient is a product of sincs. Each sinc is at most 1/x; with m of them
// past x = 1, the terms after the k-th add up to at most that envelope over πm.
func underSeries(t, total float64, widths []float64) float64 {
	chance, tail, k := t, math.Inf(1), 0.0
	for k < mostTerms && tail > smallTail {
		k++
		coefficient, envelope, falling := 1.0, 1.0, 0.0
		for _, width := range widths {
			x := math.Pi * k * (width / total)
			if x > 0 {
				coefficient *= math.Sin(x) / x
			}
			if x > 1+smallTail {
				envelope, falling = envelope/x, falling+1
			}
		}
		chance += coefficient * math.Sin(2*math.Pi*k*(t-0.5)) / (math.Pi * k)
		if falling > 0 {
			tail = envelope / (math.Pi * falling)
		}
	}
	return chance - tail - 16*(k+1)*round.Gamma(len(widths))
}
