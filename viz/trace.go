package viz

import (
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
	"github.com/uintlab/uintlab/uint"
	"github.com/uintlab/uintlab/viz/internal/draw"
)

// mostSeries is how many series the picture of a run has room for.
const mostSeries = 7

// A lane is one number of a run, step by step, on a scale of its own.
type lane struct {
	name    string
	values  []float64
	output  bool
	classes []string // the names of the values, if they are classes
}

func along(points []uint.Point, value func(uint.Point) float64) []float64 {
	return slice.Map(points, value)
}

func outputLanes(m uint.Info, points []uint.Point) (lanes []lane) {
	if names := m.Classes; m.Rule != uint.WithinTolerance && names != nil {
		return []lane{{"decision", along(points, func(p uint.Point) float64 { return float64(slices.Index(names, p.Decision)) }), true, names}}
	}
	for j, o := range m.Outputs[:min(len(m.Outputs), mostSeries/2)] {
		lanes = append(lanes, lane{name: o.Name, values: along(points, func(p uint.Point) float64 { return p.Output[j] }), output: true})
	}
	return lanes
}

// traceFigure stacks lanes for the outputs and the features, with the steps that miss the condition shaded.
func traceFigure(m uint.Info, features []int, t *uint.Trace) *draw.Figure {
	lanes := outputLanes(m, t.Points)
	for _, i := range features[:min(len(features), mostSeries-len(lanes))] {
		lanes = append(lanes, lane{name: m.Features[i].Name, classes: m.Features[i].Categories, values: along(t.Points, func(p uint.Point) float64 { return p.Input[i] })})
	}
	names, steps := make([]string, len(lanes)), len(t.Meets)
	for i, l := range lanes {
		names[i] = l.name
	}
	f := draw.RowFigure(names, 40, "step")
	f.Width += min(60+12*vg.Length(steps), 220)
	f.X.Min, f.X.Max = 0.5, float64(steps)+0.5
	var ticks plot.ConstantTicks
	for step := 1; step <= steps; step += (steps + 15) / 16 {
		ticks = append(ticks, plot.Tick{Value: float64(step), Label: strconv.Itoa(step)})
	}
	f.X.Tick.Marker = ticks
	missed := draw.Mark{Style: draw.Fill(draw.Translucent(draw.Vermilion, 0.16))}
	for i, met := range t.Meets {
		if !met {
			missed.Runs = append(missed.Runs, draw.Rectangle(float64(i)+0.5, f.Y.Min, float64(i)+1.5, f.Y.Max))
		}
	}
	f.Add(missed)
	f.Explain("output", laneStyle(true))
	f.Explain("input", laneStyle(false))
	f.Explain("condition not met", missed.Style)
	for row, l := range lanes {
		l.addTo(f, row)
	}
	return f
}

func laneStyle(output bool) draw.Style {
	if output {
		return draw.Style{Colour: draw.Blue, Width: 1.6, Shape: draw.Disc, Radius: 2.6}
	}
	return draw.Style{Colour: draw.Grey, Width: 1, Shape: draw.Square, Radius: 1.8}
}

// addTo draws the lane between its least and greatest value, which it names on the right.
func (l lane) addTo(f *draw.Figure, row int) {
	const half = 0.3
	var e draw.Extent
	e.See(l.values...)
	height := func(v float64) float64 {
		if e.Lo == e.Hi {
			return -float64(row)
		}
		return -float64(row) + half*(2*(v-e.Lo)/(e.Hi-e.Lo)-1)
	}
	s := Series{}
	for i, v := range l.values {
		s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, height(v))
	}
	low, high := e.Ends()
	if e.Lo >= 0 && e.Hi < float64(len(l.classes)) {
		low, high = words.Clip(l.classes[int(e.Lo)], 24), words.Clip(l.classes[int(e.Hi)], 24)
	}
	for i, v := range slices.Compact([]float64{e.Lo, e.Hi}) {
		f.Mark(draw.Stroke(draw.Translucent(draw.Grey, 0.3), 0.5), draw.XY{f.X.Min, height(v)}, draw.XY{f.X.Max, height(v)})
		f.Label(draw.XY{f.X.Max, height(v)}, draw.Right, []string{low, high}[i])
	}
	f.Add(draw.Mark{Style: laneStyle(l.output), Runs: s.runs()})
}
