package rounding

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// An explicit question is in real arithmetic, with one more input for each rounding error, so that every run of the rounded
// graph is one of its inputs. Back-substitution then charges each error by its real weight in the output, and loses nothing
// with depth.
type explicit struct {
	graph *graph.Graph
	query *query.Query
}

// These limit the error inputs of one region, and of all regions together.
const (
	mostErrors = 1 << 13
	mostBounds = 1 << 20
)

// explicit fails if the graph is too large, or has no finite bounds.
func (a question) explicit() (x explicit, ok bool) {
	owners, errors := errorOwners(a.graph)
	if errors > mostErrors || errors*len(a.query.Regions) > mostBounds {
		return x, false
	}
	inputs, first := a.query.Inputs, map[graph.ID]int{}
	b, renamed := graph.NewBuilder(inputs+errors), make([]graph.ID, len(a.graph.Nodes))
	renamed[0] = b.Slice(b.Input(), 0, inputs)
	for id, next := graph.ID(1), inputs; int(id) < len(renamed); id++ {
		node := a.graph.Nodes[id]
		renamed[id] = b.CopyReal(node, renamed)
		if owners[id] == id {
			first[id], next = next, next+node.Size
			renamed[id] = b.Binary(graph.Add, renamed[id], b.Slice(b.Input(), first[id], next))
		}
	}
	g, err := b.Finish(renamed[a.graph.Output])
	if err != nil {
		return x, false
	}
	x.graph, x.query = g.WithIntegers(a.graph.Integers()), logic.EditAtoms(Loosened(a.query, nil), func(atom *query.Atom) {
		atom.Linear = past(atom.Linear, inputs, errors)
	})
	x.query.Inputs, x.query.Noise = inputs+errors, errors
	if x.query.Legal != nil {
		x.query.Legal = slices.Concat(x.query.Legal, make([][]float64, errors))
	}
	for r := range x.query.Regions {
		region := &x.query.Regions[r]
		lo, hi := slices.Concat(region.Lo, make([]float64, errors)), slices.Concat(region.Hi, make([]float64, errors))
		if !region.Empty() {
			nodes, err := survey(a.ctx, a.graph, region.Lo, region.Hi)
			if err != nil {
				return x, false
			}
			for id, node := range nodes {
				for k, noise := range node.Noise {
					i := first[owners[id]] + k
					hi[i] += noise * (1 + 0x1p-40)
					lo[i] = -hi[i]
				}
			}
		}
		region.Lo, region.Hi = lo, hi
	}
	return x, true
}

func survey(ctx context.Context, g *graph.Graph, lo, hi []float64) ([]specialise.NodeSurvey, error) {
	var c specialise.Compiler
	c.Load(ctx, g)
	_, errors := errorOwners(g)
	return c.Survey(lo, hi, g.Deep() && errors <= mostErrors)
}

// errorOwners returns, for each node, the node to whose result its rounding error is added, and counts the error inputs. A
// matrix product that only feeds an addition shares that node's inputs, which halves their number.
func errorOwners(g *graph.Graph) (owners []graph.ID, errors int) {
	owners = make([]graph.ID, len(g.Nodes))
	readers := make([]int, len(g.Nodes))
	for _, node := range g.Nodes {
		for _, a := range node.Args {
			readers[a]++
		}
	}
	for id, node := range g.Nodes {
		if !node.Rounds() {
			continue
		}
		owners[id], errors = graph.ID(id), errors+node.Size
		if a := node.Args[0]; node.Op == graph.Add && g.Nodes[a].Op == graph.MatMul && owners[a] == a && readers[a] == 1 {
			owners[a], errors = graph.ID(id), errors-node.Size
		}
	}
	return owners, errors
}

// past renumbers the outputs in f for a graph that has more inputs.
func past(f query.Linear, inputs, more int) query.Linear {
	f.Terms = slices.Clone(f.Terms)
	for t := range f.Terms {
		if f.Terms[t].Var >= inputs {
			f.Terms[t].Var += more
		}
	}
	return f
}

// goal restates a goal of the rounded question.
func (x explicit) goal(goal engine.Goal) engine.Goal {
	errors := x.query.Noise
	goal.Objective, goal.Progress = slices.Clone(goal.Objective), nil
	for k, f := range goal.Objective {
		goal.Objective[k] = past(f, x.query.Inputs-errors, errors)
	}
	if d := goal.Distance; d != nil {
		none := make([]float64, errors)
		goal.Distance = &engine.Distance{Centre: slices.Concat(d.Centre, none), Weights: slices.Concat(d.Weights, none), Limit: d.Limit}
	}
	return goal
}
