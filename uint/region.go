package uint

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
)

// within returns the inputs that meet p.
func (c *call) within(p Condition) (domain.Region, error) {
	f, err := p.formula(c)
	if err != nil {
		return domain.Region{}, err
	}
	return c.domain.Region(c.ctx, f, p.centre())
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

// isTrue says whether c is written as "true", which a statement can leave out.
func (c Condition) isTrue() bool { return c.String() == "true" }

const perhapsVacuous = " (perhaps vacuously: no input of the region was found)"

// checkInhabited makes the outcome Vacuous if the property speaks of no input. If that stays open, the statement says so.
func (p *problem) checkInhabited(ctx context.Context, e engine.Engine, o *Outcome) error {
	status, err := plan.Inhabited(ctx, e, p.graph, p.inputs())
	switch status {
	case engine.Unsat:
		o.Verdict, o.Reason, o.Margin.Lower = Vacuous, Settled, math.Inf(1)
	case engine.Unknown:
		o.Statement += perhapsVacuous
	}
	return err
}

// inputs returns the query that is met by the inputs that the property speaks of.
func (p *problem) inputs() *query.Query {
	if p.premise != nil {
		return p.premise
	}
	return p.query.AboutInputs()
}

// cover records the inputs that a property covers, and reports whether there are none.
func (c *call) cover(within *query.Query, e engine.Engine, o *Outcome) (bool, error) {
	asked := problem{graph: c.graph, query: within, premise: within}
	o.Region = asked.region()
	err := asked.checkInhabited(c.ctx, e, o)
	return o.Verdict == Vacuous, err
}
