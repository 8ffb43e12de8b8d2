// Package dataset asks one question of every row of a data set. The rows share the cores and the time.
package dataset

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// InRounds gives jobs 0 to n-1 a work budget each. Those that want more get it in the next round, so that a
// hard one starves no other. Once ctx ends, no job is started.
func InRounds(ctx context.Context, pool engine.Pool, n int, budget resource.Work, job func(i int, budget resource.Work, e engine.Engine) (more bool, err error)) error {
	const growth, longestRun = 8, 64
	open, more := slice.Span(0, n), make([]bool, n)
	for ; len(open) > 0 && ctx.Err() == nil; budget = growth * min(budget, resource.Endless/growth) {
		runs := slices.Collect(slices.Chunk(open, min(1+len(open)/(pool.Threads*longestRun), longestRun)))
		err := pool.Counting(ctx, len(runs), func(k int, e engine.Engine) (err error) {
			for _, i := range runs[k] {
				if err == nil && ctx.Err() == nil {
					more[i], err = job(i, budget, e)
				}
			}
			return err
		})
		if err != nil {
			return err
		}
		open = slices.DeleteFunc(open, func(i int) bool { return !more[i] })
	}
	return nil
}

// Meets says of each row whether it meets q: Sat if it does in every run of g, and Unsat if in none.
func Meets(ctx context.Context, pool engine.Pool, g *graph.Graph, q *query.Query, rows [][]float64) ([]engine.Status, error) {
	answers, g := make([]engine.Status, len(rows)), rewrite.DropUnused(g, q)
	return answers, InRounds(ctx, pool, len(rows), resource.Endless, func(i int, _ resource.Work, e engine.Engine) (bool, error) {
		answer, err := at(ctx, e, g, q, rows[i])
		answers[i] = answer.Status
		return false, err
	})
}

// at decides q for the one input x, which has legal values. Its answer has no witness.
func at(ctx context.Context, e engine.Engine, g *graph.Graph, q *query.Query, x []float64) (engine.Answer, error) {
	open := false
	for r := range q.Regions {
		if !q.Regions[r].Contains(x) {
			continue
		}
		status, _ := replay.Until(ctx).Decide(g, q, r, x)
		if status == engine.Sat {
			return engine.Answer{Status: engine.Sat}, nil
		}
		open = open || status == engine.Unknown
	}
	if !open {
		return engine.Answer{Status: engine.Unsat}, nil
	}
	return engine.Attempt(ctx, e, g, q.Within(query.PointBox(x)), resource.Second)
}
