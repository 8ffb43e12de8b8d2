package uint

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/query/logic"
)

const optGiven optionKind = "Given"

// Given keeps an explanation to the inputs that meet a condition on the features, such as
// Where("throughput[7] <= 2*throughput[6]"). Several add up.
func Given(condition Condition) Option { return Option{kind: optGiven, condition: &condition} }

// givenFormula returns that condition, which must not speak of outputs.
func (c *call) givenFormula() (*logic.Formula, error) {
	f, err := c.given().formula(c)
	if err == nil && slices.ContainsFunc(f.Variables(), func(v int) bool { return v >= len(c.model.Features) }) {
		err = fmt.Errorf("the option Given takes a condition on features, and %s speaks of outputs", c.given())
	}
	return f, err
}

// explainedDecision is decisionAt for an explanation, which keeps to the given condition.
func explainedDecision(c *call, x []float64) (*decision, error) {
	d, err := c.decisionAt(x)
	if err == nil {
		d.Also, err = sideConditions(c, x)
	}
	return d, err
}

// sideConditions returns the disjunctions that the inputs of an explanation at x meet, as x itself must.
func sideConditions(c *call, x []float64) ([]query.Either, error) {
	c.noteScope(domain.Sources{})
	if !c.has(optGiven) {
		return c.domain.OneHotChoices(x), nil
	}
	f, err := c.givenFormula()
	if err != nil {
		return nil, err
	}
	q, err := logic.ExpandLazily(c.late, f, c.graph.Inputs(), c.graph.Outputs())
	if err != nil {
		return nil, err
	}
	at := explain.Decision{Graph: c.graph, Changed: []query.Case{nil}, Also: append(q.Also, q.Regions)}.Query(query.PointBox(x))
	if replay.Until(c.late).Check(c.graph, at, 0, 0, x) == nil {
		return nil, fmt.Errorf("the input itself does not meet the given condition, %s", c.given())
	}
	return append(at.Also, c.domain.OneHotChoices(x)...), nil
}

// freeBox returns the box in which the features of an explanation at x may be anywhere.
func freeBox(c *call, x []float64, features []int) (query.Box, error) {
	box := query.Unbounded(len(x)).Around(x, features)
	r, err := givenRegion(c.ctx, c, logic.Box(box.Lo, box.Hi), x)
	if stopped(err) {
		return query.PointBox(x), nil // nothing will be proved of it
	} else if err != nil {
		return box, err
	}
	return r.Hull().Including(x), nil
}

// givenRegion returns the inputs that meet f and the given condition, and records them as the explanation's scope.
func givenRegion(ctx context.Context, c *call, f *logic.Formula, x []float64) (domain.Region, error) {
	given, err := c.givenFormula()
	if err != nil {
		return domain.Region{}, err
	}
	r, err := c.domain.Region(ctx, logic.And(f, given), x)
	if err == nil {
		c.noteScope(r.Sources)
	}
	return r, err
}

// noteScope records, for the result, what an explanation's inputs keep to.
func (c *call) noteScope(sources domain.Sources) {
	text := sources.Brief()
	if c.has(optGiven) {
		text = ", given " + c.given().String() + text
	}
	c.scope = strings.TrimPrefix(text, ", ")
}
