package portfolio

import (
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// The output is relu(x0) - relu(x1), which runs from -1 to 1.
func TestIntervalsRefuteOnlyWhatNoInputMeets(t *testing.T) {
	b := graph.NewBuilder(2)
	g := random.Finish(b, b.Dense(b.Apply(graph.Func{}, b.Input()), []float64{1, -1}, []float64{0}))
	for bad, refuted := range map[string]bool{
		"y[0] >= 1.5": true, "y[0] >= 0 && y[0] <= -1.5": true, "y[0] >= 1.5 || y[0] <= -1.5": true,
		"y[0] >= 1": false, "y[0] >= 1.5 || y[0] <= -0.5": false, "x[0] + x[1] >= 0": false,
	} {
		q := random.BadWhen(g, "x >= -1 && x <= 1 && ("+bad+")")
		if least := leastMargin(t.Context(), g, q); least > 0 != refuted || least > 0.5 {
			t.Errorf("%s: the margin is said to be at least %v", bad, least)
		}
	}
}
