package z3

import (
	"math"
	"math/big"
)

// interval encloses a real number. Every operation rounds outward.
type interval struct{ lo, hi float64 }

var everything = interval{math.Inf(-1), math.Inf(1)}

// widened encloses results that were each rounded once.
func widened(lo, hi float64) interval {
	if math.IsNaN(lo) || math.IsNaN(hi) {
		return everything
	}
	return interval{math.Nextafter(lo, math.Inf(-1)), math.Nextafter(hi, math.Inf(1))}
}

func around(v *big.Rat) interval {
	nearest, exact := v.Float64()
	if exact {
		return interval{nearest, nearest}
	}
	return widened(nearest, nearest)
}

func (a interval) plus(b interval) interval { return widened(a.lo+b.lo, a.hi+b.hi) }

func (a interval) times(b interval) interval {
	p, q, r, s := a.lo*b.lo, a.lo*b.hi, a.hi*b.lo, a.hi*b.hi
	return widened(min(p, q, r, s), max(p, q, r, s))
}

func (a interval) holdsZero() bool { return a.lo <= 0 && 0 <= a.hi }

func (a interval) inverse() interval {
	if a.holdsZero() {
		return everything
	}
	return widened(1/a.hi, 1/a.lo)
}

// enclosure bounds f, given the bounds of its symbols.
func (f form) enclosure() interval {
	c, rest := f.split()
	sum := around(c)
	if len(f) == 1 && len(rest) == 1 && rest[0].coef.Cmp(big.NewRat(1, 1)) == 0 {
		return rest[0].bounds // nothing is rounded, so a bound of 0 stays 0
	}
	for _, t := range rest {
		sum = sum.plus(around(t.coef).times(t.bounds))
	}
	return sum
}
