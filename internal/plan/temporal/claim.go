package temporal

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	// MostSteps is the length of the longest chain.
	MostSteps = 256
	// simulated is how many steps of a run are tried for an easy counterexample.
	simulated = 48
	// leastBudget is the work that an optional search gets at first.
	leastBudget = resource.Second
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
	Status engine.Status
	Reason engine.Reason // if the status is Unknown
	// Run has each step's state and outputs, laid end to end.
	Run     [][]float64
	Chosen  []float64 // what the environment picked before each step but the first, end to end
	Float32 bool
	// Proved is the number of steps for which the claim is proved, or zero.
	Proved    int
	Induction int // the depth of the induction that proved it, or zero
}

// Record makes the run of a witness that of the finding.
func (f *Finding) Record(q *Question, w *engine.Witness) {
	f.Run, f.Chosen, f.Float32 = q.Run(w), slices.Clone(w.X[len(q.chain.loop.Source):]), w.Float32
}

// Run reads the steps off a witness.
func (q *Question) Run(w *engine.Witness) [][]float64 {
	all, run := slices.Concat(w.X, w.Y), make([][]float64, len(q.chain.Places))
	for t, place := range q.chain.Places {
		for _, v := range place {
			run[t] = append(run[t], all[v])
		}
	}
	return run
}

// confirm replays an input of the chain, and returns it if it meets the query.
func (q *Question) confirm(ctx context.Context, x []float64) *engine.Witness {
	for r, region := range q.Query.Regions {
		for c := 0; c < len(region.Cases) && ctx.Err() == nil; c++ {
			if w := replay.Until(ctx).Check(q.Graph, q.Query, r, c, x); w != nil {
				return w
			}
		}
	}
	return nil
}

// Breaking asks for a run that is bad at some step from first to last, counted from 1.
func (c *Claim) Breaking(ctx context.Context, first, last int) (*Question, error) {
	chain, err := c.Unroll(ctx, last)
	if err != nil {
		return nil, err
	}
	var bad []*logic.Formula
	for t := first - 1; t < last && ctx.Err() == nil; t++ {
		bad = append(bad, chain.at(t, c.Bad))
	}
	return chain.ask(ctx, c.From, logic.Or(bad...))
}

// manySteps is the number beyond which induction is tried too, since each step costs more than the one before.
const manySteps = 32

// Always decides whether every step is good. It proves one step after another,
// so a violation is the shortest unless those proofs take too long.
func (c *Claim) Always(ctx context.Context, e engine.Engine) (Finding, error) {
	var f Finding
	last := min(c.Steps, MostSteps)
	if err := c.simulateBreak(ctx, &f); err != nil {
		return f, err
	}
	if f.Status == engine.Sat {
		var cancel context.CancelFunc
		ctx, cancel = resource.LimitWork(ctx, leastBudget)
		defer cancel()
		last = len(f.Run) - 1
	}
	proof := induction{Claim: c}
	for step := 1; step <= last; step++ {
		c.Progress(step)
		q, err := c.Breaking(ctx, step, step)
		if err != nil {
			return f, err
		}
		counted, cancel := resource.LimitWork(ctx, resource.Endless)
		answer, err := engine.Attempt(counted, e, q.Graph, q.Query, resource.Endless)
		cancel()
		switch answer.Status {
		case engine.Sat:
			f.Status = engine.Sat
			f.Record(q, answer.Witness)
			return f, nil
		case engine.Unknown:
			f.Reason = answer.Reason
			return f, err
		case engine.Unsat:
			f.Proved = step
		}
		if f.Status != engine.Sat && c.Steps > manySteps && proof.proves(ctx, e, step, resource.BudgetOf(counted).Spent()) {
			return Finding{Status: engine.Unsat, Induction: step, Proved: c.Steps}, nil
		}
	}
	switch {
	case f.Status == engine.Sat:
	case last == c.Steps:
		f.Status = engine.Unsat
	default:
		f.Reason = engine.Memory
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
		f.Status = engine.Sat
		f.Record(q, w)
	}
	return nil
}
