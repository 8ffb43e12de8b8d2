package uint

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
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
	show func(w *solve.Witness, o *Outcome)

	statement string // if it says more than the property's String
	reference *Point
}

func (c *call) plan(p Property) (*problem, error) {
	if p == nil {
		return nil, errors.New("the property is nil")
	}
	return p.plan(c)
}

// Perturbation is the property that the decision at x stays the same when each
// named feature moves by up to epsilon times the width of its range. With no
// names, all features move. They may leave their ranges, unless [Clip] is given.
func Perturbation(x []float64, epsilon float64, features ...string) Property {
	return perturbation{slices.Clone(x), epsilon, slices.Clone(features)}
}

type perturbation struct {
	x        []float64
	epsilon  float64
	features []string
}

func (p perturbation) String() string { return "the decision stays the same when " + p.change() }

func (p perturbation) change() string {
	return fmt.Sprintf("%s moves by up to %s of its range", eachOf(p.features), stated(p.epsilon))
}

func (p perturbation) plan(c *call) (*problem, error) {
	change := p.change()
	if c.has(optClip) {
		change += ", and stays inside it"
	}
	return c.robustness(p.x, p.features, change, func(features []int) (explain.Box, error) {
		return c.near(p.x, p.epsilon, features)
	})
}

// Missing is the property that the decision at x stays the same wherever in
// their ranges the named features are. With no names, all are missing.
func Missing(x []float64, features ...string) Property {
	return missing{slices.Clone(x), slices.Clone(features)}
}

type missing struct {
	x        []float64
	features []string
}

func (p missing) String() string { return "the decision stays the same when " + p.change() }

func (p missing) change() string { return eachOf(p.features) + " is anywhere in its range" }

func (p missing) plan(c *call) (*problem, error) {
	return c.robustness(p.x, p.features, p.change(), func(features []int) (explain.Box, error) {
		_, err := c.model.widths(features)
		return freed(p.x, features, c.model.ranges(nil)), err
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

// robustness asks whether the decision at x changes in a box of the named features.
func (c *call) robustness(x []float64, names []string, change string, box func([]int) (explain.Box, error)) (*problem, error) {
	features, err := c.model.Select(names...)
	if err != nil {
		return nil, err
	}
	d, err := c.decisionAt(x)
	if err != nil {
		return nil, err
	}
	b, err := box(features)
	if err != nil {
		return nil, err
	}
	if slices.Equal(b.Lo, x) && slices.Equal(b.Hi, x) {
		change += " (which is no change at all)"
	}
	return &problem{graph: d.Graph, query: d.Query(b), statement: d.kept + " when " + change, reference: &d.reference}, nil
}

// Extreme is the property that the formula q holds whenever the named features
// are in the given intervals, which may reach past their ranges, and all others
// are in their ranges. See [Where] for the syntax of q.
func Extreme(values map[string]Interval, q string) Property {
	var extremes []Condition
	for _, name := range slices.Sorted(maps.Keys(values)) {
		extremes = append(extremes, Between(name, values[name].Min, values[name].Max))
	}
	return Implies(And(extremes...), Where(q))
}

// Formula is the property that q holds for every input in the features' ranges
// for which p does. See [Where] for the syntax; p may be "true".
func Formula(p, q string) Property { return Implies(Where(p), Where(q)) }

// Implies is the property that q holds for every input in the features' ranges
// for which p does. If p is [Between] or [Near], or an [And] with such parts,
// they stand in for the ranges of the features that they bound.
func Implies(p, q Condition) Property { return implication{p, q} }

type implication struct{ p, q Condition }

func (p implication) String() string { return fmt.Sprintf("%s whenever %s", p.q, p.p) }

func (p implication) plan(c *call) (*problem, error) {
	region, err := c.region(p.p)
	if err != nil {
		return nil, err
	}
	claim, err := p.q.formula(c)
	if err != nil {
		return nil, err
	}
	asked := &problem{graph: c.model.graph, statement: p.String() + ", " + withinRanges(p.p)}
	if p.p.isTrue() {
		asked.statement = fmt.Sprintf("%s, %s", p.q, withinRanges(p.p))
	}
	if asked.premise, err = c.expand(region); err != nil {
		return nil, err
	}
	if x := p.q.reference(); x != nil {
		asked.reference = c.point(x)
	}
	asked.query, err = c.expand(logic.And(region, logic.Not(claim)))
	return asked, err
}

// A posed property is a ready-made query over the model's own inputs and outputs.
type posed struct {
	statement string
	query     *query.Query
}

func (p posed) String() string { return p.statement }

func (p posed) plan(c *call) (*problem, error) {
	m, q := c.model, *p.query
	if q.Inputs != len(m.Features) || q.Outputs != len(m.Outputs) {
		return nil, fmt.Errorf("the property is about %s and %s, but %s has %d and %d",
			count(q.Inputs, "input"), count(q.Outputs, "output"), m.Name, len(m.Features), len(m.Outputs))
	}
	if q.Legal == nil {
		q.Legal = c.legal(nil)
	}
	return &problem{graph: m.graph, query: &q}, nil
}
