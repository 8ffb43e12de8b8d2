// Package plan has the steps that any property may need. The packages below it each turn one kind
// of property or explanation into queries. They know nothing of how an engine decides those.
//
// Every planner is anytime: when its context ends, it keeps what it has proved.
package plan

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// Inhabited looks for an input that meets a premise. If there is none, a property about it is vacuous.
func Inhabited(ctx context.Context, e engine.Engine, g *graph.Graph, premise *query.Query) (engine.Status, error) {
	open := *premise
	open.Regions = nil
	for _, r := range premise.Regions {
		noWholeNumber := func(i int32) bool { return math.Ceil(r.Lo[i]) > r.Hi[i] }
		switch {
		case r.Empty() || r.Box().Empty(premise.Legal) || slices.ContainsFunc(g.Integers(), noWholeNumber):
		case len(premise.Also) == 0 && slices.ContainsFunc(r.Cases, func(c query.Case) bool { return len(c) == 0 }):
			return engine.Sat, nil
		default:
			open.Regions = append(open.Regions, r)
		}
	}
	if len(open.Regions) == 0 {
		return engine.Unsat, nil
	}
	answer, err := e.Decide(ctx, g, &open)
	return answer.Status, err
}

// RoundingBound returns the most that rounding may move a comparison of q, or +Inf if that is not known.
func RoundingBound(ctx context.Context, g *graph.Graph, q *query.Query) (most float64) {
	errors, err := rounding.BoundPastTrees(ctx, rewrite.For(g, q), q.Hull())
	if err != nil {
		return math.Inf(1)
	}
	for atom := range q.Atoms {
		most = max(most, errors.Of(atom.Linear, q.Inputs))
	}
	return most
}
