// Package explain plans explanations as sequences of queries. They are nearest
// inputs, anchors, output ranges and decision boundaries.
package explain

import (
	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Decision is a network's decision at one input.
type Decision struct {
	Graph   *graph.Graph
	X       []float64
	Changed []query.Case // an output that meets one of these is another decision
	// Legal and Also are as in a query. X itself meets them.
	Legal [][]float64
	Also  []query.Either
}

// Query asks for an input in b at which the decision is another.
func (d Decision) Query(b query.Box) *query.Query {
	return &query.Query{
		Inputs: d.Graph.Inputs(), Outputs: d.Graph.Outputs(), Legal: d.Legal, Also: d.Also,
		Regions: []query.Region{{Lo: b.Lo, Hi: b.Hi, Cases: d.Changed}},
	}
}

// Best is a bracket on an optimum, with the best input found.
type Best struct {
	engine.Bracket
	Witness []float64
	Reason  engine.Reason
}

// Retried returns what is known after a second search for the same optimum, from scratch. One
// that ran to its end stands alone, so that it does not matter where the first was cut short.
func (b Best) Retried(again Best) Best {
	if again.Reason == engine.Stopped {
		again.Lower = max(again.Lower, b.Lower)
		if b.Upper < again.Upper {
			again.Upper, again.Witness = b.Upper, b.Witness
		}
	}
	return again
}
