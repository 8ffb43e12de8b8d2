// Package volume measures how much of a region breaks a property.
//
// It halves the region into parts, each with a net that is smaller than its
// parent's. A part counts whole once its bounds decide it. Until then, the planes
// under and over its conditions already decide all but a slab of it.
package volume

import (
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// Space is a property over the hull of its boxes.
type Space struct {
	query.Box       // the hull
	Free      []int // the inputs that it does not fix

	graph        *graph.Graph
	premise, bad *query.Query
	// judge settles what hangs on less than a rounding error.
	judge    engine.Engine
	bounder  engine.Bounder
	rounded  bool
	integers []int32

	lattices []lattice // for each free input, if the space counts discrete values
}

// ErrEmpty says that the premise has no box with an input in it.
var ErrEmpty = errors.New("no input is in the region")

// NewSpace prepares to measure the inputs that meet bad among those that meet
// the premise, which must include them all. Neither may have an Also.
func NewSpace(g *graph.Graph, premise, bad *query.Query, judge engine.Engine, bounder engine.Bounder) (*Space, error) {
	g = rewrite.For(g, &query.Query{Inputs: bad.Inputs, Outputs: bad.Outputs, Regions: slices.Concat(premise.Regions, bad.Regions)})
	s := &Space{premise: premise, bad: bad, judge: judge, bounder: bounder, rounded: g.Rounded(), integers: g.Integers()}
	s.graph = rewrite.ShareDivisors(g).WithIntegers(s.integers)
	if len(inhabited(premise)) == 0 {
		return nil, ErrEmpty
	}
	s.Box = premise.Hull()
	for i := range s.Lo {
		if !(s.Hi[i]-s.Lo[i] < math.Inf(1)) {
			return nil, Unbounded{i}
		}
	}
	s.Free = s.Box.Free()
	return s, nil
}

// Unbounded is the error for an input that has no finite range.
type Unbounded struct{ Input int }

func (Unbounded) Error() string { return "an input has no finite range" }

// inhabited returns the regions that are not plainly empty.
func inhabited(q *query.Query) []*query.Region {
	var regions []*query.Region
	for r := range q.Regions {
		if region := &q.Regions[r]; !region.Empty() {
			regions = append(regions, region)
		}
	}
	return regions
}

// hull returns the space's box. Like every box of this package, it has bounds for the free inputs only.
func (s *Space) hull() query.Box {
	var b query.Box
	for _, i := range s.Free {
		b.Lo, b.Hi = append(b.Lo, s.Lo[i]), append(b.Hi, s.Hi[i])
	}
	return b
}

// whole returns the values of b, with the fixed inputs filled in.
func (s *Space) whole(b query.Box) query.Box {
	b, all := s.values(b), s.Clone()
	for v, i := range s.Free {
		all.Lo[i], all.Hi[i] = b.Lo[v], b.Hi[v]
	}
	return all
}

// halve cuts b where free input v has the given value.
func halve(b query.Box, v int, at float64) [2]query.Box {
	below, above := query.Box{Lo: b.Lo, Hi: slices.Clone(b.Hi)}, query.Box{Lo: slices.Clone(b.Lo), Hi: b.Hi}
	below.Hi[v], above.Lo[v] = at, at
	return [2]query.Box{below, above}
}

func middle(lo, hi float64) float64 { return lo/2 + hi/2 }

// grid returns the edges of n equal steps from lo to hi.
func grid(lo, hi float64, n int) []float64 {
	edges := make([]float64, n+1)
	for i := range edges {
		edges[i] = min(hi, lo+(hi-lo)*(float64(i)/float64(n)))
	}
	edges[n] = hi
	return edges
}
