package explain

import (
	"context"
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Sweep cuts each linear piece of the network along the borders between decisions, or for trees the window at their thresholds.
// It reports false, and does nothing, if the network is not piecewise linear, its pieces do not fit in memory, or ctx ends.
func (p *Plane) Sweep(ctx context.Context, bounder engine.Bounder) (bool, error) {
	if p.Graph.HasForest() {
		return p.rectangles(ctx, bounder), nil
	}
	pieces, errs, err := bounder.Pieces(ctx, p.Graph.Real(), p.Window)
	if errors.Is(err, engine.ErrNotLinear) || errors.Is(err, resource.ErrOutOfMemory) || err != nil && ctx.Err() != nil {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if p.Graph.Rounded() {
		runtime, err := rounding.Bound(ctx, p.Graph, query.Region{Lo: p.Window.Lo, Hi: p.Window.Hi, Cases: p.Decisions})
		if err != nil {
			return false, nil
		}
		for j, most := range runtime.Most {
			errs[j] = round.AddUp(errs[j], most)
		}
	}
	p.Areas, p.Pieces = make([]Area, len(p.Decisions)), len(pieces)
	cuts := 0
	for _, piece := range pieces {
		if ctx.Err() != nil {
			p.Pieces = 0
			return false, nil
		}
		cuts += len(piece.Polygon) + 2*len(errs) + len(p.Given)
		for k, decision := range p.Decisions {
			area := &p.Areas[k]
			area.Polygons = p.keep(area.Polygons, p.part(piece, decision, errs, computed))
			area.Lower += p.share(p.part(piece, decision, errs, inner))
			area.Upper += p.share(p.part(piece, decision, errs, outer))
		}
	}
	p.allowFor(float64(cuts) * p.cutError())
	return true, nil
}

// cutError bounds the share of the window that one cut can misplace: it rounds two corners, each by a few units of its coordinates.
func (p *Plane) cutError() float64 {
	offset := 1.0
	for _, i := range p.Axes {
		offset += max(-p.Window.Lo[i], p.Window.Hi[i]) / (p.Window.Hi[i] - p.Window.Lo[i])
	}
	return 16 * round.Unit * offset
}

// A border is only known to within the errors, so it is moved by them in one of these directions.
const (
	inner    = 1  // leaves the part in which a decision is certainly made
	computed = 0  // leaves the part that is drawn
	outer    = -1 // leaves the part in which it may be made
)

// part returns the part of a piece in which a decision is made.
func (p *Plane) part(piece engine.Piece, decision query.Case, errs []float64, direction float64) Polygon {
	u, v := min(p.Axes[0], p.Axes[1]), max(p.Axes[0], p.Axes[1])
	farthest := [3]float64{max(-p.Window.Lo[u], p.Window.Hi[u]), max(-p.Window.Lo[v], p.Window.Hi[v]), 1}
	polygon := piece.Polygon
	for _, atom := range decision {
		border, magnitude, room := [3]float64{2: atom.Const}, math.Abs(atom.Const), atom.Slack
		for _, t := range atom.Terms {
			room += math.Abs(t.Coef) * errs[t.Var-p.Graph.Inputs()]
			for k, coef := range piece.Outputs[t.Var-p.Graph.Inputs()] {
				border[k] += t.Coef * coef
				magnitude += math.Abs(t.Coef*coef) * farthest[k]
			}
		}
		room += round.Gamma(4*len(decision)) * (magnitude + room)
		border[2] += direction * room
		if atom.Strict && border == [3]float64{} {
			return nil
		}
		polygon = engine.Clip(polygon, border)
	}
	ordered := make(Polygon, len(polygon))
	for i, corner := range polygon {
		ordered[i] = corner
		if u != p.Axes[0] {
			ordered[i] = [2]float64{corner[1], corner[0]}
		}
	}
	return ordered
}
