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
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
)

// Space is a property over the hull of its boxes.
type Space struct {
	Lo, Hi []float64 // the hull
	Free   []int     // the inputs that it does not fix

	graph        *graph.Graph
	premise, bad *query.Query
	// judge settles what hangs on less than a rounding error.
	judge    engine.Engine
	rounded  bool
	integers []int32

	lattices []lattice // for each free input, if the space counts discrete values
}

// ErrEmpty says that the premise has no box with an input in it.
var ErrEmpty = errors.New("no input is in the region")

// NewSpace prepares to measure the inputs that meet bad among those that meet
// the premise, which must include them all. Neither may have an Also.
func NewSpace(g *graph.Graph, premise, bad *query.Query, judge engine.Engine) (*Space, error) {
	g = rewrite.For(g, &query.Query{Inputs: bad.Inputs, Outputs: bad.Outputs, Regions: slices.Concat(premise.Regions, bad.Regions)})
	s := &Space{premise: premise, bad: bad, judge: judge, rounded: g.Rounded(), integers: g.Integers()}
	s.graph = specialise.Prepare(g).WithIntegers(s.integers)
	regions := inhabited(premise)
	if len(regions) == 0 {
		return nil, ErrEmpty
	}
	s.Lo, s.Hi = slices.Clone(regions[0].Lo), slices.Clone(regions[0].Hi)
	for _, r := range regions {
		for i := range s.Lo {
			s.Lo[i], s.Hi[i] = min(s.Lo[i], r.Lo[i]), max(s.Hi[i], r.Hi[i])
		}
	}
	for i := range s.Lo {
		if !(s.Hi[i]-s.Lo[i] < math.Inf(1)) {
			return nil, Unbounded{i}
		}
	}
	s.Free = query.Box{Lo: s.Lo, Hi: s.Hi}.Free()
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

// A box has bounds for the free inputs only.
type box struct{ lo, hi []float64 }

func (s *Space) hull() box {
	var b box
	for _, i := range s.Free {
		b.lo, b.hi = append(b.lo, s.Lo[i]), append(b.hi, s.Hi[i])
	}
	return b
}

// whole returns the values of b, with the fixed inputs filled in.
func (s *Space) whole(b box) (lo, hi []float64) {
	b, lo, hi = s.values(b), slices.Clone(s.Lo), slices.Clone(s.Hi)
	for v, i := range s.Free {
		lo[i], hi[i] = b.lo[v], b.hi[v]
	}
	return lo, hi
}

// cut parts b where free input v has the given value.
func (b box) cut(v int, at float64) [2]box {
	below, above := box{b.lo, slices.Clone(b.hi)}, box{slices.Clone(b.lo), b.hi}
	below.hi[v], above.lo[v] = at, at
	return [2]box{below, above}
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
