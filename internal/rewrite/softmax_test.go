package rewrite

import (
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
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
		if y := replay.Eval(got, []float64{1, 2, 3, 4}); !slices.Equal(y, []float64{2, 4, 6, 8}) {
			t.Errorf("%s: the logits are %v", name, y)
		}
		if _, again := DropSoftmax(got, q); again {
			t.Errorf("%s: a graph without Softmax was changed", name)
		}
	}
}
