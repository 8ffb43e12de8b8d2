package uint

import (
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A comparison is two runs: of one model on close inputs, or of two models on one input.
type comparison struct {
	tworun.Change
	what, when string // in words
	other      *call  // on the second model, if there is one
	points     func(x []float64) (first, second *Point)
}

// A comparing property limits how far two runs are apart.
type comparing interface {
	runs(c *call) (*comparison, error)
}

// watch returns the outputs to compare: the named one, or else those that make the decision.
func (r *comparison) watch(c *call, name string) ([]int, error) {
	m, rule := c.model, &c.rule
	switch {
	case name != "":
		j, err := m.output(name)
		r.what = m.Outputs[j].Name
		return []int{j}, err
	case rule.outputs == nil && rule.tolerance == 0:
		return nil, m.whichTensor()
	case !rule.banded:
		r.what, r.Classes = "the decision", slice.Span(0, len(rule.scores))
		return rule.scores, rule.undecided
	case len(rule.watched) == 1:
		r.what = m.Outputs[rule.watched[0]].Name
	default:
		r.what = "each output"
	}
	return rule.watched, nil
}

// amount states a change with its unit.
func (r *comparison) amount(change float64) string {
	if r.Classes != nil {
		return count(int(min(change, float64(len(r.Classes)))), "place")
	}
	return stated(change)
}

// problem asks for two runs that are further apart than the limit.
func (r *comparison) problem(limit float64) (asked *problem, err error) {
	asked = &problem{graph: r.Graph}
	if asked.premise, err = r.Meeting(logic.And()); err == nil {
		asked.query, err = r.Beyond(limit)
	}
	return asked, err
}

// ChangeResult is the answer of [GreatestChange].
type ChangeResult struct {
	Run
	Statement string // what changes, and when
	Empty     bool   // the region has no input
	// Change is in the output's unit, or in places among the classes.
	Change Bracket
	// First and Second are two runs that are Change.Lower apart, if any were found. For [Agrees],
	// they have one input, and Second is the other model's.
	First, Second *Point
	Reason        Reason
}

// GreatestChange brackets how far apart the two runs of a [Robust] or an [Agrees] can be, and finds the worst pair.
// The property's own limit on the change is not used.
func GreatestChange(m *Model, p Property, options ...Option) (*ChangeResult, error) {
	return perform("GreatestChange", m, options, nil, func(c *call) (*ChangeResult, error) {
		compared, ok := p.(comparing)
		if !ok {
			return nil, errors.New("GreatestChange takes a Robust or an Agrees")
		}
		r := &ChangeResult{Statement: "the two runs", Change: Bracket{Upper: math.Inf(1)}}
		err := greatestChange(c, compared, r)
		if err != nil {
			r.Reason, err = c.cutShort(err)
		}
		r.Run = c.run()
		return r, err
	})
}

func greatestChange(c *call, p comparing, result *ChangeResult) error {
	r, err := p.runs(c)
	if err != nil {
		return err
	}
	if result.Statement = r.what + " " + r.when; r.other != nil {
		result.Statement = r.what + " from " + c.model.Name + " to " + r.other.model.Name + r.when
	}
	premise, err := r.Meeting(logic.And())
	if err != nil {
		return err
	}
	var covered Outcome
	if err := (&problem{graph: r.Graph, premise: premise}).checkInhabited(c.ctx, c.engine(), &covered); err != nil || covered.Verdict == Vacuous {
		result.Empty = err == nil
		return err
	}
	report := c.narrowing("change")
	found, err := r.Greatest(c.ctx, c.engine(), engine.Goal{Gap: c.gap(), Progress: func(lower, upper float64) { report(-upper, -lower) }})
	if err != nil {
		return err
	}
	result.Statement, result.Change, result.Reason = result.Statement+covered.Statement, found.Bracket, c.reason(found.Reason)
	if found.At != nil {
		result.First, result.Second = r.points(found.At)
	}
	return nil
}

// String gives the bracket and the worst pair.
func (r *ChangeResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *ChangeResult) Summary() card.Card {
	c := r.newCard(r, r.Reason, "Greatest change of "+r.Statement)
	if r.Empty {
		c.Verdict, c.Answer.Vacuous = Vacuous.String(), true
		c.Add("why", "the region has no input")
		return c
	}
	c.Add("change", knownEnds(r.Change))
	c.Answer.Bracket = jsonBracket(r.Change)
	if r.First == nil {
		c.Table, c.Layout = card.NewTable("change of", "greatest").Add(r.Statement, r.Change), card.Neither
		return c
	}
	c.Record("greatest change", r.Change)
	c.Add("decision", r.First.Decision+" → "+r.Second.Decision)
	if r.OneInput() {
		r.Model.describeWitness(&c, "worst input", nil, r.First, nil)
	} else {
		r.Model.describeWitness(&c, "second input", r.First, r.Second, nil)
	}
	r.Model.answerWith(&c, r.Second)
	return c
}

// OneInput reports whether the worst pair is two runs on the same input, as it is for [Agrees].
func (r *ChangeResult) OneInput() bool {
	return r != nil && r.First != nil && r.Second != nil && slices.Equal(r.First.Input, r.Second.Input)
}
