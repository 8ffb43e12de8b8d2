package viz

import (
	"fmt"
	"math"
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
const mostSeries = 9

// A lane is one number of a run, step by step, on a scale of its own.
type lane struct {
	name    string
	values  []float64
	kind    laneKind
	classes []string // the names of the values, if they are classes
}

// A laneKind is who gives the values of a lane, as the key says it.
type laneKind string

const (
	outputLane laneKind = "output"
	pickedLane laneKind = "picked by the environment"
	hiddenLane laneKind = "hidden state"
	inputLane  laneKind = "input"
)

func along(points []uint.Point, value func(uint.Point) float64) []float64 {
	return slice.Map(points, value)
}

func outputLanes(m uint.Info, points []uint.Point) (lanes []lane) {
	if names := m.Classes; m.Rule != uint.WithinTolerance && names != nil {
		return []lane{{"decision", along(points, func(p uint.Point) float64 { return float64(slices.Index(names, p.Decision)) }), outputLane, names}}
	}
	for j, o := range m.Outputs[:min(len(m.Outputs), mostSeries/3)] {
		lanes = append(lanes, lane{name: o.Name, values: along(points, func(p uint.Point) float64 { return p.Output[j] }), kind: outputLane})
	}
	return lanes
}

// runLanes has a lane for each variable that only the step has, and for each of the features.
func runLanes(m uint.Info, features []int, t *uint.Trace) (lanes []lane) {
	for _, course := range uint.CoursesOf(m, features, t) {
		l := lane{name: course.Name, values: course.Values, classes: course.Categories, kind: inputLane}
		if course.Picked {
			l.kind = pickedLane
		} else if course.Hidden {
			l.kind = hiddenLane
		}
		lanes = append(lanes, l)
	}
	return lanes
}

// traceFigure stacks lanes for the outputs, the step's variables and the features, with the steps that miss the condition shaded.
func traceFigure(m uint.Info, features []int, t *uint.Trace) *draw.Figure {
	lanes, axis := append(outputLanes(m, t.Points), runLanes(m, features, t)...), "step"
	if len(lanes) > mostSeries {
		lanes, axis = lanes[:mostSeries], fmt.Sprintf("step (the table has %d more series)", len(lanes)-mostSeries)
	}
	names, steps := make([]string, len(lanes)), len(t.Meets)
	for i, l := range lanes {
		names[i] = l.name
	}
	f := draw.RowFigure(names, 40, axis)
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
	for _, kind := range []laneKind{outputLane, pickedLane, hiddenLane, inputLane} {
		f.ExplainIf(slices.ContainsFunc(lanes, func(l lane) bool { return l.kind == kind }), string(kind), kind.style())
	}
	f.Explain("condition not met", missed.Style)
	for row, l := range lanes {
		l.addTo(f, row)
	}
	return f
}

func (k laneKind) style() draw.Style {
	return map[laneKind]draw.Style{
		outputLane: {Colour: draw.Blue, Width: 1.6, Shape: draw.Disc, Radius: 2.6},
		pickedLane: {Colour: draw.Purple, Width: 1.2, Shape: draw.Diamond, Radius: 2.8},
		hiddenLane: {Colour: draw.Green, Width: 1.2, Shape: draw.Ring, Radius: 2.4},
		inputLane:  {Colour: draw.Grey, Width: 1, Shape: draw.Square, Radius: 1.8},
	}[k]
}

// addTo draws the lane between its least and greatest value, which it names on the right.
func (l lane) addTo(f *draw.Figure, row int) {
	const half = 0.3
	var e draw.Extent
	e.See(l.values...)
	height := func(v float64) float64 {
		if e.Lo == e.Hi && !math.IsNaN(v) {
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
	f.Add(draw.Mark{Style: l.kind.style(), Runs: s.runs()})
}
