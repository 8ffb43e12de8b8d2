package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Widening grows the pinned inputs of an anchor into a box that keeps the decision.
//
// All sides first grow together, so that no input takes the whole margin. Then
// each is pushed out alone. Every step proves the slab that it adds, so the box is
// proved as a whole; and since it only grows, an input that blocks a side stays a blocker.
type Widening struct {
	Decision
	Pinned    []int     // with these inputs fixed and the others free, the decision is proved
	Free      query.Box // the inputs' ranges; it holds X
	Precision float64   // as a share of an input's range
	Progress  func(done, sides int)

	Box      query.Box
	Blockers [][2][]float64 // for each pinned input, the counterexamples just below and above; or nil
	Reason   engine.Reason
}

const (
	growingWork = 5 * resource.Second // for all sides together
	firstPush   = resource.Second / 2 // for one side; each round allows four times as much
)

// A side is one end of one pinned input.
type side struct{ pin, end int }

// Solve fills in Box, Blockers and Reason.
func (w *Widening) Solve(ctx context.Context, e engine.Engine) error {
	w.Blockers = make([][2][]float64, len(w.Pinned))
	if err := w.growTogether(ctx, e); err != nil {
		return err
	}
	var open []side
	for pin := range w.Pinned {
		open = append(open, side{pin, 0}, side{pin, 1})
	}
	for limit := firstPush; len(open) > 0 && ctx.Err() == nil; limit *= 4 {
		if len(open) == 1 {
			limit = resource.Endless
		}
		var err error
		if open, err = w.pushEach(ctx, e, open, limit); err != nil {
			return err
		}
	}
	if len(open) > 0 {
		w.Reason = engine.Stopped
	}
	return nil
}

// pushEach spends up to a limit on each side, and returns those that were cut short.
func (w *Widening) pushEach(ctx context.Context, e engine.Engine, sides []side, limit resource.Work) (open []side, err error) {
	for k, s := range sides {
		if ctx.Err() != nil {
			return append(open, sides[k:]...), nil
		}
		all := 2 * len(w.Pinned)
		w.Progress(all-len(sides)+k-len(open), all)
		limited, cancel := resource.LimitWork(ctx, limit)
		reason, err := w.push(limited, e, s)
		if reason != engine.Settled && limited.Err() != nil {
			open = append(open, s)
		} else {
			w.Reason = cmp.Or(w.Reason, reason)
		}
		cancel()
		if err != nil {
			return nil, err
		}
	}
	return open, nil
}

func (w *Widening) growTogether(ctx context.Context, e engine.Engine) error {
	scale := make([]float64, len(w.X))
	for _, i := range w.Pinned {
		scale[i] = w.Free.Hi[i] - w.Free.Lo[i]
	}
	n := Nearest{Graph: w.Graph, Target: w.Query(w.Free), Centre: w.X, Scale: scale, Limit: 2, Gap: w.Precision / 2}
	ctx, cancel := resource.LimitWork(ctx, growingWork)
	defer cancel()
	if err := n.Solve(ctx, e); err != nil {
		return err
	}
	w.Box = w.Free.Clone()
	for _, i := range w.Pinned {
		// Only inputs nearer than the lower bound are safe, so round inwards.
		reach := max(0, min(n.Lower, 2)-w.Precision/2) * scale[i] * (1 - 4*round.Unit)
		w.Box.Lo[i], w.Box.Hi[i] = max(w.Free.Lo[i], round.AddUp(w.X[i], -reach)), min(w.Free.Hi[i], round.AddDown(w.X[i], reach))
	}
	return nil
}

// push moves one side out to just short of the nearest counterexample. Stopping
// short leaves the later proofs a margin.
func (w *Widening) push(ctx context.Context, e engine.Engine, s side) (engine.Reason, error) {
	i, slab := w.Pinned[s.pin], w.Box.Clone()
	sign, end, limit := -1.0, &w.Box.Lo[i], w.Free.Lo[i]
	if s.end == 1 {
		sign, end, limit = 1, &w.Box.Hi[i], w.Free.Hi[i]
	}
	if *end == limit {
		return engine.Settled, nil
	}
	slab.Lo[i], slab.Hi[i] = min(*end, limit), max(*end, limit)
	width := w.Free.Hi[i] - w.Free.Lo[i]
	goal := engine.Goal{Gap: w.Precision / 2 * min(1, width)}
	found, err := Extent{w.Graph, w.Query(slab), query.Scaled(i, sign, -sign**end), goal}.Least(ctx, e)
	if err != nil {
		return found.Reason, err
	}
	if step := math.Nextafter(found.Lower-w.Precision/2*width, 0); step > 0 {
		*end = sign * min(sign*limit, round.AddDown(sign**end, step))
	}
	if w.Legal != nil && w.Legal[i] != nil {
		at, exact := slices.BinarySearch(w.Legal[i], *end)
		if !exact {
			*end = w.Legal[i][at-s.end]
		}
	} else if slices.Contains(w.Graph.Integers(), int32(i)) {
		*end = sign * math.Floor(sign**end)
	}
	if found.Reason == engine.Settled {
		w.Blockers[s.pin][s.end] = found.Witness
	}
	return found.Reason, nil
}
