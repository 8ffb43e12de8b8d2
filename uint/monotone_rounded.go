package uint

import (
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A monotonicity is a claim on its way to a verdict.
//
// Slopes and sweeps are about real arithmetic. So on a rounded graph the claim is put to them with
// the rounding taken off its tolerance, and any pair that they find is replayed with the rounding.
// Without a tolerance no runtime meets the claim, since rounding jitters: it then allows for that.
type monotonicity struct {
	*call
	engine engine.Engine
	asked  *tworun.Monotone // the claim as it was made
	// exact is the claim that was settled last in real arithmetic. Runs may fall by jitter more than it does.
	exact  *tworun.Monotone
	jitter float64
	// allowance is how far the output may fall, if the claim has no tolerance and holds.
	allowance float64
}

// settle decides the claim in the arithmetic of its graph.
func (m *monotonicity) settle() (tworun.Finding, error) {
	if !m.asked.Graph.Rounded() {
		return m.inReals(m.asked.Tolerance, nil)
	}
	open := tworun.Finding{MostFall: math.Inf(1)}
	errs, err := rounding.Bound(m.ctx, m.asked.Graph, m.asked.Within.Hull().Region())
	if err != nil {
		if m.jitter = math.Inf(1); m.ctx.Err() == nil {
			return m.byRoundedPair(open, 20*resource.Second)
		}
		open.Reason = rounding.Unbounded(m.ctx, err)
		return open, nil
	}
	tolerances, size, spread := m.tolerances(errs)
	for k, tolerance := range tolerances {
		if open, err = m.inReals(tolerance, errs.Most); err != nil || open.Status == engine.Unknown {
			return open, err
		} else if open.Status == engine.Unsat && k > 0 {
			return m.byRoundedPair(open, resource.Second) // the output really falls, though not surely in every run
		} else if open.Status == engine.Unsat {
			break
		} else if w := m.asked.Confirm(m.ctx, open.Witness); w != nil {
			open.Witness = w
			return open, nil
		}
	}
	tight := m.asked.Tolerance == 0 || m.asked.Output == tworun.Class
	if allowance := m.exact.Tolerance + m.jitter; open.Status == engine.Unsat && tight {
		if m.asked.Output == tworun.Class {
			allowance = m.jitter
		}
		// An allowance that is a fair part of all that the output does would say nothing.
		if allowance > max(spread/16, size/1024) {
			return m.byRoundedPair(open, resource.Second)
		}
		m.allowance = allowance
		return m.unlessSaturated(open), nil
	} else if open.Status == engine.Unsat && m.asked.Tolerance >= allowance {
		return open, nil
	}
	return m.byRoundedPair(open, resource.Endless)
}

// tolerances sets the jitter, and lists the tolerances that are tried in real arithmetic, one after another.
// It also returns the greatest magnitude, and the greatest range, of what is watched.
func (m *monotonicity) tolerances(errs rounding.Errors) (tolerances []float64, size, spread float64) {
	watched := []int{m.asked.Output}
	if m.asked.Output == tworun.Class {
		watched = firstN(m.asked.Scores)
	}
	for _, j := range watched {
		m.jitter, size, spread = max(m.jitter, 2*errs.Most[j]), max(size, -errs.Lo[j], errs.Hi[j]), max(spread, errs.Hi[j]-errs.Lo[j])
	}
	switch given := m.asked.Tolerance; {
	case m.asked.Output == tworun.Class || given > 0 && given <= 2*m.jitter:
		return []float64{given}, size, spread
	case given > 0:
		return []float64{round.AddDown(given, -m.jitter)}, size, spread
	}
	// A fall under the spacing of the output's own values is none. Past the jitter, every run falls.
	// The jitter is the worst of the region, so a smaller fall may well be sure where it is.
	tolerances = []float64{min(0x1p-22*size, m.jitter/2)}
	for tolerance := max(8*tolerances[0], m.jitter/512); tolerance < m.jitter; tolerance *= 8 {
		tolerances = append(tolerances, tolerance)
	}

	return append(tolerances, 1.01*m.jitter), size, spread
}

// inReals settles the claim in real arithmetic, with another tolerance, wherever a run with these errors may be in its region.
func (m *monotonicity) inReals(tolerance float64, errs []float64) (found tworun.Finding, err error) {
	found.MostFall, m.exact = math.Inf(1), m.asked
	if claim := m.asked.Claim; errs != nil {
		claim.Tight = claim.Tolerance == 0
		claim.Graph, claim.Tolerance, claim.Within = claim.Graph.Real(), tolerance, rounding.Loosened(claim.Within, errs)
		if m.exact, err = tworun.Pose(m.ctx, claim); err != nil {
			return found, err
		}
	}
	if m.using() == Native {
		return m.exact.Settle(m.ctx, m.engine)
	}
	found.Answer, err = m.engine.Decide(m.ctx, m.exact.Pair.Graph, m.exact.Query)
	return found, err
}

// unlessSaturated looks for a class that falls by more than near ties explain: among scores that a runtime makes equal, the first wins.
func (m *monotonicity) unlessSaturated(found tworun.Finding) tworun.Finding {
	if m.asked.Output == tworun.Class {
		if w := rounding.Hunt(m.ctx, m.asked.Pair.Graph, m.asked.Query); w != nil {
			found.Status, found.Witness, m.allowance = engine.Sat, w, 0
		}
	}
	return found
}

// byRoundedPair leaves a close call to a search of two rounded copies.
func (m *monotonicity) byRoundedPair(known tworun.Finding, limit resource.Work) (found tworun.Finding, err error) {
	found.MostFall = known.MostFall
	found.Answer, err = engine.Attempt(m.ctx, m.engine, m.asked.Pair.Graph, m.asked.Query, limit)
	if found.Reason == engine.Stopped && m.ctx.Err() == nil {
		found.Reason = engine.Rounding
	}
	return found, err
}

// caveat says what a claim that holds allows for.
func (m *monotonicity) caveat() string {
	switch most := decimal.Up(m.allowance, 2); {
	case m.allowance == 0:
		return ""
	case m.asked.Output == tworun.Class:
		return fmt.Sprintf(", except where two scores are within %s of each other, which is a runtime's rounding", most)
	default:
		return fmt.Sprintf(", but for a runtime's rounding of at most %s", most)
	}
}

// margin turns a bracket on the margin of the exact claim into one on that of the claim as it is stated.
func (m *monotonicity) margin(lower, upper float64) Bracket {
	if m.exact == m.asked {
		return Bracket{lower, upper}
	}
	tolerance := max(m.asked.Tolerance, m.allowance)
	up, down := round.AddUp(tolerance, -m.exact.Tolerance), round.AddDown(tolerance, -m.exact.Tolerance)
	return Bracket{round.AddDown(round.AddDown(lower, down), -m.jitter), min(tolerance, round.AddUp(round.AddUp(upper, up), m.jitter))}
}
