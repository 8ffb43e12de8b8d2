package entries

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

const (
	// Past fewInputs, halving a hull hardly shrinks its net. Past manyInputs, replaying each point is cheaper than one net.
	fewInputs  = 4
	manyInputs = 256
	// batch is how many points are evaluated at once.
	batch = 64
)

// Meets says of each point whether it meets f: Sat if every run of g does, and Unsat if none.
// It stays Unknown if runs may differ, if ctx ends, or if the network is undefined there.
func Meets(ctx context.Context, g *graph.Graph, f *logic.Formula, points [][]float64, pool engine.Pool) ([]engine.Status, error) {
	s := &sorter{points: points, answers: make([]engine.Status, len(points))}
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
		case replays(ctx, g, s.meets, points[i]):
			s.answers[i] = engine.Sat
		case replays(ctx, g, misses, points[i]):
			s.answers[i] = engine.Unsat
		}
		return nil
	})
}

func replays(ctx context.Context, g *graph.Graph, q *query.Query, x []float64) bool {
	for r, region := range q.Regions {
		for c := range region.Cases {
			if replay.Until(ctx).Check(g, q, r, c, x) != nil {
				return true
			}
		}
	}
	return false
}

// A sorter is what the workers on one list of points share.
type sorter struct {
	points  [][]float64
	meets   *query.Query
	answers []engine.Status
}

// visit tries the planes, and evaluates what they leave once a smaller net would cost more than it saves.
func (s *sorter) visit(h *hull, members []int32) []int32 {
	left, least := members[:0], h.scratch.Floats.Take(h.Out.Len())
	for _, m := range members {
		for j := range least {
			least[j], _ = h.span(j, s.points[m], s.points[m])
		}
		if s.answers[m] = s.answer(s.points[m], least); s.answers[m] == engine.Unknown {
			left = append(left, m)
		}
	}
	if h.Inputs <= fewInputs && len(left) > 2*len(h.Neurons) && len(h.Neurons) > 0 {
		return left
	}
	for some := range slices.Chunk(left, batch) {
		if h.scratch.Reset(); h.scratch.Stopped() {
			break
		}
		least := h.leastAt(s.points, some)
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
		inside := true
		for i := range x {
			inside = inside && r.Lo[i] <= x[i] && x[i] <= r.Hi[i]
		}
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

// leastAt bounds the rows from below at each of some points. Beside every value
// goes its doubt: its distance from the real one, and what a sum over it can round away.
func (h *hull) leastAt(points [][]float64, some []int32) simd.Matrix {
	gamma := reduced.Gamma(h.Vars())
	values, doubts := h.scratch.Matrix(len(some), h.Vars()), h.scratch.Matrix(len(some), h.Vars())
	for p, m := range some {
		for v, i := range h.free {
			values.Row(p)[v], doubts.Row(p)[v] = points[m][i], gamma*math.Abs(points[m][i])
		}
	}
	for _, layer := range h.Layers {
		lo, hi := h.enclose(layer.Forms, values, doubts)
		for p := range some {
			value, doubt, above := values.Row(p)[layer.First:], doubts.Row(p)[layer.First:], hi.Row(p)
			for j, below := range lo.Row(p) {
				neuron := &h.Neurons[layer.First-h.Inputs+j]
				least, greatest := neuron.Fn.Range(max(below, neuron.Lo), min(above[j], neuron.Hi))
				value[j] = least/2 + greatest/2
				doubt[j] = (greatest-least)*(0.5+gamma) + gamma*math.Abs(value[j])
			}
		}
	}
	lo, _ := h.enclose(h.Out, values, doubts)
	return lo
}

// enclose bounds forms at each row of values.
func (h *hull) enclose(f reduced.Forms, values, doubts simd.Matrix) (lo, hi simd.Matrix) {
	gamma := reduced.Gamma(h.Vars())
	lo, hi = h.scratch.Matrix(values.Rows, f.Len()), h.scratch.Matrix(values.Rows, f.Len())
	f.Apply(lo, values)
	simd.MulAddAbs(hi, doubts.ColRange(0, f.W.Rows), f.W, nil)
	for p := range values.Rows {
		below, above := lo.Row(p), hi.Row(p)
		for j, value := range below {
			radius := (above[j]+f.Err[j]+gamma*math.Abs(f.Bias[j]))*(1+gamma) + reduced.Tiny
			below[j], above[j] = value-radius, value+radius
		}
	}
	return lo, hi
}
