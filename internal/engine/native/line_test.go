package native

import (
	"fmt"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// The least output comes from Minimize, which splits and never sweeps.
func TestOneSweepProvesJustWhatSplittingFinds(t *testing.T) {
	for seed := range 200 {
		s := random.New(seed)
		g := network(1, func(b *builder, x graph.ID) graph.ID {
			for range 3 {
				x = b.Apply(graph.Func{Param: []float64{0, 0, 0.1, -1, 2}[s.IntN(5)]}, s.Dense(b, x, 16))
			}
			if x = s.Dense(b, x, 1); seed%2 == 0 {
				return b.Apply(graph.Func{Kind: graph.Sigmoid}, x)
			}
			return x
		})
		const box = "-2 <= x[0] <= 3"
		e := Engine{Threads: 1}
		least, err := e.Minimize(t.Context(), g, random.BadWhen(g, box+" && y[0] <= 0"), engine.Goal{Gap: 1e-10})
		if err != nil {
			t.Fatal(err)
		}
		decide := func(limit float64) engine.Answer {
			answer, err := e.Decide(t.Context(), g, random.BadWhen(g, fmt.Sprintf("%s && y[0] <= %v", box, limit)))
			if err != nil {
				t.Fatal(err)
			}
			return answer
		}
		if answer := decide(least.Lower - 1e-8); answer.Status != engine.Unsat || answer.Nodes != 1 {
			t.Errorf("seed %d: under %v, got %+v", seed, least.Bracket, answer)
		}
		if answer := decide(least.Upper); answer.Status == engine.Unsat {
			t.Errorf("seed %d: %v is reached, but proved not to be", seed, least.Upper)
		}
	}
}
