package replay

import (
	"math"
	"math/big"

	"github.com/uintlab/uintlab/internal/graph"
)

const (
	// longest is the most bits that a rational may have and still be kept exactly.
	longest = 1 << 15
	// kept is the precision, in bits, of the ends of a bracket that is not exact.
	kept = 320
)

// bracket encloses a real number between rationals, which never change. An exact
// number has one rational as both ends, and the zero value is undefined.
type bracket struct{ lo, hi *big.Rat }

func exactly(v *big.Rat) bracket { return bracket{v, v} }

func whole(n int64) bracket { return exactly(big.NewRat(n, 1)) }

func (a bracket) defined() bool { return a.lo != nil }

func (a bracket) exact() bool { return a.lo == a.hi }

func lesser(a, b *big.Rat) *big.Rat {
	if a.Cmp(b) <= 0 {
		return a
	}
	return b
}

func greater(a, b *big.Rat) *big.Rat {
	if a.Cmp(b) >= 0 {
		return a
	}
	return b
}

func (a bracket) hull(b bracket) bracket { return bracket{lesser(a.lo, b.lo), greater(a.hi, b.hi)} }

// corners encloses an operation that takes its extremes at the ends of a and b.
func (a bracket) corners(op func(x, y *big.Rat) *big.Rat, b bracket) bracket {
	at := func(x, y *big.Rat) bracket { return exactly(op(x, y)) }
	if a.exact() && b.exact() {
		return at(a.lo, b.lo)
	}
	return at(a.lo, b.lo).hull(at(a.lo, b.hi)).hull(at(a.hi, b.lo)).hull(at(a.hi, b.hi))
}

// tidy widens a where that keeps its ends short, and makes it undefined beyond the range of float64.
func (a bracket) tidy() bracket {
	if !a.defined() || overflows(a.lo) || overflows(a.hi) {
		return bracket{}
	}
	if (a.exact() || a.lo.Cmp(a.hi) == 0) && a.lo.Num().BitLen()+a.lo.Denom().BitLen() <= longest {
		return exactly(a.lo)
	}
	return bracket{shorten(a.lo, big.ToNegativeInf), shorten(a.hi, big.ToPositiveInf)}
}

func overflows(v *big.Rat) bool {
	if v.Num().BitLen()-v.Denom().BitLen() < 1000 {
		return false
	}
	return new(big.Rat).Abs(v).Cmp(new(big.Rat).SetFloat64(math.MaxFloat64)) > 0
}

func shorten(v *big.Rat, mode big.RoundingMode) *big.Rat {
	f := new(big.Float).SetPrec(kept).SetMode(mode).SetRat(v)
	if f.MantExp(nil) < -longest {
		if (f.Sign() > 0) == (mode == big.ToNegativeInf) {
			return new(big.Rat)
		}
		f.SetMantExp(big.NewFloat(float64(f.Sign())), -longest)
	}
	short, _ := f.Rat(nil)
	return short
}

// interval rounds a outwards to float64.
func (a bracket) interval() interval {
	if !a.defined() {
		return undefined
	}
	near := func(v *big.Rat) interval {
		f, _ := v.Float64()
		if math.IsInf(f, 0) {
			return undefined
		}
		return rounded(f, float64(v.Cmp(new(big.Rat).SetFloat64(f))))
	}
	return between(near(a.lo).lo, near(a.hi).hi)
}

// rationals is exact arithmetic, as far as the results are rational.
// Once done is closed, or no work is left, every further result is undefined.
type rationals struct {
	done <-chan struct{}
	left *int // nil if work is not counted
}

// The work of each step, in the units of workBudget.
const (
	stepWork   = 1000    // a short operation
	termWork   = 60      // a short term of a dot product
	wordWork   = 4       // a word of a longer one, or a product of two words
	seriesWork = 300_000 // a transcendental function
)

// affords charges work, and reports whether to go on.
func (ar rationals) affords(work int) bool {
	if ar.left != nil {
		*ar.left -= work
		return *ar.left >= 0
	}
	select {
	case <-ar.done:
		return false
	default:
		return true
	}
}

func (a bracket) words() int { return len(a.hi.Num().Bits()) + len(a.hi.Denom().Bits()) }

// work is about that of one operation on a and b.
func (a bracket) work(b bracket) int {
	words := a.words() + b.words()
	work := stepWork + wordWork*words*words
	if a.exact() && b.exact() {
		return work
	}
	return 8 * work // the four corners must be computed and compared
}

func (ar rationals) Number(v float64) bracket {
	if !ar.affords(stepWork) {
		return bracket{}
	}
	return exactly(new(big.Rat).SetFloat64(v))
}

func (ar rationals) Binary(op graph.Op, a, b bracket) bracket {
	if !a.defined() || !b.defined() || !ar.affords(a.work(b)) {
		return bracket{}
	}
	switch op {
	case graph.Add:
		return a.corners(plus, b).tidy()
	case graph.Sub:
		return a.corners(minus, b).tidy()
	case graph.Mul:
		return a.corners(times, b).tidy()
	case graph.Div:
		if b.lo.Sign()*b.hi.Sign() <= 0 {
			return bracket{}
		}
		return a.corners(over, b).tidy()
	case graph.Max:
		return bracket{greater(a.lo, b.lo), greater(a.hi, b.hi)}.tidy()
	case graph.Min:
		return bracket{lesser(a.lo, b.lo), lesser(a.hi, b.hi)}.tidy()
	case graph.Input, graph.Const, graph.Gather, graph.MatMul, graph.Sum, graph.Softmax,
		graph.Select, graph.Apply, graph.Round, graph.Noise, graph.Logits, graph.Forest:
	}
	return bracket{}
}

