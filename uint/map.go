package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/plan/volume"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Safety is what is proved of one place on a [Map].
type Safety uint8

// The kinds of place.
const (
	Undecided Safety = iota
	Safe             // the property holds there
	Unsafe           // it fails there; for a unit, at every input
	Mixed            // the unit has inputs of both kinds
	Outside          // the property does not speak of it, or it is never drawn
)

// String returns the kind as one word.
func (s Safety) String() string { return nameOf(s, "undecided", "safe", "unsafe", "mixed", "outside") }

// Map is an even grid over one or two features.
type Map struct {
	Features []int
	Window   []Interval // the values that the grid spans, for each of those features
	// Cells[i][j] is step i along the first feature and step j along the second.
	// With one feature, j is 0.
	Cells [][]Safety
	// Others counts the further features that vary. Each unit of [CountUnits] spans them whole.
	// [Probability] draws a slice, in which they are as in the Counterexample, or in their middle if none was found.
	Others         int
	Counterexample *Point
}

// Count returns how many cells of the map are of a kind.
func (m *Map) Count(s Safety) int {
	if m == nil {
		return 0
	}
	n := 0
	for _, column := range m.Cells {
		n += slice.Count(column, func(cell Safety) bool { return cell == s })
	}
	return n
}

// mapAxes returns the features to map, as positions among those that vary.
func mapAxes(c *call, space *volume.Space) ([]int, error) {
	if !c.has(optFeatures) {
		return slice.Span(0, min(2, len(space.Free))), nil
	}
	var axes []int
	for _, name := range c.names(optFeatures) {
		features, err := c.model.Select(name)
		if err != nil {
			return nil, err
		}
		for _, i := range features {
			v, varies := slices.BinarySearch(space.Free, i)
			if !varies {
				return nil, fmt.Errorf("%s cannot be mapped: the property fixes it", c.model.Features[i].Name)
			}
			axes = append(axes, v)
		}
	}
	if len(axes) == 0 || len(axes) > 2 || len(axes) == 2 && axes[0] == axes[1] {
		return nil, errors.New("a map takes one feature, or two that differ")
	}
	return axes, nil
}

// counterexampleFor returns one for a slice to pass through, or nil. That is a row of data if one fails.
func counterexampleFor(c *call, asked *problem, space *volume.Space, failing [][]float64) ([]float64, error) {
	check := func(x []float64) bool { return replay.Until(c.ctx).Any(asked.graph, asked.query, x) != nil }
	if at := slices.IndexFunc(failing, check); at >= 0 {
		return failing[at], nil
	}
	ctx, cancel := engine.Share(c.ctx, 4)
	defer cancel()
	answer, err := engine.Attempt(ctx, c.engines.Engine(1), asked.graph, asked.query, resource.Second/2)
	if answer.Witness == nil {
		return nil, err
	}
	// A search ends in a corner, from which a slice shows little, so the input moves as far towards the middle as it still fails.
	for share := 1.0; share > 0x1p-12; share /= 2 {
		x := slices.Clone(answer.Witness.X)
		for _, i := range space.Free {
			if c.domain.ValuesOf(i) == nil && !c.domain.Whole(i) {
				x[i] += share * (space.Lo[i]/2 + space.Hi[i]/2 - x[i])
			}
		}
		if check(x) {
			return x, nil
		}
	}
	return answer.Witness.X, nil
}

// sliceThrough measures the slice by itself, since the whole may be narrow enough while much of one slice is still undecided.
// It returns nil if the slice has no area.
func sliceThrough(c *call, asked *problem, whole *volume.Space, goal volume.Goal) (*Map, error) {
	const undecided, mostBoxes = 0.002, 4000
	axes := slice.Pick(whole.Free, goal.Axes)
	box, part := whole.Around(goal.Through, axes), *asked
	if part.query = asked.query.Within(box); asked.premise != nil {
		part.premise = asked.premise.Within(box)
	}
	space, err := spaceOf(c, &part)
	if err != nil || len(space.Free) != len(axes) {
		return nil, unlessStopped(err)
	}
	ctx, cancel := engine.Share(c.ctx, 4)
	defer cancel()
	counting := space.Counting()
	goal.Law, goal.Axes = counting.Product(nil), slice.Map(axes, func(i int) int { return slices.Index(space.Free, i) })
	goal.Enough, goal.Progress = func(e volume.Estimate) bool { return e.Safe+e.Unsafe > 1-undecided || e.Parts > mostBoxes }, func(volume.Estimate) {}
	found, err := counting.Measure(ctx, goal)
	if err != nil || found.Empty {
		return nil, nil //nolint:nilerr // boxes with no common volume: the whole has its own picture of the slice
	}
	m := mapOf(space, found.Picture)
	m.Others = len(whole.Free) - len(axes)
	return m, nil
}

func mapOf(space *volume.Space, p *volume.Picture) *Map {
	if p == nil {
		return nil
	}
	m := &Map{Others: len(space.Free) - len(p.Axes)}
	for _, v := range p.Axes {
		i := space.Free[v]
		m.Features, m.Window = append(m.Features, i), append(m.Window, Interval{space.Lo[i], space.Hi[i]})
	}
	safety := [...]Safety{volume.Undecided: Undecided, volume.Safe: Safe, volume.Unsafe: Unsafe, volume.Mixed: Mixed, volume.Outside: Outside}
	for _, kinds := range p.Kinds {
		column := slice.Map(kinds, func(kind volume.Kind) Safety { return safety[kind] })
		m.Cells = append(m.Cells, column)
	}
	return m
}
