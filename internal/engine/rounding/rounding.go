// Package rounding answers queries about every way in which a runtime may run a graph in floating point.
//
// Bounds that carry the rounding as an error term settle nearly all queries. The rest lie within that error of their
// threshold, and get slower methods: exact replay of a few inputs, a search for a witness with a margin that covers the
// rounding, and a proof in which each rounding error is an input of its own.
package rounding

import (
	"cmp"
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Engine implements engine.Engine for rounded graphs, and passes any other on to Real.
type Engine struct {
	// Bounds takes a rounded graph. It gives up with the reason Rounding at an input that its error bounds cannot decide.
	Bounds engine.Engine
	// Real takes a graph of real arithmetic.
	Real engine.Engine
}

// A question is a query on a rounded graph.
type question struct {
	Engine
	ctx         context.Context
	graph, real *graph.Graph
	query       *query.Query
}

func (a question) about(regions ...query.Region) question {
	q := *a.query
	q.Regions, a.query = regions, &q
	return a
}

// tooClose reports whether the bounds failed because of their error terms. On a deep network those may grow until they
// overflow.
func tooClose(g *graph.Graph, reason engine.Reason) bool {
	return reason == engine.Rounding || reason == engine.Undefined && g.Deep()
}

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if !g.Rounded() {
		return e.Real.Decide(ctx, g, q)
	}
	answer, err := e.Bounds.Decide(ctx, g, q)
	if err != nil || !tooClose(g, answer.Reason) {
		return answer, err
	}
	a, all := question{e, ctx, g, g.Real(), q}, engine.Answer{Status: engine.Unsat, Real: engine.Unsat}
	for r := 0; r < len(q.Regions) && ctx.Err() == nil; r++ {
		one := a.about(q.Regions[r])
		if len(q.Regions) > 1 {
			answer, err = e.Bounds.Decide(ctx, g, one.query)
		}
		if err == nil && tooClose(g, answer.Reason) {
			answer, err = one.decideClose(answer.Near)
		}
		switch {
		case err != nil:
			return engine.Answer{}, err
		case answer.Status == engine.Sat:
			answer.Witness.Region = r
			return answer, nil
		case answer.Status == engine.Unknown:
			all.Status, all.Reason = engine.Unknown, cmp.Or(all.Reason, answer.Reason)
			if all.Real != engine.Sat && answer.Real != engine.Unsat {
				all.Real = answer.Real
			}
		}
	}
	if ctx.Err() != nil {
		return engine.Answer{Reason: engine.Stopped}, nil
	}
	return all, nil
}

func sat(w *engine.Witness) engine.Answer { return engine.Answer{Status: engine.Sat, Witness: w} }

// decideClose decides a question of one region, which the bounds have left open. Near may be nil.
func (a question) decideClose(near *engine.Witness) (engine.Answer, error) {
	if inputs, ok := a.listed(fewInputs); ok {
		return a.replayAll(inputs)
	}
	if fewer, ok := a.withoutMisses(); ok {
		answer, err := a.Bounds.Decide(a.ctx, a.graph, fewer.query)
		if err != nil || !tooClose(a.graph, answer.Reason) {
			return answer, err
		}
		a, near = fewer, answer.Near
	}
	exact, err := a.Real.Decide(a.ctx, a.real, Exactly(a.query))
	if err != nil || exact.Status == engine.Unknown && exact.Reason != engine.Tie {
		return exact, err
	}
	if w, err := a.find(exact.Witness, near); w != nil || err != nil {
		return sat(w), err
	}
	if exact.Status == engine.Unsat {
		if answer, err := a.prove(near, new(mostCuts)); answer.Status != engine.Unknown || err != nil {
			return answer, err
		}
	}
	if inputs, ok := a.listed(mostReplayed / replay.EvalWork(a.graph)); ok {
		return a.replayAll(inputs)
	}
	return engine.Answer{Reason: engine.Rounding, Real: exact.Status}, nil
}

// withoutMisses removes the cases that interval arithmetic refutes, and reports whether there were any. Unlike the linear
// bounds, intervals know that a runtime's ReLU is never negative, and that rounding preserves order.
func (a question) withoutMisses() (_ question, some bool) {
	region := a.query.Regions[0]
	box := replay.Over(a.graph, region.Lo, region.Hi)
	region.Cases = slices.Clone(region.Cases)
	for c, atoms := range region.Cases {
		if box.Misses(atoms) && (len(atoms) > 1 || len(atoms[0].Terms) > 0) {
			region.Cases[c], some = query.Case{{Linear: query.Linear{Const: 1}}}, true
		}
	}
	return a.about(region), some
}
