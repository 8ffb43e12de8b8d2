package forest

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A job is one case of one region.
type job struct {
	Engine
	graph       *graph.Graph
	query       *query.Query // has only the region, with the atoms as its case
	region      *query.Region
	regionIndex int
	caseIndex   int
	part        *model
	logits      map[int]int // the variable of each subtracted sigmoid's argument

	atoms     query.Case // the constraints
	objective query.Objective
	distance  *engine.Distance

	problems *[]*dual.Problem // the memory for each depth, which all of a query's searches share
}

// jobsOf lists the jobs of a query. The goal is nil for a decision.
func (e Engine) jobsOf(ctx context.Context, g *graph.Graph, q *query.Query, goal *engine.Goal) (jobs []*job) {
	problems := new([]*dual.Problem)
	for r, region := range q.Regions {
		for c := 0; c < len(region.Cases) && !region.Box().Empty(q.Legal) && ctx.Err() == nil; c++ {
			j := &job{Engine: e, graph: g, regionIndex: r, caseIndex: c, atoms: region.Cases[c], problems: problems}
			if goal != nil && goal.Objective == nil {
				j.objective, j.atoms = j.atoms.Margin(q.Inputs)
			} else if goal != nil {
				j.objective, j.distance = goal.Objective, goal.Distance
			}
			j.query = within(q, region.Box(), j.atoms)
			j.region = &j.query.Regions[0]
			rows := slices.Clone(j.objective)
			for _, atom := range j.atoms {
				rows = append(rows, atom.Linear)
			}
			part, logits := withLogits(partOf(g, rows), rows)
			j.part, j.logits, j.query.Outputs, jobs = newModel(part), logits, part.Outputs(), append(jobs, j)
		}
	}
	return jobs
}

// within returns q with one box and one case.
func within(q *query.Query, box query.Box, atoms query.Case) *query.Query {
	one := *q
	one.Regions = []query.Region{{Lo: box.Lo, Hi: box.Hi, Cases: []query.Case{atoms}}}
	return &one
}

// under returns the atoms that are met wherever the objective is at most a level.
func (j *job) under(level float64) (atoms query.Case) {
	for i := 0; i < len(j.objective) && level < inf; i++ {
		f := j.objective[i]
		f.Const = round.AddDown(f.Const, -level)
		atoms = append(atoms, query.Atom{Linear: f})
	}
	return atoms
}

// levelOf turns a bound on the objective's row into one on the objective.
func (s *search) levelOf(bound float64) float64 { return round.AddDown(s.level, min(bound, 0)) }

// named gives a witness of the job's own query the positions that it has in the whole one.
func (j *job) named(w *engine.Witness) *engine.Witness {
	if w != nil {
		w.Region, w.Case = j.regionIndex, j.caseIndex
	}
	return w
}

// A rest is what is left of a job on a piece, where the separable trees are constants.
type rest struct {
	engine.Engine // that takes it
	graph         *graph.Graph
	outer, inner  query.Box
	atoms         query.Case // those that depend on the inputs
	// constant is the verdict on the others, which is Unknown if that hangs on how a runtime rounds.
	constant engine.Status
}

func (s *search) restOn(p piece) rest {
	r := rest{graph: s.with(p.trees), constant: engine.Unsat, Engine: s.Inner}
	if len(r.graph.Forests()) < len(s.forests) {
		r.Engine = s.Engine // trees that read the values of others may now be separable
	}
	var ok bool
	if r.outer, r.inner, ok = s.boxes(p.cells); !ok || slices.ContainsFunc(s.ties, func(t *tie) bool { return !t.allows(p.cells[t.first.index], p.cells[t.second.index]) }) {
		return r
	}
	varies := make([]bool, len(r.graph.Nodes))
	for id, n := range r.graph.Nodes {
		varies[id] = id == 0 || slices.ContainsFunc(n.Args, func(a graph.ID) bool { return varies[a] })
	}
	var constant query.Case
	for _, atom := range s.atoms {
		if slices.ContainsFunc(atom.Terms, func(t query.Term) bool {
			if t.Var < s.Inputs() {
				return true
			}
			from, _ := r.graph.Source(r.graph.Output, t.Var-s.Inputs())
			return varies[from]
		}) {
			r.atoms = append(r.atoms, atom)
		} else {
			constant = append(constant, atom)
		}
	}
	if r.constant = engine.Sat; constant != nil {
		x := r.inner.Lo
		anywhere := &query.Query{Inputs: s.query.Inputs, Regions: []query.Region{{Lo: x, Hi: x, Cases: []query.Case{constant}}}}
		r.constant, _ = replay.Until(s.ctx).Decide(r.graph.OverReals(), anywhere, 0, x)
	}
	return r
}
