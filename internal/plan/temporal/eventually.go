package temporal

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Waiting asks for a run that is bad at each of its first steps.
func (c *Claim) Waiting(ctx context.Context, steps int) (*Question, error) {
	chain, err := c.Unroll(ctx, steps)
	if err != nil {
		return nil, err
	}
	return chain.ask(ctx, c.From, chain.throughout(ctx, steps, c.Bad))
}

// Eventually decides whether every run is good at some step. Its Run is the
// longest wait that was found, so Proved is the least bound if it is one more than that.
func (c *Claim) Eventually(ctx context.Context, e engine.Engine) (Finding, error) {
	var f Finding
	runs, _ := c.simulate(ctx, c.Bad, c.Steps)
	if len(runs) > 0 {
		if err := c.lengthen(ctx, &f, slices.MaxFunc(runs, func(a, b rollout) int { return a.steps - b.steps })); err != nil {
			return f, err
		}
	}
	for limit := leastBudget; f.Status == engine.Unknown; limit *= 4 {
		if outOfBudget, err := c.bound(ctx, e, limit, &f); err != nil || f.Status == engine.Unknown && !outOfBudget {
			return f, err
		}
	}
	return f, c.tighten(ctx, e, &f)
}

// bound looks for a number of steps by which every run has been good. It starts one step past the longest
// wait that is known. If that stays open it doubles the steps, since a weaker claim may be easier to prove.
// It reports whether a larger work budget may help.
func (c *Claim) bound(ctx context.Context, e engine.Engine, limit resource.Work, f *Finding) (outOfBudget bool, err error) {
	for steps := len(f.Run) + 1; len(f.Run) < c.Steps; {
		if len(f.Run)+1 == c.Steps {
			limit = resource.Endless // nothing else is left to try
		}
		answer, err := c.searchWait(ctx, e, steps, limit, f)
		outOfBudget = outOfBudget || answer.Reason == engine.Stopped
		switch {
		case err != nil || answer.Status == engine.Unsat:
			return false, err
		case answer.Status == engine.Sat:
			steps = len(f.Run) + 1
		case steps == c.Steps || ctx.Err() != nil:
			f.Reason = answer.Reason
			return outOfBudget && ctx.Err() == nil, nil
		default:
			steps = min(2*steps, c.Steps)
		}
	}
	f.Status = engine.Sat
	return false, nil
}

// tighten closes the gap between the longest wait and a proved bound, as far as it can.
func (c *Claim) tighten(ctx context.Context, e engine.Engine, f *Finding) error {
	for f.Proved > len(f.Run)+1 {
		answer, err := c.searchWait(ctx, e, (len(f.Run)+1+f.Proved)/2, resource.Endless, f)
		if err != nil || answer.Status == engine.Unknown {
			return err
		}
	}
	return nil
}

// searchWait looks for a run that stays bad for the given number of steps. It records the proof if there is none.
// Otherwise it records the run, extended by simulation for as long as it stays bad.
func (c *Claim) searchWait(ctx context.Context, e engine.Engine, steps int, limit resource.Work, f *Finding) (engine.Answer, error) {
	c.Progress(steps)
	q, err := c.Waiting(ctx, steps)
	if err != nil {
		return engine.Answer{}, err
	}
	answer, err := engine.Attempt(ctx, e, q.Graph, q.Query, limit)
	if answer.Status == engine.Unsat {
		f.Status, f.Proved = engine.Unsat, steps
	} else if w := answer.Witness; w != nil {
		f.Record(q, w)
		choices := c.anyChoices()
		if steps > 1 {
			choices = w.X[len(w.X)-len(choices):]
		}
		err = c.lengthen(ctx, f, c.prolong(ctx, rollout{w.X, steps}, f.Run[steps-1], choices, c.Bad, c.Steps))
	}
	return answer, err
}

// lengthen records a wait that is longer than f's, if it replays.
func (c *Claim) lengthen(ctx context.Context, f *Finding, r rollout) error {
	if r.steps <= len(f.Run) {
		return nil
	}
	q, err := c.Waiting(ctx, r.steps)
	if err != nil {
		return err
	}
	if w := q.confirm(ctx, r.x); w != nil {
		f.Record(q, w)
	}
	return nil
}
