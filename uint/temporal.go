package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/temporal"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Forever is the number of steps of an [Always] that has no end.
const Forever = math.MaxInt32

// Always is the property that q holds at each of the first k steps of every run
// that starts from an input that meets from, which is read as in [Implies]. The
// first step is the decision at that input. With k = [Forever] it takes a proof
// by induction, which not every true property has. The outcome has a [Trace].
func Always(from Condition, step Step, q Condition, k int) Property {
	return overTime{from, step.clone(), q, k, false}
}

// Eventually is like [Always], but q need only hold at one of the first k steps.
// The outcome's [Trace] has the least k for which that is so.
func Eventually(from Condition, step Step, q Condition, k int) Property {
	return overTime{from, step.clone(), q, k, true}
}

// Trace is what is known of the runs of an [Always] or an [Eventually].
type Trace struct {
	// Points is a run, step by step: the counterexample if the property is violated.
	// If an Eventually holds it is the slowest run found, up to the step that meets the condition.
	Points []Point
	// Meets says for each point whether it meets the condition.
	Meets []bool
	// Steps is the k for which the property is proved: the greatest for Always,
	// and the least for Eventually. It is zero if there is none.
	Steps int
	// Tight says that the Points show that no better k exists.
	Tight bool
	// Induction is the depth of the induction that proved Always for every k, or zero.
	Induction int
}

type overTime struct {
	from       Condition
	step       Step
	q          Condition
	k          int
	eventually bool
}

func (p overTime) String() string {
	when := "at each of the first " + count(p.k, "step")
	if p.eventually {
		when = "within " + count(p.k, "step")
	} else if p.k == Forever {
		when = "at every step"
	}
	if p.from.isTrue() {
		return fmt.Sprintf("%s %s, from any input", p.q, when)
	}
	return fmt.Sprintf("%s %s, from any input where %s", p.q, when, p.from)
}

func checkSteps(k int) error {
	if k < 1 || k > temporal.MostSteps {
		return fmt.Errorf("the number of steps must be from 1 to %d; only Always can go on Forever", temporal.MostSteps)
	}
	return nil
}

// claim returns the claim, and states it with the bounds that the user did not.
func (p overTime) claim(c *call) (_ *temporal.Claim, statement string, err error) {
	if err := checkSteps(p.k); err != nil && (p.eventually || p.k != Forever) {
		return nil, "", err
	}
	t, err := p.step.compile(c)
	if err != nil {
		return nil, "", err
	}
	for k, pick := range t.Picks {
		if notFinite(t.Choices.Hi[k] - t.Choices.Lo[k]) {
			return nil, "", fmt.Errorf("the step leaves %s open, which has no range: name it in Keep, Carry, Choose or Set", pick.Name)
		}
	}
	from, err := c.within(p.from)
	if err != nil {
		return nil, "", err
	}
	claim := &temporal.Claim{Loop: &t.Loop, From: from.Query, Steps: p.k, Progress: func(step int) { c.progress.Set(-1, "step %d", step) }}
	q, err := p.q.formula(c)
	if err != nil {
		return nil, "", err
	}
	if claim.Good, err = casesOf(c, q); err == nil {
		claim.Bad, err = casesOf(c, logic.Not(q))
	}
	statement = p.String() + from.String()
	if bounds := t.Sources.Brief(); bounds != "" {
		statement += "; the environment picks" + strings.TrimPrefix(bounds, ",")
	}
	if t.Conformed != nil {
		statement += "; the step keeps " + list(t.Conformed) + " within the limits"
	}
	return claim, statement, err
}

// casesOf writes a formula as conjunctions over the model's variables.
func casesOf(c *call, f *logic.Formula) ([]query.Case, error) {
	q, err := logic.Expand(c.ctx, f, c.graph.Inputs(), c.graph.Outputs())
	if err != nil {
		return nil, err
	}
	return logic.CasesOf(q), nil
}

func (p overTime) plan(c *call) (*problem, error) {
	claim, _, err := p.claim(c)
	var asked *temporal.Question
	switch {
	case err != nil:
	case p.k == Forever:
		err = errors.New("no single query covers every step: give Always a number of steps")
	case p.eventually:
		asked, err = claim.Waiting(c.ctx, p.k)
	default:
		asked, err = claim.Breaking(c.ctx, 1, p.k)
	}
	if err != nil {
		return nil, err
	}
	return &problem{graph: asked.Graph, query: asked.Query, show: func(w *engine.Witness, o *Outcome) {
		run := asked.Run(w)
		o.Trace = &Trace{Points: pointsOfRun(c, run), Meets: claim.Meets(run)}
	}}, nil
}

