package logic

import (
	"math"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Holds evaluates f exactly, at finite values of its variables.
func (f *Formula) Holds(values []float64) bool {
	switch f.op {
	case negation:
		return !f.parts[0].Holds(values)
	case anyOf:
		return slices.ContainsFunc(f.parts, func(part *Formula) bool { return part.Holds(values) })
	case allOf:
	}
	return !slices.ContainsFunc(f.parts, func(part *Formula) bool { return !part.Holds(values) }) &&
		!slices.ContainsFunc(f.comparisons(), func(atom query.Atom) bool {
			sign := signAt(atom.Linear, values)
			return sign > 0 || sign == 0 && atom.Strict
		})
}

// signAt turns to rationals only where rounding may have changed the sign.
func signAt(f query.Linear, values []float64) float64 {
	sum, size := f.At(values), math.Abs(f.Const)
	for _, t := range f.Terms {
		size += math.Abs(t.Coef * values[t.Var])
	}
	if len(f.Terms) == 1 && math.Abs(f.Terms[0].Coef) == 1 || math.Abs(sum) > round.Gamma(2*len(f.Terms))*size+round.Tiny {
		return sum
	}
	exact := new(big.Rat).SetFloat64(f.Const)
	for _, t := range f.Terms {
		term := new(big.Rat).SetFloat64(t.Coef)
		exact.Add(exact, term.Mul(term, new(big.Rat).SetFloat64(values[t.Var])))
	}
	return float64(exact.Sign())
}
