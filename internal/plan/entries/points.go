package entries

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

const (
	// With more than fewInputs, halving a hull hardly shrinks its net.
	// With more than manyInputs, replaying each point is cheaper than making one net.
	fewInputs  = 4
	manyInputs = 256
	// batch is how many points are evaluated at once.
	batch = 64
)

// Meets says of each point whether it meets f: Sat if every run of g does, and Unsat if none.
// It stays Unknown if runs may differ, if ctx ends, or if the network is undefined there.
func Meets(ctx context.Context, g *graph.Graph, f *logic.Formula, points [][]float64, pool engine.Pool) ([]engine.Status, error) {
	s := &sorter{ctx: ctx, points: points, answers: make([]engine.Status, len(points))}
	var err error
	if s.meets, err = logic.Expand(ctx, f, g.Inputs(), g.Outputs()); err != nil {
		return s.answers, err
	}
	misses, err := logic.Expand(ctx, logic.Not(f), g.Inputs(), g.Outputs())
	if err != nil {
		return s.answers, err
	}
	g = rewrite.DropUnused(g, s.meets)
	t := &tree{ctx: ctx, graph: g, signs: true, mostFree: manyInputs, visit: s.visit}
	t.box = func(m int32) (lo, hi []float64) { return points[m], points[m] }
	for _, r := range s.meets.Regions {
		for _, atom := range slices.Concat(r.Cases...) {
			t.rows = append(t.rows, atom.Linear, logic.Scale(atom.Linear, -1))
		}
	}
	if g.Inputs() <= manyInputs {
		if err := t.walk(len(points), pool); err != nil {
			return s.answers, err
		}
	}
	return s.answers, pool.Each(len(points), func(i int, _ engine.Engine) error {
		switch {
		case s.answers[i] != engine.Unknown || ctx.Err() != nil:
		case replay.Until(ctx).Any(g, s.meets, points[i]) != nil:
			s.answers[i] = engine.Sat
		case replay.Until(ctx).Any(g, misses, points[i]) != nil:
			s.answers[i] = engine.Unsat
		}
		return nil
	})
}

// A sorter is what the workers on one list of points share.
type sorter struct {
	ctx     context.Context
	points  [][]float64
	meets   *query.Query
	answers []engine.Status
}

// visit answers for the points that the planes decide. The others go on to smaller hulls,
// unless evaluating the net at each of them is cheaper.
func (s *sorter) visit(h *hull, members []int32) []int32 {
	left, least := members[:0], make([]float64, len(h.Const))
	for _, m := range members {
		for j := range least {
			least[j], _ = h.span(j, s.points[m], s.points[m])
		}
		s.answers[m] = s.answer(s.points[m], least)
		if s.answers[m] == engine.Unknown {
			left = append(left, m)
		}
	}
	if len(h.free) <= fewInputs && len(left) > 2*h.Neurons && h.Neurons > 0 {
		return left
	}
	points := simd.Zeros(min(batch, len(left)), len(h.free))
	for some := range slices.Chunk(left, batch) {
		if s.ctx.Err() != nil {
			break
		}
		for p, m := range some {
			for v, i := range h.free {
				points.Row(p)[v] = s.points[m][i]
			}
		}
		least := h.relaxer.LeastAt(h.Net, points.RowRange(0, len(some)))
		for p, m := range some {
			s.answers[m] = s.answer(s.points[m], least.Row(p))
		}
	}
	return nil
}

// answer reads lower bounds on the rows at x: two for each atom, in the query's order.
func (s *sorter) answer(x, least []float64) engine.Status {
	answer := engine.Unsat
	for _, r := range s.meets.Regions {
		inside := r.Contains(x)
		for _, atoms := range r.Cases {
			met, missed := inside, !inside
			for range atoms {
				met, missed, least = met && least[1] > 0, missed || least[0] > 0, least[2:]
			}
			if met {
				return engine.Sat
			} else if !missed {
				answer = engine.Unknown
			}
		}
	}
	return answer
}
