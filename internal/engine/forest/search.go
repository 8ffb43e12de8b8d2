package forest

import (
	"context"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A probe asks for the pieces of a job on which its constraints may be met, with an objective of at most some level.
type probe struct {
	level  float64 // +Inf for any
	budget int     // of subproblems
	// surely passes over the pieces that meet the constraints only within the rounding, of which there may be very many.
	surely bool
	// settle is given each piece that the bounds cannot rule out. The search goes on without that piece unless it reports true.
	settle func(*search, piece) (stop bool)
}

// An ending says why a search ended.
type ending uint8

const (
	exhausted ending = iota // every piece that may meet the probe has been settled
	satisfied
	cutShort
)

// A search is depth-first branch and bound over the cells of a grid.
type search struct {
	*job
	*grid
	probe
	ctx     context.Context
	relaxer engine.Relaxer

	rows        []query.Linear // of the back graph
	constraints int            // the first rows; the others are the objective's
	ball        *engine.Distance
	pairs       query.Case // the atoms of two inputs
	ties        []*tie
	planes      planes
	onlyLogits  bool // stand for the sigmoids that are subtracted

	point   dual.Point
	settled map[string]bool
	nodes   int
	// least bounds the objective from below, unless that is over the level.
	least float64
}

// run answers a probe. It first tries logits in place of their sigmoids, as long as that leaves few pieces to settle in vain.
func (j *job) run(ctx context.Context, p probe) (*search, ending) {
	settled, nodes := map[string]bool{}, 1
	if j.logits != nil {
		const mostInVain = 8
		first, gaveUp := p, false
		first.settle = func(s *search, piece piece) bool {
			stop := p.settle(s, piece)
			gaveUp = !stop && len(settled) >= mostInVain
			return stop || gaveUp
		}
		s := &search{job: j, probe: first, ctx: ctx, settled: settled, nodes: nodes, onlyLogits: true}
		if end := s.start(); !gaveUp {
			return s, end
		}
		nodes = s.nodes
	}
	s := &search{job: j, probe: p, ctx: ctx, settled: settled, nodes: nodes}
	return s, s.start()
}

func (s *search) start() ending {
	s.least = -inf
	axes, ok := s.sortAtoms()
	if !ok {
		return exhausted
	}
	s.grid = newGrid(s.part, axes)
	s.ties, s.rows = s.tiesOf(s.pairs), s.behind(s.rows)
	kept := make([][]*graph.Tree, len(s.forests))
	for k, separable := range s.separable {
		if !separable {
			kept[k] = s.trees[k]
		}
	}
	s.relaxer = Bounder{s.Bounder}.Relaxer(s.ctx, s.PastTrees(kept))
	cells := make([]dual.Span, len(s.variables))
	for k, v := range s.variables {
		cells[k] = v.all()
	}
	return s.visit(0, s.relax(cells), dual.Span{})
}

// sortAtoms makes rows of the probe's atoms, except that those of one input narrow its axis, and those of two are set aside.
// It reports false if that leaves no input.
func (s *search) sortAtoms() (axes []axis, ok bool) {
	axes, ok = axesOf(s.part.Graph, s.region.Box(), s.query.Legal), true
	add := func(atom query.Atom) {
		switch inputs := !atom.Reads(s.query.Inputs); {
		case inputs && len(atom.Terms) == 0:
			ok = ok && allows(atom)
		case inputs && len(atom.Terms) == 1:
			a := &axes[atom.Terms[0].Var]
			a.stretch = a.meet(allowedBy(atom))
		case inputs && len(atom.Terms) == 2:
			s.pairs = append(s.pairs, atom)
		default:
			implied, follows := s.betweenLogits(atom.Linear)
			if follows {
				s.rows = append(s.rows, implied)
			}
			if !follows || !s.onlyLogits {
				s.rows = append(s.rows, atom.Linear)
			}
		}
	}
	for _, atom := range s.atoms {
		// A limit on a sum of distances is better stated by the ball.
		if s.distance == nil || !slices.Equal(atom.Terms, s.objective[0].Terms) {
			add(atom)
		}
	}
	s.constraints = len(s.rows)
	if s.distance != nil {
		s.ball = &engine.Distance{Centre: s.distance.Centre, Weights: s.distance.Weights, Limit: min(s.distance.Limit, s.level, 0x1p300)}
	} else {
		for _, atom := range s.under(s.level) {
			add(atom)
		}
	}
	for i := range axes {
		axes[i].stretch = axes[i].part(axes[i].stretch)
		ok = ok && !axes[i].empty()
	}
	return axes, ok
}

const (
	// These are how often the messages go through the variables and back. Most searches end at their first subproblem.
	firstSweeps, mostSweeps = 2, 6
	// A subproblem is bounded again, and not split, if it has lost one cell for every so many that are left.
	again = 4
)

// visit searches a problem without some cells.
func (s *search) visit(depth int, wider *dual.Problem, without dual.Span) ending {
	if depth == len(*s.problems) {
		*s.problems = append(*s.problems, &dual.Problem{})
	}
	p := (*s.problems)[depth]
	if wider == nil || !p.Restrict(wider, without) {
		return exhausted
	}
	if s.planes.curved && without.From < without.To {
		afresh := s.relax(s.liveCells(p))
		if afresh != nil {
			afresh.Inherit(p)
		}
		return s.visit(depth+1, afresh, dual.Span{})
	}
	const entriesPerMoment = 20_000
	resource.BudgetOf(s.ctx).Spend(20 + resource.Work(p.Size())*resource.Moment/entriesPerMoment)
	if s.nodes++; s.nodes > s.budget || s.ctx.Err() != nil {
		return cutShort
	}
	p.Ascend(min(firstSweeps+2*depth, mostSweeps))
	bound, ruledOut := p.Certify()
	if depth == 0 && s.constraints == 0 && len(p.Constant) == 1 && len(s.rows) == 1 && !s.planes.signs && s.logits == nil {
		s.least = s.levelOf(bound)
	}
	if bound > 0 {
		return exhausted
	}
	p.Descend(&s.point)
	halves, open := p.Halves()
	if s.point.Solves() || !open {
		piece := s.pieceAround(s.point.Cells)
		if key := fmt.Sprint(piece.cells); !s.settled[key] {
			if s.settled[key] = true; s.settle(s, piece) {
				return satisfied
			}
		}
		if !open {
			if halves, open = s.beside(p, piece); !open {
				return exhausted
			}
		}
	}
	if again*ruledOut > slice.Count(p.Live, func(live bool) bool { return live }) {
		return s.visit(depth+1, p, dual.Span{})
	}
	own := s.planes
	if end := s.visit(depth+1, p, halves[1]); end != exhausted {
		return end
	}
	s.planes = own
	return s.visit(depth+1, p, halves[0])
}

// liveCells returns the least span that holds the live cells of each variable.
func (s *search) liveCells(p *dual.Problem) []dual.Span {
	cells := make([]dual.Span, len(s.variables))
	for k, v := range s.variables {
		c := v.all()
		for c.From < c.To && !p.Live[c.From] {
			c.From++
		}
		for c.From < c.To && !p.Live[c.To-1] {
			c.To--
		}
		cells[k] = c
	}
	return cells
}

// beside splits the live cells at a face of a piece, and reports false if there are none outside it.
func (s *search) beside(p *dual.Problem, settled piece) (halves [2]dual.Span, ok bool) {
	most := int32(0)
	for k, live := range s.liveCells(p) {
		own := settled.cells[k]
		if live.From == live.To {
			return halves, false
		}
		if own.From-live.From > most {
			most, halves = own.From-live.From, [2]dual.Span{{From: own.From, To: live.To}, {From: live.From, To: own.From}}
		}
		if live.To-own.To > most {
			most, halves = live.To-own.To, [2]dual.Span{{From: live.From, To: own.To}, {From: own.To, To: live.To}}
		}
	}
	return halves, most > 0
}
