package uint

import (
	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/search"
	"github.com/uintlab/uintlab/internal/smt"
	"github.com/uintlab/uintlab/internal/solve"
)

func (e Engine) new(threads int) solve.Engine {
	if e == Native {
		return overIntegers{search.Engine{Threads: threads, Judge: smt.Engine{}}}
	}
	return overIntegers{smt.Engine{Plain: e == PlainZ3}}
}

func (e Engine) enumerator() explain.Enumerator {
	if e == Native {
		return explain.Swept
	}
	return explain.Exactly(smt.Engine{Plain: e == PlainZ3}.Plane)
}

// SMTLIB returns the formula that the Z3 engine solves for p, which is
// satisfiable exactly if p is violated. With Using(PlainZ3) it has every ReLU.
func SMTLIB(m *Model, p Property, options ...Option) (string, error) {
	return perform("SMTLIB", m, options, nil, func(c *call) (string, error) {
		asked, err := c.plan(p)
		if err != nil {
			return "", err
		}
		return smt.Script(c.ctx, asked.graph, withIntegers(asked.graph, asked.query), c.using() == PlainZ3)
	})
}
