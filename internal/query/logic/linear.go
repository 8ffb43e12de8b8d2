package logic

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// Var returns the variable v as a linear function.
func Var(v int) query.Linear { return query.Scaled(v, 1, 0) }

// Const returns the number c as a linear function.
func Const(c float64) query.Linear { return query.Linear{Const: c} }

// Sum adds linear functions, rounding as float64 does. The result names each
// variable once, in rising order, and has no zero coefficient.
func Sum(parts ...query.Linear) query.Linear {
	var sum query.Linear
	count := 0
	for _, part := range parts {
		count += len(part.Terms)
		sum.Const, sum.Slack = sum.Const+part.Const, sum.Slack+part.Slack
	}
	terms := make([]query.Term, 0, count)
	for _, part := range parts {
		terms = append(terms, part.Terms...)
	}
	slices.SortStableFunc(terms, func(a, b query.Term) int { return a.Var - b.Var })
	merged := terms[:0]
	for len(terms) > 0 {
		t := terms[0]
		for terms = terms[1:]; len(terms) > 0 && terms[0].Var == t.Var; terms = terms[1:] {
			t.Coef += terms[0].Coef
		}
		if t.Coef != 0 {
			merged = append(merged, t)
		}
	}
	if len(merged) < count/2 {
		merged = slices.Clone(merged) // lets go of the room
	}
	if len(merged) > 0 {
		sum.Terms = slices.Clip(merged)
	}
	return sum
}

// Scale returns a times factor, rounding as float64 does.
func Scale(a query.Linear, factor float64) query.Linear {
	return mapped(a, func(v float64) float64 { return v * factor })
}

func divide(a query.Linear, divisor float64) query.Linear {
	return mapped(a, func(v float64) float64 { return v / divisor })
}

func mapped(a query.Linear, f func(float64) float64) query.Linear {
	result := query.Linear{Const: f(a.Const), Slack: math.Abs(f(a.Slack))}
	result.Terms = slices.Grow(result.Terms, len(a.Terms))
	for _, t := range a.Terms {
		if coef := f(t.Coef); coef != 0 {
			result.Terms = append(result.Terms, query.Term{Var: t.Var, Coef: coef})
		}
	}
	result.Terms = slices.Clip(result.Terms)
	return result
}

// Finite reports whether a is free of infinities and NaN.
func Finite(a query.Linear) bool {
	finite := math.Abs(a.Const) <= math.MaxFloat64
	for _, t := range a.Terms {
		finite = finite && math.Abs(t.Coef) <= math.MaxFloat64
	}
	return finite
}
