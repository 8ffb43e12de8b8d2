package replay

import (
	"math"
	"math/big"
	"sync"

	"github.com/uintlab/uintlab/internal/graph"
)

// A smooth function is replayed from its values at single points. It must be increasing, or have a slope of at most 1.
// These definitions are kept apart from graph.Traits on purpose, so that an error in one shows against the other.
type smooth struct {
	// rough is correct to within libraryError: of its magnitude if the function is increasing, and otherwise of 1.
	rough func(float64) float64
	// precise encloses the value to some 250 bits.
	precise    func(*big.Rat) bracket
	increasing bool
}

// smoothOf returns the arithmetic of a function. It is undefined everywhere if the kind is unknown.
func smoothOf(kind graph.Kind) smooth {
	switch kind {
	case graph.Tanh:
		return smooth{math.Tanh, tanh, true}
	case graph.Sigmoid:
		return smooth{roughSigmoid, sigmoid, true}
	case graph.Exp:
		return smooth{math.Exp, exp, true}
	case graph.Log:
		return smooth{roughLog, log, true}
	case graph.Sin:
		return smooth{math.Sin, func(x *big.Rat) bracket { return cosAndSin(x, 1) }, false}
	case graph.Cos:
		return smooth{math.Cos, func(x *big.Rat) bracket { return cosAndSin(x, 0) }, false}
	case graph.Erf:
		return smooth{math.Erf, erf, true}
	case graph.Relu, graph.Pow, graph.Floor, graph.Nearest: // each arithmetic has its own rules for these
	}
	return smooth{func(float64) float64 { return math.NaN() }, func(*big.Rat) bracket { return bracket{} }, true}
}

func roughSigmoid(x float64) float64 { return math.Exp(min(x, 0)) / (1 + math.Exp(-math.Abs(x))) }

