package uint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/portfolio"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/plan"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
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
	settle(c *call, e engine.Engine) (Outcome, error)
}

// verify settles one property. Progress, which may be nil, is told the margin.
func (c *call) verify(p Property, e engine.Engine, progress func(lower, upper float64)) (Outcome, error) {
	o, err := c.settle(p, e, progress)
	if errors.Is(err, resource.ErrOutOfMemory) {
		o, err = c.unsettled(p), nil
		o.Reason = OutOfMemory
	} else if errors.Is(err, errTooClose) {
		o, err = c.unsettled(p), nil
		o.Statement, o.Reason = o.Statement+" (the decision at the given input itself is a near tie)", Rounding
	}
	if err == nil && o.Reason == Rounding && o.RealVerdict == Unknown {
		o.RealVerdict, err = realVerdict(c, p, e)
	}
	return o, err
}

// realVerdict settles p in real arithmetic, in the time that is left.
func realVerdict(c *call, p Property, e engine.Engine) (Verdict, error) {
	exact := *c
	exact.settings = append(slices.Clip(c.settings), RealArithmetic(), NoMargin())
	if err := exact.use(c.model, true); err != nil || c.exact {
		return Unknown, err
	}
	o, err := exact.verify(p, e, nil)
	return o.Verdict, err
}

func (c *call) settle(p Property, e engine.Engine, progress func(lower, upper float64)) (Outcome, error) {
	if s, ok := p.(settler); ok {
		o, err := s.settle(c, e)
		if o.Verdict == Violated && o.Parts == nil {
			o.Statement = strings.TrimSuffix(o.Statement, perhapsVacuous) // the witness is in the region
		}
		return o, err
	}
	o := Outcome{Margin: engine.Anything()}
	asked, err := c.plan(p)
	if stopped(err) {
		o.Statement, o.Reason = p.String(), c.reason(engine.Stopped)
		return o, nil
	} else if err != nil {
		return o, err
	}
	o.Statement, o.Reference, o.Region = cmp.Or(asked.statement, p.String()), asked.reference, asked.region()
	if c.ctx.Err() != nil {
		o.Reason = c.reason(engine.Stopped)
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

func (c *call) decide(p *problem, e engine.Engine, o *Outcome) error {
	answer, err := e.Decide(c.ctx, p.graph, p.query)
	if err != nil {
		return err
	}
	if answer.Witness != nil && p.accept != nil {
		if answer.Witness = p.accept(answer.Witness); answer.Witness == nil {
			answer.Status, answer.Reason = engine.Unknown, engine.Rounding
		}
	}
	o.Reason = c.reason(answer.Reason)
	switch answer.Status {
	case engine.Sat:
		o.Verdict, o.Margin.Upper = Violated, 0
		c.show(p, answer.Witness, o)
		if o.Nearest = answer.Witness.Beside; o.Nearest {
			o.Statement += "; an input is proved to reach the equality, and the one shown is the nearest to it"
		}
	case engine.Unsat:
		o.Verdict, o.Margin.Lower = Holds, 0
		return p.checkInhabited(c.ctx, e, o)
	case engine.Unknown:
	}
	if o.Reason == Rounding {
		o.RealVerdict = verdictOf(answer.Real)
	}
	if o.Reason == Rounding || o.Nearest && p.graph.Rounded() {
		o.RoundingBound = plan.RoundingBound(c.ctx, p.graph, p.query)
	}
	return nil
}

func (c *call) show(p *problem, w *engine.Witness, o *Outcome) {
	p.shown, o.WitnessMargin = w, nil
	// In real arithmetic the witness was tried in plain float32, which says nothing of a file with narrower types.
	switch o.Float32 = w.Float32 && (!c.exact || !c.model.file.Network.Graph.Narrow()); {
	case p.show != nil:
		p.show(w, o)
	case p.graph == c.graph:
		o.Witness = c.rule.pointAt(c.late, w.X, w.Y)
	default:
		o.Witness = c.point(w.X)
	}
	if p.other != nil {
		o.Other = p.other.point(w.X)
	}
}

// measure narrows the margin, whose sign the verdict has given.
func (c *call) measure(p *problem, e engine.Engine, progress func(lower, upper float64), o *Outcome) error {
	choice, _ := c.option(marginOptions...)
	if choice.kind == optNoMargin || c.ctx.Err() != nil || o.Verdict == Violated && !readsOutputs(p.query) {
		return nil
	}
	ctx, goal := c.ctx, engine.Goal{Gap: c.gap(), Progress: progress}
	if choice.kind != optExactMargin {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, marginTime)
		defer cancel()
		goal.Effort, e = marginEffort, portfolio.Quick() // z3 cannot do anything in a moment
	}
	found, err := e.Minimize(ctx, p.graph, p.query, goal)
	if err != nil {
		return err
	}
	o.Margin = engine.Tighter(o.Margin, found.Bracket)
	if w := found.Witness; w != nil && choice.kind == optExactMargin && o.Verdict == Violated {
		if w = replay.Until(c.ctx).Prefer32(p.graph, p.query, w.Region, w.Case, w.X); w != nil && (p.accept == nil || p.accept(w) == w) {
			c.show(p, w, o)
		}
	}
	return c.measureWitness(p, o)
}

// readsOutputs says whether q has a margin at all, which is in units of the output.
func readsOutputs(q *query.Query) bool {
	reads := func(atom query.Atom) bool { return atom.Reads(q.Inputs) }
	return slices.ContainsFunc(slices.Concat(append(slices.Clip(q.Also), q.Regions)...), func(r query.Region) bool {
		return slices.ContainsFunc(r.Cases, func(c query.Case) bool { return slices.ContainsFunc(c, reads) })
	})
}

// measureWitness finds the margin of the region that has only the witness.
func (c *call) measureWitness(p *problem, o *Outcome) error {
	if p.shown == nil || p.shown.Beside {
		return nil
	}
	alone, x := *p.query, p.shown.X
	alone.Regions = nil
	for _, r := range p.query.Regions {
		if r.Contains(x) {
			alone.Regions = append(alone.Regions, query.Region{Lo: x, Hi: x, Cases: r.Cases})
		}
	}
	ctx, cancel := context.WithTimeout(c.ctx, marginTime)
	defer cancel()
	found, err := portfolio.Quick().Minimize(ctx, p.graph, &alone, engine.Goal{Gap: c.gap(), Effort: marginEffort})
	if at := engine.Tighter(found.Bracket, Bracket{Lower: o.Margin.Lower}); err == nil && !notFinite(at.Upper-at.Lower) && at.Lower <= at.Upper {
		o.WitnessMargin, o.Margin.Upper = &at, min(o.Margin.Upper, at.Upper)
	}
	return err
}

// unsettled is the outcome of a property for which there was no time.
func (c *call) unsettled(p Property) Outcome {
	return Outcome{Statement: p.String(), Margin: engine.Anything(), Reason: c.reason(engine.Stopped)}
}

func verdictOf(s engine.Status) Verdict {
	return [...]Verdict{engine.Unknown: Unknown, engine.Unsat: Holds, engine.Sat: Violated}[s]
}
