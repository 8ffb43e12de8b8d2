package logic

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/logictest"
)

// randomFormula returns a formula over two inputs and one output, and what it means.
func randomFormula(random *rand.Rand, depth int) (*Formula, func(p []float64) bool) {
	small := func() float64 { return float64(random.IntN(7) - 3) }
	if depth == 0 && random.IntN(4) == 0 {
		lo, hi := []float64{small(), math.Inf(-1)}, []float64{small(), small()}
		return Box(lo, hi), func(p []float64) bool { return lo[0] <= p[0] && p[0] <= hi[0] && p[1] <= hi[1] }
	}
	if depth == 0 {
		i, j, a, b, c := random.IntN(3), random.IntN(3), small(), float64(random.IntN(2)), small()
		relation := Relation(random.IntN(6))
		return Compare(Sum(Scale(Var(i), a), Scale(Var(j), b)), relation, Const(c)), func(p []float64) bool {
			v := a*p[i] + b*p[j]
			return []bool{v < c, v <= c, v == c, v != c, v >= c, v > c}[relation]
		}
	}
	f, first := randomFormula(random, depth-1)
	g, second := randomFormula(random, random.IntN(depth))
	switch random.IntN(4) {
	case 0:
		return And(f, g), func(p []float64) bool { return first(p) && second(p) }
	case 1:
		return Or(f, g), func(p []float64) bool { return first(p) || second(p) }
	case 2:
		return Implies(f, g), func(p []float64) bool { return !first(p) || second(p) }
	}
	return Not(f), func(p []float64) bool { return !first(p) }
}

func TestExpansionKeepsTheMeaning(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	grid := logictest.Grid(3, -3, -1, 0, 0.5, 2)
	for round := range 600 {
		f, holds := randomFormula(random, round%6)
		q, err := Expand(t.Context(), f, 2, 1)
		if err != nil || len(q.Regions) == 0 {
			t.Fatalf("round %d: got %+v, %v", round, q, err)
		}
		for _, p := range grid {
			if logictest.Meets(q, p...) != holds(p) {
				t.Fatalf("round %d at %v: want %v of %+v", round, p, holds(p), q.Regions)
			}
		}
	}
}

func TestScaledBoundsRoundOutward(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	scales := []float64{1e-320, 1e-300, 1, 1, 1, 1e300}
	draw := func() float64 {
		return float64(1+random.IntN(12)) * float64(1-2*random.IntN(2)) * scales[random.IntN(len(scales))]
	}
	for range 5000 {
		coef, c := draw(), draw()
		q, err := Expand(t.Context(), Compare(Scale(Var(0), coef), AtMost, Const(c)), 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		r := q.Regions[0]
		edge, outward := r.Hi[0], 1
		if coef < 0 {
			edge, outward = r.Lo[0], -1
		}
		side := outward
		if !math.IsInf(edge, outward) {
			exact := new(big.Rat).Quo(new(big.Rat).SetFloat64(c), new(big.Rat).SetFloat64(coef))
			side = new(big.Rat).SetFloat64(edge).Cmp(exact)
		}
		if side == -outward || side != 0 && len(r.Cases[0]) == 0 {
			t.Fatalf("%v x <= %v became %+v", coef, c, r)
		}
	}
}

func TestFormulasPastALimitOrOutsideTheModelAreRefused(t *testing.T) {
	either := Compare(Var(1), Unequal, Const(0))
	doubled, deep := And(), either
	for range 100 {
		doubled = And(doubled, doubled)
	}
	for range MaxDepth + 1 {
		deep = And(deep)
	}
	for want, f := range map[string]*Formula{
		"multiplying out": And(append(slices.Repeat([]*Formula{either}, 64), Or())...),
		"parts":           doubled,
		"deep":            deep,
		"variable 2":      Compare(Var(2), Less, Const(0)),
		"not finite":      Not(Compare(Var(0), Less, Const(math.NaN()))),
		"not a number":    Box([]float64{math.NaN()}, []float64{0}),
		"2 lower":         Box([]float64{0, 0}, []float64{1, 1}),
	} {
		if _, err := Expand(t.Context(), f, 1, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Expand(ctx, either, 1, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("after the context's end, got %v", err)
	}
}

func TestVariables(t *testing.T) {
	inf := math.Inf(1)
	f := Or(Not(Compare(Var(5), Less, Var(2))), Box([]float64{-inf, 0}, []float64{inf, 1}), Compare(Var(3), Equal, Var(3)))
	if got := f.Variables(); !slices.Equal(got, []int{1, 2, 5}) {
		t.Errorf("got %v", got)
	}
}
