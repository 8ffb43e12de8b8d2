package search

import (
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/seeded"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/testenv"
)

// The weights take 4 MB, and the second layer's forms 200 MB.
func TestANetThatDoesNotFitInMemoryIsUnknown(t *testing.T) {
	g := seeded.New(1).Stack(graph.Func{}, 2, 5000, 50, 5000, 1)
	q := seeded.BadWhen(g, "abs(x) <= 9 && y >= 1000")
	testenv.LimitMemory(t, 100<<20)
	if got := decide(t, Engine{}, g, q); got.Status != solve.Unknown || got.Reason != solve.Memory {
		t.Errorf("got %+v", got)
	}
	got, err := Engine{}.Minimize(t.Context(), g, q, solve.Goal{})
	if err != nil || got.Reason != solve.Memory || got.Witness == nil || !(got.Lower < got.Upper) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := decide(t, Engine{}, g, seeded.BadWhen(g, "abs(x) <= 1e-6 && y >= 1000")); got.Status != solve.Unsat {
		t.Errorf("a query that needs little memory then gives %+v", got)
	}
}
