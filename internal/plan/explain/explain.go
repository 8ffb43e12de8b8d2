// Package explain plans explanations as sequences of queries. It knows nothing
// of names, and nothing of how an engine decides a query.
//
// Every planner is anytime: when its context ends it keeps what it has proved.
package explain

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Box is a closed box of inputs.
type Box struct{ Lo, Hi []float64 }

// PointBox returns the box that holds only x.
func PointBox(x []float64) Box { return Box{slices.Clone(x), slices.Clone(x)} }

// Clone returns a copy of b.
func (b Box) Clone() Box { return Box{slices.Clone(b.Lo), slices.Clone(b.Hi)} }

// Contains reports whether x lies in b.
func (b Box) Contains(x []float64) bool {
	for i, v := range x {
		if v < b.Lo[i] || v > b.Hi[i] {
			return false
		}
	}
	return true
}

// Meet returns the intersection of b and other, whose bounds may be crossed.
func (b Box) Meet(other Box) Box {
	b = b.Clone()
	for i := range b.Lo {
		b.Lo[i], b.Hi[i] = max(b.Lo[i], other.Lo[i]), min(b.Hi[i], other.Hi[i])
	}
	return b
}

// Empty reports whether b holds no input that takes only legal values.
func (b Box) Empty(legal [][]float64) bool {
	for i, lo := range b.Lo {
		if lo > b.Hi[i] {
			return true
		}
		if legal != nil && legal[i] != nil {
			if at, _ := slices.BinarySearch(legal[i], lo); at == len(legal[i]) || legal[i][at] > b.Hi[i] {
				return true
			}
		}
	}
	return false
}

// Ball returns the least box that holds every input within radius*scale[i] of
// centre[i]. An input whose scale is zero stays fixed.
func Ball(centre, scale []float64, radius float64) Box {
	b := PointBox(centre)
	for i, s := range scale {
		reach := mulUp(radius, s)
		b.Lo[i], b.Hi[i] = AddDown(centre[i], -reach), AddUp(centre[i], reach)
	}
	return b
}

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
func (d Decision) Query(b Box) *query.Query {
	return &query.Query{
		Inputs: d.Graph.Inputs(), Outputs: d.Graph.Outputs(), Legal: d.Legal, Also: d.Also,
		Regions: []query.Region{{Lo: b.Lo, Hi: b.Hi, Cases: d.Changed}},
	}
}

// Outside returns the cases, one of which is met exactly where c is not.
func Outside(c query.Case) []query.Case {
	cases := make([]query.Case, len(c))
	for i, atom := range c {
		cases[i] = query.Case{atom.Not()}
	}
	return cases
}

// Scaled returns coef*variable + constant.
func Scaled(variable int, coef, constant float64) query.Linear {
	return query.Linear{Terms: []query.Term{{Var: variable, Coef: coef}}, Const: constant}
}

// Bracket is a proved enclosure of an optimum, with the best input found.
type Bracket struct {
	Lower, Upper float64
	Witness      []float64
	Reason       engine.Reason
}

// Retried returns what is known after a second search for the same optimum, from scratch. One
// that ran to its end stands alone, so that it does not matter where the first was cut short.
func (b Bracket) Retried(again Bracket) Bracket {
	if again.Reason == engine.Stopped {
		if again.Lower = max(again.Lower, b.Lower); b.Upper < again.Upper {
			again.Upper, again.Witness = b.Upper, b.Witness
		}
	}
	return again
}
