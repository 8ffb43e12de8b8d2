package uint

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
)

// mostListed is how many whole values of one input are listed for an engine. With more, a proof
// covers the real numbers between them too, and replay alone keeps a witness whole.
const mostListed = 4096

// overIntegers is an engine that gives a graph's integer inputs only whole values.
type overIntegers struct{ engine solve.Engine }

func (e overIntegers) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (solve.Answer, error) {
	return e.engine.Decide(ctx, g, withIntegers(g, q))
}

func (e overIntegers) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal solve.Goal) (solve.Optimum, error) {
	return e.engine.Minimize(ctx, g, withIntegers(g, q), goal)
}

// withIntegers returns q with whole legal values for the integer inputs of g.
func withIntegers(g *graph.Graph, q *query.Query) *query.Query {
	if len(g.Integers()) == 0 || len(q.Regions) == 0 {
		return q
	}
	listed := *q
	listed.Legal = make([][]float64, q.Inputs)
	copy(listed.Legal, q.Legal)
	for _, i := range g.Integers() {
		if listed.Legal[i] != nil {
			listed.Legal[i] = slices.DeleteFunc(slices.Clone(listed.Legal[i]), fractional)
			continue
		}
		lo, hi := math.Inf(1), math.Inf(-1)
		for _, r := range q.Regions {
			lo, hi = min(lo, math.Floor(r.Lo[i])), max(hi, math.Ceil(r.Hi[i]))
		}
		for v := lo; v <= hi && hi-lo <= mostListed && max(-lo, hi) < 1<<53; v++ {
			listed.Legal[i] = append(listed.Legal[i], v)
		}
	}
	return &listed
}

func fractional(v float64) bool { return v != math.Floor(v) }

// checkMeasurable refuses to measure an area or a volume over an integer input.
func (m *Model) checkMeasurable(features []int) error {
	for _, i := range m.graph.Integers() {
		if slices.Contains(features, int(i)) {
			return fmt.Errorf("%s is an integer in the network's file, and shares are measured over real numbers: fix its value", m.Features[i].Name)
		}
	}
	return nil
}

// discrete reports whether some features may take only certain values.
func (c *call) discrete() bool { return c.has(optDiscrete) || len(c.model.graph.Integers()) > 0 }

func (m *Model) checkWhole(x []float64) error {
	for _, i := range m.graph.Integers() {
		if fractional(x[i]) {
			return fmt.Errorf("the input has %v for %s, which is an integer in the network's file", x[i], m.Features[i].Name)
		}
	}
	return nil
}
