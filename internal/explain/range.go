package explain

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
)

// Range brackets the least and the greatest value of a function over the inputs that meet a query.
type Range struct {
	graph     *graph.Graph
	query     *query.Query
	goal      solve.Goal
	functions [2]query.Linear // the function and its negative
	minima    [2]Bracket
}

// NewRange starts a Range, of which nothing is known yet. The goal needs no objective.
func NewRange(g *graph.Graph, q *query.Query, f query.Linear, goal solve.Goal) Range {
	return Range{g, q, goal, [2]query.Linear{f, negated(f)}, [2]Bracket{unknown(), unknown()}}
}

func unknown() Bracket {
	return Bracket{Lower: math.Inf(-1), Upper: math.Inf(1), Reason: solve.Stopped}
}

// Least is +Inf if no input meets the query.
func (r *Range) Least() Bracket { return r.minima[0] }

// Greatest is -Inf if no input meets the query.
func (r *Range) Greatest() Bracket {
	b := r.minima[1]
	b.Lower, b.Upper = -b.Upper, -b.Lower
	return b
}

// Solve narrows both brackets, and may be called again. The least gets half the time, and then what the greatest leaves.
func (r *Range) Solve(ctx context.Context, e solve.Engine) error {
	half, cancel := Share(ctx, 2)
	defer cancel()
	if err := r.narrow(half, e, 0); err != nil {
		return err
	}
	cutShort := half.Err() != nil
	if err := r.narrow(ctx, e, 1); err != nil || !cutShort {
		return err
	}
	return r.narrow(ctx, e, 0)
}

// Extremes solves a Range once.
func Extremes(ctx context.Context, e solve.Engine, g *graph.Graph, q *query.Query, f query.Linear, goal solve.Goal) (least, greatest Bracket, err error) {
	r := NewRange(g, q, f, goal)
	err = r.Solve(ctx, e)
	return r.Least(), r.Greatest(), err
}

func (r *Range) narrow(ctx context.Context, e solve.Engine, end int) error {
	known, goal := &r.minima[end], r.goal
	if known.Reason != solve.Stopped {
		return nil
	}
	if end == 1 && goal.Progress != nil {
		goal.Progress = func(lower, upper float64) { r.goal.Progress(-upper, -lower) }
	}
	found, err := minimize(ctx, e, r.graph, r.query, r.functions[end], goal)
	known.Lower, known.Reason = max(known.Lower, found.Lower), found.Reason
	if found.Upper < known.Upper {
		known.Upper, known.Witness = found.Upper, found.Witness
	}
	return err
}

func minimize(ctx context.Context, e solve.Engine, g *graph.Graph, q *query.Query, f query.Linear, goal solve.Goal) (Bracket, error) {
	if ctx.Err() != nil {
		return unknown(), nil
	}
	goal.Objective = query.Objective{f}
	found, err := e.Minimize(ctx, g, q, goal)
	b := Bracket{Lower: found.Lower, Upper: found.Upper, Reason: found.Reason}
	if found.Witness != nil {
		b.Witness = found.Witness.X
	}
	return b, err
}
