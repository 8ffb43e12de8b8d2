package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const defaultSharePrecision = 0.01

// Boundary divides the rectangle of two features among the model's decisions,
// with all other features as in x. The rectangle is their ranges, unless
// [Window] says otherwise.
//
// A piecewise-linear network gets exact polygons, and trees exact rectangles. Any other gets rectangles in
// which a decision is proved, and an undecided rest. A discrete feature gets a strip for each value.
// With [Given], which must be one conjunction, the shares are of the part that meets it.
func Boundary(m *Model, x []float64, a, b string, options ...Option) (*BoundaryResult, error) {
	return perform("Boundary", m, options, []optionKind{optWindow, optDecision, optGiven}, func(c *call) (*BoundaryResult, error) {
		d, err := c.decisionAt(x)
		if err != nil {
			return nil, err
		}
		var plane explain.Plane
		given, err := boundaryWindow(c, &plane, x, a, b)
		if err != nil {
			return nil, err
		}
		r := &BoundaryResult{Reference: d.reference, Features: plane.Axes}
		if r.Areas, plane.Decisions, err = boundaryAreas(c, d); err != nil {
			return nil, err
		}
		plane.Graph = rewrite.DropUnused(c.graph, explain.Decision{Graph: c.graph, Changed: plane.Decisions}.Query(plane.Window))
		if plane.Graph.HasForest() {
			r.Piece = "rectangle"
		}
		tiles, window, err := plane.Tiles(&c.domain, given)
		if err != nil {
			return nil, err
		}
		reason, err := divideTiles(c, tiles)
		if err != nil {
			return nil, err
		}
		r.Window = [2]Interval{{window[0][0], window[0][1]}, {window[1][0], window[1][1]}}
		r.take(tiles)
		if r.Share.Upper-r.Share.Lower > c.number(optPrecision, defaultSharePrecision)+defaultPrecision {
			reason = cmp.Or(reason, c.tie())
		}
		r.Run, r.Reason = c.run(), c.reason(reason)
		return r, nil
	})
}

func divideTiles(c *call, tiles []*explain.Plane) (reason engine.Reason, err error) {
	for k, tile := range tiles {
		exact, err := tile.Sweep(c.ctx, c.engines.Bounder)
		if !exact && err == nil {
			err = tile.Subdivide(c.ctx, c.engines, c.number(optPrecision, defaultSharePrecision)*tile.Allowed(), func(undecided float64) {
				c.progress.Set((float64(k+1)-undecided)/float64(len(tiles)), "%s undecided", percent(undecided))
			})
		}
		if err != nil {
			return reason, err
		}
		reason = cmp.Or(reason, tile.Reason)
	}
	return reason, nil
}

// take joins the tiles, which count alike.
func (r *BoundaryResult) take(tiles []*explain.Plane) {
	allowed := 0.0
	for _, tile := range tiles {
		allowed += tile.Allowed()
		r.Pieces, r.Undecided = r.Pieces+tile.Pieces, append(r.Undecided, polygons(tile.Undecided)...)
		for k, found := range tile.Areas {
			area := &r.Areas[k]
			area.Polygons, area.Share = append(area.Polygons, polygons(found.Polygons)...), Bracket{Lower: area.Share.Lower + found.Lower, Upper: area.Share.Upper + found.Upper}
		}
	}
	for k := range r.Areas {
		area := &r.Areas[k]
		if area.Share = (Bracket{Lower: min(1, area.Share.Lower/allowed), Upper: min(1, area.Share.Upper/allowed)}); area.Same {
			r.Share = area.Share
		}
	}
	if r.Undecided != nil {
		r.Pieces = 0
	}
}

func polygons(found []explain.Polygon) []Polygon {
	return slice.Map(found, func(p explain.Polygon) Polygon { return p })
}

// boundaryWindow gives a plane its two features, and the box in which only they move. It returns the other conditions on that box.
func boundaryWindow(c *call, plane *explain.Plane, x []float64, a, b string) (given query.Case, err error) {
	m, axes := c.model, &plane.Axes
	for axis, name := range []string{a, b} {
		if axes[axis], err = m.single(name); err != nil {
			return nil, err
		} else if set := m.Features[axes[axis]].OneHot; set != "" && c.discrete() {
			return nil, fmt.Errorf("%s is in the one-hot set %s, so it cannot be an axis", name, set)
		}
	}
	if axes[0] == axes[1] {
		return nil, errors.New("a boundary needs two different features")
	}
	box := query.Unbounded(len(x)).Around(x, axes[:])
	if err := applyWindows(c, *axes, box); err != nil {
		return nil, err
	}
	// The input's own values stand only for the features that stay fixed.
	own := slices.Clone(x)
	for _, i := range axes {
		own[i] = min(max(x[i], m.Features[i].Min), m.Features[i].Max)
	}
	r, err := givenRegion(context.WithoutCancel(c.ctx), c, logic.Box(box.Lo, box.Hi), own)
	if err != nil {
		return nil, err
	}
	parts := slices.DeleteFunc(slices.Clone(r.Regions), func(r query.Region) bool { return r.Empty() })
	if len(parts) > 1 || len(parts) == 1 && len(parts[0].Cases) > 1 || len(r.Also) > len(c.domain.OneHot) {
		return nil, errors.New("the given condition of a boundary must be comparisons joined by &&")
	} else if len(parts) == 1 {
		box, given = parts[0].Box(), parts[0].Cases[0]
	}
	for _, i := range axes {
		if f := m.Features[i]; box.Lo[i] >= box.Hi[i] && f.Min == f.Max {
			return nil, m.noWidth(i)
		} else if box.Lo[i] >= box.Hi[i] {
			return nil, fmt.Errorf("the window %s of %s has no width", Interval{box.Lo[i], box.Hi[i]}, m.Features[i].Name)
		}
	}
	if plane.Window = box; len(parts) == 0 {
		return nil, errors.New("no part of the window is within the limits and meets the given condition")
	}
	return given, nil
}

func applyWindows(c *call, axes [2]int, box query.Box) error {
	for _, o := range c.settings {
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

// boundaryAreas lists every decision of the model, each with its condition.
func boundaryAreas(c *call, d *decision) (areas []Area, conditions []query.Case, err error) {
	m, r := c.model, &c.rule
	if o, ok := c.option(optDecision); ok {
		if d, err = c.rule.decides(o.numbers[0]); err != nil {
			return nil, nil, err
		}
	}
	if !r.banded {
		for class, name := range r.classes {
			areas, conditions = append(areas, Area{Decision: name, Same: class == d.class}), append(conditions, r.wins(class))
		}
		return areas, conditions, nil
	}
	band, y := d.same, d.reference.Output
	areas = []Area{{Decision: d.reference.Decision + " ± " + stated(r.tolerance), Same: true}}
	conditions = []query.Case{band}
	// An input belongs to the first limit of the band that it breaks.
	for k, outside := range query.Outside(band) {
		j := r.watched[k/2]
		label := fmt.Sprintf("%s < %s", m.Outputs[j].Name, number(y[j]-r.tolerance))
		if k%2 == 1 {
			label = fmt.Sprintf("%s > %s", m.Outputs[j].Name, number(y[j]+r.tolerance))
		}
		areas, conditions = append(areas, Area{Decision: label}), append(conditions, append(outside, band[:k]...))
	}
	return areas, conditions, nil
}
