package rounding

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// nudge looks for a witness right beside the best input of a network that rounds to whole numbers. That input lies on some of
// its jumps, where runtimes differ, and no room in the outputs moves it off them. It reports whether it found one.
func (m *minimum) nudge(near *engine.Witness) (found bool) {
	const finest, coarsest, tries = -20, -7, 32
	open := func() bool { return !(m.Upper-m.Lower <= m.goal.Gap*max(1, math.Abs(m.Lower))) }
	if m.goal.Objective == nil || !slices.ContainsFunc(m.graph.Nodes, func(n graph.Node) bool { return n.Op == graph.Apply && n.Func.Kind.Stairs() }) {
		return false
	}
	s := randomSearch{question: m.question, region: m.query.Regions[near.Region], rng: rand.New(rand.NewPCG(1, 2))}
	for try := finest * tries; try < coarsest*tries && open() && m.ctx.Err() == nil; try++ {
		x := slices.Clone(near.X)
		for i := range x {
			x[i] += math.Ldexp(s.rng.NormFloat64(), try/tries) * (s.region.Hi[i] - s.region.Lo[i])
		}
		s.snap(x)
		resource.BudgetOf(m.ctx).Spend(replay.EvalWork(m.graph))
		values, seen := slices.Concat(x, replay.Eval(m.graph, x)), math.Inf(-1)
		for _, f := range m.goal.Objective {
			seen = max(seen, f.At(values))
		}
		if seen < m.Upper && s.region.Cases[near.Case].SeemsMet(values) {
			found = m.keep(&engine.Witness{X: x, Region: near.Region, Case: near.Case}) || found
		}
	}
	return found
}
