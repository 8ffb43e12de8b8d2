// Package random makes random graphs, boxes and queries for tests. The same seed gives the same case.
package random

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Source draws one case.
type Source struct {
	*rand.Rand
	grain grain
}

// A grain is a kind of numbers to draw.
type grain uint8

const (
	fine   grain = iota
	coarse       // multiples of 1/4, which make ties common
	wild         // some are far larger or smaller than the rest
)

// New returns the source of the given seed.
func New(seed int) Source { return Source{Rand: rand.New(rand.NewPCG(uint64(seed), 0x5eed))} }

// Normal returns n float32 values of about the given size.
func (s Source) Normal(n int, size float64) []float64 {
	values := make([]float64, n)
	for i := range values {
		v := size * s.NormFloat64()
		if s.grain == coarse {
			v = math.Round(4*v) / 4
		} else if s.grain == wild && s.IntN(8) == 0 {
			v *= pick(s, 1e-9, 1e-4, 1e-4, 1e3, 1e3, 1e9)
		}
		values[i] = float64(float32(v))
	}
	return values
}

// Dense adds a random layer of the given width.
func (s Source) Dense(b *graph.Builder, x graph.ID, width int) graph.ID {
	inputs := b.Size(x)
	return b.Dense(x, s.Normal(inputs*width, 1.3/math.Sqrt(float64(inputs))), s.Normal(width, 0.3))
}

// Stack returns dense layers of the given sizes, input first, with f between them.
func (s Source) Stack(f graph.Func, sizes ...int) *graph.Graph {
	b := graph.NewBuilder(sizes[0])
	x := s.Dense(b, b.Input(), sizes[1])
	for _, width := range sizes[2:] {
		x = s.Dense(b, b.Apply(f, x), width)
	}
	return Finish(b, x)
}

// Finish is Builder.Finish for a test's own graph, where an error is a fault of the test.
func Finish(b *graph.Builder, output graph.ID) *graph.Graph {
	g, err := b.Finish(output)
	if err != nil {
		panic(err)
	}
	return g
}

// Graph returns a graph of a few random steps from the given ones. Each step reads any two earlier results.
func (s Source) Graph(steps []Step, inputs, outputs int) *graph.Graph {
	b := graph.NewBuilder(inputs)
	width := 2 * (1 + s.IntN(2))
	results := []graph.ID{s.Dense(b, b.Input(), width), s.Dense(b, b.Input(), width)}
	for range 1 + s.IntN(4) {
		last, other := results[len(results)-1], results[s.IntN(len(results))]
		next := steps[s.IntN(len(steps))].Build(b, last, other)
		if b.Size(next) != width || s.IntN(2) == 0 {
			next = s.Dense(b, next, width)
		}
		results = append(results, next)
	}
	return Finish(b, s.Dense(b, b.Concat(results[len(results)-2:]...), outputs))
}

// Box returns bounds of mixed widths, including zero and very small ones.
func (s Source) Box(inputs int) (lo, hi []float64) {
	lo, hi = s.Normal(inputs, 1), make([]float64, inputs)
	for i := range hi {
		hi[i] = lo[i] + []float64{0, 1e-7, 0.05, 0.5, 1, 1, 3, 3}[s.IntN(8)]
	}
	return lo, hi
}

// Point returns an input in the box, often on its faces.
func (s Source) Point(lo, hi []float64) []float64 {
	x := make([]float64, len(lo))
	for i := range x {
		x[i] = lo[i] + (1.4*s.Float64()-0.2)*(hi[i]-lo[i])
		if s.grain == coarse {
			x[i] = math.Round(4*x[i]) / 4
		}
		x[i] = min(max(x[i], lo[i]), hi[i])
	}
	return x
}

// BadWhen returns the query for a test's own formula over x and y.
func BadWhen(g *graph.Graph, text string) *query.Query {
	f, err := formula.Parse(text, formula.Scope{Inputs: g.Inputs(), Outputs: g.Outputs()})
	if err != nil {
		panic(err)
	}
	q, err := logic.Expand(context.Background(), f, g.Inputs(), g.Outputs())
	if err != nil {
		panic(err)
	}
	return q
}
