package tworun

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// band is how near to a border between classes the slope must point the right way. Any positive width is sound.
const band = 1e-6

// signsSuffice reports whether no slope can be negative, by the signs of the weights alone.
func (m *Monotone) signsSuffice(ctx context.Context) bool {
	if m.Output == Class {
		return false
	}
	for _, move := range m.Moves {
		g, err := rewrite.Tangent(m.body, move.Input, move.Direction)
		if err != nil {
			return false
		}
		for _, hull := range m.hulls {
			if !rewrite.NeverNegative(ctx, g, hull.Lo, hull.Hi, m.body.Outputs()+m.Output) {
				return false
			}
		}
	}
	return true
}

// againstLogit returns the body, or where a sigmoid is compared with a threshold, the same comparison of logits.
// The threshold's logit is rounded by far less than the band, and is moved so that the band holds the true one.
func (m *Monotone) againstLogit() *graph.Graph {
	g := m.body
	if m.Output != Class || m.Scores != 2 || g.Rounded() {
		return g
	}
	from, at := g.Source(g.Output, 0)
	threshold := g.Nodes[from]
	if threshold.Op != graph.Const || !(threshold.Data[at] > 0 && threshold.Data[at] < 1) {
		return g
	}
	logit, ok := rewrite.SplitHead(g.Only([]int{1}), graph.Sigmoid)
	if !ok {
		return g
	}
	b := logit.Extend()
	compared, err := b.Finish(b.Concat(b.Const(graph.Sigmoid.Traits().Inverse(threshold.Data[at])-band/2), logit.Output))
	if err != nil {
		return g
	}
	return compared
}

// A slopeSearch proves the claim if no move has too steep a slope anywhere. An
// input with such a slope is no counterexample, but its line may hold one.
type slopeSearch struct {
	*Monotone
	open   []Move // not yet decided
	failed bool   // some move's slope will not be proved
	tied   bool   // that hangs on less than a rounding error
}

// search goes on with the open moves, for limited work.
func (s *slopeSearch) search(ctx context.Context, e engine.Engine, limit resource.Work) engine.Answer {
	part, cancel := resource.LimitWork(ctx, limit)
	defer cancel()
	for ; len(s.open) > 0; s.open = s.open[1:] {
		if part.Err() != nil {
			return engine.Answer{}
		}
		move := s.open[0]
		var answer engine.Answer
		g, err := rewrite.Tangent(s.sloped, move.Input, move.Direction)
		if err == nil {
			answer, err = e.Decide(part, g, s.slopeQuery(move))
		}
		if answer.Witness != nil {
			if w := s.probe(ctx, answer.Witness.X, move); w != nil {
				return engine.Answer{Status: engine.Sat, Witness: w}
			}
		} else if answer.Status == engine.Unknown && part.Err() != nil {
			s.open = append(s.open[1:], move) // another move may be easier to refute
			return engine.Answer{}
		}
		s.failed = s.failed || err != nil || answer.Status != engine.Unsat
		s.tied = s.tied || answer.Status == engine.Unknown && answer.Reason == engine.Tie && !s.hasRoom()
		if s.failed && s.hasRoom() {
			s.open = nil // the pair can still prove the claim, and needs the time
			break
		}
	}
	if s.failed {
		return engine.Answer{}
	}
	return engine.Answer{Status: engine.Unsat}
}

// slopeQuery asks for an input between the two of some pair at which the slope is too low.
func (m *Monotone) slopeQuery(move Move) *query.Query {
	q := &query.Query{Inputs: m.sloped.Inputs(), Outputs: 2 * m.sloped.Outputs(), Legal: slices.Clone(m.Within.Legal)}
	for i := 0; q.Legal != nil && i < len(m.Moves); i++ {
		q.Legal[m.Moves[i].Input] = nil // a segment passes the values between legal ones
	}
	// A single conjunction over the inputs is convex, so segments stay inside it.
	var convex query.Case
	if regions := m.Within.Regions; len(regions) == 1 && len(regions[0].Cases) == 1 {
		convex = slices.DeleteFunc(slices.Clone(regions[0].Cases[0]), m.aboutOutputs)
	}
	for _, hull := range m.hulls {
		if hull.Lo[move.Input] == hull.Hi[move.Input] {
			continue
		}
		r := query.Region{Lo: hull.Lo, Hi: hull.Hi}
		for _, c := range m.tooSteep(hull) {
			r.Cases = append(r.Cases, slices.Concat(c, convex))
		}
		q.Regions = append(q.Regions, r)
	}
	return q
}

// tooSteep returns cases of which some move meets one, somewhere on the segment of any counterexample.
func (m *Monotone) tooSteep(hull query.Box) []query.Case {
	value, slope := m.sloped.Inputs(), m.sloped.Inputs()+m.sloped.Outputs()
	if m.Output != Class {
		var reach float64
		for _, move := range m.Moves {
			reach = round.AddUp(reach, round.AddUp(hull.Hi[move.Input], -hull.Lo[move.Input]))
		}
		allowed := min(m.Tolerance/reach/m.head.steepest*(1-1e-12), 1e100)
		if allowed < 1e-300 {
			allowed = 0 // it may have been rounded up
		}
		return []query.Case{{{Linear: query.Scaled(slope+m.Output, 1, allowed), Strict: true}}}
	}
	// Just before the class falls, the leader's lead over a lower class is small and shrinking.
	var cases []query.Case
	for high := range m.Scores {
		for low := range high {
			lead := difference(value+high, value+low)
			lead.Const = -band
			c := query.Case{{Linear: difference(slope+high, slope+low), Strict: true}, {Linear: lead}}
			for rival := range m.Scores {
				if rival != high {
					c = append(c, query.Atom{Linear: difference(value+rival, value+high)})
				}
			}
			cases = append(cases, c)
		}
	}
	return cases
}
