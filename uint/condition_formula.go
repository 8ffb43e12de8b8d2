package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// within returns the inputs that meet p.
func (c *call) within(p Condition) (domain.Region, error) {
	f, err := p.formula(c)
	if err != nil {
		return domain.Region{}, err
	}
	return c.domain.Region(c.ctx, f, p.centre())
}

func (c Condition) formula(at *call) (*logic.Formula, error) {
	m := at.model
	switch c.kind {
	case condWhere:
		f, err := formula.Parse(c.names[0], formula.Scope{Inputs: len(m.Features), Outputs: len(m.Outputs), Resolve: m.variables, Choice: at.rule.choice, Categories: m.categories})
		if err != nil {
			return nil, fmt.Errorf("the formula %.200q: %w", c.names[0], err)
		}
		return f, nil
	case condBetween:
		return c.interval(m)
	case condNear:
		box, err := c.box(at)
		if err != nil {
			return nil, err
		}
		return logic.Box(box.Lo, box.Hi), nil
	case condVarying:
		return c.varying(at)
	case condAtMost, condAtLeast:
		return c.comparison(m)
	case condDecides, condSameDecision:
		d, err := c.decision(at)
		if err != nil {
			return nil, err
		}
		return logic.Atoms(d.same...), nil
	case condAnd, condOr, condNot:
	}
	return c.join(func(part Condition) (*logic.Formula, error) { return part.formula(at) })
}

// join makes the formula of an And, an Or or a Not from those of its parts.
func (c Condition) join(formulaOf func(Condition) (*logic.Formula, error)) (*logic.Formula, error) {
	parts := make([]*logic.Formula, len(c.parts))
	for i, part := range c.parts {
		var err error
		if parts[i], err = formulaOf(part); err != nil {
			return nil, err
		}
	}
	if c.kind == condNot {
		return logic.Not(parts[0]), nil
	}
	if c.kind == condOr {
		return logic.Or(parts...), nil
	}
	return logic.And(parts...), nil
}

func (c Condition) interval(m *Model) (*logic.Formula, error) {
	lo, hi := c.numbers[0], c.numbers[1]
	if math.IsNaN(lo) || math.IsNaN(hi) || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
		return nil, fmt.Errorf("[%v, %v] is no interval for %s", lo, hi, c.names[0])
	}
	variables, err := m.variables(c.names[0])
	var bounds []*logic.Formula
	for _, v := range variables {
		if !notFinite(lo) {
			bounds = append(bounds, logic.Compare(logic.Var(v), logic.AtLeast, logic.Const(lo)))
		}
		if !notFinite(hi) {
			bounds = append(bounds, logic.Compare(logic.Var(v), logic.AtMost, logic.Const(hi)))
		}
	}
	return logic.And(bounds...), err
}

func (c Condition) box(at *call) (query.Box, error) {
	features, err := at.model.Select(c.names...)
	if err == nil {
		err = cmp.Or(at.model.checkInput(c.x), at.checkMoves(c.names...))
	}
	if err != nil {
		return query.Box{}, err
	}
	box, _, err := at.near(c.x, c.numbers[0], features)
	return box, err
}

func (c Condition) varying(at *call) (*logic.Formula, error) {
	free, err := at.model.Select(c.names...)
	if err = cmp.Or(err, at.model.checkInput(c.x), at.checkOneHot(c.names)); err != nil {
		return nil, err
	}
	within, err := c.interval(at.model)
	if err != nil {
		return nil, err
	}
	held := query.Unbounded(len(c.x)).Around(c.x, free)
	return logic.And(logic.Box(held.Lo, held.Hi), within), nil
}

func (c Condition) comparison(m *Model) (*logic.Formula, error) {
	if slices.ContainsFunc(c.numbers, notFinite) {
		return nil, fmt.Errorf("%s: the weights and the bound must be finite", c)
	}
	var terms []query.Linear
	for i, name := range c.names {
		variables, err := m.variables(name)
		if err != nil {
			return nil, err
		}
		for _, v := range variables {
			terms = append(terms, query.Scaled(v, c.numbers[1+i], 0))
		}
	}
	relation := logic.AtMost
	if c.kind == condAtLeast {
		relation = logic.AtLeast
	}
	return logic.Compare(logic.Sum(terms...), relation, logic.Const(c.numbers[0])), nil
}

func (c Condition) decision(at *call) (*decision, error) {
	if c.kind == condDecides {
		return at.rule.decides(c.numbers[0])
	}
	return at.decisionAt(c.x)
}
