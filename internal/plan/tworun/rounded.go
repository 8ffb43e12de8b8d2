package tworun

import (
	"context"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Prover settles a claim in the arithmetic of its graph.
//
// Slopes and sweeps are about real arithmetic. So on a rounded graph the claim is put to them with
// the rounding taken off its tolerance, and any pair that they find is replayed with the rounding.
// Without a tolerance no runtime meets the claim, since rounding jitters: it then allows for that.
type Prover struct {
	Asked    *Monotone // the claim as it was made
	Engine   engine.Engine
	PairOnly bool // put only the pair of copies to the engine, and try no slopes or sweeps

	// Jitter is how much more a run may fall than the network does in real arithmetic.
	Jitter float64
	// Allowance is how far the output may fall, if the claim has no tolerance and holds.
	Allowance float64

	exact *Monotone // the claim that was settled last in real arithmetic
}

// Settle decides the claim.
func (p *Prover) Settle(ctx context.Context) (Finding, error) {
	if !p.Asked.Graph.Rounded() {
		return p.inReals(ctx, p.Asked.Tolerance, nil)
	}
	open := Finding{MostFall: math.Inf(1)}
	errs, err := rounding.BoundPastTrees(ctx, p.Asked.Graph, p.Asked.Within.Hull())
	if err != nil {
		p.Jitter = math.Inf(1)
		if ctx.Err() == nil {
			return p.byRoundedPair(ctx, open, 20*resource.Second)
		}
		open.Reason = rounding.Unbounded(ctx, err)
		return open, nil
	}
	tolerances, size, spread := p.tolerances(errs)
	for k, tolerance := range tolerances {
		if open, err = p.inReals(ctx, tolerance, errs.Most); err != nil || open.Status == engine.Unknown {
			return open, err
		} else if open.Status == engine.Unsat && k > 0 {
			return p.byRoundedPair(ctx, open, resource.Second) // the output really falls, though not surely in every run
		} else if open.Status == engine.Unsat {
			break
		} else if w := p.Asked.Confirm(ctx, open.Witness); w != nil {
			open.Witness = w
			return open, nil
		}
	}
	tight := p.Asked.Tolerance == 0 || p.Asked.Output == Class
	if allowance := p.exact.Tolerance + p.Jitter; open.Status == engine.Unsat && tight {
		if p.Asked.Output == Class {
			allowance = p.Jitter
		}
		// An allowance that is a fair part of all that the output does would say nothing.
		if allowance > max(spread/16, size/1024) {
			return p.byRoundedPair(ctx, open, resource.Second)
		}
		p.Allowance = allowance
		return p.unlessSaturated(ctx, open), nil
	} else if open.Status == engine.Unsat && p.Asked.Tolerance >= allowance {
		return open, nil
	}
	return p.byRoundedPair(ctx, open, resource.Endless)
}

// tolerances sets the jitter, and lists the tolerances that are tried in real arithmetic, one after another.
// It also returns the greatest magnitude, and the greatest range, of what is watched.
func (p *Prover) tolerances(errs rounding.Errors) (tolerances []float64, size, spread float64) {
	watched := []int{p.Asked.Output}
	if p.Asked.Output == Class {
		watched = nil
		for j := range p.Asked.Scores {
			watched = append(watched, j)
		}
	}
	for _, j := range watched {
		p.Jitter, size, spread = max(p.Jitter, 2*errs.Most[j]), max(size, -errs.Lo[j], errs.Hi[j]), max(spread, errs.Hi[j]-errs.Lo[j])
	}
	switch given := p.Asked.Tolerance; {
	case p.Asked.Output == Class || given > 0 && given <= 2*p.Jitter:
		return []float64{given}, size, spread
	case given > 0:
		return []float64{round.AddDown(given, -p.Jitter)}, size, spread
	}
	// A fall smaller than the spacing of the output's floats is ignored, and one larger than the jitter shows in every run.
	// Falls in between are tried too, because the jitter is the region's worst, and is smaller in most places.
	tolerances = []float64{min(0x1p-22*size, p.Jitter/2)}
	for tolerance := max(8*tolerances[0], p.Jitter/512); tolerance < p.Jitter; tolerance *= 8 {
		tolerances = append(tolerances, tolerance)
	}
	return append(tolerances, 1.01*p.Jitter), size, spread
}

// inReals settles the claim in real arithmetic, with another tolerance, wherever a run with these errors may be in its region.
func (p *Prover) inReals(ctx context.Context, tolerance float64, errs []float64) (found Finding, err error) {
	found.MostFall, p.exact = math.Inf(1), p.Asked
	if claim := p.Asked.Claim; errs != nil {
		claim.Tight = claim.Tolerance == 0
		claim.Graph, claim.Tolerance, claim.Within = claim.Graph.RealPastTrees(), tolerance, rounding.Loosened(claim.Within, errs)
		if p.exact, err = Pose(ctx, claim); err != nil {
			return found, err
		}
	}
	if !p.PairOnly {
		return p.exact.Settle(ctx, p.Engine)
	}
	found.Answer, err = p.Engine.Decide(ctx, p.exact.Pair.Graph, p.exact.Query)
	return found, err
}

// unlessSaturated looks for a class that falls by more than near ties explain: among scores that a runtime makes equal, the first wins.
func (p *Prover) unlessSaturated(ctx context.Context, found Finding) Finding {
	if p.Asked.Output == Class {
		if w := rounding.Hunt(ctx, p.Asked.Pair.Graph, p.Asked.Query); w != nil {
			found.Status, found.Witness, p.Allowance = engine.Sat, w, 0
		}
	}
	return found
}

// byRoundedPair leaves a close call to a search of two rounded copies.
func (p *Prover) byRoundedPair(ctx context.Context, known Finding, limit resource.Work) (found Finding, err error) {
	found.MostFall = known.MostFall
	found.Answer, err = engine.Attempt(ctx, p.Engine, p.Asked.Pair.Graph, p.Asked.Query, limit)
	if found.Reason == engine.Stopped && ctx.Err() == nil {
		found.Reason = engine.Rounding
	}
	return found, err
}
