package uint

import (
	"context"
	"errors"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/dataset"
	"github.com/uintlab/uintlab/internal/query"
)

// Share finds how much of the real traffic a property holds on. Of the rows that meet its premise, it gives for each epsilon the
// share that is proved to have no counterexample within that distance; at 0 that is the share of the rows themselves.
// The property is about one input, as [Formula] and [Agrees] are. [Features] names those that move.
func Share(m *Model, d *Data, p Property, epsilons []float64, options ...Option) (*ShareResult, error) {
	return climb("Share", m, d, epsilons, options, func(c *call, l *ladder) error {
		asked, err := l.planOnRows(c, p)
		if err != nil && !stopped(err) {
			return err
		} else if l.Measure, l.Statement = "share of the matching rows", statementOf(p); err != nil {
			l.unsure, l.asked, l.Reason = l.asked, nil, c.reason(engine.Stopped)
			return nil
		}
		matches, err := asked.matches(c.ctx, c, l.inputs)
		l.Graph, l.asked = asked.graph, nil
		for k, status := range matches {
			switch status {
			case engine.Sat:
				l.asked = append(l.asked, k)
			case engine.Unknown:
				l.unsure, l.Reason = append(l.unsure, k), c.whyUnknown(c.ctx)
			case engine.Unsat:
			}
		}
		l.question = func(int) (*query.Query, error) { return asked.query, nil }
		return err
	})
}

// statementOf leaves out a premise that is always true.
func statementOf(p Property) string {
	if rule, ok := p.(implication); ok && rule.p.isTrue() {
		return rule.q.String()
	}
	return p.String()
}

// whyUnknown is the reason for a single input that stayed undecided under ctx.
func (c *call) whyUnknown(ctx context.Context) Reason {
	if ctx.Err() != nil {
		return engine.Cause(ctx, engine.Stopped)
	}
	return c.tie()
}

// planOnRows is planAnywhere for rows that must keep to the limits.
func (t *traffic) planOnRows(c *call, p Property) (*problem, error) {
	if err := t.checkLimits(c); err != nil {
		return nil, err
	}
	asked, err := planAnywhere(c, p, t.inputs)
	if err == nil && asked.typed {
		err = errors.New("a specification with float types cannot be asked of rows, which are not yet rounded to them: declare its variables real, or state a Formula")
	}
	return asked, err
}

// planAnywhere plans a property of one input, with no range standing in for the bounds that it leaves open.
// Its query is then only of use within some box near the rows.
func planAnywhere(c *call, p Property, rows [][]float64) (*problem, error) {
	const far = 1e100
	n := len(c.model.Features)
	anywhere := query.Box{Lo: slices.Repeat([]float64{-far}, n), Hi: slices.Repeat([]float64{far}, n)}
	for _, x := range extremeRows(slices.Values(rows)) {
		anywhere = anywhere.Including(x)
	}
	c.domain.Drawn = &anywhere
	asked, err := c.plan(p)
	if err == nil && (asked.show != nil || asked.query.Inputs != n) {
		err = errors.New("only a property of one input can be asked of rows, and this one is about several runs")
	}
	return asked, err
}

// matches says of each row whether the property speaks of it.
func (p *problem) matches(ctx context.Context, c *call, rows [][]float64) ([]engine.Status, error) {
	premise := p.premise
	if premise == nil {
		premise = p.query.AboutInputs()
	}
	return dataset.Meets(ctx, c.engines, p.graph, premise, rows)
}
