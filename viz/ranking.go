package viz

import (
	"cmp"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

// besideFullPlot is how many rows of a table are as tall as the tallest plot of bars.
const besideFullPlot = 18

// A bar is a proved bracket drawn in a row: solid where the value is known to
// reach, and pale where it still may.
type bar struct {
	name       string
	sure, open uint.Interval
	label      string
	total      bool // it stands for all the features together
}

func barFigure(bars []bar, xLabel, openLabel string) *Figure {
	bars, xLabel = firstRows(bars, xLabel)
	var names []string
	var e extent
	for _, b := range bars {
		names = append(names, b.name)
		e.see(b.sure.Min, b.sure.Max, b.open.Min, b.open.Max)
	}
	f := rowFigure(names, heightOfRows(len(names)), xLabel)
	f.Width, f.X.Tick.Marker = f.Width+25, narrowTicks{}
	e.fit(&f.X, false, 0)
	hair := (f.X.Max - f.X.Min) / 300
	if base, ok := logBase(bars); ok {
		extent{base, e.hi, true}.fit(&f.X, true, 0)
		hair = 0
	}
	f.Add(gridLines{x: true})
	clamp := func(v float64) float64 { return min(max(v, f.X.Min), f.X.Max) }
	anyOpen := false
	for row, b := range bars {
		colour := blue
		if b.total {
			colour = vermilion
		}
		from, to := clamp(b.open.Min), clamp(b.open.Max)
		if finite(b.sure.Max - b.sure.Min) {
			start := min(clamp(b.sure.Min), f.X.Max-hair)
			f.mark(fill(colour), band(row, start, max(b.sure.Max, start+hair), 0.62)...)
		}
		if !(to-from <= b.sure.Max-b.sure.Min+hair) && to > from {
			anyOpen = true
			f.mark(fill(translucent(colour, 0.25)), band(row, from, to, 0.62)...)
		}
		f.label(inRow(row, f.X.Max), right, b.label)
	}
	f.explainIf(anyOpen, openLabel, fill(translucent(blue, 0.25)))
	return f
}

// logBase says where a logarithmic axis starts, if the bars all grow from zero and
// are too unlike for a plain one.
func logBase(bars []bar) (float64, bool) {
	var ends extent
	for _, b := range bars {
		if b.open.Min != 0 {
			return 0, false
		}
		ends.see(b.sure.Max)
	}
	return decadeBelow(ends.lo), ends.lo > 0 && ends.hi > 100*ends.lo
}

// noAttack says whether it is proved that there is none up to the limit.
func noAttack(a uint.Attack) bool { return a.Reason == uint.Settled && math.IsInf(a.Epsilon.Upper, 1) }

func attackText(a uint.Attack) string {
	if math.IsInf(a.Epsilon.Lower, 1) {
		return "none at all"
	} else if noAttack(a) {
		return "none up to " + atLeast(a.Epsilon.Lower)
	}
	return bracketText(a.Epsilon)
}

func radiusView(r *uint.RadiusResult) view {
	w := resultView(r.Run, r.Reason, fmt.Sprintf("Least change of %s that alters the decision", r.Name))
	w.with("ε, as a share of each range", attackText(r.Attack))
	if r.Witness == nil {
		w.with("decision", r.Reference.Decision)
		w.table, w.inline = NewTable("", "features", "least ε").Add(r.Name, r.Epsilon), neither
		w.figure = barFigure([]bar{attackBar(r.Attack)}, attackAxis, "not yet decided")
		return w
	}
	w.with("decision", decisionChange(&r.Reference, r.Witness))
	w.table, w.figure = witnessParts(r.Model, &r.Reference, r.Witness, nil, "attack")
	return w
}

const attackAxis = "least ε (share of range)"

func attackBar(a uint.Attack) bar {
	b := bar{name: a.Name, sure: uint.Interval{Max: a.Epsilon.Lower}, open: uint.Interval{Max: a.Epsilon.Upper}}
	if noAttack(a) {
		return bar{name: a.Name, sure: uint.Interval{Min: math.NaN(), Max: math.NaN()}, label: attackText(a)}
	}
	var single bool
	if b.label, single = decimal.Single(a.Epsilon.Lower, a.Epsilon.Upper, briefDigits); !single && a.Epsilon.Upper < 1.001*a.Epsilon.Lower {
		b.label = "≈" + brief(a.Epsilon.Upper) // the ends only straddle a rounding of the last digit
	} else if !single {
		b.label = decimal.Down(a.Epsilon.Lower, briefDigits) + " to " + decimal.Up(a.Epsilon.Upper, briefDigits)
	}
	return b
}

func importanceView(r *uint.ImportanceResult) view {
	reason := r.Together.Reason
	table := NewTable("", "rank", "feature", "least ε", "decision there")
	var bars []bar
	for rank, a := range append([]uint.Attack{r.Together}, r.Ranking...) {
		reason = cmp.Or(reason, a.Reason)
		b, place, outcome := attackBar(a), any(rank), attackText(a)
		if a.Witness != nil {
			outcome = a.Witness.Decision
		} else if !noAttack(a) {
			outcome = "none found yet"
		}
		if rank == 0 {
			b.name, b.total, place = "all together", true, nil
		}
		table.Add(place, b.name, a.Epsilon, outcome)
		bars = append(bars, b)
	}
	w := resultView(r.Run, reason, "Feature importance: the less change it takes, the more a feature matters")
	w.with("decision", r.Reference.Decision)
	table.shown = besideFullPlot
	w.table, w.figure = table, barFigure(bars, attackAxis, "not yet decided")
	return w
}

func extremesBar(name string, e uint.Extremes) bar {
	b := bar{name: name, sure: uint.Interval{Min: e.Least.Upper, Max: e.Greatest.Lower}, open: uint.Interval{Min: e.Least.Lower, Max: e.Greatest.Upper}}
	n := digitsApart(b.open.Min, b.open.Max)
	low, single := decimal.Single(e.Least.Lower, e.Least.Upper, n)
	if !single {
		low = decimal.Down(e.Least.Lower, n)
	}
	high, single := decimal.Single(e.Greatest.Lower, e.Greatest.Upper, n)
	if !single {
		high = decimal.Up(e.Greatest.Upper, n)
	}
	b.label = low + " to " + high
	return b
}

func sensitivityView(r *uint.SensitivityResult) view {
	reason := r.Together.Reason
	table := NewTable("", "feature", "least change", "greatest change")
	var bars []bar
	for rank, c := range append([]uint.Change{r.Together}, r.Changes...) {
		reason = cmp.Or(reason, c.Reason)
		b := extremesBar(c.Name, c.Extremes)
		if rank == 0 {
			b.name, b.total = "all together", true
		}
		table.Add(b.name, c.Least, c.Greatest)
		bars = append(bars, b)
	}
	output := uint.Output{Name: r.Watched}
	if r.Output < len(r.Model.Outputs) && r.Model.Outputs[r.Output].Name == r.Watched {
		output = r.Model.Outputs[r.Output]
	}
	w := resultView(r.Run, reason, fmt.Sprintf("Sensitivity of %s when a feature moves by ±%s of its range", output.Name, decimal.Stated(r.Epsilon)))
	w.with("decision", r.Reference.Decision)
	table.shown = besideFullPlot
	w.table, w.figure = table, barFigure(bars, "change of "+withUnit(output.Name, output.Unit), "not yet ruled out")
	return w
}

func rangeView(r *uint.RangeResult) view {
	reason := uint.Settled
	table := NewTable("", "output", "least", "greatest")
	var bars []bar
	for i, e := range r.Outputs {
		reason = cmp.Or(reason, e.Reason)
		name := withUnit(r.Model.Outputs[i].Name, r.Model.Outputs[i].Unit)
		table.Add(name, e.Least, e.Greatest)
		bars = append(bars, extremesBar(name, e))
	}
	w := resultView(r.Run, reason, "Range of the outputs")
	w.with("region", r.Statement)
	if r.Empty || len(bars) == 0 {
		w.badge = badgeOf(uint.Vacuous)
		w.with("why", "the region has no input")
		return w
	}
	w.table, w.figure = table, barFigure(bars, "value of the output", "not yet ruled out")
	return w
}
