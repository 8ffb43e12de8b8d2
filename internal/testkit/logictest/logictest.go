// Package logictest tells tests whether a point meets a query, with no network in between.
package logictest

import (
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// Meets reports, in exact arithmetic, whether the point (inputs, then outputs) meets q.
func Meets(q *query.Query, point ...float64) bool {
	for i, legal := range q.Legal {
		if legal != nil && !slices.Contains(legal, point[i]) {
			return false
		}
	}
	fails := func(atom query.Atom) bool {
		sum := new(big.Rat).SetFloat64(atom.Const)
		for _, t := range atom.Terms {
			coef := new(big.Rat).SetFloat64(t.Coef)
			sum.Add(sum, coef.Mul(coef, new(big.Rat).SetFloat64(point[t.Var])))
		}
		return sum.Sign() > 0 || sum.Sign() == 0 && atom.Strict
	}
	return slices.ContainsFunc(q.Regions, func(r query.Region) bool {
		return r.Contains(point[:q.Inputs]) && slices.ContainsFunc(r.Cases, func(c query.Case) bool { return !slices.ContainsFunc(c, fails) })
	})
}

// Grid returns every point of the given length whose coordinates are among values.
func Grid(length int, values ...float64) [][]float64 {
	points := [][]float64{nil}
	for range length {
		var longer [][]float64
		for _, p := range points {
			for _, v := range values {
				longer = append(longer, append(slices.Clip(p), v))
			}
		}
		points = longer
	}
	return points
}
