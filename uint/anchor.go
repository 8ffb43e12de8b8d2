package uint

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const defaultSpanPrecision = 1e-4

// Anchor finds the fewest features of x that keep its decision on their own,
// wherever in their ranges the others are. With [ByGroup] it counts groups. With
// [Features] it chooses among those sets, and every other feature stays as in x.
//
// At the time limit it returns the smallest anchor that it has proved.
func Anchor(m *Model, x []float64, options ...Option) (*AnchorResult, error) {
	return perform("Anchor", m, options, []optionKind{optFeatures, optByGroup, optGiven}, func(c *call) (*AnchorResult, error) {
		d, sets, err := decisionAndSets(c, x, c.sets)
		if err != nil {
			return nil, err
		}
		free, err := freeBox(c, x, union("", sets).Indices)
		if err != nil {
			return nil, err
		}
		return findAnchor(c.ctx, c, d, sets, free)
	})
}

func findAnchor(ctx context.Context, c *call, d *decision, sets []FeatureSet, free query.Box) (*AnchorResult, error) {
	// A feature with one value in all the data was never tried elsewhere, so it is reported as fixed.
	sets = slices.DeleteFunc(slices.Clone(sets), func(set FeatureSet) bool {
		return !slices.ContainsFunc(set.Indices, func(i int) bool { return free.Lo[i] < free.Hi[i] || !c.model.Features[i].fromData() })
	})
	a := explain.Anchor{Decision: d.Decision, Free: free, Progress: func(lower, upper int) {
		c.progress.Set(-1, "size: %s", Bracket{Lower: float64(lower), Upper: float64(upper)})
	}}
	chosen := make([]bool, len(d.X))
	for _, set := range sets {
		if at := slices.IndexFunc(set.Indices, func(i int) bool { return chosen[i] }); at >= 0 {
			return nil, fmt.Errorf("the feature %s is in two parts of the anchor", c.model.Features[set.Indices[at]].Name)
		}
		for _, i := range set.Indices {
			chosen[i] = true
		}
		a.Parts = append(a.Parts, set.Indices)
	}
	if err := a.Solve(ctx, c.engine()); err != nil {
		return nil, err
	}
	r := &AnchorResult{Reference: d.reference, Reason: c.reason(a.Reason)}
	needed := a.Needed()
	for part, pinned := range a.Pinned {
		if pinned {
			r.Pins = append(r.Pins, Pin{sets[part], c.oneOfMany(needed[part], &r.Reason)})
		}
	}
	r.Fixed = slices.DeleteFunc(slice.Span(0, len(d.X)), func(i int) bool { return chosen[i] })
	r.Run, r.Size = c.run(), Bracket{Lower: float64(a.Lower), Upper: float64(len(r.Pins))}
	return r, nil
}

// AnchorRanges finds an interval around x for each dominant feature, such that
// the decision stays the same in the whole box, wherever in their ranges the other
// features are, and no interval can be widened by more than the [Precision].
//
// The dominant features are those of [Anchor], which gets half the time, by group
// with [ByGroup]. Or [Features] names them; they must be an anchor. If that half
// ends first, the box is still proved, over more features, and the Reason says so.
func AnchorRanges(m *Model, x []float64, options ...Option) (*AnchorRangesResult, error) {
	return perform("AnchorRanges", m, options, []optionKind{optFeatures, optByGroup, optGiven}, func(c *call) (*AnchorRangesResult, error) {
		d, sets, err := decisionAndSets(c, x, c.sets)
		if err != nil {
			return nil, err
		}
		free, err := freeBox(c, x, slice.Span(0, len(x)))
		if err != nil {
			return nil, err
		}
		dominant, reason, err := dominantFeatures(c, d, sets, free)
		if err != nil {
			return nil, err
		}
		w := explain.Widening{
			Decision: d.Decision, Pinned: dominant, Free: free, Precision: c.number(optPrecision, defaultSpanPrecision),
			Progress: func(done, sides int) {
				c.progress.Set(float64(done)/float64(sides), "%d of %d ends found", done, sides)
			},
		}
		if err := w.Solve(c.ctx, c.engine()); err != nil {
			return nil, err
		}
		r := &AnchorRangesResult{Reference: d.reference, Samples: len(m.Samples), Reason: cmp.Or(c.reason(w.Reason), reason)}
		for pin, i := range dominant {
			below, above := c.oneOfMany(w.Blockers[pin][0], &r.Reason), c.oneOfMany(w.Blockers[pin][1], &r.Reason)
			r.Spans = append(r.Spans, Span{i, Interval{w.Box.Lo[i], w.Box.Hi[i]}, below, above})
		}
		r.Covered = slice.Count(m.Samples, w.Box.Contains)
		r.Run = c.run()
		return r, nil
	})
}

// dominantFeatures returns the features of a proved anchor, and why it may not be the one that was asked for.
func dominantFeatures(c *call, d *decision, sets []FeatureSet, free query.Box) ([]int, Reason, error) {
	ctx, cancel := engine.Share(c.ctx, 2)
	defer cancel()
	if len(c.names(optFeatures)) > 0 {
		return proveAnchor(ctx, c, d, c.together(sets), free.Clone())
	}
	r, err := findAnchor(ctx, c, d, sets, free)
	if err != nil {
		return nil, Settled, err
	}
	return union("", slice.Map(r.Pins, func(pin Pin) FeatureSet { return pin.FeatureSet })).Indices, r.Reason, nil
}

// proveAnchor returns the named features, or if that stays open all of them, which need no proof.
func proveAnchor(ctx context.Context, c *call, d *decision, named FeatureSet, box query.Box) ([]int, Reason, error) {
	for _, i := range named.Indices {
		box.Lo[i], box.Hi[i] = d.X[i], d.X[i]
	}
	answer, err := engine.Attempt(ctx, c.engine(), d.Graph, d.Query(box), resource.Endless)
	switch {
	case err != nil:
		return nil, Settled, err
	case answer.Status == engine.Sat:
		return nil, Settled, fmt.Errorf("%s is no anchor: the other features can change the decision to %s",
			named.Name, c.point(answer.Witness.X).Decision)
	case answer.Status == engine.Unknown:
		return slice.Span(0, len(d.X)), c.reason(answer.Reason), nil
	}
	return named.Indices, Settled, nil
}
