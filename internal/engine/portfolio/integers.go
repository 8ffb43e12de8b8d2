package portfolio

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// mostListed is how many whole values of one input are listed for Z3. With more, a proof
// covers the real numbers between them too, and replay alone keeps a witness whole.
const mostListed = 4096

// overIntegers is an engine that gives a graph's integer inputs only whole values.
type overIntegers struct{ inner engine.Engine }

func (e overIntegers) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	return e.inner.Decide(ctx, g, withIntegers(g, q))
}

func (e overIntegers) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	return e.inner.Minimize(ctx, g, withIntegers(g, q), goal)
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
			listed.Legal[i] = slices.DeleteFunc(slices.Clone(listed.Legal[i]), func(v float64) bool { return v != math.Trunc(v) })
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