func pointsOfRun(c *call, run [][]float64) []Point {
	n, points := len(c.model.Features), make([]Point, len(run))
	for t, step := range run {
		for i, values := range c.domain.Values {
			step[i] = temporal.Snapped(step[i], values)
		}
		points[t] = *c.rule.pointOf(step[:n:n], step[n:])
	}
	return points
}

func (p overTime) settle(c *call, e engine.Engine) (Outcome, error) {
	o := c.unsettled(p)
	claim, statement, err := p.claim(c)
	if errors.Is(err, temporal.ErrNoChoice) {
		o.Verdict, o.Reason, o.Statement, o.Trace = Vacuous, Settled, fmt.Sprintf("%s; %v", p, err), &Trace{}
		return o, nil
	} else if err != nil {
		return o, unlessStopped(err)
	}
	o.Statement = statement
	if done, err := recordRegion(c, claim.From, e, &o); done || err != nil {
		return o, err
	}
	decide := claim.Always
	if p.eventually {
		decide = claim.Eventually
	}
	found, err := decide(c.ctx, e)
	reason, err := c.cutShort(err)
	o.Verdict, o.Reason, o.Trace = verdictOf(found.Status), Settled, p.trace(c, claim, found)
	switch o.Verdict {
	case Unknown:
		o.Reason = cmp.Or(reason, c.reason(found.Reason))
	case Violated:
		o.Witness, o.Float32 = &o.Trace.Points[len(o.Trace.Points)-1], found.Float32
	case Holds, Vacuous:
	}
	states := slice.Map(o.Trace.Points, func(point Point) []float64 { return point.Input })
	return o, cmp.Or(err, temporal.CheckOneHot(&c.domain, states))
}

func (p overTime) trace(c *call, claim *temporal.Claim, found temporal.Finding) *Trace {
	t, run := &Trace{Steps: found.Proved, Induction: found.Induction}, found.Run
	if !p.eventually {
		t.Tight = len(run) > 0 && len(run)-1 == t.Steps
		t.Points, t.Meets = pointsOfRun(c, run), claim.Meets(run)
		if len(run) > 0 {
			t.Meets[len(run)-1] = false // as replayed exactly, whatever floating point says
		}
		return t
	}
	t.Meets = make([]bool, len(run))
	if t.Tight = t.Steps == len(run)+1; t.Tight && len(run) > 0 {
		run, t.Meets = append(run, claim.After(run[len(run)-1])), append(t.Meets, true)
	}
	t.Points = pointsOfRun(c, run)
	return t
}

// Chain returns k copies of m joined by a step, as one model, for verifiers that
// know nothing of time. Its features are the first input, under m's names, and
// then what the environment picks before each later step, as step2_name and so on.
// Its outputs are m's at each step: step1_name, step2_name and so on. With [Unlimited], its steps ignore the limits.
func Chain(m *Model, step Step, k int, options ...Option) (*Model, error) {
	return perform("Chain", m, options, nil, func(c *call) (*Model, error) { return unroll(c, step, k) })
}

func unroll(c *call, step Step, k int) (*Model, error) {
	if err := checkSteps(k); err != nil {
		return nil, err
	}
	m := c.model
	t, err := step.compile(c)
	if err != nil {
		return nil, err
	}
	chain, err := t.Unroll(c.ctx, k)
	if err != nil {
		return nil, fmt.Errorf("a chain of %s: %w", count(k, "step"), err)
	}
	g, err := chain.Decisions(len(m.Outputs))
	if err != nil {
		return nil, err
	}
	d := Description{Name: "chain of " + m.Name, Features: m.Description().Features, Rule: WithinTolerance, Tolerance: m.Tolerance}
	for i := 1; i <= k; i++ {
		prefix := fmt.Sprintf("step%d_", i)
		if i > 1 {
			d.Features = append(d.Features, prefixed(prefix, m.choices(t))...)
		}
		for _, o := range m.Outputs {
			d.Outputs = append(d.Outputs, Output{prefix + o.Name, o.Unit})
		}
	}
	return m.derived(g, d)
}
