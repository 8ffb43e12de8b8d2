// Package temporal settles claims about a network that runs in a loop with its
// environment, by unrolling the loop into a chain of copies.
package temporal

import (
	"context"
	"slices"
	"unsafe"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Loop is a network whose input, the state, is renewed after each decision.
// Every state has a successor, so a run never ends.
type Loop struct {
	Net *graph.Graph
	// Update computes values from the state, the outputs and the choices, laid end to end. It may be nil.
	Update *graph.Graph
	// Source says where each element of the next state comes from, among the
	// state, the choices and the computed values laid end to end. No two are the same.
	Source  []int
	Choices query.Box // what the environment may pick at each step
	// Legal and Also are as in a query whose inputs are the choices.
	Legal [][]float64
	Also  []query.Either
	// Whole lists, in order, the elements of the state and the choices, laid end to end, that are whole numbers in every run.
	Whole []int
}

// Chain is a loop unrolled. Its inputs are the first state, and then the choices before each later step.
type Chain struct {
	loop    *Loop
	b       *graph.Builder
	outputs []graph.ID
	vars    int        // inputs, and outputs so far
	runs    []graph.ID // for each step, its state and outputs
	// Places has, for each step, the chain's variable for each of the network's.
	Places [][]int
}

// Unroll builds the chain of the given number of decisions. It fails if ctx ends, or the chain does not fit in memory.
func (l *Loop) Unroll(ctx context.Context, steps int) (*Chain, error) {
	if !resource.MemoryFits(steps * l.stepBytes()) {
		return nil, resource.ErrOutOfMemory
	}
	n, choices := l.Net.Inputs(), len(l.Choices.Lo)
	c := &Chain{loop: l, vars: n + (steps-1)*choices}
	c.b = graph.NewBuilder(c.vars)
	state, place := c.b.Slice(c.b.Input(), 0, n), slice.Span(0, n)
	for t := range steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if t > 0 {
			state, place = c.advance(state, place, n+(t-1)*choices)
		}
		y := c.b.Inline(l.Net, state)
		c.runs, c.Places = append(c.runs, c.b.Concat(state, y)), append(c.Places, slices.Concat(place, c.emit(y)))
	}
	return c, nil
}

// stepBytes estimates what each step adds to a chain. Weights are shared, but
// nodes are copied into the builder, which grows by steps, and again into the graph.
func (l *Loop) stepBytes() int {
	nodes := len(l.Net.Nodes)
	if l.Update != nil {
		nodes += len(l.Update.Nodes)
	}
	return 4*nodes*int(unsafe.Sizeof(graph.Node{})) + 32*(l.Net.Inputs()+l.Net.Outputs())
}

// emit makes a node part of the output, and returns its variables.
func (c *Chain) emit(a graph.ID) []int {
	c.outputs = append(c.outputs, a)
	c.vars += c.b.Size(a)
	return slice.Span(c.vars-c.b.Size(a), c.b.Size(a))
}

// advance returns the next state, with choices that start at the given input.
func (c *Chain) advance(state graph.ID, place []int, first int) (graph.ID, []int) {
	l, parts := c.loop, []graph.ID{state}
	if choices := len(l.Choices.Lo); choices > 0 {
		parts, place = append(parts, c.b.Slice(c.b.Input(), first, first+choices)), slices.Concat(place, slice.Span(first, choices))
	}
	if l.Update != nil {
		computed := c.b.Inline(l.Update, c.b.Concat(append([]graph.ID{c.runs[len(c.runs)-1]}, parts[1:]...)...))
		parts, place = append(parts, computed), slices.Concat(place, c.emit(computed))
	}
	index, next := make([]int32, len(l.Source)), make([]int, len(l.Source))
	for i, from := range l.Source {
		index[i], next[i] = int32(from), place[from]
	}
	return c.b.Gather(index, parts...), next
}

// Decisions returns the graph whose outputs are so many of the network's first ones at each step.
func (c *Chain) Decisions(outputs int) (*graph.Graph, error) {
	ys := slice.Map(c.runs, func(run graph.ID) graph.ID { return c.b.Slice(run, c.loop.Net.Inputs(), c.loop.Net.Inputs()+outputs) })
	return c.b.Finish(c.b.Concat(ys...))
}

// at holds when step t, counted from 0, meets one of the cases.
func (c *Chain) at(t int, cases []query.Case) *logic.Formula {
	return logic.RestateCases(cases, c.Places[t])
}

// throughout holds when each of the first few steps meets one of the cases. If ctx ends it is cut short, and ask refuses it.
//
// Several cases at each of many steps would multiply. Where all atoms are equally
// strict, the least over cases of the greatest atom says the same in one comparison.
func (c *Chain) throughout(ctx context.Context, steps int, cases []query.Case) *logic.Formula {
	atoms := slices.Concat(cases...)
	foldable := steps > 1 && len(cases) > 1 && !slices.ContainsFunc(cases, func(c query.Case) bool { return len(c) == 0 }) &&
		!slices.ContainsFunc(atoms, func(a query.Atom) bool { return a.Strict != atoms[0].Strict || a.Slack != 0 })
	var parts []*logic.Formula
	for t := 0; t < steps && ctx.Err() == nil; t++ {
		if !foldable {
			parts = append(parts, c.at(t, cases))
			continue
		}
		worst := slice.Map(cases, func(atoms query.Case) graph.ID { return c.b.Fold(graph.Max, c.values(t, atoms), len(atoms)) })
		least := c.emit(c.b.Fold(graph.Min, c.b.Concat(worst...), len(worst)))
		parts = append(parts, logic.Atoms(query.Atom{Linear: logic.Var(least[0]), Strict: atoms[0].Strict}))
	}
	return logic.And(parts...)
}

// values computes the atoms' left sides at step t. Each reads only its own variables, as a state may be long.
func (c *Chain) values(t int, atoms query.Case) graph.ID {
	sides := make([]graph.ID, len(atoms))
	for j, atom := range atoms {
		if len(atom.Terms) == 0 {
			sides[j] = c.b.Const(atom.Const)
			continue
		}
		index, weights := make([]int32, len(atom.Terms)), make([]float64, len(atom.Terms))
		for k, term := range atom.Terms {
			index[k], weights[k] = int32(term.Var), term.Coef
		}
		sides[j] = c.b.Dense(c.b.Gather(index, c.runs[t]), weights, []float64{atom.Const})
	}
	return c.b.Concat(sides...)
}

// Question is a query on a chain.
type Question struct {
	Graph *graph.Graph
	Query *query.Query
	chain *Chain
}

// ask looks for a run that starts in from and meets f.
func (c *Chain) ask(ctx context.Context, from *query.Query, f *logic.Formula) (*Question, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	g, err := c.b.Finish(c.b.Concat(c.outputs...))
	if err != nil {
		return nil, err
	}
	parts, legal := []*logic.Formula{logic.RestateQuery(from, c.Places[0]), f}, make([][]float64, from.Inputs)
	copy(legal, from.Legal)
	choices := &query.Query{Regions: []query.Region{c.loop.Choices.Region()}, Also: c.loop.Also}
	for range len(c.Places) - 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		parts = append(parts, logic.RestateQuery(choices, slice.Span(len(legal), len(c.loop.Legal))))
		legal = append(legal, c.loop.Legal...)
	}
	q, err := logic.ExpandLazily(ctx, logic.And(parts...), g.Inputs(), g.Outputs())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(legal, func(values []float64) bool { return values != nil }) {
		q.Legal = legal
	}
	return &Question{g, q, c}, nil
}
