// Package tworun settles claims about two runs of one network on related inputs.
package tworun

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// SideBySide makes one graph of several networks, of which each reads the inputs in its list. Their outputs lie end to end.
// The engine finds their twin neurons by itself.
func SideBySide(inputs int, networks []*graph.Graph, reads [][]int32) (*graph.Graph, error) {
	b := graph.NewBuilder(inputs)
	outputs := make([]graph.ID, len(networks))
	for k, g := range networks {
		outputs[k] = b.Inline(g, b.Gather(slices.Clone(reads[k]), b.Input()))
	}
	return b.Finish(b.Concat(outputs...))
}

// Pair is two copies of a network that share all inputs but a few, so that
// whatever is linear in the shared ones cancels between them.
//
// Its inputs are the first run's, then the second run's values of the varied
// ones. Its outputs are the first run's, then the second's.
type Pair struct {
	Graph *graph.Graph
	// First and Second give the pair's variable for each variable of one run.
	First, Second []int

	varied []int
}

// NewPair builds the pair in which the given inputs may differ.
func NewPair(g *graph.Graph, varied []int) (*Pair, error) {
	n, m, inputs := g.Inputs(), g.Outputs(), g.Inputs()+len(varied)
	p := &Pair{First: slice.Span(0, n), Second: slice.Span(0, n), varied: varied}
	for k, i := range varied {
		p.Second[i] = n + k
	}
	index := slice.Map(p.Second[:n], func(v int) int32 { return int32(v) })
	p.First, p.Second = append(p.First, slice.Span(inputs, m)...), append(p.Second, slice.Span(inputs+m, m)...)
	var err error
	p.Graph, err = SideBySide(inputs, []*graph.Graph{g, g}, [][]int32{slice.Span(int32(0), n), index})
	return p, err
}

// Query asks for two runs that each meet within, and together meet f.
func (p *Pair) Query(ctx context.Context, within *query.Query, f *logic.Formula) (*query.Query, error) {
	both := logic.And(logic.RestateQuery(within, p.First), logic.RestateQuery(within, p.Second), f)
	q, err := logic.ExpandLazily(ctx, both, p.Graph.Inputs(), p.Graph.Outputs())
	if err == nil && within.Legal != nil {
		q.Legal = join(p, within.Legal, within.Legal)
	}
	return q, err
}

// Split returns the two runs' inputs.
func (p *Pair) Split(x []float64) (first, second []float64) {
	n := len(x) - len(p.varied)
	first, second = slices.Clone(x[:n]), slices.Clone(x[:n])
	for k, i := range p.varied {
		second[i] = x[n+k]
	}
	return first, second
}

// join undoes Split.
func join[T any](p *Pair, first, second []T) []T {
	return slices.Concat(first, slice.Pick(second, p.varied))
}

// WithClass returns g with one more output: the position of the greatest of the given outputs.
func WithClass(g *graph.Graph, scores []int) (*graph.Graph, error) {
	b := g.Extend()
	return b.Finish(b.Concat(g.Output, b.ArgMax(b.Elements(g.Output, scores), len(scores))))
}

// Difference returns two copies of g that share no input. Its outputs are the first copy's less the second's.
func Difference(g *graph.Graph) (*graph.Graph, error) {
	n, m := g.Inputs(), g.Outputs()
	both, err := SideBySide(2*n, []*graph.Graph{g, g}, [][]int32{slice.Span(int32(0), n), slice.Span(int32(n), n)})
	if err != nil {
		return nil, err
	}
	b := both.Extend()
	return b.Finish(b.Binary(graph.Sub, b.Slice(both.Output, 0, m), b.Slice(both.Output, m, 2*m)))
}
