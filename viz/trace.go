package viz

import (
	"cmp"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/uintlab/uintlab/uint"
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

// addTrace shows what is proved of the runs, and the run that was found.
func (w *view) addTrace(r *uint.Result) {
	t := r.Trace
	w.with("steps", t.String())
	if len(t.Points) == 0 {
		return
	}
	if r.Verdict != uint.Violated {
		w.with("shown", "the slowest run found")
	}
	outputs, features := outputLanes(r.Model, t.Points), featureLanes(r.Model, t.Points)
	w.table, w.inline = NewTable("", "step", "decision", "condition"), foldedTable
	for _, l := range features {
		w.table.Columns = append(w.table.Columns, l.name)
		w.table.holding(witnessValues, l.name)
	}
	for i, p := range t.Points {
		row := []any{i + 1, p.Decision, map[bool]string{true: "met", false: "not met"}[t.Meets[i]]}
		for _, l := range features {
			row = append(row, l.values[i])
		}
		w.table.Add(row...)
	}
	if len(t.Points) == 1 && r.Witness != nil {
		w.table, w.figure = witnessParts(r.Model, nil, r.Witness, r.Region, "counterexample")
		w.inline = both
		return
	}
	lanes := slices.Concat(outputs, features)
	w.figure = traceFigure(lanes[:min(len(lanes), mostSeries)], t.Meets)
}

func along(points []uint.Point, value func(uint.Point) float64) []float64 {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = value(p)
	}
	return values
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

// featureLanes has the features that change, but not those that only repeat a newer one of their group a step later.
func featureLanes(m uint.Info, points []uint.Point) (lanes []lane) {
	series := make([][]float64, len(m.Features))
	for i := range series {
		series[i] = along(points, func(p uint.Point) float64 { return p.Input[i] })
	}
	for i, f := range m.Features {
		echoes := false
		for k, other := range m.Features {
			newer := cmp.Or(cmp.Compare(other.Step, f.Step), cmp.Compare(k, i)) > 0
			echoes = echoes || newer && f.Group != "" && other.Group == f.Group && slices.Equal(series[i][1:], series[k][:len(points)-1])
		}
		if !echoes && slices.Min(series[i]) != slices.Max(series[i]) {
			lanes = append(lanes, lane{name: f.Name, values: series[i]})
		}
	}
	return lanes
}

// traceFigure stacks the lanes, with the steps that miss the condition shaded.
func traceFigure(lanes []lane, meets []bool) *Figure {
	names, steps := make([]string, len(lanes)), len(meets)
	for i, l := range lanes {
		names[i] = l.name
	}
	f := rowFigure(names, 40, "step")
	f.Width += min(60+12*vg.Length(steps), 220)
	f.X.Min, f.X.Max = 0.5, float64(steps)+0.5
	var ticks plot.ConstantTicks
	for step := 1; step <= steps; step += (steps + 15) / 16 {
		ticks = append(ticks, plot.Tick{Value: float64(step), Label: strconv.Itoa(step)})
	}
	f.X.Tick.Marker = ticks
	missed := mark{style: fill(translucent(vermilion, 0.16))}
	for i, met := range meets {
		if !met {
			missed.runs = append(missed.runs, rectangle(float64(i)+0.5, f.Y.Min, float64(i)+1.5, f.Y.Max))
		}
	}
	f.Add(missed)
	f.explain("output", laneStyle(true))
	f.explain("input", laneStyle(false))
	f.explain("condition not met", missed.style)
	for row, l := range lanes {
		l.addTo(f, row)
	}
	return f
}

func laneStyle(output bool) style {
	if output {
		return style{colour: blue, width: 1.6, shape: disc, radius: 2.6}
	}
	return style{colour: grey, width: 1, shape: square, radius: 1.8}
}

// addTo draws the lane between its least and greatest value, which it names on the right.
func (l lane) addTo(f *Figure, row int) {
	const half = 0.3
	var e extent
	e.see(l.values...)
	height := func(v float64) float64 {
		if e.lo == e.hi {
			return -float64(row)
		}
		return -float64(row) + half*(2*(v-e.lo)/(e.hi-e.lo)-1)
	}
	s := Series{}
	for i, v := range l.values {
		s.X, s.Y = append(s.X, float64(i+1)), append(s.Y, height(v))
	}
	low, high := apart(e.lo, e.hi)
	if l.classes != nil {
		low, high = clip(l.classes[int(e.lo)], 24), clip(l.classes[int(e.hi)], 24)
	}
	for i, v := range slices.Compact([]float64{e.lo, e.hi}) {
		f.mark(stroke(translucent(grey, 0.3), 0.5), xy{f.X.Min, height(v)}, xy{f.X.Max, height(v)})
		f.label(xy{f.X.Max, height(v)}, right, []string{low, high}[i])
	}
	f.Add(mark{laneStyle(l.output), s.runs()})
}
