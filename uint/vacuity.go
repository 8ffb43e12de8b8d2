package uint

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan"
	"github.com/uintlab/uintlab/internal/query"
)

const perhapsVacuous = " (perhaps vacuously: no input of the region was found)"

// checkInhabited makes the outcome Vacuous if the property speaks of no input. If that stays open, the statement says so.
func (p *problem) checkInhabited(ctx context.Context, e engine.Engine, o *Outcome) error {
	status, err := plan.Inhabited(ctx, e, p.graph, p.inputs())
	switch status {
	case engine.Unsat:
		o.Verdict, o.Reason, o.Margin.Lower = Vacuous, Settled, math.Inf(1)
	case engine.Unknown:
		o.Statement += perhapsVacuous
	case engine.Sat:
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

// recordRegion records the inputs that a property covers, and reports whether there are none.
func recordRegion(c *call, within *query.Query, e engine.Engine, o *Outcome) (bool, error) {
	asked := problem{graph: c.graph, query: within, premise: within}
	o.Region = asked.region()
	err := asked.checkInhabited(c.ctx, e, o)
	return o.Verdict == Vacuous, err
}
