package forest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// A minimum is bracketed by probes at one level after another.
type minimum struct {
	engine.Optimum
	ctx    context.Context
	goal   engine.Goal
	jobs   []*job
	lowers []float64 // of each job
	top    float64   // the objective is never greater

	// ceiling is the least that the objective may be on any piece so far, so no probe can raise the lower end past it.
	ceiling float64
	// blur is how far below the ceiling rounding keeps the bounds, and doubted says that its piece has no witness.
	blur    float64
	doubted bool
	// surely is set once the lower end is known. The search is then for witnesses alone, and proves nothing.
	surely bool

	unfinished engine.Reason // why the inner engine left a piece of this probe open
	err        error
}

// Minimize implements engine.Engine.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if !takes(g, q) {
		return e.Inner.Minimize(ctx, g, q, goal)
	}
	goal.Gap = cmp.Or(goal.Gap, 1e-7)
	m := &minimum{Optimum: engine.Optimum{Bracket: engine.Anything()}, ctx: ctx, goal: goal, top: -inf, ceiling: inf}
	if m.jobs = e.jobsOf(ctx, g, q, &goal); ctx.Err() != nil {
		return engine.Optimum{Bracket: engine.Anything(), Reason: engine.Stopped}, nil
	}
	for _, j := range m.jobs {
		box, least := replay.Over(j.part.Graph, j.region.Lo, j.region.Hi), -inf
		for _, f := range j.objective {
			if lo, hi := box.Range(f); lo <= hi {
				least, m.top = max(least, lo), max(m.top, hi)
			}
		}
		if box.Misses(j.atoms) {
			least = inf
		}
		m.lowers = append(m.lowers, least)
	}
	m.Reason = m.narrow()
	if m.Lower = m.lower(); m.Reason == engine.Settled && m.doubted && m.Upper-m.Lower > m.gap() {
		m.surely, m.ceiling, m.blur = true, m.Upper, 0
		if m.Reason = m.narrow(); m.Reason == engine.Settled && !(m.Upper-m.Lower <= 2*goal.Gap*max(1, math.Abs(m.Lower))) {
			if m.Reason = engine.Tie; g.Rounded() {
				m.Reason = engine.Rounding
			}
		}
	}
	return m.Optimum, m.err
}

func (m *minimum) lower() float64 { return slices.Min(append(slices.Clip(m.lowers), m.ceiling)) }

// gap is how far below the ceiling the last probe lies. A finer one costs little, since the objective moves in steps.
func (m *minimum) gap() float64 {
	if m.ceiling == inf {
		return 0
	}
	return max(m.goal.Gap/16*max(1, math.Abs(m.ceiling)), 0x1p-48*math.Abs(m.ceiling), m.blur)
}

// narrow alternates between probes just under the ceiling, which may end the search, and probes halfway, which keep it short.
// When both outrun their budget, it tries easier levels on each side, and then raises the budget.
func (m *minimum) narrow() engine.Reason {
	for budget := firstBudget; ; {
		progress := false
		for k, share := range []float64{1, 1.0 / 2, 1.0 / 8, 7.0 / 8} {
			lower, level, own := m.lower(), m.ceiling-m.gap(), budget
			if lower >= level {
				return engine.Settled
			} else if k == 0 {
				own *= 4
			} else if level = lower + share*(min(level, m.top)-lower); k > 1 && progress || !(lower < level && level < inf) {
				break
			}
			progress = m.probe(level, own) || progress
			if m.goal.Progress != nil && !m.surely {
				m.goal.Progress(m.lower(), m.Upper)
			}
			if m.lower() >= m.ceiling-m.gap() {
				return engine.Settled
			} else if m.err != nil || m.ctx.Err() != nil || m.goal.Effort > 0 && m.Nodes >= m.goal.Effort {
				return engine.Stopped
			} else if m.unfinished != engine.Settled {
				return m.unfinished
			}
		}
		if !progress {
			budget *= 4
		}
	}
}

