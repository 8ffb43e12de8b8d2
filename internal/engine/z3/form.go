package z3

import (
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
)

// symbol is a real number that the solver knows by name.
type symbol struct {
	id     int // rises in the order of definition
	name   string
	bounds interval
	head   *head   // set if SMT-LIB cannot define it; it then never reaches the solver
	choice *choice // set if it is one of two forms
	alias  form    // set if it only names a form
}

// one is the symbol whose coefficient is a form's constant.
var one = &symbol{bounds: interval{1, 1}}

type term struct {
	*symbol
	coef *big.Rat
}

// form is an exact linear function: terms in the order of their symbols, none
// of them zero. Neither a form nor its coefficients ever change.
type form []term

func rational(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

func nearest(v *big.Rat) float64 {
	f, _ := v.Float64()
	return f
}

func constant(v *big.Rat) form {
	if v.Sign() == 0 {
		return nil
	}
	return form{{one, v}}
}

func number(v float64) form { return constant(rational(v)) }

func (s *symbol) form() form { return form{{s, big.NewRat(1, 1)}} }

// split parts f into its constant and the rest.
func (f form) split() (*big.Rat, form) {
	if len(f) > 0 && f[0].symbol == one {
		return f[0].coef, f[1:]
	}
	return new(big.Rat), f
}

// fixed returns the value of f if it is a constant.
func (f form) fixed() (*big.Rat, bool) {
	c, rest := f.split()
	return c, len(rest) == 0
}

func (f form) times(factor *big.Rat) form {
	if factor.Sign() == 0 {
		return nil
	}
	product := make(form, len(f))
	for i, t := range f {
		product[i] = term{t.symbol, new(big.Rat).Mul(t.coef, factor)}
	}
	return product
}

func (f form) negated() form { return f.times(big.NewRat(-1, 1)) }

func (f form) minus(g form) form { return f.plus(g.negated()) }

func (f form) plus(g form) form {
	sum := make(form, 0, max(len(f), len(g)))
	for len(f) > 0 && len(g) > 0 {
		switch {
		case f[0].id < g[0].id:
			sum, f = append(sum, f[0]), f[1:]
		case f[0].id > g[0].id:
			sum, g = append(sum, g[0]), g[1:]
		default:
			if coef := new(big.Rat).Add(f[0].coef, g[0].coef); coef.Sign() != 0 {
				sum = append(sum, term{f[0].symbol, coef})
			}
			f, g = f[1:], g[1:]
		}
	}
	return append(append(sum, f...), g...)
}

// String writes f in SMT-LIB, with its constant last.
func (f form) String() string {
	c, rest := f.split()
	parts := make([]string, 0, len(f))
	for _, t := range rest {
		switch coef := literal(t.coef); coef {
		case "1.0":
			parts = append(parts, t.name)
		case "(- 1.0)":
			parts = append(parts, "(- "+t.name+")")
		default:
			parts = append(parts, "(* "+coef+" "+t.name+")")
		}
	}
	if c.Sign() != 0 {
		parts = append(parts, literal(c))
	}
	return join("+", "0.0", parts)
}

// literal writes v exactly.
func literal(v *big.Rat) string {
	if v.Sign() < 0 {
		return "(- " + literal(new(big.Rat).Neg(v)) + ")"
	}
	const shortDecimal = 8
	if places := int(v.Denom().TrailingZeroBits()); places <= shortDecimal && v.Denom().BitLen() == places+1 {
		return v.FloatString(max(places, 1))
	}
	return "(/ " + v.Num().String() + " " + v.Denom().String() + ")"
}

// join applies an operator to any number of parts, given its result for none.
func join(operator, neutral string, parts []string) string {
	switch len(parts) {
	case 0:
		return neutral
	case 1:
		return parts[0]
	}
	return "(" + operator + " " + strings.Join(parts, " ") + ")"
}

// row is forms over one denominator. Weighted sums of them then need only
// integers, where rationals would spend their time on common divisors.
type row struct {
	symbols     []*symbol // in order
	forms       [][]rowTerm
	denominator *big.Int
}

type rowTerm struct {
	slot      int // in symbols
	numerator *big.Int
}

func newRow(values []value) row {
	r := row{forms: make([][]rowTerm, len(values)), denominator: big.NewInt(1)}
	var scratch big.Int
	for _, v := range values {
		for _, t := range v.form {
			r.symbols = append(r.symbols, t.symbol)
			if d := t.coef.Denom(); scratch.Rem(r.denominator, d).Sign() != 0 {
				r.denominator.Mul(r.denominator, scratch.Quo(d, scratch.GCD(nil, nil, r.denominator, d)))
			}
		}
	}
	byID := func(a, b *symbol) int { return a.id - b.id }
	slices.SortFunc(r.symbols, byID)
	r.symbols = slices.Compact(r.symbols)
	for k, v := range values {
		for _, t := range v.form {
			slot, _ := slices.BinarySearchFunc(r.symbols, t.symbol, byID)
			numerator := new(big.Int).Quo(r.denominator, t.coef.Denom())
			r.forms[k] = append(r.forms[k], rowTerm{slot, numerator.Mul(numerator, t.coef.Num())})
		}
	}
	return r
}

// weighed returns the sum of form k times weights[k*stride].
func (r row) weighed(weights []float64, stride int) form {
	least := 0
	for k := range r.forms {
		_, exponent := dyadic(weights[k*stride])
		least = min(least, exponent)
	}
	sums := make([]big.Int, len(r.symbols))
	var weight, product big.Int
	for k, terms := range r.forms {
		if mantissa, exponent := dyadic(weights[k*stride]); mantissa != 0 && len(terms) > 0 {
			weight.Lsh(weight.SetInt64(mantissa), uint(exponent-least))
			for _, t := range terms {
				sums[t.slot].Add(&sums[t.slot], product.Mul(&weight, t.numerator))
			}
		}
	}
	denominator := new(big.Int).Lsh(r.denominator, uint(-least))
	var sum form
	for slot, s := range r.symbols {
		if sums[slot].Sign() != 0 {
			sum = append(sum, term{s, new(big.Rat).SetFrac(&sums[slot], denominator)})
		}
	}
	return sum
}

// dyadic writes a finite v as mantissa × 2^exponent.
func dyadic(v float64) (mantissa int64, exponent int) {
	if v == 0 {
		return 0, 0
	}
	fraction, exponent := math.Frexp(v)
	mantissa = int64(fraction * (1 << 53))
	zeros := bits.TrailingZeros64(uint64(mantissa))
	return mantissa >> zeros, exponent - 53 + zeros
}
