package logic

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// A polytope is the inputs at which each of some linear functions is at most zero.
type polytope struct {
	inputs []int // that the functions read
	rows   query.Case
}

// mostCoefficients limits the tableau of a linear program in exact arithmetic.
const mostCoefficients = 1 << 16

// newPolytope adds the box's finite faces to the rows. It has no inputs if it is too large to work on.
func newPolytope(box query.Box, rows query.Case) polytope {
	p := polytope{rows: slices.Clip(rows)}
	for _, row := range rows {
		for _, t := range row.Terms {
			p.inputs = append(p.inputs, t.Var)
		}
	}
	slices.Sort(p.inputs)
	p.inputs = slices.Compact(p.inputs)
	for _, i := range p.inputs {
		p.rows = appendBounds(p.rows, box, i)
	}
	if len(p.inputs)*len(p.rows) > mostCoefficients {
		return polytope{}
	}
	return p
}

// greatest bounds sign times input v from above, or returns +Inf.
//
// Any weights, none negative, that sum the rows' terms to just that input give a bound. The simplex
// method finds the best, first getting rid of one artificial weight for each input.
func (p polytope) greatest(ctx context.Context, v int, sign float64) float64 {
	n, m := len(p.inputs), len(p.rows)
	// Below the equations are two rows of costs: the bound, and the artificial weights. The last column is the right side.
	t := make(tableau, n+2)
	for i := range t {
		for range m + 1 {
			t[i] = append(t[i], new(big.Rat))
		}
	}
	for j, row := range p.rows {
		for _, term := range row.Terms {
			i, _ := slices.BinarySearch(p.inputs, term.Var)
			t[i][j].SetFloat64(sign * term.Coef)
			t[n+1][j].Sub(t[n+1][j], t[i][j])
		}
		t[n][j].SetFloat64(-row.Const)
	}
	t[v][m].SetInt64(1)
	t[n+1][m].SetInt64(-1)
	basis := slices.Repeat([]int{-1}, n)
	t.minimise(ctx, n+1, basis)
	if t[n+1][m].Sign() != 0 {
		return math.Inf(1)
	}
	for i := range basis {
		if j := slices.IndexFunc(t[i][:m], func(a *big.Rat) bool { return a.Sign() != 0 }); basis[i] < 0 && j >= 0 {
			t.pivot(i, j, basis)
		}
	}
	t.minimise(ctx, n, basis)
	return above(t[n][m].Neg(t[n][m]))
}

type tableau [][]*big.Rat

// minimise lowers one row of costs by Bland's rule, which cannot cycle. Wherever it stops, the weights are valid.
func (t tableau) minimise(ctx context.Context, costs int, basis []int) {
	for last := len(t[0]) - 1; ctx.Err() == nil; {
		column, row := slices.IndexFunc(t[costs][:last], func(a *big.Rat) bool { return a.Sign() < 0 }), -1
		var least *big.Rat
		for i := 0; column >= 0 && i < len(basis); i++ {
			if t[i][column].Sign() <= 0 {
				continue
			}
			if ratio := new(big.Rat).Quo(t[i][last], t[i][column]); row < 0 || ratio.Cmp(least) < 0 || ratio.Cmp(least) == 0 && basis[i] < basis[row] {
				row, least = i, ratio
			}
		}
		if row < 0 {
			return
		}
		t.pivot(row, column, basis)
	}
}

func (t tableau) pivot(row, column int, basis []int) {
	scale := new(big.Rat).Inv(t[row][column])
	for _, a := range t[row] {
		a.Mul(a, scale)
	}
	for i := range t {
		if factor := new(big.Rat).Set(t[i][column]); i != row && factor.Sign() != 0 {
			for j, a := range t[i] {
				a.Sub(a, new(big.Rat).Mul(factor, t[row][j]))
			}
		}
	}
	basis[row] = column
}