// probe reports whether it found a piece at the level, or proved that some job has none.
func (m *minimum) probe(level float64, budget int) (progress bool) {
	for k, j := range m.jobs {
		if m.goal.Effort > 0 {
			budget = min(budget, m.goal.Effort-m.Nodes+1)
		}
		if m.lowers[k] >= level || m.ctx.Err() != nil {
			continue
		}
		s, end := j.run(m.ctx, probe{level, budget, m.surely, m.settle})
		m.Nodes, m.lowers[k] = m.Nodes+s.nodes, max(m.lowers[k], s.least)
		if end == satisfied || m.err != nil {
			return true
		} else if end == exhausted && m.ctx.Err() == nil {
			m.lowers[k], progress = level, true
		}
	}
	return progress
}

// settle minimises on one piece, and reports whether the objective may reach the probe's level there.
func (m *minimum) settle(s *search, p piece) (stop bool) {
	r := s.restOn(p)
	if r.constant == engine.Unsat || m.surely && r.constant != engine.Sat {
		return false
	}
	goal := m.goal
	goal.Objective, goal.Progress, goal.Gap = s.objective, nil, goal.Gap/16
	found, err := r.Minimize(m.ctx, r.graph, within(s.query, r.outer, r.atoms), goal)
	if m.err, m.Nodes = err, m.Nodes+found.Nodes; err != nil || found.Lower > s.level {
		return err != nil
	}
	if !slices.ContainsFunc(s.variables, func(v *variable) bool { return p.cells[v.index] != v.all() }) {
		s.least = max(s.least, found.Lower) // the piece is all there is
	}
	if found.Reason != engine.Rounding && found.Reason != engine.Tie {
		m.unfinished = found.Reason
	}
	upper := inf
	if r.constant == engine.Sat {
		attained := func() bool { return upper <= found.Upper+goal.Gap && upper < inf }
		if upper = m.keep(s, s.nearest(r.inner)); !attained() {
			upper = min(upper, m.keep(s, found.Witness))
		}
		if !attained() {
			var inside engine.Optimum
			inside, m.err = r.Minimize(m.ctx, r.graph, within(s.query, r.inner, r.atoms), goal)
			upper = min(upper, m.keep(s, inside.Witness))
		}
	}
	switch {
	case m.unfinished != engine.Settled || m.err != nil:
	case m.surely:
		m.ceiling = m.Upper
		return upper <= s.level
	default:
		m.ceiling, m.blur = found.Lower, 0
		// A witness that is far from the best of its piece comes from another side of a border that is in doubt.
		if m.doubted = !(upper <= found.Upper+m.goal.Gap) || upper == inf; !m.doubted && s.distance == nil && slices.ContainsFunc(s.objective, s.readsOutputs) {
			m.blur = found.Upper - found.Lower
			for i := s.constraints; i < len(s.rows) && !s.planes.signs && s.logits == nil; i++ {
				m.blur = max(m.blur, 2*s.planes.err[i])
			}
		}
	}
	return true
}

func (j *job) readsOutputs(f query.Linear) bool { return f.Reads(j.query.Inputs) }

// nearest returns the input of a box at which each input is closest to where the objective is centred, or nil if that is no distance.
// It changes no input that it need not.
func (s *search) nearest(box query.Box) *engine.Witness {
	x := slices.Clone(box.Lo)
	for _, f := range s.objective {
		if s.distance != nil {
			copy(x, s.distance.Centre)
		} else if len(f.Terms) > 1 || s.readsOutputs(f) {
			return nil
		} else if len(f.Terms) == 1 {
			x[f.Terms[0].Var] = -f.Const / f.Terms[0].Coef
		}
	}
	for i := range x {
		x[i] = s.axes[i].near(min(max(x[i], box.Lo[i]), box.Hi[i]), box.Lo[i], box.Hi[i])
	}
	return &engine.Witness{X: x}
}

// keep replays an input on the whole graph, takes it as the witness if it is the best, and returns its objective.
func (m *minimum) keep(s *search, near *engine.Witness) float64 {
	if near == nil {
		return inf
	}
	w, upper := replay.Replayer{}.Attain(s.graph, s.query, 0, 0, near.X, s.objective)
	if upper < m.Upper {
		m.Witness, m.Upper = s.named(w), upper
	}
	return upper
}
