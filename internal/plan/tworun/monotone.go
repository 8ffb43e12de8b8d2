package tworun

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Class stands for the position of the greatest score. Of equals, the first wins.
const Class = -1

// Move is an input that may rise (+1) or fall (-1) from the first run to the second.
type Move struct {
	Input     int
	Direction float64
}

// Claim says that no moves between two inputs of a region lower an output by more than a tolerance.
type Claim struct {
	Graph     *graph.Graph
	Moves     []Move
	Output    int // or Class
	Scores    int // for Class: how many of the first outputs are scores
	Tolerance float64
	// Tight says that the tolerance only allows for rounding, so that equal inputs nearly tie.
	Tight   bool
	Within  *query.Query
	Bounder engine.Bounder
}

// KeepOutputs cuts the graph down to the given outputs, followed by those that the region reads.
func (c *Claim) KeepOutputs(kept []int) {
	n := c.Graph.Inputs()
	c.Within = logic.EditAtoms(c.Within, func(a *query.Atom) {
		for t, term := range a.Terms {
			if term.Var >= n && !slices.Contains(kept, term.Var-n) {
				kept = append(kept, term.Var-n)
			}
			if term.Var >= n {
				a.Terms[t].Var = n + slices.Index(kept, term.Var-n)
			}
		}
	})
	c.Graph, c.Within.Outputs = c.Graph.Only(kept), len(kept)
}

// hasRoom reports whether two equal inputs meet the claim with room to spare.
func (c Claim) hasRoom() bool { return c.Tolerance > 0 && !c.Tight }

// Monotone is a claim with the query that is met by the pairs of inputs that refute it.
type Monotone struct {
	Claim
	Pair  *Pair
	Query *query.Query

	body     *graph.Graph // Graph without its head
	head     head
	sloped   *graph.Graph  // whose slopes prove the claim
	switches *graph.Graph  // nil unless the network may jump
	evalWork resource.Work // of one evaluation
	hulls    []query.Box   // every segment between two inputs of a pair lies in one
}

// Pose builds the pair and the query of a claim.
func Pose(ctx context.Context, c Claim) (*Monotone, error) {
	m := &Monotone{Claim: c, switches: switchesOf(c.Graph), evalWork: replay.EvalWork(c.Graph)}
	m.body, m.head = splitHead(c.Graph, c.Output)
	m.sloped = m.againstLogit()
	varied := slice.Map(c.Moves, func(move Move) int { return move.Input })
	copied := c.Graph
	if c.Output == Class && !m.boundsOutputs() {
		copied = m.body // an increasing head changes no class
	}
	var err error
	if m.Pair, err = NewPair(copied, varied); err != nil {
		return nil, err
	}
	falls, err := m.falls(ctx)
	if err != nil {
		return nil, err
	}
	if m.Query, err = m.pairsThat(ctx, falls); err != nil {
		return nil, err
	}
	m.findHulls()
	return m, nil
}

// pairsThat asks for two inputs of the region that differ by the claim's moves, and meet f.
func (m *Monotone) pairsThat(ctx context.Context, f *logic.Formula) (*query.Query, error) {
	parts := []*logic.Formula{f}
	for _, move := range m.Moves {
		change := difference(m.Pair.Second[move.Input], m.Pair.First[move.Input])
		parts = append(parts, logic.Compare(logic.Scale(change, move.Direction), logic.AtLeast, logic.Const(0)))
	}
	return m.Pair.Query(ctx, m.Within, logic.And(parts...))
}

// boundsOutputs reports whether the region depends on the outputs.
func (m *Monotone) boundsOutputs() bool {
	for atom := range m.Within.Atoms {
		if m.aboutOutputs(atom) {
			return true
		}
	}
	return false
}

func (m *Monotone) aboutOutputs(a query.Atom) bool { return a.Reads(m.Graph.Inputs()) }

func difference(a, b int) query.Linear { return logic.Sum(logic.Var(a), logic.Scale(logic.Var(b), -1)) }

// falls holds when the second run is lower than the first by more than the tolerance.
func (m *Monotone) falls(ctx context.Context) (*logic.Formula, error) {
	if m.Output != Class {
		return logic.Atoms(query.Atom{Linear: m.slack(), Strict: true}), nil
	}
	first, second := m.Pair.First[m.Graph.Inputs():][:m.Scores], m.Pair.Second[m.Graph.Inputs():][:m.Scores]
	var falls, secondWins []*logic.Formula
	for high := 0; high < len(first) && ctx.Err() == nil; high++ {
		firstWins := logic.Atoms(logic.Wins(first, high)...)
		secondWins = append(secondWins, logic.Atoms(logic.Wins(second, high)...))
		for low := 0; float64(high-low) > m.Tolerance; low++ {
			falls = append(falls, logic.And(firstWins, secondWins[low]))
		}
	}
	return logic.Or(falls...), ctx.Err()
}

// slack is the tolerance less the fall of the output.
func (m *Monotone) slack() query.Linear {
	v := m.Graph.Inputs() + m.Output
	return logic.Sum(difference(m.Pair.Second[v], m.Pair.First[v]), logic.Const(m.Tolerance))
}

func (m *Monotone) findHulls() {
	for _, r := range m.Query.Regions {
		if r.Empty() {
			continue
		}
		lo, otherLo := m.Pair.Split(r.Lo)
		hi, otherHi := m.Pair.Split(r.Hi)
		for i := range lo {
			lo[i], hi[i] = min(lo[i], otherLo[i]), max(hi[i], otherHi[i])
		}
		if last := len(m.hulls) - 1; last < 0 || !slices.Equal(lo, m.hulls[last].Lo) || !slices.Equal(hi, m.hulls[last].Hi) {
			m.hulls = append(m.hulls, query.Box{Lo: lo, Hi: hi})
		}
	}
}

// onlyMove returns the move in which two inputs differ, if there is just one.
func (m *Monotone) onlyMove(first, second []float64) (Move, bool) {
	made := slices.DeleteFunc(slices.Clone(m.Moves), func(move Move) bool { return first[move.Input] == second[move.Input] })
	if len(made) != 1 {
		return Move{}, false
	}
	return made[0], true
}

// fall returns how much lower a witness's second run is than its first.
func (m *Monotone) fall(w *engine.Witness) float64 {
	return m.watched(w.Y[:len(w.Y)/2]) - m.watched(w.Y[len(w.Y)/2:])
}

// watched returns the number that the claim is about.
func (m *Monotone) watched(y []float64) float64 {
	if m.Output == Class {
		return float64(max(slices.Index(y, slices.Max(y[:m.Scores])), 0)) // NaN equals nothing
	}
	return y[m.Output]
}

// A head is an increasing function at the end of a network.
type head struct {
	apply    func(float64) float64
	steepest float64 // bounds its slope; a power of two
}

// splitHead splits an increasing head off g, if it has one. A runtime's head may be flat.
func splitHead(g *graph.Graph, output int) (*graph.Graph, head) {
	none, last := head{func(z float64) float64 { return z }, 1}, g.Nodes[g.Output]
	if g.Rounded() {
		return g, none
	} else if last.Op == graph.Softmax && last.Width == last.Size && output == Class {
		return &graph.Graph{Nodes: g.Nodes[:last.Args[0]+1], Output: last.Args[0]}, none
	} else if body, ok := rewrite.SplitHead(g, graph.Tanh); ok {
		return body, head{math.Tanh, 1}
	} else if body, ok := rewrite.SplitHead(g, graph.Sigmoid); ok {
		return body, head{func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }, 0.25}
	}
	return g, none
}
