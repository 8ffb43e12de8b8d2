package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Anchor looks for the fewest parts of an input that, once pinned, keep the decision.
//
// A counterexample changes some parts, and every anchor must pin one of them. So
// the least set that meets all known counterexamples bounds the size from below,
// and is a least anchor if it can be proved (implicit hitting sets). Unpinning
// parts of a proved anchor one by one bounds it from above.
type Anchor struct {
	Decision
	Parts    [][]int   // disjoint sets of inputs; other inputs stay fixed
	Free     query.Box // where an unpinned input may be; it holds X
	Progress func(lower, upper int)

	Pinned []bool // for each part: the smallest anchor proved
	Lower  int    // no anchor has fewer parts
	Reason engine.Reason

	engine      engine.Engine
	budget      resource.Work // for one query in this round
	outOfBudget bool          // a query of this round spent its budget
	changes     [][]int       // for each counterexample, the parts that it changes
	examples    [][]float64
	proved      [][]bool
	order       []int // of the parts, the least influential first
}

// Counterexamples are found fast and proofs may be slow, so each round allows four times as much work.
const firstBudget = 50 * resource.Moment

// Solve fills in Pinned, Lower and Reason.
func (a *Anchor) Solve(ctx context.Context, e engine.Engine) error {
	a.engine, a.Pinned = e, slices.Repeat([]bool{true}, len(a.Parts))
	a.proved, a.order = [][]bool{a.Pinned}, a.byInfluence(ctx)
	a.budget = firstBudget
	// Trees have so many small counterexamples that the lower bound might take all the time, and their proofs are quick.
	if a.Graph.HasForest() {
		if err := a.lowerUpper(ctx, make([]bool, len(a.Parts))); err != nil {
			return err
		}
	}
	for ctx.Err() == nil {
		a.outOfBudget = false
		candidate, err := a.raiseLower(ctx)
		// The larger budget goes to larger anchors first. Their proofs are easier, and may lower the upper bound to the candidate's size.
		a.budget *= 4
		if err == nil {
			err = a.lowerUpper(ctx, candidate)
		}
		if err != nil {
			return err
		}
		if a.finished() {
			a.Reason = engine.Settled
			return nil
		}
		if !a.outOfBudget && ctx.Err() == nil {
			return nil // more work would not help, and a.Reason says why
		}
	}
	a.Reason = engine.Stopped
	return nil
}

// byInfluence orders the parts by how far the outputs move when their inputs go to the ends of their ranges.
func (a *Anchor) byInfluence(ctx context.Context) []int {
	order, influence, y := make([]int, len(a.Parts)), make([]float64, len(a.Parts)), replay.Eval(a.Graph, a.X)
	for part, inputs := range a.Parts {
		order[part] = part
		for k := 0; k < 2*len(inputs) && ctx.Err() == nil; k++ {
			x, i := slices.Clone(a.X), inputs[k/2]
			x[i] = [2]float64{a.Free.Lo[i], a.Free.Hi[i]}[k%2]
			influence[part] += a.drift(y, replay.Eval(a.Graph, x))
		}
	}
	slices.SortStableFunc(order, func(p, q int) int { return cmp.Compare(influence[p], influence[q]) })
	return order
}

// drift is the most that any condition of the decision differs between two outputs.
func (a *Anchor) drift(from, to []float64) float64 {
	most := 0.0
	for _, atom := range slices.Concat(a.Changed...) {
		change := 0.0
		for _, t := range atom.Terms {
			change += t.Coef * (to[t.Var-len(a.X)] - from[t.Var-len(a.X)])
		}
		most = max(most, math.Abs(change))
	}
	return most
}

func (a *Anchor) finished() bool {
	return a.Lower == size(a.Pinned) && len(a.Needed()) == a.Lower
}

// Needed has, for parts of the anchor, a counterexample that changes that part and no other of it.
func (a *Anchor) Needed() map[int][]float64 {
	needed := map[int][]float64{}
	for i, changed := range slices.Backward(a.changes) {
		if pins := slices.DeleteFunc(slices.Clone(changed), func(part int) bool { return !a.Pinned[part] }); len(pins) == 1 {
			needed[pins[0]] = a.examples[i]
		}
	}
	return needed
}

// refuted reports whether a known counterexample changes no pinned part.
func (a *Anchor) refuted(pinned []bool) bool {
	return slices.ContainsFunc(a.changes, func(changed []int) bool {
		return !slices.ContainsFunc(changed, func(part int) bool { return pinned[part] })
	})
}

// raiseLower tries least hitting sets until one is not refuted, and returns that one.
func (a *Anchor) raiseLower(ctx context.Context) ([]bool, error) {
	for a.Lower < size(a.Pinned) {
		budget := a.budget
		if a.budget > firstBudget && a.Lower+1 == size(a.Pinned) {
			budget = resource.Endless // nothing else can narrow the bracket
		}
		limited, cancel := resource.LimitWork(ctx, budget)
		candidate, ok := hittingSet(limited, a.changes, len(a.Parts), a.Lower)
		stopped := limited.Err() != nil
		cancel()
		switch {
		case ok:
			status, err := a.try(ctx, candidate, budget)
			if err != nil || status != engine.Sat {
				return candidate, err
			}
		case stopped:
			a.outOfBudget = true
			return a.Pinned, nil
		default:
			a.Lower++
			a.Progress(a.Lower, size(a.Pinned))
		}
	}
	return a.Pinned, nil
}

