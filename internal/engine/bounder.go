package engine

import (
	"context"
	"errors"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Bounder is the contract for planners that need a network's bounds themselves, and not only a verdict:
// those that cover many boxes, or that draw the network. It is safe for concurrent use.
type Bounder interface {
	// Relaxer returns one goroutine's means to bound g on boxes, until ctx ends.
	Relaxer(ctx context.Context, g *graph.Graph) Relaxer
	// Line follows g along the one input that a box leaves free. It fails if g is not continuous and piecewise linear there.
	Line(ctx context.Context, g *graph.Graph, box query.Box) (*Polyline, error)
	// Pieces lists the linear pieces of g over the two inputs that a box leaves free, or fails with ErrNotLinear.
	// On each piece, output j is within errs[j] of its plane, besides the rounding of that plane's own numbers.
	Pieces(ctx context.Context, g *graph.Graph, box query.Box) (pieces []Piece, errs []float64, err error)
}

// Relaxer finds linear bounds on rows, which are linear functions of a graph's inputs and outputs.
// What a method returns is valid until the next call of Relax, Narrow or LeastAt. Only a Net lasts.
type Relaxer interface {
	// Relax bounds the rows on a box that fixes every input that is not listed as free.
	// If only their signs matter, it may bound other rows that have the same signs.
	Relax(box query.Box, free []int, rows []query.Linear, onlySigns bool) (Relaxation, error)
	// Narrow bounds a net's rows on a part of its box, which is given for the free inputs only. It is far cheaper than Relax.
	Narrow(wider Net, free query.Box) (Relaxation, error)
	// LeastAt bounds a net's rows from below at some points of its box. A row of points has the free inputs' values.
	LeastAt(net Net, points simd.Matrix) simd.Matrix
	// Blame scores each free input by how much of the looseness of the open rows is due to its width.
	// Besides what the neurons lose, each input is charged with its own gap.
	Blame(r *Relaxation, gaps []float64, open func(row int) bool) []float64
}

// Net is a graph that is specialised to a box. Any Relaxer of the same Bounder can narrow it.
type Net interface {
	// Bytes estimates the memory that it holds.
	Bytes() int
}

// Relaxation is what a Relaxer knows of some rows on a box. A bound that is not known is NaN.
type Relaxation struct {
	Net     Net
	Box     query.Box // of the free inputs
	Neurons int       // how many are not linear on the box
	Curved  bool      // Relax replaced a curve by lines, which narrowing does not tighten

	// Row j is at least Const[j] + Σ Slopes.At(i, j)*x[i] over the free inputs, even if that is summed in floating point.
	Slopes simd.Matrix
	Const  []float64
	Least  []float64 // of each such plane on the box

	Lo, Hi []float64 // enclose each row, by intervals
	Size   []float64 // bounds the sum of the magnitudes of a row's terms
	Err    []float64 // bounds a row's own error, which includes a runtime's rounding
	Slack  []float64 // is Err with the allowance for summing the row's terms

	// Jumps, if the graph has trees, gives the threshold of each free input at which the box is best split.
	Jumps []Jump
}

// Jump is a threshold of an input. In every run, Before lies on one side of it and After on the other, unless they are a box's
// own bounds. They are neighbouring float64s if rounding leaves no doubt.
type Jump struct{ Before, After float64 }

// Found reports whether j is a threshold, and not the zero value.
func (j Jump) Found() bool { return j.Before < j.After }

// ErrUndefined says that a tree may test a feature that has no value.
var ErrUndefined = errors.New("a feature may be undefined")

// Polyline is a network along one input. Between neighbouring knots,
// output j is within Err[j] of the straight line between its values there.
type Polyline struct {
	Knots   []float64
	Outputs simd.Matrix // a row for each knot
	Err     []float64
}
