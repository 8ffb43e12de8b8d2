package viz

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

const mostLanes = 15

// lanesOf returns the whole group of each chosen feature, oldest first. It
// returns nil unless they are few, and one of them has a history.
func lanesOf(m uint.Info, chosen []int) [][]int {
	var lanes [][]int
	place := map[string]int{}
	for _, i := range slices.Sorted(slices.Values(chosen)) {
		if name := laneName(m.Features[i]); place[name] == 0 {
			lanes = append(lanes, nil)
			place[name] = len(lanes)
		}
	}
	for i, f := range m.Features {
		if at := place[laneName(f)]; at > 0 {
			lanes[at-1] = append(lanes[at-1], i)
		}
	}
	hasHistory := false
	for _, lane := range lanes {
		slices.SortStableFunc(lane, func(a, b int) int { return m.Features[a].Step - m.Features[b].Step })
		hasHistory = hasHistory || m.Features[lane[0]].Step != m.Features[lane[len(lane)-1]].Step
	}
	if len(lanes) > mostLanes || !hasHistory {
		return nil
	}
	return lanes
}

func laneName(f uint.Feature) string { return cmp.Or(f.Group, f.Name) }

// historyFigure draws each group through time in a lane with a scale of its own,
// which shows a whole input where a row for each feature would not fit.
func historyFigure(m uint.Info, lanes [][]int, given, witness *uint.Point, region []uint.Interval, key trackKey) *draw.Figure {
	var names []string
	steps := 0
	for _, lane := range lanes {
		names, steps = append(names, words.WithUnit(laneName(m.Features[lane[0]]), m.Features[lane[0]].Unit)), max(steps, len(lane))
	}
	f := draw.RowFigure(names, min(max(200/vg.Length(len(lanes)), 30), 70), "step of the history (0 is the newest)")
	f.Width += 40
	f.X.Min, f.X.Max, f.X.Width = 0.5-float64(steps), 0.5, 0
	var ticks plot.ConstantTicks
	for back := 0; back < steps; back += 1 + steps/13 {
		ticks = append(ticks, plot.Tick{Value: float64(-back), Label: fmt.Sprint(-back)})
	}
	f.X.Tick.Marker = ticks
	allowedStyle := draw.Fill(draw.Translucent(draw.Grey, 0.16))
	for row, lane := range lanes {
		drawLane(f, row, onRegion(newTracks(m, lane, given, witness), region), allowedStyle)
	}
	f.Explain(map[bool]string{true: "allowed", false: "range"}[region != nil], allowedStyle)
	f.ExplainIf(given != nil, key.given, givenStyle)
	f.Explain(key.found, foundStyle)
	return f
}

func drawLane(f *draw.Figure, row int, tracks []track, allowedStyle draw.Style) {
	e, scale := draw.Extent{}, tracks[0].scale
	for _, t := range tracks {
		e.See(t.extent().Lo, t.extent().Hi)
		scale = uint.Interval{Min: min(scale.Min, t.scale.Min), Max: max(scale.Max, t.scale.Max)}
	}
	y := func(v float64) float64 { return -float64(row) + 0.68*(e.Place(v)-0.5) }
	allowed := draw.Mark{Style: allowedStyle}
	var given, found []draw.XY
	for k, t := range tracks {
		x := float64(k + 1 - len(tracks))
		allowed.Runs = append(allowed.Runs, draw.Rectangle(x-0.5, y(t.scale.Min), x+0.5, y(t.scale.Max)))
		found = append(found, draw.XY{x, y(t.found)})
		if decimal.Finite(t.given) {
			given = append(given, draw.XY{x, y(t.given)})
		}
	}
	f.Add(allowed)
	f.Mark(draw.Style{Colour: draw.Grey, Width: 0.7, Shape: draw.Ring, Radius: 2.4}, given...)
	f.Mark(draw.Style{Colour: draw.Vermilion, Width: 1.3, Shape: draw.Diamond, Radius: 2.6}, found...)
	low, high := scaleEnds(e, scale)
	f.Label(draw.XY{0.5, y(e.Lo)}, draw.Right, low)
	if e.Lo < e.Hi {
		f.Label(draw.XY{0.5, y(e.Hi)}, draw.Right, high)
	}
}
