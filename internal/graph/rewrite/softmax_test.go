package rewrite

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestSoftmaxGoesOnlyUnderComparisonsWithinARun(t *testing.T) {
	b := graph.NewBuilder(4)
	g, err := b.Finish(b.Softmax(b.Binary(graph.Mul, b.Input(), b.Const(2)), 2))
	if err != nil {
		t.Fatal(err)
	}
	minus := func(a, b int) query.Linear { return logic.Sum(logic.Var(a), logic.Scale(logic.Var(b), -1)) }
	for name, c := range map[string]struct {
		atom query.Linear
		want bool
	}{
		"first run":     {minus(4, 5), true},
		"second run":    {logic.Scale(minus(7, 6), 3), true},
		"inputs alone":  {logic.Sum(minus(0, 3), logic.Const(1)), true},
		"across runs":   {minus(5, 6), false},
		"by a margin":   {logic.Sum(minus(4, 5), logic.Const(0.1)), false},
		"a ratio":       {logic.Sum(minus(4, 5), logic.Var(4)), false},
		"with an input": {minus(3, 4), false},
		"a threshold":   {logic.Sum(logic.Var(4), logic.Const(-0.5)), false},
	} {
		q := &query.Query{Inputs: 4, Outputs: 4, Regions: []query.Region{{Cases: []query.Case{{{Linear: minus(4, 5)}}, {{Linear: c.atom}}}}}}
		got, dropped := DropSoftmax(g, q)
		if dropped != c.want || (got == g) == dropped {
			t.Errorf("%s: dropped is %v", name, dropped)
		}
		if !dropped {
			continue
		}
		if y := replay.Eval(got, []float64{1, 2, 3, 4}); slices.ContainsFunc(append(c.atom.Terms, minus(4, 5).Terms...), func(term query.Term) bool {
			return term.Var >= 4 && y[term.Var-4] != float64(2*(term.Var-3))
		}) {
			t.Errorf("%s: the logits are %v", name, y)
		}
		if _, again := DropSoftmax(got, q); again {
			t.Errorf("%s: a graph without Softmax was changed", name)
		}
	}
}

func TestTheSameInputsMeetAQueryWithoutTheSoftmax(t *testing.T) {
	dropped, met := 0, 0
	for seed := range 400 {
		s, b := random.New(seed), graph.NewBuilder(2)
		g := random.Finish(b, b.Softmax(b.Inline(s.Graph(random.All, 2, 4), b.Input()), 2+2*s.IntN(2)))
		// Each atom compares two variables, and now and then not only by their order.
		var atoms query.Case
		for range 1 + s.IntN(2) {
			pair, scale := s.Perm(5), s.NormFloat64()
			terms := []query.Term{{Var: 1 + pair[0], Coef: scale}, {Var: 1 + pair[1], Coef: -scale * []float64{1, 1, 1, 2}[s.IntN(4)]}}
			atoms = append(atoms, query.Atom{Linear: query.Linear{Terms: terms, Const: []float64{0, 0, 0, 0.1}[s.IntN(4)]}})
		}
		q := &query.Query{Inputs: 2, Outputs: 4, Regions: []query.Region{{Lo: []float64{-9, -9}, Hi: []float64{9, 9}, Cases: []query.Case{atoms}}}}
		logits, changed := DropSoftmax(g, q)
		for k := 0; changed && k < 20; k++ {
			x := s.Normal(2, 1)
			before, after := replay.Check(g, q, 0, 0, x) != nil, replay.Check(logits, q, 0, 0, x) != nil
			if dropped++; before != after {
				t.Fatalf("seed %d: at %v the query is met: %v with the softmax, and %v without", seed, x, before, after)
			} else if before {
				met++
			}
		}
	}
	if dropped < 500 || met < 100 {
		t.Errorf("only %d inputs were compared, of which %d met the query", dropped, met)
	}
}
