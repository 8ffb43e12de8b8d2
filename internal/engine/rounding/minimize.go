package rounding

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	// grace is how long a stopped search may still take to turn its best input into a witness.
	grace = 100 * time.Millisecond
	// nearbyEffort limits the subproblems of a local search around that input.
	nearbyEffort = 16
	// wide is the relative width from which a deep network's bracket is worth narrowing with explicit errors.
	wide = 1e-2
	// These are the budgets for the upper and the lower end, on top of four times the work of the first search.
	robustWork = 100 * resource.Moment
	narrowWork = 200 * resource.Moment
)

// Minimize implements engine.Engine. The lower end holds for every run, and so does the witness's
// upper end, so the bracket is as wide as the rounding however long the search goes on.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if !g.Rounded() {
		return e.Real.Minimize(ctx, g, q, goal)
	}
	counted, cancel := resource.LimitWork(ctx, resource.Endless)
	defer cancel()
	found, err := e.Bounds.Minimize(counted, g, q, goal)
	if err != nil {
		return found, err
	}
	m, spent := minimum{question{e, ctx, g, nil, q}, goal, found, ctx}, resource.BudgetOf(counted).Spent()
	m.goal.Progress = nil
	if found.Near != nil {
		err = m.within(robustWork+4*spent, func() error { return m.findRobust(found.Near) })
	}
	if err == nil && ctx.Err() == nil && (g.Deep() || g.HasForest()) && m.Lower < math.Inf(1) && !(m.Upper-m.Lower <= wide*math.Abs(m.Lower)) {
		err = m.within(narrowWork+4*spent, m.narrow)
	}
	if m.Reason == engine.Settled && m.Witness == nil && m.Lower < math.Inf(1) {
		m.Reason = engine.Rounding
	}
	return m.Optimum, err
}

// A minimum is a bracket that is being narrowed.
type minimum struct {
	question
	goal engine.Goal
	engine.Optimum
	caller context.Context // outlasts a step's limit, so that what the step found is still replayed
}

// within runs a step under a work budget, or for the grace period if the search has been stopped.
func (m *minimum) within(limit resource.Work, step func() error) error {
	outer, cancel := m.ctx, context.CancelFunc(nil)
	m.ctx, cancel = resource.LimitWork(outer, limit)
	if outer.Err() != nil {
		cancel()
		m.ctx, cancel = context.WithTimeout(context.WithoutCancel(outer), grace)
		m.caller = m.ctx
	}
	defer func() { cancel(); m.ctx = outer }()
	if width := m.Upper - m.Lower; width < math.Inf(1) {
		m.goal.Gap = max(m.goal.Gap, min(width/1024/max(1, math.Abs(m.Upper)), 1e-4))
	}
	return step()
}

// keep takes an input as the witness if it meets the constraints in every run, and is better. It reports whether it meets them.
func (m *minimum) keep(near *engine.Witness) bool {
	region, objective := m.query.Regions[near.Region], m.goal.Objective
	constraints := region.Cases[near.Case]
	if objective == nil {
		constraints = nil
		for _, atom := range region.Cases[near.Case] {
			if atom.Reads(m.query.Inputs) {
				objective = append(objective, atom.Linear)
			} else {
				constraints = append(constraints, atom)
			}
		}
	}
	region.Cases = []query.Case{constraints}
	w, upper := replay.Until(m.caller).Attain(m.graph, m.about(region).query, 0, 0, near.X, objective)
	if w != nil && objective != nil && upper < m.Upper {
		w.Region, w.Case, m.Witness, m.Upper = near.Region, near.Case, w, upper
	}
	return w != nil
}

// findRobust looks for a witness whose margin covers the rounding, in ever larger boxes around the best input.
func (m *minimum) findRobust(near *engine.Witness) error {
	kept := m.Witness != nil && slices.Equal(m.Witness.X, near.X) && !m.graph.Deep() || m.keep(near)
	if kept && m.goal.Effort > 0 || m.nudge(near) || kept || m.goal.Objective == nil {
		return nil
	}
	m.real = m.graph.Real()
	room, nearby := make([]float64, m.query.Outputs), m.goal
	nearby.Effort, nearby.Distance = nearbyEffort, nil
	for _, reach := range []float64{1.0 / 64, 1.0 / 8} {
		if !m.widen(room, near.X, 1) {
			break
		}
		found, err := m.Real.Minimize(m.ctx, m.real, tightened(m.around(near, reach).query, room), nearby)
		if w := found.Witness; err != nil || w != nil && m.keep(&engine.Witness{X: w.X, Region: near.Region, Case: near.Case}) {
			return err
		}
	}
	if err := m.searchWithRoom(room); err != nil || m.Witness != nil || m.goal.Effort > 0 {
		return err
	}
	// Some witnesses exist only in floating point, such as a tie of saturated functions.
	if w := Hunt(m.ctx, m.graph, m.about(m.query.Regions[near.Region]).query, near.X); w != nil {
		w.Region = near.Region
		m.keep(w)
	}
	return nil
}

// around returns the question of near's case, in a box around it whose radius is a share of its region's width.
func (m *minimum) around(near *engine.Witness, share float64) question {
	given := m.query.Regions[near.Region]
	region := query.Region{Lo: slices.Clone(given.Lo), Hi: slices.Clone(given.Hi), Cases: given.Cases[near.Case : near.Case+1]}
	for i, v := range near.X {
		reach := share * (given.Hi[i] - given.Lo[i])
		region.Lo[i], region.Hi[i] = max(given.Lo[i], v-reach), min(given.Hi[i], v+reach)
	}
	return m.about(region)
}

// searchWithRoom minimises over the whole query in real arithmetic. It tightens the constraints by more and more room, until
// the best input meets them in every run.
func (m *minimum) searchWithRoom(room []float64) error {
	for times := 1.0; times <= 16; times *= 4 {
		found, err := m.Real.Minimize(m.ctx, m.real, tightened(m.query, room), m.goal)
		if w := found.Witness; err != nil || w == nil || m.keep(w) || !m.widen(room, w.X, times) {
			return err
		}
	}
	return nil
}

// narrow improves both ends of the bracket without the bounds' error terms, which on a deep network, or past a jump, are far too large.
func (m *minimum) narrow() error {
	m.real = m.graph.Real()
	if err := m.searchWithRoom(make([]float64, m.query.Outputs)); err != nil {
		return err
	}
	if x, ok := m.explicit(); ok {
		found, err := m.Real.Minimize(m.ctx, x.graph, x.query, x.goal(m.goal))
		if err != nil {
			return err
		}
		m.Lower = max(m.Lower, found.Lower)
		if m.Lower == math.Inf(1) {
			m.Reason = engine.Settled
		}
	}
	return nil
}