func (rationals) Choose(test, then, otherwise bracket) bracket {
	switch {
	case !test.defined():
		return bracket{}
	case test.lo.Sign() >= 0:
		return then
	case test.hi.Sign() < 0:
		return otherwise
	case then.defined() && otherwise.defined():
		return then.hull(otherwise).tidy()
	}
	return bracket{}
}

func (ar rationals) Apply(f graph.Func, a bracket) bracket {
	switch {
	case !a.defined():
		return bracket{}
	case f.Kind == graph.Relu:
		return relu(ar, a, f.Param)
	case f.Kind == graph.Pow && ar.affords(a.work(a)):
		return ar.power(a, f.Param)
	case f.Kind == graph.Floor && ar.affords(a.work(a)):
		return a.rising(floor)
	case f.Kind == graph.Nearest && ar.affords(a.work(a)):
		return a.rising(nearest)
	case !ar.affords(seriesWork):
		return bracket{}
	}
	s := smoothOf(f.Kind)
	if s.increasing {
		return a.rising(s.precise)
	}
	at, width := s.precise(a.lo), new(big.Rat).Sub(a.hi, a.lo) // the slope is at most 1
	if !at.defined() {
		return at
	}
	return bracket{new(big.Rat).Sub(at.lo, width), new(big.Rat).Add(at.hi, width)}.tidy()
}

// rising encloses a function that never falls.
func (a bracket) rising(f func(*big.Rat) bracket) bracket {
	lo := f(a.lo)
	if a.exact() {
		return lo.tidy()
	}
	if hi := f(a.hi); lo.defined() && hi.defined() {
		return bracket{lo.lo, hi.hi}.tidy()
	}
	return bracket{}
}

// power keeps the powers of 0 and the roots of squares exact.
func (ar rationals) power(a bracket, p float64) bracket {
	if a.exact() && a.lo.Sign() == 0 && p > 0 {
		return a
	}
	if a.exact() && a.lo.Sign() > 0 && p != math.Floor(p) && 2*p == math.Floor(2*p) {
		root := new(big.Rat).SetFrac(new(big.Int).Sqrt(a.lo.Num()), new(big.Int).Sqrt(a.lo.Denom()))
		if new(big.Rat).Mul(root, root).Cmp(a.lo) == 0 {
			return power(ar, exactly(root), 2*p)
		}
	}
	return power(ar, a, p)
}

// Weigh works on integers over one denominator, since adding rationals one by
// one would spend all its time on common divisors.
func (ar rationals) Weigh(out, row []bracket, weights []float64) {
	denominator, exact, work := big.NewInt(1), true, stepWork
	for _, a := range row {
		if !a.defined() || !ar.affords(stepWork+wordWork*a.words()*len(denominator.Bits())) {
			return
		}
		denominator = multiple(multiple(denominator, a.lo.Denom()), a.hi.Denom())
		exact = exact && a.exact()
	}
	los, his := make([]*big.Int, len(row)), make([]*big.Int, len(row))
	for k, a := range row {
		los[k], his[k] = numerator(a.lo, denominator), numerator(a.hi, denominator)
		work += wordWork
		if los[k].Sign() != 0 || his[k].Sign() != 0 {
			work += termWork + wordWork*len(his[k].Bits())
		}
	}
	if !exact {
		work *= 2
	}
	for j := 0; j < len(out) && ar.affords(work); j++ {
		out[j] = exactly(dot(los, his, denominator, weights[j:], len(out)))
		if !exact {
			out[j].hi = dot(his, los, denominator, weights[j:], len(out))
		}
		out[j] = out[j].tidy()
	}
}

// multiple returns the least common multiple.
func multiple(a, b *big.Int) *big.Int {
	m := new(big.Int).GCD(nil, nil, a, b)
	return m.Mul(m.Quo(b, m), a)
}

func numerator(v *big.Rat, denominator *big.Int) *big.Int {
	n := new(big.Int).Quo(denominator, v.Denom())
	return n.Mul(n, v.Num())
}

// dot sums column[k*stride] times forPositive[k] or forNegative[k], by the
// weight's sign, and divides by denominator.
func dot(forPositive, forNegative []*big.Int, denominator *big.Int, column []float64, stride int) *big.Rat {
	var total, term, mantissa big.Int
	scale := 0 // the sum so far is total / 2^scale
	for k, v := range forPositive {
		w := column[k*stride]
		if w < 0 {
			v = forNegative[k]
		}
		if w == 0 || v.Sign() == 0 {
			continue
		}
		leading, exponent := math.Frexp(w)
		if finer := 53 - exponent; finer > scale {
			total.Lsh(&total, uint(finer-scale))
			scale = finer
		}
		term.Mul(v, mantissa.SetInt64(int64(leading*(1<<53))))
		total.Add(&total, term.Lsh(&term, uint(scale+exponent-53)))
	}
	return fraction(&total, new(big.Int).Lsh(denominator, uint(scale)))
}

// nearest rounds a tie to the even side.
func nearest(x *big.Rat) bracket {
	up := new(big.Rat).Add(x, big.NewRat(1, 2))
	if up.IsInt() && up.Num().Bit(0) == 1 {
		return floor(x)
	}
	return floor(up)
}
