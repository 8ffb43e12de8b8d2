package domain

import (
	"context"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Region is the inputs that a condition covers, with the sources of its bounds.
type Region struct {
	*query.Query
	Sources
}

// Region returns the inputs that meet f. Limits cut the bounds that f states. A bound that it
// leaves open comes from its linear constraints, or else from the input's range.
func (d *Domain) Region(ctx context.Context, f *logic.Formula, x []float64) (Region, error) {
	q, err := logic.ExpandLazily(ctx, f, d.Graph.Inputs(), d.Graph.Outputs())
	if err != nil {
		return Region{}, err
	}
	r := Region{Sources: d.Sources()}
	r.cut(q, d.stated(x))
	q = logic.Enclosed(ctx, q)
	if err := r.fill(q, d.StandIns(x)); err != nil {
		return r, err
	}
	r.cut(q, d.Limits(x))
	if r.Query, err = d.WithValues(ctx, q, x); err != nil {
		return r, err
	}
	r.Also = append(r.Also, d.OneHotChoices(x)...)
	for _, box := range r.Regions {
		for i := range box.Lo {
			if notFinite(box.Hi[i]-box.Lo[i]) && !box.Empty() {
				return r, d.noRange(i)
			}
		}
	}
	return r, nil
}

// Meeting returns the query that is met by the inputs of r that meet f.
func (r Region) Meeting(ctx context.Context, f *logic.Formula, x []float64) (*query.Query, error) {
	q, err := logic.ExpandLazily(ctx, logic.And(logic.Of(r.Query), f), r.Inputs, r.Outputs)
	if err != nil {
		return nil, err
	}
	return r.domain.WithValues(ctx, q, x)
}

// Limited returns a ready-made query within the limits, and within the bounds that its constraints
// imply. No range stands in for an open end. If q is about several runs, their inputs lie end to end.
func (d *Domain) Limited(ctx context.Context, q *query.Query) (Region, error) {
	sources, own := d.Sources(), *q
	sources.cut(&own, d.stated(nil))
	q = logic.Enclosed(ctx, &own)
	sources.cut(q, d.Limits(nil))
	q, err := d.WithValues(ctx, q, nil)
	for first := 0; err == nil && first < q.Inputs; first += len(d.Names) {
		for _, set := range d.OneHot {
			q.Also = append(slices.Clip(q.Also), d.Categories(set, nil, q.Inputs, func(i int) int { return first + i }))
		}
	}
	return Region{q, sources}, err
}

// Near returns the box in which the given inputs move from x by up to epsilon of their ranges, and stay in room.
func (d *Domain) Near(x []float64, epsilon float64, inputs []int, room query.Box) (query.Box, Sources, error) {
	sources := d.Sources()
	if notFinite(epsilon) || epsilon < 0 {
		return query.Box{}, sources, fmt.Errorf("epsilon is %v, and must be a finite number, zero or more", epsilon)
	}
	widths, err := d.Widths(inputs)
	if err != nil {
		return query.Box{}, sources, err
	}
	ball := query.Ball(x, widths, epsilon)
	for _, i := range d.Nominal {
		if ball.Lo[i], ball.Hi[i] = x[i], x[i]; epsilon >= 1 && widths[i] > 0 {
			ball.Lo[i], ball.Hi[i] = room.Lo[i], room.Hi[i]
		}
	}
	if slices.ContainsFunc(ball.Lo, notFinite) || slices.ContainsFunc(ball.Hi, notFinite) {
		return ball, sources, fmt.Errorf("epsilon %v is too large for float64", epsilon)
	}
	for _, i := range inputs {
		if widths[i] == 0 && d.FromData(i) {
			sources.observed.Lo[i], sources.observed.Hi[i] = x[i], x[i]
		}
	}
	return sources.Cut(ball, room), sources, nil
}

// Anywhere returns the box in which the given inputs are anywhere in their ranges, and the others are as in x.
func (d *Domain) Anywhere(x []float64, inputs []int) (query.Box, Sources, error) {
	sources, ranges := d.Sources(), d.StandIns(nil).Meet(d.Limits(nil))
	for _, i := range inputs {
		if notFinite(ranges.Hi[i] - ranges.Lo[i]) {
			return ranges, sources, d.noRange(i)
		}
		sources.NoteRange(i, ranges)
	}
	return ranges.Around(x, inputs), sources, nil
}
