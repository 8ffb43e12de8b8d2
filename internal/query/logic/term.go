package logic

import (
	"math"

	"github.com/uintlab/uintlab/internal/query"
)

// largestDivisor leaves float64 the bits to multiply a short number by it exactly.
const largestDivisor = 1 << 32

// Term is a linear function as a parser builds it. It puts off a division of
// variables by a whole number that would round, so that y/3 >= 1 means y >= 3.
// All its other arithmetic rounds as float64 does. The zero value is 0.
type Term struct {
	numerator query.Linear
	divisor   int64 // 0 stands for 1
}

// TermOf returns a as a term.
func TermOf(a query.Linear) Term { return Term{numerator: a} }

// Multiple returns t times the positive whole number that clears its divisions.
func (t Term) Multiple() query.Linear { return t.numerator }

// Constant returns the value of t, if it has no variables.
func (t Term) Constant() (float64, bool) { return t.rounded().Const, len(t.numerator.Terms) == 0 }

func (t Term) denominator() int64 { return max(t.divisor, 1) }

func (t Term) rounded() query.Linear {
	if t.denominator() == 1 {
		return t.numerator
	}
	return divide(t.numerator, float64(t.divisor))
}

// Times returns t times factor.
func (t Term) Times(factor float64) Term { return Term{Scale(t.numerator, factor), t.divisor} }

// Over returns t divided by d, which is not zero.
func (t Term) Over(d float64) Term {
	if c, constant := t.Constant(); constant {
		return TermOf(Const(c / d))
	}
	whole := math.Abs(d) * float64(t.denominator())
	if d != math.Trunc(d) || whole > largestDivisor || dividesExactly(t.numerator, d) {
		return Term{divide(t.numerator, d), t.divisor}
	}
	return Term{Scale(t.numerator, math.Copysign(1, d)), int64(whole)}
}

func dividesExactly(a query.Linear, d float64) bool {
	exact := math.FMA(a.Const/d, d, -a.Const) == 0
	for _, t := range a.Terms {
		exact = exact && math.FMA(t.Coef/d, d, -t.Coef) == 0
	}
	return exact
}

// Total adds terms, over their least common divisor unless that is too large.
func Total(terms ...Term) Term {
	common := int64(1)
	for _, t := range terms {
		if factor := t.denominator() / gcd(common, t.denominator()); common <= largestDivisor/factor {
			common *= factor
		}
	}
	parts := make([]query.Linear, 0, 2) // on the stack, for a comparison
	for _, t := range terms {
		if common%t.denominator() != 0 {
			t = TermOf(t.rounded())
		}
		if common != t.denominator() {
			t.numerator = Scale(t.numerator, float64(common/t.denominator()))
		}
		parts = append(parts, t.numerator)
	}
	return Term{Sum(parts...), common}
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
