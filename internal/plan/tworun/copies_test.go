package tworun

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
)

const runs, inputs = 3, 6

func network(t *testing.T) *graph.Graph {
	b := graph.NewBuilder(2)
	g, err := b.Finish(b.Dense(b.Input(), []float64{1, -3}, []float64{1}))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func atMost(low, high int, gap float64) query.Atom {
	return query.Atom{Linear: query.Linear{Terms: []query.Term{{Var: low, Coef: 1}, {Var: high, Coef: -1}}, Const: gap}}
}

func randomAtoms(rng *rand.Rand) (c query.Case) {
	for range rng.IntN(4) {
		a := rng.IntN(inputs)
		b := (a + 2 + 2*rng.IntN(2)) % inputs
		if rng.IntN(4) == 0 {
			b = (a + 1 + rng.IntN(inputs+runs-1)) % (inputs + runs)
		}
		atom := atMost(a, b, []float64{0, 0, 0, 0, 1, -1}[rng.IntN(6)])
		atom.Strict = rng.IntN(8) == 0
		atom.Terms[0].Coef = []float64{1, 1, 1, 1, 1, 2}[rng.IntN(6)]
		if c = append(c, atom); rng.IntN(2) == 0 {
			c = append(c, atMost(b, a, 0))
		}
	}
	return c
}

func randomQuery(rng *rand.Rand) *query.Query {
	q, everywhere := &query.Query{Inputs: inputs, Outputs: runs}, randomAtoms(rng)
	for range 1 + rng.IntN(2) {
		var r query.Region
		for range inputs {
			r.Lo, r.Hi = append(r.Lo, []float64{0, 0, 1, math.Inf(-1)}[rng.IntN(4)]), append(r.Hi, []float64{1, 2, math.Inf(1)}[rng.IntN(3)])
		}
		for range 1 + rng.IntN(2) {
			r.Cases = append(r.Cases, slices.Concat(everywhere, randomAtoms(rng)))
		}
		q.Regions = append(q.Regions, r)
	}
	return q
}

// On a grid, the inputs that meet the old query are exactly the restored ones that meet the new.
func TestJoiningKeepsTheSolutions(t *testing.T) {
	g, rng := network(t), rand.New(rand.NewPCG(1, 1))
	merged, met := 0, 0
	for trial := range 150 {
		q := randomQuery(rng)
		j, err := JoinCopies(q, slices.Repeat([]*graph.Graph{g}, q.Inputs/g.Inputs())...)
		if err != nil {
			t.Fatal(err)
		}
		before, after := map[[inputs]float64]bool{}, map[[inputs]float64]bool{}
		for code := range 729 {
			x := make([]float64, inputs)
			for i := range x {
				x[i], code = float64(code%3), code/3
			}
			if logictest.Meets(q, slices.Concat(x, replay.Eval(g, x[:2]), replay.Eval(g, x[2:4]), replay.Eval(g, x[4:]))...) {
				before[[inputs]float64(x)] = true
			}
			if logictest.Meets(j.Query, slices.Concat(x, replay.Eval(j.Graph, x))...) {
				after[[inputs]float64(j.Restore(x))] = true
			}
		}
		if !maps.Equal(before, after) {
			t.Fatalf("trial %d: %d solutions became %d", trial, len(before), len(after))
		}
		if met += min(1, len(before)); !slices.Equal(j.source, slice.Span(int32(0), inputs)) {
			merged++
		}
	}
	if merged < 20 || met < 50 {
		t.Errorf("only %d queries had equal inputs, and %d a solution", merged, met)
	}
}

func TestBoundsPassAlongLinksAndRoundOutwards(t *testing.T) {
	inf := math.Inf(1)
	j, err := JoinCopies(&query.Query{Inputs: 4, Outputs: 2, Regions: []query.Region{{
		Lo: []float64{0, 2, -inf, -inf}, Hi: []float64{1, 3, inf, inf},
		Cases: []query.Case{{atMost(0, 2, 0), atMost(2, 0, -1e-20), atMost(1, 3, 0), atMost(3, 1, 0)}},
	}}}, network(t), network(t))
	if err != nil {
		t.Fatal(err)
	}
	r := j.Query.Regions[0]
	if r.Lo[2] != 0 || r.Hi[2] != math.Nextafter(1, 2) || r.Lo[3] != r.Hi[3] || len(r.Cases[0]) != 2 {
		t.Errorf("got %+v", r)
	}
}
