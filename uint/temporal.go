package uint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/temporal"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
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
	// Picks has what the environment picked on the way to each point but the first: one value fewer than there are points.
	Picks []Variable
	// State has the value at each point of each variable in the step's State.
	State []Variable
	// Eventually says that the property is of that kind, and not an Always.
	Eventually bool
	// Steps is the k for which the property is proved: the greatest for Always,
	// and the least for Eventually. It is zero if there is none.
	Steps int
	// Tight says that the Points show that no better k exists.
	Tight bool
	// Induction is the depth of the induction that proved Always for every k, or zero.
	Induction int
}

// Variable is the course of one number through a run.
type Variable struct {
	Name   string
	Values []float64
}

type overTime struct {
	from       Condition
	step       Step
	q          Condition
	k          int
	eventually bool
}

func (p overTime) String() string { return p.around("the given input") }

// around states the property, given the words for the input that its runs start near, if there is one.
func (p overTime) around(centre string) string {
	when := "at each of the first " + count(p.k, "step")
	if p.eventually {
		when = "within " + count(p.k, "step")
	} else if p.k == Forever {
		when = "at every step"
	}
	var from string
	switch {
	case p.from.isTrue():
		from = "any input"
	case p.from.centre() == nil:
		from = "any input where " + p.from.String()
	case p.from.kind == condNear && p.from.numbers[0] == 0:
		from = centre
	default:
		from = centre + ", where " + p.from.String()
	}
	for _, name := range slices.Sorted(maps.Keys(p.step.State)) {
		if start := p.step.State[name]; start.Min == start.Max {
			from += fmt.Sprintf(", with %s at %s", name, stated(start.Min))
		} else {
			from += fmt.Sprintf(", with %s in %s", name, start)
		}
	}
	return fmt.Sprintf("%s %s, from %s", p.q, when, from)
}

// whichInput names x as one of the samples, or else by its first values.
func (m *Model) whichInput(x []float64) string {
	const most = 6
	if at := slices.IndexFunc(m.Samples, func(sample []float64) bool { return slices.Equal(sample, x) }); at >= 0 {
		return fmt.Sprint("sample ", at)
	}
	return "the input (" + words.First(len(x), most, func(i int) string {
		value := m.Features[i].cell(x[i])
		if v, ok := value.(float64); ok {
			value = stated(v)
		}
		return fmt.Sprintf("%s = %s", m.Features[i].Name, value)
	}) + ")"
}

func checkSteps(k int) error {
	if k < 1 || k > temporal.MostSteps {
		return fmt.Errorf("the number of steps must be from 1 to %d; only Always can go on Forever", temporal.MostSteps)
	}
	return nil
}

// A loopClaim is an Always or an Eventually about the loop of one model.
type loopClaim struct {
	*temporal.Claim
	loop       *loop
	eventually bool
	statement  string // with the bounds that the user did not state
}

func (p overTime) claim(c *call) (*loopClaim, error) {
	if err := checkSteps(p.k); err != nil && (p.eventually || p.k != Forever) {
		return nil, err
	}
	l, err := p.step.compile(c, p.from.centre())
	if err != nil {
		return nil, err
	}
	for k, pick := range l.Picks {
		if notFinite(l.Choices.Hi[k] - l.Choices.Lo[k]) {
			return nil, fmt.Errorf("the step leaves %s open, which has no range: name it in Keep, Carry, Choose or Set", pick.Name)
		}
	}
	from, err := l.starts(p.from)
	if err != nil {
		return nil, err
	}
	q, err := l.formula(p.q)
	if err != nil {
		return nil, err
	}
	claim := &temporal.Claim{Loop: &l.Loop, From: from.Query, Steps: p.k, Progress: func(step int) { c.progress.Set(-1, "step %d", step) }}
	if claim.Good, err = l.cases(q); err == nil {
		claim.Bad, err = l.cases(logic.Not(q))
	}
	statement := p.around(c.model.whichInput(p.from.centre())) + from.String()
	if bounds := l.Sources.Brief(); bounds != "" {
		statement += "; the environment picks" + strings.TrimPrefix(bounds, ",")
	}
	if l.Conformed != nil {
		statement += "; the step keeps " + list(l.Conformed) + " within the limits"
	}
	return &loopClaim{claim, l, p.eventually, statement}, err
}

