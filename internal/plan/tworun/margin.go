package tworun

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Margin brackets the tolerance less the greatest fall, from what Settle found. It is unbounded for a class.
func (p *Prover) Margin(ctx context.Context, found Finding) (lower, upper float64) {
	if !p.HasMargin() {
		return math.Inf(-1), math.Inf(1)
	}
	lower, upper = p.stated(round.AddDown(p.exact.Tolerance, -found.MostFall), p.exact.Tolerance)
	if found.Status == engine.Unsat {
		return max(lower, 0), min(upper, p.Asked.Tolerance+p.Allowance)
	} else if w := found.Witness; w != nil && found.Status == engine.Sat {
		fall := replay.Until(ctx).Upper(p.Asked.Pair.Graph, w.X, query.Objective{p.Asked.slack()})
		upper = min(upper, min(0, fall)+p.Allowance)
	}
	return lower, upper
}

// HasMargin reports whether Settle has put a claim about an output to real arithmetic.
func (p *Prover) HasMargin() bool { return p.Asked.Output != Class && p.exact != nil }

// Worst minimises the margin over all pairs. Its witness, if it has one, refutes the claim in real arithmetic.
//
// The margin of the claim's Query is another number, since it also counts how far a pair is from the region's limits on outputs.
func (p *Prover) Worst(ctx context.Context, gap float64) (engine.Optimum, error) {
	m := p.exact
	pairs, err := m.pairsThat(ctx, logic.And())
	if err != nil {
		return engine.Optimum{}, err
	}
	found, err := p.Engine.Minimize(ctx, m.Pair.Graph, pairs, engine.Goal{Objective: query.Objective{m.slack()}, Gap: gap})
	if found.Witness != nil {
		first, second := m.Pair.Split(found.Witness.X)
		found.Witness = m.check(ctx, first, second)
	}
	found.Lower, found.Upper = p.stated(found.Lower, found.Upper)
	return found, err
}

// stated turns a bracket on the margin of the exact claim into one on that of the claim as it is stated.
func (p *Prover) stated(lower, upper float64) (float64, float64) {
	if p.exact == p.Asked {
		return lower, upper
	}
	tolerance := max(p.Asked.Tolerance, p.Allowance)
	up, down := round.AddUp(tolerance, -p.exact.Tolerance), round.AddDown(tolerance, -p.exact.Tolerance)
	return round.AddDown(round.AddDown(lower, down), -p.Jitter), min(tolerance, round.AddUp(round.AddUp(upper, up), p.Jitter))
}
