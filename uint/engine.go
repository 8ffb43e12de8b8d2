package uint

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/either"
	"github.com/uintlab/uintlab/internal/equality"
	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/rewrite"
	"github.com/uintlab/uintlab/internal/rounding"
	"github.com/uintlab/uintlab/internal/search"
	"github.com/uintlab/uintlab/internal/smt"
	"github.com/uintlab/uintlab/internal/solve"
)

func (e Engine) new(threads int) solve.Engine {
	z3 := overIntegers{smt.Engine{Plain: e == PlainZ3}}
	if e == Native {
		return native(search.Engine{Threads: threads, Judge: z3})
	}
	return complete(rounding.Engine{Bounds: rounding.Shifting{Real: z3}, Real: z3})
}

func native(e search.Engine) solve.Engine { return complete(rounding.Engine{Bounds: e, Real: e}) }

// complete gives an engine the means for every kind of query.
func complete(e rounding.Engine) solve.Engine {
	return either.Engine{Inner: equality.Engine{Inner: rewrite.Engine{Inner: e}}}
}

func (e Engine) enumerator() explain.Enumerator {
	if e == Native {
		return explain.Swept
	}
	return explain.Exactly(smt.Engine{Plain: e == PlainZ3}.Plane)
}

// SMTLIB returns the formula that the Z3 engine solves for p. If it is not satisfiable, p holds. Its
// thresholds are moved by as much as a runtime may round; with [RealArithmetic] it is
// satisfiable exactly if p is violated. With Using(PlainZ3) it has every ReLU.
func SMTLIB(m *Model, p Property, options ...Option) (string, error) {
	return perform("SMTLIB", m, options, nil, func(c *call) (string, error) {
		asked, err := c.plan(p)
		if err != nil {
			return "", err
		}
		q, err := logic.MultiplyOut(c.ctx, asked.query)
		if err != nil {
			return "", err
		}
		g := rewrite.DropUnused(asked.graph, q)
		if g.Rounded() {
			errors, err := rounding.Bound(c.ctx, g, q.Regions...)
			if err != nil {
				return "", err
			}
			g, q = g.Real(), rounding.Loosened(q, errors.Most)
		}
		return smt.Script(c.ctx, g, withIntegers(g, q), c.using() == PlainZ3)
	})
}

// mostListed is how many whole values of one input are listed for Z3. With more, a proof
// covers the real numbers between them too, and replay alone keeps a witness whole.
const mostListed = 4096

// overIntegers is an engine that gives a graph's integer inputs only whole values.
type overIntegers struct{ engine solve.Engine }

func (e overIntegers) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (solve.Answer, error) {
	return e.engine.Decide(ctx, g, withIntegers(g, q))
}

func (e overIntegers) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal solve.Goal) (solve.Optimum, error) {
	return e.engine.Minimize(ctx, g, withIntegers(g, q), goal)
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
			listed.Legal[i] = slices.DeleteFunc(slices.Clone(listed.Legal[i]), fractional)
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
