package forest

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// planes lie under some rows on a box of the back graph: row r is at least constant[r] + Σ slopes[i][r]*x[i].
type planes struct {
	slopes   [][]float64 // nil for an input that the box fixes
	constant []float64
	err      []float64 // how much of each constant allows for rounding
	// Unless curved is set, no smaller box has better planes. If signs is set, they only have the rows' signs.
	curved, signs bool
}

// planesOn relaxes the rows. Where that fails, it gives planes that say nothing.
func planesOn(relaxer engine.Relaxer, box query.Box, rows []query.Linear) planes {
	p := planes{slopes: make([][]float64, len(box.Lo)), constant: make([]float64, len(rows)), err: make([]float64, len(rows))}
	if len(rows) == 0 {
		return p
	}
	free := box.Free()
	found, err := relaxer.Relax(box, free, rows, false)
	if p.signs = err == nil && curved(&found, len(free), len(rows)); p.signs {
		found, err = relaxer.Relax(box, free, rows, true)
	}
	if err != nil || slices.ContainsFunc(found.Least[:len(rows)], func(v float64) bool { return !(math.Abs(v) <= round.Huge) }) {
		p.constant, p.curved, p.signs = slices.Repeat([]float64{-1}, len(rows)), true, true
		return p
	}
	p.curved = curved(&found, len(free), len(rows))
	copy(p.constant, found.Const)
	copy(p.err, found.Slack)
	all := make([]float64, len(free)*len(rows))
	for k, i := range free {
		p.slopes[i] = all[k*len(rows):][:len(rows)]
		copy(p.slopes[i], found.Slopes.Row(k))
	}
	return p
}

// curved reports whether some row depends on a neuron.
func curved(r *engine.Relaxation, free, rows int) bool {
	if r.Curved {
		return true
	}
	for v := free; v < free+r.Neurons; v++ {
		if slices.ContainsFunc(r.Slopes.Row(v)[:rows], func(w float64) bool { return w != 0 }) {
			return true
		}
	}
	return false
}

// relax returns the search's problem when each variable lies in some cells, or nil if no input does.
func (s *search) relax(cells []dual.Span) *dual.Problem {
	inputs, _, ok := s.boxes(cells)
	groups := s.groups(cells, s.ties)
	if !ok || slices.ContainsFunc(groups, func(g group) bool { return len(g.leaves) == 0 }) {
		return nil
	}
	box := s.backBox(inputs)
	for _, g := range groups {
		g.enclose(box, s.Inputs())
	}
	s.planes = planesOn(s.relaxer, box, s.rows)
	// The ball is one more row. A problem that would have none gets one that is always met.
	rows := len(s.rows)
	if s.ball != nil || rows == 0 {
		rows++
	}
	p := dual.New(s.starts, rows)
	for r, constant := range s.planes.constant {
		if p.Constant[r] = constant; s.surely && r < s.constraints {
			p.Constant[r] += 2.5 * s.planes.err[r]
		}
	}
	if s.ball != nil {
		p.Constant[rows-1] = -s.ball.Limit
	} else if len(s.rows) == 0 {
		p.Constant[0] = -1
	}
	s.chargeInputs(p, cells, inputs)
	for _, g := range groups {
		p.Add(g.costs(s.planes.slopes[s.Inputs():], rows))
	}
	for _, t := range s.ties {
		p.Add(t.leaves())
	}
	p.Finish()
	return p
}

// enclose bounds the group's slots in a box of the back graph.
func (g group) enclose(box query.Box, inputs int) {
	for k, m := range g.members {
		lo, hi := box.Lo[inputs+m.firstSlot:], box.Hi[inputs+m.firstSlot:]
		copy(lo, g.leaves[0].ends[k].Values)
		copy(hi, g.leaves[0].ends[k].Values)
		for _, l := range g.leaves[1:] {
			for i, v := range l.ends[k].Values {
				lo[i], hi[i] = min(lo[i], v), max(hi[i], v)
			}
		}
	}
}

// costs returns the group's leaves, each with what it adds to the planes. Those allow for the rounding of such sums.
func (g group) costs(slopes [][]float64, rows int) []dual.Leaf {
	leaves, all := make([]dual.Leaf, len(g.leaves)), make([]float64, len(g.leaves)*rows)
	for l, leaf := range g.leaves {
		costs := all[l*rows:][:rows]
		for k, m := range g.members {
			for i, v := range leaf.ends[k].Values {
				for r, slope := range slopes[m.firstSlot+i] {
					costs[r] += slope * v
				}
			}
		}
		leaves[l] = dual.Leaf{Costs: costs, Limits: leaf.limits}
	}
	return leaves
}

// chargeInputs rules out the cells that hold no input, and gives the others the least that an input adds to each row there.
// Each input is charged once: to its first variable, or else to the constants.
func (s *search) chargeInputs(p *dual.Problem, cells []dual.Span, box query.Box) {
	rows, charged := len(p.Constant), make([]bool, s.Inputs())
	charge := func(costs []float64, i int, lo, hi float64) {
		for r, slope := range s.planes.slopes[i] {
			costs[r] = round.AddDown(costs[r], min(slope*lo, slope*hi))
		}
		if d := s.ball; d != nil {
			costs[rows-1] = round.AddDown(costs[rows-1], d.Weights[i]*max(0, lo-d.Centre[i], d.Centre[i]-hi)*(1-2*round.Unit))
		}
	}
	for k, v := range s.variables {
		for c := v.first; c < v.all().To; c++ {
			own := s.outer(v, cell(c)).meet(closed(box.Lo[v.input], box.Hi[v.input]))
			if p.Live[c] = !own.empty() && cells[k].From <= c && c < cells[k].To && s.pairsAllow(v.input, own); p.Live[c] && !charged[v.input] {
				charge(p.Unary[int(c)*rows:][:rows], v.input, own.from.At, own.to.At)
			}
		}
		charged[v.input] = true
	}
	for i, done := range charged {
		if !done {
			charge(p.Constant, i, box.Lo[i], box.Hi[i])
		}
	}
}
