package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/plan/volume"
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
	// Others counts the further features that vary. [Probability] draws a slice
	// through their middle, and each unit of [CountUnits] spans them whole.
	Others int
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
