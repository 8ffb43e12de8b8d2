package tworun

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// settleTrees decides a claim about trees, which have no slopes. The engine pairs each tree with its copy, so a search of the pair proves well.
func (m *Monotone) settleTrees(ctx context.Context, e engine.Engine) (f Finding, err error) {
	f.MostFall = math.Inf(1)
	claim, err := m.beforeSigmoid(ctx)
	if err != nil {
		return f, err
	} else if claim.treesRise(ctx) {
		return Finding{Answer: engine.Answer{Status: engine.Unsat}}, nil
	}
	if f.Answer, err = e.Decide(ctx, claim.Pair.Graph, claim.Query); f.Witness != nil && claim != m {
		first, second := claim.Pair.Split(f.Witness.X)
		if f.Witness = m.check(ctx, first, second); f.Witness == nil {
			f.Answer, err = e.Decide(ctx, m.Pair.Graph, m.Query)
		}
	}
	if f.Witness != nil {
		f.Witness = m.deepen(ctx, e, f.Witness)
	}
	return f, err
}

// beforeSigmoid returns a stronger claim about the argument of the output's sigmoid, or m itself if it has none.
func (m *Monotone) beforeSigmoid(ctx context.Context) (*Monotone, error) {
	if m.Output == Class {
		return m, nil
	}
	from, at := m.Graph.Source(m.Graph.Output, m.Output)
	if n := &m.Graph.Nodes[from]; n.Op != graph.Apply || n.Func.Kind != graph.Sigmoid || n.Rounds() {
		return m, nil
	}
	claim, within, b := m.Claim, *m.Within, m.Graph.Extend()
	g, err := b.Finish(b.Concat(m.Graph.Output, b.Elements(m.Graph.Nodes[from].Args[0], []int{at})))
	if err != nil {
		return nil, err
	}
	within.Outputs++
	claim.Graph, claim.Output, claim.Within, claim.Tolerance = g, m.Graph.Outputs(), &within, 4*m.Tolerance // its slope is at most 1/4
	claim.KeepOutputs([]int{claim.Output})
	claim.Output = 0
	return Pose(ctx, claim)
}

// treesRise reports whether every tree moves the right way by itself, as when it was trained under a monotone constraint.
// A class cannot fall if each score gains at least as much as the one before it.
func (m *Monotone) treesRise(ctx context.Context) bool {
	b := m.Graph.Extend()
	watched := b.Elements(m.Graph.Output, []int{max(m.Output, 0)})
	if m.Output == Class {
		watched = b.Binary(graph.Sub, b.Slice(m.Graph.Output, 1, m.Scores), b.Slice(m.Graph.Output, 0, m.Scores-1))
	}
	g, err := b.Finish(watched)
	if err != nil {
		return false
	}
	for _, move := range m.Moves {
		steps, err := rewrite.StepSigns(g, move.Input, move.Direction)
		for j := range g.Outputs() {
			if err != nil || !everywhere(m.hulls, func(hull query.Box) bool { return rewrite.NeverNegative(ctx, steps, hull.Lo, hull.Hi, g.Outputs()+j) }) {
				return false
			}
		}
	}
	return true
}

func everywhere(boxes []query.Box, holds func(query.Box) bool) bool {
	return !slices.ContainsFunc(boxes, func(b query.Box) bool { return !holds(b) })
}
