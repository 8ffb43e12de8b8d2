package uint

import (
	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/portfolio"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query/logic"
)

func (e Engine) new(threads int) engine.Engine {
	if e == Native {
		return portfolio.Native(threads)
	}
	return portfolio.Z3(e == PlainZ3)
}

func (e Engine) enumerator() explain.Enumerator {
	if e == Native {
		return explain.Swept
	}
	return explain.Exactly(z3.Engine{Plain: e == PlainZ3}.Plane)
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
		return z3.Script(c.ctx, g, portfolio.WithIntegers(g, q), c.using() == PlainZ3)
	})
}
