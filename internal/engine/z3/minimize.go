package z3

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

// Minimize implements engine.Engine by asking whether the objective can be at
// most some level: "unsat" raises the lower end, and a witness lowers the upper
// one. Nodes and Effort count the checks that z3 makes.
//
// The witness to a margin meets the atoms over inputs alone, but perhaps not the others.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	m := &minimizer{
		session: &session{Engine: e, g: g, q: q, objective: func(int, int) query.Objective { return goal.Objective }},
		goal:    goal,
		best:    engine.Optimum{Bracket: engine.Anything()},
		floors:  slices.Repeat([]float64{math.Inf(-1)}, len(q.Regions)),
		ceiling: math.Inf(1),
		stride:  1,
	}
	if err := validate(g, q, goal.Objective); err != nil {
		return m.best, err
	}
	if goal.Objective == nil {
		m.q, m.objective = margins(q)
	}
	err := m.run(ctx, m.narrow)
	if err != nil {
		m.best.Reason, err = interruption(ctx, err)
	}
	m.best.Nodes = m.checks
	return m.best, err
}

// margins splits q into its constraints and, for each case, the atoms whose greatest is the margin.
func margins(q *query.Query) (*query.Query, func(region, c int) query.Objective) {
	constraints := *q
	constraints.Regions = slices.Clone(q.Regions)
	for i, r := range q.Regions {
		constraints.Regions[i].Cases = make([]query.Case, len(r.Cases))
		for j, c := range r.Cases {
			constraints.Regions[i].Cases[j], _ = partition(c, q.Inputs)
		}
	}
	return &constraints, func(region, c int) (objective query.Objective) {
		_, onOutputs := partition(q.Regions[region].Cases[c], q.Inputs)
		for _, atom := range onOutputs {
			objective = append(objective, atom.Linear)
		}
		return objective
	}
}

func (s *session) upper(w *engine.Witness) float64 {
	return replay.Until(s.z3.ctx).Upper(s.g, w.X, s.objective(w.Region, w.Case))
}

type minimizer struct {
	*session
	goal   engine.Goal
	best   engine.Optimum
	floors []float64 // by region, a level that the objective is proved to exceed
	// ceiling is the least level that could not be ruled out. It is below Upper
	// where the solver's points do not survive rounding.
	ceiling float64
	stride  float64       // how far below the ceiling to look for a first lower end
	open    engine.Reason // why a level was last left open
}

func (m *minimizer) tolerance(at float64) float64 {
	return cmp.Or(m.goal.Gap, 1e-7) * max(1, math.Abs(at))
}

func (m *minimizer) settled() bool {
	lower, upper := m.best.Lower, m.best.Upper
	return lower == upper || !notFinite(upper) && upper-lower <= m.tolerance(upper)
}

func (m *minimizer) narrow() error {
	level := math.Inf(1)
	for round := 0; ; round++ {
		if err := m.try(level); err != nil || m.settled() {
			return err
		}
		level = m.nextLevel(round)
		switch {
		case m.open == engine.Undefined || math.IsInf(level, -1):
			m.best.Reason = engine.Undefined
		case m.goal.Effort > 0 && m.checks >= m.goal.Effort:
			m.best.Reason = engine.Stopped
		case !(m.best.Lower < level && level < m.ceiling) || m.ceiling-m.best.Lower < m.tolerance(level)/4:
			m.best.Reason = cmp.Or(m.open, engine.Tie)
		default:
			continue
		}
		return nil
	}
}

// nextLevel usually asks for a level just below the last witness, since the optimum of one linear piece is often the global
// one. Every third round bisects the bracket instead, which guarantees that it closes.
func (m *minimizer) nextLevel(round int) float64 {
	lower := m.best.Lower
	if math.IsInf(m.ceiling, 1) {
		m.stride *= 16
		return max(lower+m.stride, 0)
	}
	if hopeful := m.ceiling - m.tolerance(m.ceiling)/2; round%3 != 2 && lower < hopeful && hopeful < m.ceiling && m.ceiling == m.best.Upper {
		return hopeful
	}
	if math.IsInf(lower, -1) {
		level := m.ceiling - m.stride*max(1, math.Abs(m.ceiling))
		m.stride *= 2
		return level
	}
	return lower/2 + m.ceiling/2
}

// try asks the regions, until one gives a witness, whether the objective can be at most level.
func (m *minimizer) try(level float64) error {
	defer m.report()
	for index, floor := range m.floors {
		if floor >= level {
			continue
		}
		witness, open, err := m.probe(index, level)
		if witness != nil {
			if upper := m.upper(witness); upper < m.best.Upper {
				m.best.Upper, m.best.Witness = upper, witness
			}
			m.ceiling = min(m.ceiling, level, m.best.Upper)
			return err
		}
		if err != nil {
			return err
		}
		if open == engine.Settled {
			m.floors[index] = level
		} else {
			m.ceiling, m.open = min(m.ceiling, level), open
		}
	}
	return nil
}

func (m *minimizer) report() {
	m.best.Lower = math.Inf(1)
	for _, floor := range m.floors {
		m.best.Lower = min(m.best.Lower, floor)
	}
	if m.goal.Progress != nil {
		m.goal.Progress(m.best.Lower, m.best.Upper)
	}
}