// roughLog scales subnormal numbers up, since math.Log is wrong on them on some processors.
func roughLog(x float64) float64 {
	if x > 0 && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

// The series below run at working bits, lose fewer than 64 of them to rounding
// and truncation, and are trusted to only half.
const (
	working = 512
	trusted = 256
	// expRange is where exp is cut off: above it is overflow, and below its negative, next to nothing.
	expRange = 1 << 13
)

func precise(bits uint) *big.Float { return new(big.Float).SetPrec(bits) }

// within encloses v ± 2^(scale-trusted).
func within(v *big.Float, scale int) bracket {
	centre, _ := v.Rat(nil)
	slack, _ := new(big.Float).SetMantExp(big.NewFloat(1), scale-trusted).Rat(nil)
	return bracket{new(big.Rat).Sub(centre, slack), new(big.Rat).Add(centre, slack)}
}

// halvings returns how often x must be halved to fall below 2^-8.
func halvings(x *big.Rat) int {
	return max(0, x.Num().BitLen()-x.Denom().BitLen()+9)
}

// taylor sums r^n/n! for r = x/2^halved, separately for each n modulo 4.
func taylor(x *big.Rat, halved int, bits uint) (sums [4]*big.Float) {
	r := precise(bits).SetRat(x)
	r.SetMantExp(r, -halved)
	for i := range sums {
		sums[i] = precise(bits)
	}
	term := precise(bits).SetInt64(1)
	for n := 0; term.Sign() != 0 && term.MantExp(nil) > -int(bits); n++ {
		sums[n%4].Add(sums[n%4], term)
		term.Quo(term.Mul(term, r), big.NewFloat(float64(n+1)))
	}
	return sums
}

func exp(x *big.Rat) bracket {
	switch least := big.NewRat(-expRange, 1); {
	case x.Sign() == 0:
		return whole(1)
	case x.Cmp(big.NewRat(expRange, 1)) > 0:
		return bracket{}
	case x.Cmp(least) < 0:
		return bracket{new(big.Rat), exp(least).hi}
	}
	halved := halvings(x)
	v := precise(working)
	for _, part := range taylor(x, halved, working) {
		v.Add(v, part)
	}
	for range halved {
		v.Mul(v, v)
	}
	return within(v, v.MantExp(nil))
}

func sigmoid(x *big.Rat) bracket {
	one, falling := whole(1), new(big.Rat).Abs(x)
	small := exp(falling.Neg(falling))
	upper := one.corners(over, one.corners(plus, small))
	if x.Sign() < 0 {
		return one.corners(minus, upper)
	}
	return upper
}

// tanh is 2*sigmoid(2x) - 1.
func tanh(x *big.Rat) bracket {
	return sigmoid(new(big.Rat).Add(x, x)).corners(times, whole(2)).corners(minus, whole(1))
}

func log(x *big.Rat) bracket {
	if x.Sign() <= 0 {
		return bracket{}
	}
	if x.Cmp(big.NewRat(1, 1)) == 0 {
		return whole(0)
	}
	mantissa := precise(working).SetRat(x)
	exponent := mantissa.MantExp(mantissa)
	shift := logNearOne(big.NewFloat(0.5))
	shift.Mul(shift, big.NewFloat(float64(-exponent)))
	return within(shift.Add(shift, logNearOne(mantissa)), 0)
}

// logNearOne sums log m = 2*(z + z³/3 + z⁵/5 + ...), with z = (m-1)/(m+1), for m in [1/2, 1).
func logNearOne(m *big.Float) *big.Float {
	one := big.NewFloat(1)
	z := precise(working).Sub(m, one)
	z.Quo(z, precise(working).Add(m, one))
	square, total := precise(working).Mul(z, z), precise(working)
	for n := 1.0; z.MantExp(nil) > -working; n += 2 {
		total.Add(total, precise(working).Quo(z, big.NewFloat(n)))
		z.Mul(z, square)
	}
	return total.Add(total, total)
}

// cosAndSin encloses the cosine (0) or the sine (1) of x by doubling a small angle. A doubling costs less than two bits.
func cosAndSin(x *big.Rat, which int) bracket {
	halved := halvings(x)
	bits := uint(working + 2*halved)
	sums := taylor(x, halved, bits)
	cos, sin := sums[0].Sub(sums[0], sums[2]), sums[1].Sub(sums[1], sums[3])
	for range halved {
		mixed := precise(bits).Mul(sin, cos)
		cos.Sub(cos.Mul(cos, cos), sin.Mul(sin, sin))
		sin.Add(mixed, mixed)
	}
	v := []*big.Float{cos, sin}[which]
	if x.Sign() == 0 {
		value, _ := v.Rat(nil)
		return exactly(value)
	}
	return within(v, 0)
}

// bellEnd is where the area that is left under exp(-x²) has fallen below 2^-360.
const bellEnd = 16

var halfBell = sync.OnceValue(func() *big.Float { return underBell(big.NewRat(bellEnd, 1)) })

// underBell integrates exp(-t²) from 0 to x, term by term. Up to bellEnd, the terms cancel fewer than working bits.
func underBell(x *big.Rat) *big.Float {
	const bits = 2 * working
	power, total := precise(bits).SetRat(x), precise(bits)
	square, last := precise(bits).Mul(power, power), power.MantExp(nil)-working
	square.Neg(square)
	for n := 0.0; power.MantExp(nil) > last; n++ {
		total.Add(total, precise(bits).Quo(power, big.NewFloat(2*n+1)))
		power.Quo(power.Mul(power, square), big.NewFloat(n+1))
	}
	return total
}

func erf(x *big.Rat) bracket {
	switch {
	case x.Sign() == 0:
		return whole(0)
	case new(big.Rat).Abs(x).Cmp(big.NewRat(bellEnd, 1)) > 0:
		return within(big.NewFloat(float64(x.Sign())), 0)
	}
	share := precise(working).Quo(underBell(x), halfBell())
	return within(share, share.MantExp(nil))
}

func floor(x *big.Rat) bracket {
	return exactly(new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())))
}
