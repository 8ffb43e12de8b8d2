package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
)

const defaultSharePrecision = 0.01

// Boundary divides the rectangle of two features among the model's decisions,
// with all other features as in x. The rectangle is their ranges, unless
// [Window] says otherwise.
//
// A piecewise-linear network gets exact polygons. Any other gets rectangles in
// which a decision is proved, and an undecided rest.
func Boundary(m *Model, x []float64, a, b string, options ...Option) (*BoundaryResult, error) {
	return perform("Boundary", m, options, []optionKind{optWindow, optDecision}, func(c *call) (*BoundaryResult, error) {
		d, err := c.decisionAt(x)
		if err != nil {
			return nil, err
		}
		plane := &explain.Plane{Graph: d.Graph}
		if plane.Axes, plane.Window, err = c.window(x, a, b); err != nil {
			return nil, err
		}
		r := &BoundaryResult{Reference: d.reference, Features: plane.Axes}
		if r.Areas, plane.Decisions, err = c.decisions(d); err != nil {
			return nil, err
		}
		if err := c.divide(plane); err != nil {
			return nil, err
		}
		r.take(plane)
		if r.Pieces > 0 && r.Share.Upper-r.Share.Lower > c.number(optPrecision, defaultSharePrecision)+defaultPrecision {
			plane.Reason = solve.Tie
		}
		r.Run, r.Reason = c.run(), c.reason(plane.Reason)
		return r, nil
	})
}

func (c *call) divide(plane *explain.Plane) error {
	if exact, err := plane.Sweep(c.ctx, c.using().enumerator()); exact || err != nil {
		return err
	}
	return plane.Subdivide(c.ctx, c.engines, c.number(optPrecision, defaultSharePrecision), func(undecided float64) {
		c.report(1-undecided, "%s undecided", percent(undecided))
	})
}

func (r *BoundaryResult) take(plane *explain.Plane) {
	r.Pieces, r.Undecided = plane.Pieces, polygons(plane.Undecided)
	for axis, i := range plane.Axes {
		r.Window[axis] = Interval{plane.Window.Lo[i], plane.Window.Hi[i]}
	}
	for k, found := range plane.Areas {
		area := &r.Areas[k]
		if area.Polygons, area.Share = polygons(found.Polygons), (Bracket{found.Lower, found.Upper}); area.Same {
			r.Share = area.Share
		}
	}
}

func polygons(found []explain.Polygon) []Polygon {
	var all []Polygon
	for _, p := range found {
		all = append(all, p)
	}
	return all
}

// window returns the two features, and the box in which only they move.
func (c *call) window(x []float64, a, b string) (axes [2]int, box explain.Box, err error) {
	m := c.model
	for axis, name := range []string{a, b} {
		if axes[axis], err = m.single(name); err != nil {
			return axes, box, err
		}
	}
	if axes[0] == axes[1] {
		return axes, box, errors.New("a boundary needs two different features")
	}
	if err := m.checkMeasurable(axes[:]); err != nil {
		return axes, box, err
	}
	box = freed(x, axes[:], m.ranges(nil))
	if err := c.applyWindows(axes, box); err != nil {
		return axes, box, err
	}
	for _, i := range axes {
		switch f := m.Features[i]; {
		case notFinite(box.Hi[i] - box.Lo[i]):
			return axes, box, m.noRange(i)
		case box.Lo[i] >= box.Hi[i]:
			return axes, box, fmt.Errorf("the window %s of %s has no width", Interval{box.Lo[i], box.Hi[i]}, f.Name)
		case c.has(optDiscrete) && len(f.Values) > 0:
			return axes, box, fmt.Errorf("the legal values of %s have no area: leave out the option Discrete", f.Name)
		}
	}
	return axes, box, nil
}

func (c *call) applyWindows(axes [2]int, box explain.Box) error {
	for _, o := range c.options {
		if o.kind != optWindow {
			continue
		}
		i, err := c.model.single(o.names[0])
		if err != nil {
			return err
		}
		if !slices.Contains(axes[:], i) {
			return fmt.Errorf("the option Window names %s, which is not one of the boundary's two features", o.names[0])
		}
		box.Lo[i], box.Hi[i] = o.numbers[0], o.numbers[1]
	}
	return nil
}

// single returns the position of the one feature that name stands for.
func (info Info) single(name string) (int, error) {
	features, err := info.Select(name)
	if err != nil {
		return 0, err
	}
	if len(features) > 1 {
		return 0, fmt.Errorf("%s is %d features, and one is needed, such as %s",
			name, len(features), info.Features[features[len(features)-1]].Name)
	}
	return features[0], nil
}

// decisions lists every decision of the model, each with its condition.
func (c *call) decisions(d *decision) (areas []Area, conditions []query.Case, err error) {
	m, y := c.model, c.model.standing(&d.reference)
	if o, ok := c.option(optDecision); ok {
		if y, err = m.outputsFor(o.numbers[0]); err != nil {
			return nil, nil, err
		}
	}
	if m.Rule != WithinTolerance {
		for class, o := range m.Outputs {
			areas, conditions = append(areas, Area{Decision: o.Name, Same: class == m.class(y)}), append(conditions, m.wins(class))
		}
		return areas, conditions, nil
	}
	band, err := c.sameAs(y)
	if err != nil {
		return nil, nil, err
	}
	areas = []Area{{Decision: m.pointOf(nil, y).Decision + " ± " + stated(c.tolerance()), Same: true}}
	conditions = []query.Case{band}
	// An input belongs to the first limit of the band that it breaks.
	for k, outside := range explain.Outside(band) {
		label := fmt.Sprintf("%s < %s", m.Outputs[k/2].Name, number(y[k/2]-c.tolerance()))
		if k%2 == 1 {
			label = fmt.Sprintf("%s > %s", m.Outputs[k/2].Name, number(y[k/2]+c.tolerance()))
		}
		areas, conditions = append(areas, Area{Decision: label}), append(conditions, append(outside, band[:k]...))
	}
	return areas, conditions, nil
}
