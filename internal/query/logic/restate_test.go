package logic_test

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// randomQuery is over two inputs and an output. Its numbers are small and whole, so a grid meets every tie.
func randomQuery(s random.Source) *query.Query {
	small := func() float64 { return float64(s.IntN(5) - 2) }
	q := &query.Query{Inputs: 2, Outputs: 1, Regions: make([]query.Region, s.IntN(3))}
	for i := range q.Regions {
		r := &q.Regions[i]
		r.Lo, r.Hi = []float64{small() - 1, math.Inf(-1)}, []float64{[]float64{small() + 1, math.Inf(1)}[s.IntN(2)], small() + 1}
		for range s.IntN(4) {
			atoms := make(query.Case, s.IntN(3))
			for a := range atoms {
				atoms[a] = query.Atom{Linear: query.Linear{Const: small()}, Strict: s.IntN(2) == 0}
				for _, v := range s.Perm(3)[:s.IntN(3)] {
					atoms[a].Terms = append(atoms[a].Terms, query.Term{Var: v, Coef: small()})
				}
			}
			r.Cases = append(r.Cases, atoms)
		}
	}
	return q
}

func TestARestatedQueryIsMetAtTheSamePoints(t *testing.T) {
	met, grid := 0, logictest.Grid(4, -2, 0, 1)
	for seed := range 300 {
		s := random.New(seed)
		q, place := randomQuery(s), s.Perm(4)[:3] // an input may become an output, and the reverse
		moved, err := logic.Expand(t.Context(), logic.RestateCases(logic.CasesOf(q), place), 2, 2)
		if err != nil {
			t.Fatal(err)
		}
		for _, point := range grid {
			want := logictest.Meets(q, point[place[0]], point[place[1]], point[place[2]])
			if logictest.Meets(moved, point...) != want {
				t.Fatalf("seed %d: at %v, want %v", seed, point, want)
			} else if want {
				met++
			}
		}
	}
	if met < 3000 {
		t.Errorf("only %d points met a query", met)
	}
}

func TestEditLeavesTheOriginal(t *testing.T) {
	for seed := range 100 {
		q, same := randomQuery(random.New(seed)), randomQuery(random.New(seed))
		flipped := logic.EditAtoms(q, func(a *query.Atom) {
			if at := slices.IndexFunc(a.Terms, func(t query.Term) bool { return t.Var == 2 }); at >= 0 {
				a.Terms[at].Coef *= -1
			}
		})
		for _, p := range logictest.Grid(3, -2, 0, 1) {
			if want := logictest.Meets(same, p...); logictest.Meets(q, p...) != want || logictest.Meets(flipped, p[0], p[1], -p[2]) != want {
				t.Fatalf("seed %d: at %v, want %v", seed, p, want)
			}
		}
	}
}
