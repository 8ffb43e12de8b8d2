package temporal

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
)

const (
	// MostSteps is the length of the longest chain.
	MostSteps = 256
	// simulated is how many steps of a run are tried for an easy counterexample.
	simulated = 48
	// leastBudget is the time that an optional search gets at first.
	leastBudget = time.Second
)

// Claim is about a condition on the steps of every run from a set of states.
type Claim struct {
	*Loop
	From *query.Query
	// Good and Bad are the condition and its negation, over the network's variables.
	Good, Bad []query.Case
	Steps     int // beyond MostSteps, only induction can prove it
	Progress  func(step int)
}

// Finding is what became of a claim. Unsat means that it holds.
type Finding struct {
	Status solve.Status
	Reason solve.Reason
	// Run has each step's state and outputs, laid end to end.
	Run     [][]float64
	Float32 bool
	// Proved is the number of steps for which the claim is proved, or zero.
	Proved    int
	Induction int // the depth of the induction that proved it, or zero
}

// Run reads the steps off a witness.
func (q *Question) Run(w *solve.Witness) [][]float64 {
	all, run := slices.Concat(w.X, w.Y), make([][]float64, len(q.chain.Places))
	for t, place := range q.chain.Places {
		for _, v := range place {
			run[t] = append(run[t], all[v])
		}
	}
	return run
}

// confirm replays an input of the chain, and returns it if it meets the query.
func (q *Question) confirm(ctx context.Context, x []float64) *solve.Witness {
	for r, region := range q.Query.Regions {
		for c := range region.Cases {
			if w := replay.Until(ctx).Check(q.Graph, q.Query, r, c, x); w != nil {
				return w
			}
		}
	}
	return nil
}

// Breaking asks for a run that is bad at some step from first to last, counted from 1.
func (c *Claim) Breaking(ctx context.Context, first, last int) (*Question, error) {
	chain := c.Unroll(last)
	var bad []*logic.Formula
	for t := first - 1; t < last; t++ {
		bad = append(bad, chain.at(t, c.Bad))
	}
	return chain.ask(ctx, c.From, logic.Or(bad...))
}

// Waiting asks for a run that is bad at each of its first steps.
func (c *Claim) Waiting(ctx context.Context, steps int) (*Question, error) {
	chain := c.Unroll(steps)
	return chain.ask(ctx, c.From, chain.throughout(steps, c.Bad))
}

// Always decides whether every step is good. It proves one step after another,
// so a violation is the shortest unless those proofs take too long.
func (c *Claim) Always(ctx context.Context, e solve.Engine) (Finding, error) {
	var f Finding
	last := min(c.Steps, MostSteps)
	if err := c.simulateBreak(ctx, &f); err != nil {
		return f, err
	}
	if f.Status == solve.Sat {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, leastBudget)
		defer cancel()
		last = len(f.Run) - 1
	}
	proof := induction{Claim: c}
	for step := 1; step <= last; step++ {
		c.Progress(step)
		started := time.Now()
		q, err := c.Breaking(ctx, step, step)
		if err != nil {
			return f, err
		}
		answer, err := e.Decide(ctx, q.Graph, q.Query)
		switch answer.Status {
		case solve.Sat:
			f.Status, f.Run, f.Float32 = solve.Sat, q.Run(answer.Witness), answer.Witness.Float32
			return f, nil
		case solve.Unknown:
			if f.Status != solve.Sat {
				f.Reason = answer.Reason
			}
			return f, err
		}
		if f.Proved = step; f.Status != solve.Sat && c.Steps > MostSteps && proof.proves(ctx, e, step, time.Since(started)) {
			return Finding{Status: solve.Unsat, Induction: step, Proved: c.Steps}, nil
		}
	}
	switch {
	case f.Status == solve.Sat:
	case last == c.Steps:
		f.Status = solve.Unsat
	default:
		f.Reason = solve.Memory
	}
	return f, nil
}

// simulateBreak records the shortest simulated run that turns bad, if it replays.
func (c *Claim) simulateBreak(ctx context.Context, f *Finding) error {
	most := min(c.Steps, simulated)
	runs, choices := c.simulate(ctx, c.Good, most)
	shortest := rollout{steps: most + 1}
	for i, r := range runs {
		if r.steps+1 < shortest.steps {
			shortest = rollout{slices.Concat(r.x, choices[i]), r.steps + 1}
		}
	}
	if shortest.x == nil || ctx.Err() != nil {
		return nil
	}
	q, err := c.Breaking(ctx, shortest.steps, shortest.steps)
	if err != nil {
		return err
	}
	if w := q.confirm(ctx, shortest.x); w != nil {
		f.Status, f.Run, f.Float32 = solve.Sat, q.Run(w), w.Float32
	}
	return nil
}

// Eventually decides whether every run is good at some step. Its Run is the
// longest wait that was found, so Proved is the least bound if it is one more than that.
func (c *Claim) Eventually(ctx context.Context, e solve.Engine) (Finding, error) {
	var f Finding
	runs, _ := c.simulate(ctx, c.Bad, c.Steps)
	if len(runs) > 0 {
		if err := c.lengthen(ctx, &f, slices.MaxFunc(runs, func(a, b rollout) int { return a.steps - b.steps })); err != nil {
			return f, err
		}
	}
	for steps := len(f.Run) + 1; len(f.Run) < c.Steps && f.Proved != len(f.Run)+1; {
		c.Progress(steps)
		answer, err := c.searchWait(ctx, e, steps, &f)
		switch {
		case err != nil:
			return f, err
		case answer.Status == solve.Unsat:
			f.Status, f.Proved, steps = solve.Unsat, steps, (len(f.Run)+1+steps)/2
		case answer.Status == solve.Sat:
			steps = len(f.Run) + 1
		case f.Proved > 0:
			return f, nil
		case steps == c.Steps || ctx.Err() != nil:
			f.Reason = answer.Reason
			return f, nil
		default:
			steps = min(2*steps, c.Steps) // a later bound has more room, and may be easier
		}
	}
	if f.Proved == 0 {
		f.Status = solve.Sat
	}
	return f, nil
}

// searchWait looks for a run that waits so many steps, and records it with as many more as it lasts.
func (c *Claim) searchWait(ctx context.Context, e solve.Engine, steps int, f *Finding) (solve.Answer, error) {
	q, err := c.Waiting(ctx, steps)
	if err != nil {
		return solve.Answer{}, err
	}
	part, cancel := explain.Share(ctx, min(c.Steps-steps+1, 2))
	defer cancel()
	answer, err := e.Decide(part, q.Graph, q.Query)
	if w := answer.Witness; w != nil {
		f.Run, f.Float32 = q.Run(w), w.Float32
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
		f.Run, f.Float32 = q.Run(w), w.Float32
	}
	return nil
}

func (l *Loop) anyChoices() []float64 { return corner(rand.New(rand.NewPCG(1, 2)), l.Choices, l.Legal) }

// After returns a step that may follow the given one.
func (l *Loop) After(step []float64) []float64 { return l.decide(l.next(step, l.anyChoices())) }
