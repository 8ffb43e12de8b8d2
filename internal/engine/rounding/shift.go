package rounding

import (
	"context"
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Loosened returns a query that real arithmetic meets wherever a run meets q, given bounds on the outputs' errors, or nil.
func Loosened(q *query.Query, errors []float64) *query.Query { return shifted(q, errors, -1) }

// tightened returns the query that real arithmetic meets only where every run with these errors meets q.
func tightened(q *query.Query, errors []float64) *query.Query { return shifted(q, errors, 1) }

// Exactly returns q as it reads in real arithmetic.
func Exactly(q *query.Query) *query.Query {
	return logic.EditAtoms(q, func(atom *query.Atom) { atom.Slack = 0 })
}

func shifted(q *query.Query, errors []float64, sign float64) *query.Query {
	return logic.EditAtoms(q, func(atom *query.Atom) {
		if by := errorOf(atom.Linear, q.Inputs, errors); by != 0 {
			atom.Const, atom.Slack = math.Nextafter(atom.Const+sign*by, sign*math.Inf(1)), 0
		}
	})
}

// Shifting makes an engine for real arithmetic into the Bounds of an [Engine], by moving each
// threshold as far as rounding may move its outputs anywhere in the query.
type Shifting struct{ Real engine.Engine }

// Unbounded says why Bound failed.
func Unbounded(ctx context.Context, err error) engine.Reason {
	switch {
	case ctx.Err() != nil:
		return engine.Stopped
	case errors.Is(err, resource.ErrOutOfMemory):
		return engine.Memory
	}
	return engine.Undefined
}

// Decide implements engine.Engine.
func (e Shifting) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	errors, err := Bound(ctx, g, q.Regions...)
	if err != nil {
		return engine.Answer{Reason: Unbounded(ctx, err)}, nil
	}
	answer, err := e.Real.Decide(ctx, g.Real(), Loosened(q, errors.Most))
	if w := answer.Witness; w != nil {
		answer.Witness = replay.Until(ctx).Prefer32(g, q, w.Region, w.Case, w.X)
		if answer.Witness == nil {
			answer.Status, answer.Reason, answer.Near = engine.Unknown, engine.Rounding, w
		}
	} else if answer.Reason == engine.Tie {
		answer.Reason = engine.Rounding
	}
	return answer, err
}

// Minimize implements engine.Engine.
func (e Shifting) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	errors, err := Bound(ctx, g, q.Regions...)
	if err != nil {
		return engine.Optimum{Bracket: engine.Anything(), Reason: Unbounded(ctx, err)}, nil
	}
	goal.Progress = nil
	found, err := e.Real.Minimize(ctx, g.Real(), Loosened(q, errors.Most), goal)
	lower := found.Lower
	for _, f := range goal.Objective {
		if by := errors.Of(f, q.Inputs); by != 0 && !math.IsInf(found.Lower, 0) {
			lower = min(lower, math.Nextafter(found.Lower-by, math.Inf(-1)))
		}
	}
	return engine.Optimum{Bracket: engine.Bracket{Lower: lower, Upper: math.Inf(1)}, Near: found.Witness, Reason: found.Reason}, err
}