// cases writes a formula as conjunctions over the loop's state and outputs.
func (l *loop) cases(f *logic.Formula) ([]query.Case, error) {
	q, err := logic.Expand(l.call.ctx, f, l.Net.Inputs(), l.Net.Outputs())
	if err != nil {
		return nil, err
	}
	return l.OffTheTies(logic.CasesOf(q)), nil
}

func (p overTime) plan(c *call) (*problem, error) {
	claim, err := p.claim(c)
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
		var found temporal.Finding
		found.Record(asked, w)
		o.Trace = claim.traceOf(found, claim.Meets(found.Run))
	}}, nil
}

func (p overTime) settle(c *call, e engine.Engine) (Outcome, error) {
	o := c.unsettled(p)
	claim, err := p.claim(c)
	if errors.Is(err, temporal.ErrNoChoice) {
		o.Verdict, o.Reason, o.Statement, o.Trace = Vacuous, Settled, fmt.Sprintf("%s; %v", p, err), &Trace{Eventually: p.eventually}
		return o, nil
	} else if err != nil {
		return o, unlessStopped(err)
	}
	o.Statement, o.Reference = claim.statement, c.point(p.from.centre())
	done, err := recordRegion(claim.loop.wide, claim.From, e, &o)
	if o.Region = o.Region[:min(len(o.Region), len(c.model.Features))]; done || err != nil {
		return o, err
	}
	decide := claim.Always
	if p.eventually {
		decide = claim.Eventually
	}
	found, err := decide(c.ctx, e)
	reason, err := c.cutShort(err)
	o.Verdict, o.Reason, o.Trace = verdictOf(found.Status), Settled, claim.trace(found)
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

// trace says which steps of the run that was found meet the condition, and whether it shows the proof to be the best.
func (c *loopClaim) trace(found temporal.Finding) *Trace {
	steps := len(found.Run)
	meets, tight := c.Meets(found.Run), steps > 0 && steps-1 == found.Proved
	if c.eventually {
		if meets, tight = make([]bool, steps), found.Proved == steps+1; tight && steps > 0 {
			c.Extend(&found)
			meets = append(meets, true)
		}
	} else if steps > 0 {
		meets[steps-1] = false // as replayed exactly, whatever floating point says
	}
	t := c.traceOf(found, meets)
	t.Tight = tight
	return t
}

func (c *loopClaim) traceOf(found temporal.Finding, meets []bool) *Trace {
	l, n, run := c.loop, len(c.loop.call.model.Features), found.Run
	t := &Trace{Points: make([]Point, len(run)), Meets: meets, Eventually: c.eventually, Steps: found.Proved, Induction: found.Induction}
	if len(run) == 0 {
		return t
	}
	for k, step := range run {
		for i, values := range l.wide.domain.Values {
			step[i] = temporal.Snapped(step[i], values)
		}
		t.Points[k] = *l.call.rule.pointOf(step[:n:n], step[n+len(l.hidden):])
	}
	for k, f := range l.hidden {
		t.State = append(t.State, Variable{f.Name, column(run, n+k)})
	}
	for k, pick := range l.Picks {
		t.Picks = append(t.Picks, Variable{pick.Name, column(slices.Collect(slices.Chunk(found.Chosen, len(l.Picks))), k)})
	}
	return t
}

// Chain returns k copies of m joined by a step, as one model, for verifiers that
// know nothing of time. Its features are the first input, under m's names, the step's State, and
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
	t, err := step.compile(c, nil)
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
	d.Features = append(d.Features, slice.Map(t.hidden, Feature.declared)...)
	for i := 1; i <= k; i++ {
		prefix := fmt.Sprintf("step%d_", i)
		if i > 1 {
			d.Features = append(d.Features, prefixed(prefix, t.choices())...)
		}
		for _, o := range m.Outputs {
			d.Outputs = append(d.Outputs, Output{prefix + o.Name, o.Unit})
		}
	}
	return m.derived(g, d)
}
