package explain

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// The searches in this file look at small parts of the target, where bounds are
// tight. They only find nearer witnesses, and prove no lower bound.

const (
	mostSteps  = 300 // of a descent
	stepEffort = 32  // subproblems for each
	fewInputs  = 3   // that can be searched over their whole ranges
	mostTried  = 256 // inputs that are tried one by one

	findingWork = 2 * resource.Second
	descentWork = 10 * resource.Second
)

// seed finds a good witness for a sum of changes, whose least value tends to change few inputs.
func (n *Nearest) seed(ctx context.Context, e engine.Engine) error {
	if err := n.moveOneMore(ctx, e, n.Centre); err != nil {
		return err
	}
	if n.Witness == nil {
		if err := n.findAny(ctx, e); err != nil || n.Witness == nil {
			return err
		}
	}
	if err := n.descend(ctx, e); err != nil {
		return err
	}
	return n.moveOneMore(ctx, e, n.Witness)
}

// findAny looks for any witness at all, which an engine does better without an objective.
func (n *Nearest) findAny(ctx context.Context, e engine.Engine) error {
	answer, err := engine.Attempt(ctx, e, n.Graph, n.Target, findingWork)
	switch answer.Status {
	case engine.Sat:
		n.keep(ctx, engine.Optimum{Bracket: engine.Bracket{Upper: replay.Until(ctx).Upper(n.searched, answer.Witness.X, n.distance)}, Witness: answer.Witness})
	case engine.Unsat:
		n.Lower, n.Reason = math.Inf(1), engine.Settled
	case engine.Unknown:
	}
	return err
}

// moveOneMore frees the inputs that x changes, if they are few, with each other input in turn.
func (n *Nearest) moveOneMore(ctx context.Context, e engine.Engine, x []float64) error {
	moved, others := n.ball(n.Centre, 0), []int(nil)
	changes := 0
	for i, s := range n.Scale {
		if x[i] != n.Centre[i] {
			moved.Lo[i], moved.Hi[i], changes = math.Inf(-1), math.Inf(1), changes+1
		} else if s > 0 {
			others = append(others, i)
		}
	}
	for _, i := range others[:min(len(others), mostTried)] {
		if changes >= fewInputs || n.Upper <= n.Gap || ctx.Err() != nil {
			break
		}
		box := moved.Clone()
		box.Lo[i], box.Hi[i] = math.Inf(-1), math.Inf(1)
		if err := n.searchIn(ctx, e, box, smallBudget); err != nil {
			return err
		}
	}
	return nil
}

// descend searches a box around the witness again and again, smaller after a poor gain and larger after a good one.
func (n *Nearest) descend(ctx context.Context, e engine.Engine) error {
	ctx, cancel := resource.LimitWork(ctx, descentWork)
	defer cancel()
	step := min(n.Upper, 1) / 4
	for i := 0; i < mostSteps && ctx.Err() == nil && n.Reason == engine.Stopped && n.Witness != nil && step > max(min(n.Upper, 1)/4096, n.Gap); i++ {
		before := n.Upper
		if err := n.searchIn(ctx, e, n.ball(n.Witness, step), stepEffort); err != nil {
			return err
		}
		if before-n.Upper < step/16 {
			step /= 2
		} else {
			step *= 1.2
		}
	}
	return nil
}

func (n *Nearest) searchIn(ctx context.Context, e engine.Engine, box query.Box, subproblems int) error {
	radius := min(n.Upper, n.Limit, n.reach())
	q := n.within(radius, box.Meet(n.ball(n.Centre, radius)))
	found, err := e.Minimize(ctx, n.searched, q, n.goal(radius, subproblems))
	n.keep(ctx, found)
	return err
}
