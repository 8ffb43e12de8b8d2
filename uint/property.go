package uint

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Property is a claim about a model, to be given to [Verify]. Making one never
// fails: its names and numbers are checked against the model when it is verified.
type Property interface {
	// String states the property in words.
	String() string
	plan(c *call) (*problem, error)
}

// A problem is a property as the engines see it: a search for a counterexample.
type problem struct {
	graph *graph.Graph // the model's own, or a rewrite of it
	query *query.Query
	// premise is met by the inputs that the property speaks of. If it is nil,
	// those are the inputs that meet the query's conditions on inputs alone.
	premise *query.Query
	// show puts a witness into the outcome. It may be nil if graph has the model's inputs.
	show func(w *engine.Witness, o *Outcome)
	// accept, if set, returns a witness that meets what the query cannot say, or nil.
	accept func(*engine.Witness) *engine.Witness

	// typed says that the query is about values of float types, so that a row would first have to be rounded to them.
	typed bool

	other *call // on a second model, whose run on the same input graph has too

	statement string // if it says more than the property's String
	reference *Point

	shown *engine.Witness // the one that is in the outcome
}

func (c *call) plan(p Property) (*problem, error) {
	if p == nil {
		return nil, errors.New("the property is nil")
	}
	return p.plan(c)
}

// Perturbation is the property that the decision at x stays the same when each
// named feature moves by up to epsilon times the width of its range. With no
// names, all features move. They keep to their limits, but may leave a range that is only observed.
func Perturbation(x []float64, epsilon float64, features ...string) Property {
	return perturbation{x: slices.Clone(x), epsilon: epsilon, features: slices.Clone(features)}
}

type perturbation struct {
	x        []float64
	epsilon  float64
	features []string
	row      bool // of a sweep, which has checked the features
}

func (p perturbation) String() string { return "the decision stays the same when " + p.change() }

func (p perturbation) change() string {
	return fmt.Sprintf("%s moves by up to %s of its range", eachOf(p.features), stated(p.epsilon))
}

func (p perturbation) plan(c *call) (*problem, error) {
	return robustnessProblem(c, p.x, p.features, p.row, p.change(), func(features []int) (query.Box, domain.Sources, error) {
		return c.near(p.x, p.epsilon, features)
	})
}

// Missing is the property that the decision at x stays the same wherever in
// their ranges the named features are. With no names, all are missing.
func Missing(x []float64, features ...string) Property {
	return missing{x: slices.Clone(x), features: slices.Clone(features)}
}

type missing struct {
	x        []float64
	features []string
	row      bool // of a sweep, which has checked the features
}

func (p missing) String() string { return "the decision stays the same when " + p.change() }

func (p missing) change() string { return eachOf(p.features) + " is anywhere in its range" }

func (p missing) plan(c *call) (*problem, error) {
	return robustnessProblem(c, p.x, p.features, p.row, p.change(), func(features []int) (query.Box, domain.Sources, error) {
		return c.domain.Anywhere(p.x, features)
	})
}

func eachOf(features []string) string {
	switch len(features) {
	case 0:
		return "every feature"
	case 1:
		return features[0]
	}
	return "each of " + list(features)
}

// robustnessProblem asks whether the decision at x changes in a box of the named features.
func robustnessProblem(c *call, x []float64, names []string, checked bool, change string, box func([]int) (query.Box, domain.Sources, error)) (*problem, error) {
	features, err := c.model.Select(names...)
	if err == nil && !checked {
		err = c.checkMoves(names...)
	}
	if err != nil {
		return nil, err
	}
	d, err := c.decisionAt(x)
	if err != nil {
		return nil, err
	}
	b, sources, err := box(features)
	if err != nil {
		return nil, err
	}
	q, err := c.domain.WithValues(c.ctx, d.Query(b), x)
	if err != nil {
		return nil, err
	}
	change += sources.Brief()
	if slices.Equal(q.Regions[0].Lo, x) && slices.Equal(q.Regions[0].Hi, x) {
		change += " (which is no change at all)"
	}
	return &problem{graph: d.Graph, query: q, statement: d.kept + " when " + change, reference: &d.reference}, nil
}

// Extreme is the property that the formula q holds whenever the named features
// are in the given intervals, and all others are in their ranges. An interval may reach
// past an observed range, but past a limit only if the call is [Unlimited]. See [Where] for the syntax of q.
func Extreme(values map[string]Interval, q string) Property {
	extremes := slice.Map(slices.Sorted(maps.Keys(values)), func(name string) Condition { return Between(name, values[name].Min, values[name].Max) })
	return Implies(And(extremes...), Where(q))
}

// Formula is [Implies] for two formulas. See [Where] for the syntax; p may be "true".
func Formula(p, q string) Property { return Implies(Where(p), Where(q)) }

// Implies is the property that q holds for every input within the limits for which p does.
// The features' ranges stand in for the bounds that p leaves open.
func Implies(p, q Condition) Property { return implication{p, q} }

type implication struct{ p, q Condition }

func (p implication) String() string { return fmt.Sprintf("%s whenever %s", p.q, p.p) }

func (p implication) plan(c *call) (*problem, error) {
	region, err := c.within(p.p)
	if err != nil {
		return nil, err
	}
	claim, err := p.q.formula(c)
	if err != nil {
		return nil, err
	}
	asked := &problem{graph: c.graph, premise: region.Query, statement: p.String() + p.p.around() + region.String()}
	if p.p.isTrue() {
		asked.statement = p.q.String() + region.String()
	}
	if x := p.q.reference(); x != nil {
		asked.reference = c.point(x)
	}
	asked.query, err = region.Meeting(c.ctx, logic.Not(claim), p.p.centre())
	return asked, err
}
