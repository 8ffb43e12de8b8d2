package explain

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// rectangles cuts the window at the thresholds of a graph's trees, until each rectangle has one decision or constant outputs.
// It reports false, and does nothing, if the outputs vary between the thresholds, or the rectangles are too many, or ctx ends.
func (p *Plane) rectangles(ctx context.Context, bounder engine.Bounder) bool {
	var rows []query.Linear
	for _, atom := range slices.Concat(p.Decisions...) {
		rows = append(rows, atom.Linear)
	}
	found, relaxer, free := *p, bounder.Relaxer(ctx, p.Graph), p.Window.Free()
	found.Areas = make([]Area, len(p.Decisions))
	undecided := 0.0
	for open := []query.Box{p.Window}; len(open) > 0; {
		box := open[len(open)-1]
		open = open[:len(open)-1]
		polygon, inputs := p.cellOf(box).polygon(), p.inputsOf(p.cellOf(box))
		outputs := replay.Over(p.Graph, inputs.Lo, inputs.Hi)
		if found.Pieces++; ctx.Err() != nil || found.Pieces > mostCells {
			return false
		}
		if k := slices.IndexFunc(p.Decisions, outputs.Meets); k >= 0 {
			area := &found.Areas[k]
			area.Polygons, area.Lower = p.keep(area.Polygons, polygon), area.Lower+p.share(polygon)
			continue
		}
		bounds, err := relaxer.Relax(inputs, free, rows, true)
		if err != nil {
			return false
		}
		scores := relaxer.Blame(&bounds, make([]float64, len(free)), func(int) bool { return true })
		v := -1
		for own, jump := range bounds.Jumps {
			if jump.Found() && (v < 0 || scores[own] > scores[v]) {
				v = own
			}
		}
		if v < 0 {
			if p.share(polygon) > sliver && varies(&bounds) {
				return false
			}
			found.Undecided, undecided = p.keep(found.Undecided, polygon), undecided+p.share(polygon)
			continue
		}
		// What lies between the two sides of a jump is at most a rounding wide, and is too thin to draw.
		i, jump := free[v], bounds.Jumps[v]
		if p.counted[slices.Index(p.Axes[:], i)] {
			jump.Before = math.Floor(jump.Before) + 0.5
			jump.After = jump.Before
		}
		below, between, above := box.Clone(), box.Clone(), box.Clone()
		below.Hi[i], between.Lo[i], between.Hi[i], above.Lo[i] = jump.Before, jump.Before, jump.After, jump.After
		undecided, found.Pieces = undecided+p.share(p.cellOf(between).polygon()), found.Pieces-1
		open = append(open, slices.DeleteFunc([]query.Box{below, above}, func(b query.Box) bool { return b.Lo[i] == b.Hi[i] })...)
	}
	for k := range found.Areas {
		found.Areas[k].Upper = found.Areas[k].Lower + undecided
	}
	found.allowFor(float64(found.Pieces) * round.Unit)
	*p = found
	return true
}

// sliver is a share of the window that is not worth dividing.
const sliver = 1e-9

// varies reports whether a row may depend on the inputs.
func varies(bounds *engine.Relaxation) bool {
	for v := range bounds.Box.Lo {
		if slices.ContainsFunc(bounds.Slopes.Row(v), func(slope float64) bool { return slope != 0 }) {
			return true
		}
	}
	return bounds.Neurons > 0
}

func (p *Plane) cellOf(box query.Box) cell {
	a, b := p.Axes[0], p.Axes[1]
	return cell{{box.Lo[a], box.Lo[b]}, {box.Hi[a], box.Hi[b]}}
}
