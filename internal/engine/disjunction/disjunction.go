// Package disjunction answers queries whose disjunctions have too many combinations to multiply out.
//
// It splits lazily. It first leaves the disjunctions out, which only adds inputs, so a proof by the inner engine stands. If
// the inner engine's witness fails a disjunction, the query is split into that disjunction's alternatives.
package disjunction

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Engine implements engine.Engine for queries that have disjunctions in Also.
type Engine struct{ Inner engine.Engine }

// A search is a query, with the branches of it that are still open.
type search struct {
	ctx   context.Context
	graph *graph.Graph
	query *query.Query
	open  []branch // the next is last
}

func newSearch(ctx context.Context, g *graph.Graph, q *query.Query) *search {
	s := &search{ctx: ctx, graph: g, query: q}
	for r, region := range slices.Backward(q.Regions) {
		s.push(branch{origin: r, Region: region, also: q.Also, lower: math.Inf(-1)})
	}
	return s
}

func (s *search) push(b branch) {
	resource.BudgetOf(s.ctx).Spend(resource.Work(1 + len(b.also)))
	if b, ok := b.simplified(); ok {
		s.open = append(s.open, b)
	}
}

// pop returns the next branch, and a query without disjunctions that covers all its inputs. If the branch has few
// alternatives, they are multiplied out into the query's regions.
func (s *search) pop() (branch, *query.Query) {
	b, q := s.open[len(s.open)-1], *s.query
	s.open, q.Also, q.Regions = s.open[:len(s.open)-1], nil, []query.Region{b.Region}
	if b.alternatives() <= fewAlternatives {
		q.Regions, b.also = b.multipliedOut(), nil
	}
	return b, &q
}

// failed returns a disjunction of b that w may fail, or -1. Without a witness it returns the first.
func (s *search) failed(b branch, w *engine.Witness) int {
	if w == nil {
		return min(len(b.also), 1) - 1
	}
	values := slices.Concat(w.X, w.Y)
	seeming := slices.IndexFunc(b.also, func(e query.Either) bool {
		return !slices.ContainsFunc(e, func(r query.Region) bool {
			return r.Contains(w.X) && slices.ContainsFunc(r.Cases, func(c query.Case) bool { return c.SeemsMet(values) })
		})
	})
	if seeming >= 0 || len(b.also) == 0 {
		return seeming
	}
	q := &query.Query{Inputs: s.query.Inputs, Regions: []query.Region{{Lo: b.Lo, Hi: b.Hi, Cases: []query.Case{nil}}}, Also: b.also}
	if !w.Beside && replay.Until(s.ctx).Check(s.graph, q, 0, 0, w.X) != nil {
		return -1
	}
	return 0
}

// split opens a branch for each alternative of one disjunction. The one nearest to w, which may be nil, comes next.
func (s *search) split(b branch, disjunction int, w *engine.Witness) {
	parts := b.parts(disjunction)
	if w != nil {
		slices.SortStableFunc(parts, func(p, q branch) int { return cmp.Compare(q.distance(w.X), p.distance(w.X)) })
	}
	for _, part := range parts {
		s.push(part)
	}
}

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if len(q.Also) == 0 {
		return e.Inner.Decide(ctx, g, q)
	}
	s, all := newSearch(ctx, g, q), engine.Answer{Status: engine.Unsat, Real: engine.Unsat}
	for len(s.open) > 0 {
		if ctx.Err() != nil {
			return engine.Answer{Reason: engine.Stopped}, nil
		}
		b, relaxed := s.pop()
		answer, err := e.Inner.Decide(ctx, g, relaxed)
		switch failed := s.failed(b, answer.Witness); {
		case err != nil:
			return answer, err
		case answer.Status == engine.Unsat:
		case failed >= 0:
			s.split(b, failed, answer.Witness)
		case answer.Status == engine.Sat:
			answer.Witness.Region = b.origin
			return answer, nil
		default:
			all.Status, all.Reason = engine.Unknown, cmp.Or(all.Reason, answer.Reason)
			if all.Real != engine.Sat && answer.Real != engine.Unsat {
				all.Real = answer.Real
			}
		}
	}
	return all, nil
}

// Minimize implements engine.Engine. A limit on the effort holds for each branch, and for their number.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if len(q.Also) == 0 {
		return e.Inner.Minimize(ctx, g, q, goal)
	}
	s, best := newSearch(ctx, g, q), engine.Optimum{Bracket: engine.Nothing()}
	goal.Progress = nil
	for taken := 0; len(s.open) > 0; taken++ {
		b, relaxed := s.pop()
		if stopped := ctx.Err() != nil || goal.Effort > 0 && taken >= goal.Effort; stopped || b.lower >= best.Upper-goal.Gap {
			best.Lower = min(best.Lower, b.lower)
			if b.lower < best.Upper-goal.Gap {
				best.Reason = engine.Stopped
			}
			continue
		}
		// The outputs in a disjunction count towards a margin, so it cannot be left out.
		if at := slices.IndexFunc(b.also, s.readsOutputs); at >= 0 && goal.Objective == nil {
			s.split(b, at, nil)
			continue
		}
		found, err := e.Inner.Minimize(ctx, g, relaxed, goal)
		if err != nil {
			return found, err
		}
		b.lower = max(b.lower, found.Lower)
		if failed := s.failed(b, found.Witness); failed >= 0 && b.lower < math.Inf(1) {
			s.split(b, failed, found.Witness)
			continue
		}
		best.Lower, best.Reason = min(best.Lower, b.lower), cmp.Or(best.Reason, found.Reason)
		if found.Witness != nil && found.Upper < best.Upper {
			best.Witness, best.Upper = found.Witness, found.Upper
			best.Witness.Region = b.origin
		}
	}
	return best, nil
}

func (s *search) readsOutputs(e query.Either) bool {
	for atom := range (&query.Query{Regions: e}).Atoms {
		if atom.Reads(s.query.Inputs) {
			return true
		}
	}
	return false
}
