// Package envelope covers as many rows of data as it can with a few boxes that hold no counterexample.
//
// Each box is peeled from the whole hull until it is proved, and then grown again. Those searches only propose:
// a box counts once the engine has proved it, or all the slabs that it is made of.
package envelope

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Problem is a property with the data that it is to be proved on.
type Problem struct {
	Graph *graph.Graph
	Bad   *query.Query // is met by the counterexamples
	Hull  query.Box    // is finite, and holds every box
	// Rows are in the hull. One at which the property fails has no weight.
	Rows    [][]float64
	Weights []float64
	Inputs  []int // that a box may bound more narrowly than the hull
	Most    int   // boxes

	Progress func(boxes int)
}

const (
	// seeds is how many rows each box is searched from, beside the search that has none.
	seeds = 5
	// leastGain is the share of the weight below which a further box is not worth reading.
	leastGain = 0.005
	// proofWork is for one box. A harder one is made smaller instead, unless that leaves nothing.
	proofWork = 50 * resource.Moment
	tradeWork = resource.Second / 2
)

// Solve returns the boxes, each chosen to add the most weight to those before it, and why there may be fewer than there could be.
func (p Problem) Solve(ctx context.Context, pool engine.Pool) (boxes []query.Box, _ engine.Reason, _ error) {
	g, rng := newGrid(p), rand.New(rand.NewPCG(1, 2))
	left := slices.DeleteFunc(slice.Span(0, len(p.Rows)), func(row int) bool { return p.Weights[row] == 0 })
	whole := g.weight(left)
	for budget := proofWork; len(boxes) < p.Most && len(left) > 0 && ctx.Err() == nil; {
		s := search{grid: g, ctx: ctx, rows: left, budget: budget}
		best, reason, err := s.best(pool, rng)
		switch inside := g.inside(best, left); {
		case err != nil:
			return nil, reason, err
		case best == nil && boxes == nil && reason == engine.Stopped:
			budget = 8 * min(budget, resource.Endless/8)
		case best == nil && boxes == nil:
			return nil, reason, nil
		case best == nil || boxes != nil && g.weight(inside) < leastGain*whole:
			left = nil
		default:
			boxes, left = append(boxes, g.box(best)), slices.DeleteFunc(left, func(row int) bool { return g.holds(best, row) })
			p.Progress(len(boxes))
		}
	}
	if ctx.Err() != nil {
		return boxes, engine.Stopped, nil
	}
	return boxes, engine.Settled, nil
}

// A search looks for one box.
type search struct {
	*grid
	ctx    context.Context
	engine engine.Engine
	rows   []int // that no earlier box covers
	budget resource.Work
	reason engine.Reason // why some proof stayed open
}

// best returns the heaviest box of several searches, or nil.
func (s search) best(pool engine.Pool, rng *rand.Rand) (faces, engine.Reason, error) {
	starts := []int{noSeed}
	for range seeds {
		starts = append(starts, s.draw(rng))
	}
	found, reasons := make([]faces, len(starts)), make([]engine.Reason, len(starts))
	err := pool.Each(len(starts), func(k int, e engine.Engine) (err error) {
		own := s
		own.engine = e
		if found[k], err = own.peel(starts[k]); found[k] != nil && err == nil {
			err = own.grow(found[k])
		}
		reasons[k] = own.reason
		return err
	})
	if found = slices.DeleteFunc(found, func(f faces) bool { return f == nil }); err != nil || len(found) == 0 {
		return nil, cmp.Or(reasons...), err
	}
	best := slices.MaxFunc(found, func(a, b faces) int { return cmp.Compare(s.worth(a), s.worth(b)) })
	s.engine = pool.Engine(1)
	return best, engine.Settled, s.trade(best)
}

// draw picks a row with a chance in proportion to its weight.
func (s *search) draw(rng *rand.Rand) int {
	at := rng.Float64() * s.weight(s.rows)
	for _, row := range s.rows {
		if at -= s.Weights[row]; at <= 0 {
			return row
		}
	}
	return s.rows[0]
}

// conditionCost is the share of the weight that a further condition must be worth.
const conditionCost = 0.01

// worth is the weight that a box adds, less a charge for each of its conditions.
func (s *search) worth(f faces) float64 {
	return s.weight(s.inside(f, s.rows)) / (1 + conditionCost*float64(slice.Count(f, func(depth int) bool { return depth > 0 })))
}

// decide asks whether q has an input in a box.
func (s *search) decide(q *query.Query, b query.Box) (engine.Answer, error) {
	if q = q.Within(b); len(q.Regions) == 0 {
		return engine.Answer{Status: engine.Unsat}, nil
	}
	answer, err := engine.Attempt(s.ctx, s.engine, s.Graph, q, s.budget)
	s.reason = cmp.Or(s.reason, answer.Reason)
	return answer, err
}
