package explain

import (
	"context"
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/sweep"
)

// pieceError is the error allowed for in a piece's outputs, as a share of their
// size. It is an allowance, half a million rounding errors, and not a derived bound.
const pieceError = 0x1p-34

// Enumerator lists the linear pieces of a network over two free inputs, as sweep.Plane does.
type Enumerator func(ctx context.Context, g *graph.Graph, lo, hi []float64) ([]sweep.Piece, error)

// Sweep cuts each linear piece of the network along the borders between decisions.
// It reports false, and does nothing, if the network is not piecewise linear or ctx ends.
func (p *Plane) Sweep(ctx context.Context, enumerate Enumerator) (bool, error) {
	pieces, err := enumerate(ctx, p.Graph, p.Window.Lo, p.Window.Hi)
	if errors.Is(err, sweep.ErrNotLinear) || err != nil && ctx.Err() != nil {
		return false, nil
	} else if err != nil {
		return false, err
	}
	p.Areas, p.Pieces = make([]Area, len(p.Decisions)), len(pieces)
	for _, piece := range pieces {
		for k, decision := range p.Decisions {
			area := &p.Areas[k]
			if part := p.part(piece, decision, 0); p.share(part) > 0 {
				area.Polygons = append(area.Polygons, part)
			}
			area.Lower += p.share(p.part(piece, decision, pieceError))
			area.Upper += p.share(p.part(piece, decision, -pieceError))
		}
	}
	p.allowForSums()
	return true, nil
}

// part returns where in a piece a decision is made, with the given share of the outputs' size to spare.
func (p *Plane) part(piece sweep.Piece, decision query.Case, spare float64) Polygon {
	u, v := min(p.Axes[0], p.Axes[1]), max(p.Axes[0], p.Axes[1])
	farthest := [3]float64{max(-p.Window.Lo[u], p.Window.Hi[u]), max(-p.Window.Lo[v], p.Window.Hi[v]), 1}
	polygon := piece.Polygon
	for _, atom := range decision {
		border, magnitude := [3]float64{2: atom.Const}, math.Abs(atom.Const)
		for _, t := range atom.Terms {
			for k, coef := range piece.Outputs[t.Var-p.Graph.Inputs()] {
				border[k] += t.Coef * coef
				magnitude += math.Abs(t.Coef*coef) * farthest[k]
			}
		}
		if border[2] += spare * magnitude; atom.Strict && border == [3]float64{} {
			return nil
		}
		polygon = sweep.Clip(polygon, border)
	}
	ordered := make(Polygon, len(polygon))
	for i, corner := range polygon {
		if ordered[i] = corner; u != p.Axes[0] {
			ordered[i] = [2]float64{corner[1], corner[0]}
		}
	}
	return ordered
}
