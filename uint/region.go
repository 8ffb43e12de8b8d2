package uint

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
)

// region returns the inputs that meet p, among those in the features' ranges.
func (c *call) region(p Condition) (*logic.Formula, error) {
	f, err := p.formula(c)
	if err != nil {
		return nil, err
	}
	ranges := c.model.ranges(nil)
	for _, part := range p.bounds() {
		if part.kind == condNear {
			return f, nil // it bounds every feature
		}
		variables, _ := c.model.variables(part.names[0]) // formula has checked the name
		for _, v := range variables {
			if v < len(ranges.Lo) && !notFinite(part.numbers[0]) {
				ranges.Lo[v] = math.Inf(-1)
			}
			if v < len(ranges.Hi) && !notFinite(part.numbers[1]) {
				ranges.Hi[v] = math.Inf(1)
			}
		}
	}
	return logic.And(logic.Box(ranges.Lo, ranges.Hi), f), nil
}

// bounds returns the parts of c that stand in for ranges.
func (c Condition) bounds() []Condition {
	if c.kind == condBetween || c.kind == condNear {
		return []Condition{c}
	}
	var bounds []Condition
	for _, part := range c.parts {
		if c.kind == condAnd {
			bounds = append(bounds, part.bounds()...)
		}
	}
	return bounds
}

// isTrue says whether c is written as "true", which a statement can leave out.
func (c Condition) isTrue() bool { return c.String() == "true" }

// withinRanges says in words what region adds to p.
func withinRanges(p Condition) string {
	switch bounds := p.bounds(); {
	case slices.ContainsFunc(bounds, func(c Condition) bool { return c.kind == condNear }):
		return "around the given input"
	case len(bounds) > 0:
		return "with the other features in their ranges"
	}
	return "with every feature in its range"
}

// expand turns a formula into a query whose boxes are bounded.
func (c *call) expand(f *logic.Formula) (*query.Query, error) {
	q, err := logic.Expand(c.ctx, f, len(c.model.Features), len(c.model.Outputs))
	if err != nil {
		return nil, err
	}
	q.Legal = c.legal(nil)
	for _, r := range q.Regions {
		for i := range r.Lo {
			if (notFinite(r.Lo[i]) || notFinite(r.Hi[i])) && len(r.Cases) > 0 && !boxOf(r).Empty(nil) {
				return nil, c.model.noRange(i)
			}
		}
	}
	return q, nil
}

// stopped reports whether err is only the end of a context, which is no error to the caller.
func stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func boxOf(r query.Region) explain.Box { return explain.Box{Lo: r.Lo, Hi: r.Hi} }

const perhapsVacuous = " (perhaps vacuously: no input of the region was found)"

// checkInhabited makes the outcome Vacuous if the property speaks of no input. If that stays open, the statement says so.
func (p *problem) checkInhabited(ctx context.Context, e solve.Engine, o *Outcome) error {
	status, err := p.inhabited(ctx, e)
	switch status {
	case solve.Unsat:
		o.Verdict, o.Reason, o.Margin.Lower = Vacuous, Settled, math.Inf(1)
	case solve.Unknown:
		o.Statement += perhapsVacuous
	}
	return err
}

// inhabited looks for an input that the property speaks of.
func (p *problem) inhabited(ctx context.Context, e solve.Engine) (solve.Status, error) {
	premise := query.Query{Inputs: p.query.Inputs, Outputs: p.query.Outputs, Legal: p.query.Legal}
	stated := p.premise != nil
	regions := p.query.Regions
	if stated {
		regions = p.premise.Regions
	}
	legal := withIntegers(p.graph, &query.Query{Inputs: premise.Inputs, Regions: regions, Legal: premise.Legal}).Legal
	for _, r := range regions {
		if !stated {
			r.Cases = aboutInputs(r.Cases, premise.Inputs)
		}
		switch {
		case len(r.Cases) == 0 || boxOf(r).Empty(legal):
		case slices.ContainsFunc(r.Cases, func(c query.Case) bool { return len(c) == 0 }):
			return solve.Sat, nil
		default:
			premise.Regions = append(premise.Regions, r)
		}
	}
	if len(premise.Regions) == 0 {
		return solve.Unsat, nil
	}
	answer, err := e.Decide(ctx, p.graph, &premise)
	return answer.Status, err
}

// aboutInputs returns the cases without their conditions on outputs. A plainly false specification has no cases, and so no inputs.
func aboutInputs(cases []query.Case, inputs int) []query.Case {
	stripped := make([]query.Case, len(cases))
	for i, c := range cases {
		stripped[i] = slices.DeleteFunc(slices.Clone(c), func(atom query.Atom) bool {
			return slices.ContainsFunc(atom.Terms, func(t query.Term) bool { return t.Var >= inputs })
		})
	}
	return stripped
}
