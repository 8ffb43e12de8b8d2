package viz

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/uint"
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
func historyFigure(m uint.Info, lanes [][]int, given, witness *uint.Point, region []uint.Interval, key trackKey) *Figure {
	var names []string
	steps := 0
	for _, lane := range lanes {
		names, steps = append(names, withUnit(laneName(m.Features[lane[0]]), m.Features[lane[0]].Unit)), max(steps, len(lane))
	}
	f := rowFigure(names, min(max(200/vg.Length(len(lanes)), 30), 70), "step of the history (0 is the newest)")
	f.Width += 40
	f.X.Min, f.X.Max, f.X.Width = 0.5-float64(steps), 0.5, 0
	var ticks plot.ConstantTicks
	for back := 0; back < steps; back += 1 + steps/13 {
		ticks = append(ticks, plot.Tick{Value: float64(-back), Label: fmt.Sprint(-back)})
	}
	f.X.Tick.Marker = ticks
	allowedStyle := fill(translucent(grey, 0.16))
	for row, lane := range lanes {
		tracks := make([]track, len(lane))
		for k, i := range lane {
			if tracks[k] = newTrack(m, i, given, witness); region != nil {
				tracks[k].scale = region[i]
			}
		}
		drawLane(f, row, tracks, allowedStyle)
	}
	f.explain(map[bool]string{true: "allowed", false: "range"}[region != nil], allowedStyle)
	f.explainIf(given != nil, key.given, givenStyle)
	f.explain(key.found, foundStyle)
	return f
}

func drawLane(f *Figure, row int, tracks []track, allowedStyle style) {
	var e extent
	for _, t := range tracks {
		e.see(t.extent().lo, t.extent().hi)
	}
	y := func(v float64) float64 { return -float64(row) + 0.68*(e.place(v)-0.5) }
	allowed := mark{style: allowedStyle}
	var given, found []xy
	for k, t := range tracks {
		x := float64(k + 1 - len(tracks))
		allowed.runs = append(allowed.runs, rectangle(x-0.5, y(t.scale.Min), x+0.5, y(t.scale.Max)))
		if found = append(found, xy{x, y(t.found)}); finite(t.given) {
			given = append(given, xy{x, y(t.given)})
		}
	}
	f.Add(allowed)
	f.mark(style{colour: grey, width: 0.7, shape: ring, radius: 2.4}, given...)
	f.mark(style{colour: vermilion, width: 1.3, shape: diamond, radius: 2.6}, found...)
	low, high := apart(e.lo, e.hi)
	if f.label(xy{0.5, y(e.lo)}, right, low); e.lo < e.hi {
		f.label(xy{0.5, y(e.hi)}, right, high)
	}
}
