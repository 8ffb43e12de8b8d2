package rounding

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Errors says, for each output, how far any run of a graph is from real arithmetic on some inputs.
type Errors struct {
	Most   []float64
	Lo, Hi []float64 // enclose the outputs there, for scale
}

// Of bounds how far f is from its value in real arithmetic.
func (e Errors) Of(f query.Linear, inputs int) float64 { return errorOf(f, inputs, e.Most) }

func errorOf(f query.Linear, inputs int, errors []float64) float64 {
	sum := f.Slack
	for _, t := range f.Terms {
		if t.Var >= inputs && errors != nil {
			sum += math.Abs(t.Coef) * errors[t.Var-inputs]
		}
	}
	return sum * (1 + round.Gamma(len(f.Terms)))
}

// Bound bounds the errors of g on the boxes of the regions. It fails as specialise.Compiler.Compile does.
func Bound(ctx context.Context, g *graph.Graph, regions ...query.Region) (Errors, error) {
	n := g.Outputs()
	e := Errors{make([]float64, n), slices.Repeat([]float64{math.Inf(1)}, n), slices.Repeat([]float64{math.Inf(-1)}, n)}
	for _, r := range regions {
		if r.Empty() {
			continue
		}
		pieces, err := inPieces(ctx, g, r.Lo, r.Hi, mostPieces/len(regions))
		if err != nil {
			return e, err
		}
		for _, p := range pieces {
			for j, most := range p.Most {
				e.Most[j], e.Lo[j], e.Hi[j] = max(e.Most[j], most), min(e.Lo[j], p.Lo[j]), max(e.Hi[j], p.Hi[j])
			}
		}
	}
	return e, nil
}

// A piece is a box with its errors.
type piece struct {
	Errors
	lo, hi []float64
	worst  float64
}

const (
	// Halving pays only while few inputs are free.
	fewFree    = 3
	mostPieces = 512
	pieceWork  = 100 * resource.Moment
)

// inPieces keeps halving the box with the greatest errors, until they are near those at a single input. That helps because a
// wide box is charged for every ReLU that may be active, as if all were active at once.
func inPieces(ctx context.Context, g *graph.Graph, lo, hi []float64, most int) ([]piece, error) {
	whole, err := boundOn(ctx, g, lo, hi)
	pieces, free, atOneInput := []piece{whole}, query.Box{Lo: lo, Hi: hi}.Free(), 0.0
	most = min(most, int(pieceWork/(8*replay.EvalWork(g))))
	for err == nil && len(pieces) < most && len(free) > 0 && len(free) <= fewFree {
		p := slices.MaxFunc(pieces, func(a, b piece) int { return cmp.Compare(a.worst, b.worst) })
		if corner, err := boundOn(ctx, g, p.hi, p.hi); err == nil {
			atOneInput = max(atOneInput, corner.worst)
		}
		i := slices.MaxFunc(free, func(a, b int) int {
			return cmp.Compare((p.hi[a]-p.lo[a])/(hi[a]-lo[a]), (p.hi[b]-p.lo[b])/(hi[b]-lo[b]))
		})
		below, above := slices.Clone(p.hi), slices.Clone(p.lo)
		middle := p.lo[i]/2 + p.hi[i]/2
		below[i], above[i] = middle, middle
		if p.worst <= 4*atOneInput || p.hi[i]-p.lo[i] < 0x1p-30*(hi[i]-lo[i]) {
			break
		}
		first, err1 := boundOn(ctx, g, p.lo, below)
		second, err2 := boundOn(ctx, g, above, p.hi)
		if err1 != nil || err2 != nil {
			break // the pieces so far are still valid
		}
		pieces[slices.IndexFunc(pieces, func(other piece) bool { return other.worst == p.worst })] = first
		pieces = append(pieces, second)
	}
	return pieces, err
}

func boundOn(ctx context.Context, g *graph.Graph, lo, hi []float64) (piece, error) {
	nodes, err := survey(ctx, g, lo, hi)
	if err != nil {
		return piece{}, err
	}
	c := carrier{g, nodes, make([][]float64, len(nodes))}
	for id := range nodes {
		c.carry(graph.ID(id))
	}
	return piece{Errors{c.of(g.Output), nodes[g.Output].Lo, nodes[g.Output].Hi}, lo, hi, slices.Max(c.of(g.Output))}, nil
}

// BoundPastTrees is Bound for the distance from [graph.Graph.RealPastTrees].
func BoundPastTrees(ctx context.Context, g *graph.Graph, box query.Box) (Errors, error) {
	if g.HasForest() && !box.Empty(nil) {
		values := rewrite.Enclose(g.Of(g.Forests()...), box)
		g, box = g.PastTrees(nil), query.Box{Lo: slices.Concat(box.Lo, values.Lo), Hi: slices.Concat(box.Hi, values.Hi)}
	}
	return Bound(ctx, g, box.Region())
}
