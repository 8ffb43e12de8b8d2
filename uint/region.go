package uint

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// A region is the inputs that a condition covers, and how its bounds came about.
type region struct {
	*query.Query
	extent
}

// within returns the inputs that meet p.
func (c *call) within(p Condition) (region, error) {
	f, err := p.formula(c)
	if err != nil {
		return region{}, err
	}
	return c.region(f, p.centre())
}

// centre returns the input of a Near that all of c is within, or nil.
func (c Condition) centre() []float64 {
	if c.kind == condNear {
		return c.x
	}
	for _, part := range c.parts {
		if x := part.centre(); x != nil && c.kind == condAnd {
			return x
		}
	}
	return nil
}

// around says that the features which c does not move stay as they are, if that is so.
func (c Condition) around() string {
	if c.centre() == nil {
		return ""
	}
	return ", around the given input"
}

// region returns the inputs that meet f. Limits cut the bounds that it states. A bound
// that it leaves open comes from its constraints, or else from the feature's range.
// The values of x, unless that is nil, count as within both.
func (c *call) region(f *logic.Formula, x []float64) (region, error) {
	q, err := c.expand(f)
	if err != nil {
		return region{}, err
	}
	r := region{extent: newExtent(c.model.Info)}
	r.cut(q, c.declared(x))
	q = logic.Enclosed(c.ctx, q)
	if err := r.fill(q, c.standIns(x)); err != nil {
		return r, err
	}
	r.cut(q, c.limits(x))
	if r.Query, err = c.withValues(q, x); err != nil {
		return r, err
	}
	r.Also = append(r.Also, c.oneHot(x)...)
	for _, box := range r.Regions {
		for i := range box.Lo {
			if notFinite(box.Hi[i]-box.Lo[i]) && !box.Empty() {
				return r, c.model.noRange(i)
			}
		}
	}
	return r, nil
}

// standIns returns the box that stands in for bounds that a question leaves open.
func (c *call) standIns(x []float64) query.Box {
	if c.drawn != nil {
		return c.drawn.Clone().Including(x)
	}
	return c.model.ranges(x)
}

// expand turns a formula into a query on the call's graph.
func (c *call) expand(f *logic.Formula) (*query.Query, error) {
	return logic.ExpandLazily(c.ctx, f, c.graph.Inputs(), c.graph.Outputs())
}

// meeting returns the query that is met by the inputs of r that meet f.
func (c *call) meeting(r region, f *logic.Formula, x []float64) (*query.Query, error) {
	q, err := c.expand(logic.And(logic.Of(r.Query), f))
	if err != nil {
		return nil, err
	}
	return c.withValues(q, x)
}

// isTrue says whether c is written as "true", which a statement can leave out.
func (c Condition) isTrue() bool { return c.String() == "true" }

// stopped reports whether err is only the end of a context, which is no error to the caller.
func stopped(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

const perhapsVacuous = " (perhaps vacuously: no input of the region was found)"

// checkInhabited makes the outcome Vacuous if the property speaks of no input. If that stays open, the statement says so.
func (p *problem) checkInhabited(ctx context.Context, e engine.Engine, o *Outcome) error {
	status, err := p.inhabited(ctx, e)
	switch status {
	case engine.Unsat:
		o.Verdict, o.Reason, o.Margin.Lower = Vacuous, Settled, math.Inf(1)
	case engine.Unknown:
		o.Statement += perhapsVacuous
	}
	return err
}

// inhabited looks for an input that the property speaks of.
func (p *problem) inhabited(ctx context.Context, e engine.Engine) (engine.Status, error) {
	premise := query.Query{Inputs: p.query.Inputs, Outputs: p.query.Outputs, Legal: p.query.Legal, Also: p.query.Also}
	stated := p.premise != nil
	regions := p.query.Regions
	if stated {
		regions, premise.Also, premise.Legal = p.premise.Regions, p.premise.Also, p.premise.Legal
	} else {
		premise.Also = alsoAboutInputs(premise.Also, premise.Inputs)
	}
	for _, r := range regions {
		if !stated {
			r.Cases = aboutInputs(r.Cases, premise.Inputs)
		}
		switch {
		case r.Empty() || r.Box().Empty(premise.Legal) || slices.ContainsFunc(p.graph.Integers(), func(i int32) bool { return math.Ceil(r.Lo[i]) > r.Hi[i] }):
		case len(premise.Also) == 0 && slices.ContainsFunc(r.Cases, func(c query.Case) bool { return len(c) == 0 }):
			return engine.Sat, nil
		default:
			premise.Regions = append(premise.Regions, r)
		}
	}
	if len(premise.Regions) == 0 {
		return engine.Unsat, nil
	}
	answer, err := e.Decide(ctx, p.graph, &premise)
	return answer.Status, err
}

// aboutInputs returns the cases without their conditions on outputs. A plainly false specification has no cases, and so no inputs.
func aboutInputs(cases []query.Case, inputs int) []query.Case {
	stripped := make([]query.Case, len(cases))
	for i, c := range cases {
		stripped[i] = slices.DeleteFunc(slices.Clone(c), func(atom query.Atom) bool { return atom.Reads(inputs) })
	}
	return stripped
}

func alsoAboutInputs(also []query.Either, inputs int) (stripped []query.Either) {
	for _, either := range also {
		either = slices.Clone(either)
		for k := range either {
			either[k].Cases = aboutInputs(either[k].Cases, inputs)
		}
		stripped = append(stripped, either)
	}
	return stripped
}