// lowerUpper unpins what it can, steering towards the candidate by trying its parts last.
func (a *Anchor) lowerUpper(ctx context.Context, candidate []bool) error {
	pinned := slices.Clone(a.Pinned)
	for part := range pinned {
		pinned[part] = pinned[part] || candidate[part]
	}
	for _, inCandidate := range []bool{false, true} {
		for _, part := range a.order {
			if ctx.Err() != nil || !pinned[part] || candidate[part] != inCandidate || slices.Equal(without(pinned, part), candidate) {
				continue
			}
			status, err := a.try(ctx, without(pinned, part), a.budget)
			if err != nil {
				return err
			}
			pinned[part] = status != engine.Unsat
		}
	}
	return a.justify(ctx)
}

// justify looks for the counterexamples that show each pin of a least anchor to be needed.
func (a *Anchor) justify(ctx context.Context) error {
	for part, pinned := range a.Pinned {
		if pinned && ctx.Err() == nil && a.Lower == size(a.Pinned) {
			if _, err := a.try(ctx, without(a.Pinned, part), a.budget); err != nil {
				return err
			}
		}
	}
	return nil
}

// try decides whether the pinned parts are an anchor (Unsat), and remembers what it learns.
func (a *Anchor) try(ctx context.Context, pinned []bool, budget resource.Work) (engine.Status, error) {
	if a.refuted(pinned) {
		return engine.Sat, nil
	}
	if slices.ContainsFunc(a.proved, func(anchor []bool) bool { return subset(anchor, pinned) }) {
		return engine.Unsat, nil
	}
	answer, err := a.ask(ctx, pinned, budget)
	switch {
	case err != nil:
	case answer.Status == engine.Sat:
		err = a.shrink(ctx, answer.Witness.X)
	case answer.Status == engine.Unsat:
		a.proved = append(a.proved, pinned)
		if size(pinned) < size(a.Pinned) {
			a.Pinned = pinned
			a.Progress(a.Lower, size(pinned))
		}
	case answer.Reason == engine.Stopped:
		a.outOfBudget = true
	default:
		a.Reason = answer.Reason
	}
	return answer.Status, err
}

func (a *Anchor) ask(ctx context.Context, pinned []bool, budget resource.Work) (engine.Answer, error) {
	box := query.PointBox(a.X)
	for part, inputs := range a.Parts {
		for _, i := range inputs {
			if !pinned[part] {
				box.Lo[i], box.Hi[i] = a.Free.Lo[i], a.Free.Hi[i]
			}
		}
	}
	return engine.Attempt(ctx, a.engine, a.Graph, a.Query(box), budget)
}

// shrink remembers a counterexample, after taking back as many of its changes as
// a small budget allows. The fewer parts it changes, the more candidates it refutes.
func (a *Anchor) shrink(ctx context.Context, x []float64) error {
	for _, part := range a.changedBy(x) {
		if ctx.Err() != nil {
			break
		}
		if restored := a.restored(x, part); a.changesDecision(ctx, restored) {
			x = restored
		}
	}
	for _, part := range a.changedBy(x) {
		changed := a.changedBy(x)
		if len(changed) == 1 || ctx.Err() != nil {
			break
		} else if !slices.Contains(changed, part) {
			continue
		}
		pinned := slices.Repeat([]bool{true}, len(a.Parts))
		for _, other := range changed {
			pinned[other] = other == part
		}
		answer, err := a.ask(ctx, pinned, firstBudget/2)
		if err != nil {
			return err
		}
		if answer.Status == engine.Sat {
			x = answer.Witness.X
		}
	}
	a.changes, a.examples = append(a.changes, a.changedBy(x)), append(a.examples, x)
	return nil
}

func (a *Anchor) changedBy(x []float64) []int {
	var parts []int
	for part, inputs := range a.Parts {
		if slices.ContainsFunc(inputs, func(i int) bool { return x[i] != a.X[i] }) {
			parts = append(parts, part)
		}
	}
	return parts
}

func (a *Anchor) restored(x []float64, part int) []float64 {
	x = slices.Clone(x)
	for _, i := range a.Parts[part] {
		x[i] = a.X[i]
	}
	return x
}

func (a *Anchor) changesDecision(ctx context.Context, x []float64) bool {
	q, values := a.Query(a.Free), append(slices.Clone(x), replay.Eval(a.Graph, x)...)
	for c, atoms := range a.Changed {
		if atoms.SeemsMet(values) && replay.Until(ctx).Check(a.Graph, q, 0, c, x) != nil {
			return true
		}
	}
	return false
}

func size(set []bool) int { return slice.Count(set, func(in bool) bool { return in }) }

func without(set []bool, element int) []bool {
	set = slices.Clone(set)
	set[element] = false
	return set
}

func subset(small, large []bool) bool {
	for i, in := range small {
		if in && !large[i] {
			return false
		}
	}
	return true
}
