package uint

import (
	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/portfolio"
)

func (e Engine) pool(threads int) engine.Pool {
	if e == Native {
		return portfolio.Native(threads)
	}
	return portfolio.Z3(threads, e == PlainZ3)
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
		return portfolio.Script(c.ctx, asked.graph, asked.query, c.using() == PlainZ3)
	})
}
