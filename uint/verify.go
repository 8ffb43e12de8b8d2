package uint

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/memory"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/search"
	"github.com/uintlab/uintlab/internal/solve"
)

// By default a margin gets this many subproblems, and this much time.
const (
	marginEffort = 16
	marginTime   = 250 * time.Millisecond
)

var marginOptions = []optionKind{optExactMargin, optNoMargin}

// Verify proves or refutes a property of m. An error means that the question is
// ill-posed. Running out of time is not one: the verdict is then Unknown.
func Verify(m *Model, p Property, options ...Option) (*Result, error) {
	return perform("Verify", m, options, marginOptions, func(c *call) (*Result, error) {
		outcome, err := c.verify(p, c.engine(), c.narrowing("margin"))
		return &Result{c.run(), outcome}, err
	})
}

// A settler is a property that takes more than one query.
type settler interface {
	settle(c *call, e solve.Engine) (Outcome, error)
}

// verify settles one property. Progress, which may be nil, is told the margin.
func (c *call) verify(p Property, e solve.Engine, progress func(lower, upper float64)) (Outcome, error) {
	o, err := c.settle(p, e, progress)
	if errors.Is(err, memory.ErrExhausted) {
		o, err = c.unsettled(p), nil
		o.Reason = OutOfMemory
	}
	return o, err
}

func (c *call) settle(p Property, e solve.Engine, progress func(lower, upper float64)) (Outcome, error) {
	if s, ok := p.(settler); ok {
		o, err := s.settle(c, e)
		if o.Verdict == Violated && o.Parts == nil {
			o.Statement = strings.TrimSuffix(o.Statement, perhapsVacuous) // the witness is in the region
		}
		return o, err
	}
	o := Outcome{Margin: Bracket{math.Inf(-1), math.Inf(1)}}
	asked, err := c.plan(p)
	if stopped(err) {
		o.Statement, o.Reason = p.String(), c.reason(solve.Stopped)
		return o, nil
	} else if err != nil {
		return o, err
	}
	o.Statement, o.Reference, o.Region = cmp.Or(asked.statement, p.String()), asked.reference, asked.region()
	if c.ctx.Err() != nil {
		o.Reason = c.reason(solve.Stopped)
		return o, nil
	}
	if err := c.decide(asked, e, &o); err != nil || o.Verdict == Vacuous {
		return o, err
	}
	return o, c.measure(asked, e, progress, &o)
}

// region returns the box that the property covers, if it has just one over the model's inputs.
func (p *problem) region() []Interval {
	q := cmp.Or(p.premise, p.query)
	if len(q.Regions) != 1 || p.show != nil {
		return nil
	}
	box := make([]Interval, q.Inputs)
	for i := range box {
		box[i] = Interval{q.Regions[0].Lo[i], q.Regions[0].Hi[i]}
	}
	return box
}

func (c *call) decide(p *problem, e solve.Engine, o *Outcome) error {
	answer, err := e.Decide(c.ctx, p.graph, p.query)
	if err != nil {
		return err
	}
	o.Reason = c.reason(answer.Reason)
	switch answer.Status {
	case solve.Sat:
		o.Verdict, o.Margin.Upper = Violated, 0
		c.show(p, answer.Witness, o)
	case solve.Unsat:
		o.Verdict, o.Margin.Lower = Holds, 0
		return p.checkInhabited(c.ctx, e, o)
	}
	return nil
}

func (c *call) show(p *problem, w *solve.Witness, o *Outcome) {
	switch o.Float32 = w.Float32; {
	case p.show != nil:
		p.show(w, o)
	case p.graph == c.model.graph:
		o.Witness = c.pointAt(w.X, w.Y)
	default:
		o.Witness = c.point(w.X)
	}
}

// measure narrows the margin, whose sign the verdict has given.
func (c *call) measure(p *problem, e solve.Engine, progress func(lower, upper float64), o *Outcome) error {
	choice, _ := c.option(marginOptions...)
	if choice.kind == optNoMargin || c.ctx.Err() != nil {
		return nil
	}
	ctx, goal := c.ctx, solve.Goal{Gap: c.gap(), Progress: progress}
	if choice.kind != optExactMargin {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, marginTime)
		defer cancel()
		goal.Effort, e = marginEffort, search.Engine{Threads: 1} // z3 cannot do anything in a moment
	}
	found, err := e.Minimize(ctx, p.graph, p.query, goal)
	if err != nil {
		return err
	}
	o.Margin = Bracket{max(o.Margin.Lower, found.Lower), min(o.Margin.Upper, found.Upper)}
	if w := found.Witness; w != nil && choice.kind == optExactMargin && o.Verdict == Violated {
		if w = replay.Until(c.ctx).Prefer32(p.graph, p.query, w.Region, w.Case, w.X); w != nil {
			c.show(p, w, o)
		}
	}
	return nil
}
