package temporal

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	widenings     = 12 // tries at an invariant
	narrowings    = 64 // rounds of intervals that shrink one
	boundsEffort  = 8  // subproblems for one bound of a computed value
	invariantWork = 20 * resource.Second
)

// An induction extends a proof of the first few steps to all steps. It assumes
// nothing of the features' ranges, only a box that it has proved to hold every reachable state.
type induction struct {
	*Claim
	sought bool
	box    *query.Box // nil if none was found
}

// proves reports whether, from any state in the box, so many good steps are
// followed by another. It may take a few times the work of the last step's proof.
func (p *induction) proves(ctx context.Context, e engine.Engine, depth int, last resource.Work) bool {
	if !p.sought { // intervals find a box at once, and the engine a smaller one
		p.sought, p.box = true, p.invariant(ctx, nil)
		if p.Update != nil && p.follows(ctx, e, depth, last) {
			return true
		}
		if box := p.invariant(ctx, e); box != nil && p.box != nil {
			p.box = new(box.Meet(*p.box))
		} else if box != nil {
			p.box = box
		}
	}
	return p.follows(ctx, e, depth, last)
}

func (p *induction) follows(ctx context.Context, e engine.Engine, depth int, last resource.Work) bool {
	if p.box == nil {
		return false
	}
	all := enclosures(p.Net, *p.box)
	possible := func(bad query.Case) bool {
		return !slices.ContainsFunc(all, func(values replay.Enclosure) bool { return values.Misses(bad) })
	}
	if !slices.ContainsFunc(p.Bad, possible) {
		return true
	}
	chain, err := p.Unroll(ctx, depth+1)
	if err != nil {
		return false
	}
	q, err := chain.ask(ctx, anywhereIn(*p.box, 0), logic.And(chain.throughout(ctx, depth, p.Good), chain.at(depth, p.Bad)))
	if err != nil {
		return false
	}
	answer, err := engine.Attempt(ctx, e, q.Graph.WithIntegers(p.wholeInputs(depth+1)), q.Query, 4*last+resource.Work(depth)*leastBudget)
	return err == nil && answer.Status == engine.Unsat
}

func anywhereIn(box query.Box, outputs int) *query.Query {
	return &query.Query{Inputs: len(box.Lo), Outputs: outputs, Regions: []query.Region{box.Region()}}
}

// invariant returns a box that holds the first states and its own successors, or nil. Without an engine it uses only intervals.
//
// It guesses a box, and bounds the values computed from it. With the start and
// the choices, these bounds make a second box. If that lies inside the guess, they hold for it too.
func (c *Claim) invariant(ctx context.Context, e engine.Engine) *query.Box {
	ctx, cancel := resource.LimitWork(ctx, invariantWork)
	defer cancel()
	guess := c.reach(query.Box{})
	if c.Update == nil {
		return &guess
	}
	for round := range widenings {
		computed, ok := c.computedFrom(ctx, e, guess)
		if !ok {
			return nil
		}
		reached := c.reach(computed)
		if guess.Contains(reached.Lo) && guess.Contains(reached.Hi) {
			return new(c.narrowed(ctx, reached))
		}
		for i := range guess.Lo {
			guess.Lo[i], guess.Hi[i] = -widen(-guess.Lo[i], -reached.Lo[i], round), widen(guess.Hi[i], reached.Hi[i], round)
		}
		guess = c.inward(guess)
	}
	return nil
}

// narrowed shrinks an invariant to what can be reached from it, which is one too.
func (c *Claim) narrowed(ctx context.Context, box query.Box) query.Box {
	for range narrowings {
		computed, ok := c.computedFrom(ctx, nil, box)
		if !ok {
			break
		}
		smaller := box.Meet(c.reach(computed))
		if smaller.Contains(box.Lo) && smaller.Contains(box.Hi) {
			break
		}
		box = smaller
	}
	return box
}

// widen moves an upper bound past a value that exceeded it, farther in each round.
func widen(bound, reached float64, round int) float64 {
	if reached <= bound {
		return bound
	}
	return reached + (reached-bound)*(math.Ldexp(1, round)-1) + 1e-6*max(1, math.Abs(reached))
}

// reach returns the least box that holds the start, and all that is moved into
// the state from itself, the choices and the computed values, if those are given.
func (c *Claim) reach(computed query.Box) query.Box {
	n := len(c.Source)
	start := c.From.Hull()
	lo, hi := slices.Concat(start.Lo, c.Choices.Lo, computed.Lo), slices.Concat(start.Hi, c.Choices.Hi, computed.Hi)
	for grown := true; grown; {
		grown = false
		for i, from := range c.Source {
			if from < len(lo) && (lo[from] < lo[i] || hi[from] > hi[i]) {
				lo[i], hi[i], grown = min(lo[i], lo[from]), max(hi[i], hi[from]), true
			}
		}
	}
	return c.inward(query.Box{Lo: lo[:n], Hi: hi[:n]})
}

// computedFrom bounds the computed values over a box of states.
func (c *Claim) computedFrom(ctx context.Context, e engine.Engine, states query.Box) (query.Box, bool) {
	box := query.Box{Lo: slices.Concat(states.Lo, c.Choices.Lo), Hi: slices.Concat(states.Hi, c.Choices.Hi)}
	b := graph.NewBuilder(len(box.Lo))
	state := b.Slice(b.Input(), 0, len(states.Lo))
	parts := []graph.ID{state, b.Inline(c.Net, state)}
	if len(box.Lo) > len(states.Lo) {
		parts = append(parts, b.Slice(b.Input(), len(states.Lo), len(box.Lo)))
	}
	g, err := b.Finish(b.Inline(c.Update, b.Concat(parts...)))
	if err != nil || ctx.Err() != nil {
		return box, false
	}
	resource.BudgetOf(ctx).Spend(12 * replay.EvalWork(g))
	computed := enclosed(g.OverReals(), box)
	value := explain.Extent{Graph: g.OverReals(), Query: anywhereIn(box, g.Outputs()), Goal: engine.Goal{Effort: boundsEffort}}
	for j := range g.Outputs() {
		if e != nil {
			value.Function = logic.Var(len(box.Lo) + j)
			least, err := value.Least(ctx, e)
			negated, other := value.Negated().Least(ctx, e)
			if err != nil || other != nil {
				return box, false
			}
			computed.Lo[j], computed.Hi[j] = max(computed.Lo[j], least.Lower), min(computed.Hi[j], -negated.Lower)
		}
		if width := computed.Hi[j] - computed.Lo[j]; !(0 <= width && width < math.Inf(1)) {
			return box, false
		}
	}
	return computed, true
}
