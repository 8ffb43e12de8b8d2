package tworun

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	samples = 128 // on a line that cannot be swept
	zooms   = 12  // windows around an input, each an eighth of the last

	// A line that is swept costs a fixed amount of work, and an evaluation for every few knots.
	sweepWork    = 40
	knotsPerEval = 8
)

// A line is the network along one move, with all other inputs as in x.
type line struct {
	*Monotone
	x      []float64
	move   Move
	lo, hi float64
	swept  *engine.Polyline // of the body; nil if it is not made of linear pieces
}

// lineThrough returns the line through x, as far as the region reaches.
func (m *Monotone) lineThrough(ctx context.Context, x []float64, move Move) line {
	l := line{Monotone: m, x: x, move: move, lo: x[move.Input], hi: x[move.Input]}
	for _, hull := range m.hulls {
		if hull.Contains(x) {
			l.lo, l.hi = min(l.lo, hull.Lo[move.Input]), max(l.hi, hull.Hi[move.Input])
		}
	}
	if !m.body.HasForest() {
		l.swept, _ = m.Bounder.Line(ctx, m.body, query.Box{Lo: l.input(l.lo), Hi: l.input(l.hi)}) // what cannot be swept is sampled
	}
	if l.swept != nil {
		resource.BudgetOf(ctx).Spend(sweepWork + m.evalWork*resource.Work(1+len(l.swept.Knots)/knotsPerEval))
	}
	return l
}

func (l line) input(at float64) []float64 {
	x := slices.Clone(l.x)
	x[l.move.Input] = at
	return x
}

// outputs returns the body's outputs, without a bound on their error.
func (l line) outputs(at float64) []float64 {
	if l.swept == nil {
		return replay.Eval(l.body, l.input(at))
	}
	knots := l.swept.Knots
	k, _ := slices.BinarySearch(knots, at)
	k = min(max(k, 1), len(knots)-1)
	share, y := (at-knots[k-1])/(knots[k]-knots[k-1]), slices.Clone(l.swept.Outputs.Row(k))
	for j, left := range l.swept.Outputs.Row(k - 1) {
		y[j] = left + share*(y[j]-left)
	}
	return y
}

// value returns the watched number.
func (l line) value(at float64) float64 {
	if l.Output == Class {
		return l.watched(l.outputs(at))
	}
	return l.head.apply(l.outputs(at)[l.Output])
}

// stops returns the places at which the line is looked at, in rising order.
func (l line) stops(ctx context.Context, extra ...float64) []float64 {
	if l.swept != nil {
		extra = append(extra, l.swept.Knots...)
	}
	for i := range samples + 1 {
		extra = append(extra, min(l.lo+(l.hi-l.lo)*float64(i)/samples, l.hi))
	}
	slices.Sort(extra)
	if l.swept == nil && l.switches != nil {
		extra = append(extra, l.aroundJumps(ctx, extra)...)
		slices.Sort(extra)
	}
	return slices.Compact(extra)
}

func (l line) values(ctx context.Context, stops []float64) []float64 {
	var values []float64
	for _, at := range stops {
		if l.swept == nil {
			resource.BudgetOf(ctx).Spend(l.evalWork)
			if ctx.Err() != nil {
				break
			}
		}
		values = append(values, l.value(at))
	}
	return values
}

// probe looks for a counterexample on the line through x.
func (m *Monotone) probe(ctx context.Context, x []float64, move Move) *engine.Witness {
	return m.lineThrough(ctx, x, move).refute(ctx)
}

// refute tries the greatest fall on the line. If the region excludes that, it tries those ever nearer to x.
func (l line) refute(ctx context.Context) *engine.Witness {
	centre, radii, near := l.x[l.move.Input], []float64{l.hi - l.lo}, []float64{l.x[l.move.Input]}
	for range zooms {
		radius := radii[len(radii)-1] / 8
		radii, near = append(radii, radius), append(near, max(centre-radius, l.lo), min(centre+radius, l.hi))
	}
	stops := l.stops(ctx, near...)
	if l.Within.Legal != nil && l.Within.Legal[l.move.Input] != nil {
		stops = slices.DeleteFunc(slices.Clone(l.Within.Legal[l.move.Input]), func(at float64) bool { return at < l.lo || at > l.hi })
	}
	if l.move.Direction < 0 {
		slices.Reverse(stops)
	}
	values := l.values(ctx, stops)
	for _, radius := range radii {
		for len(values) > 0 && math.Abs(stops[0]-centre) > 1.5*radius {
			stops, values = stops[1:], values[1:]
		}
		for len(values) > 0 && math.Abs(stops[len(values)-1]-centre) > 1.5*radius {
			values = values[:len(values)-1]
		}
		peak, trough, fall := greatestFall(values)
		if !(fall > l.Tolerance) || ctx.Err() != nil {
			return nil
		}
		if w := l.checkPlaces(ctx, middle(stops, values, peak), middle(stops, values, trough)); w != nil {
			return w
		}
	}
	return nil
}

// checkPlaces is check for two places on the line. Right beside a jump float32
// may take the other side, so it then tries places a little farther apart.
func (l line) checkPlaces(ctx context.Context, first, second float64) *engine.Witness {
	w := l.check(ctx, l.input(first), l.input(second))
	if w != nil && !w.Float32 {
		room := 16 * (second - first)
		if wider := l.check(ctx, l.input(first-room), l.input(second+room)); wider != nil && wider.Float32 {
			return wider
		}
	}
	return w
}

// greatestFall returns the two positions, in order, between which the values fall the most.
func greatestFall(values []float64) (peak, trough int, fall float64) {
	highest := 0
	for i, v := range values {
		if v > values[highest] || math.IsNaN(values[highest]) {
			highest = i
		}
		if values[highest]-v > fall {
			peak, trough, fall = highest, i, values[highest]-v
		}
	}
	return peak, trough, fall
}

// middle returns the stop nearest the middle of the plateau that starts at i, which is the farthest from a tie.
func middle(stops, values []float64, i int) float64 {
	end := i
	for end+1 < len(values) && values[end+1] == values[i] {
		end++
	}
	centre := (stops[i] + stops[end]) / 2
	for i < end && math.Abs(stops[i+1]-centre) < math.Abs(stops[i]-centre) {
		i++
	}
	return stops[i]
}

// Confirm replays a witness of the same claim in another arithmetic, and returns it if it refutes this one too.
// Right beside a jump a runtime may take either side, so it also tries the two inputs ever farther apart.
func (m *Monotone) Confirm(ctx context.Context, w *engine.Witness) *engine.Witness {
	first, second := m.Pair.Split(w.X)
	sure := m.check(ctx, first, second)
	for share := 0x1p-40; sure == nil && share < 0x1p-4 && m.switches != nil; share *= 2 {
		before, after := slices.Clone(first), slices.Clone(second)
		for _, move := range m.Moves {
			if i := move.Input; first[i] != second[i] {
				step := move.Direction * share * max(-m.hulls[0].Lo[i], m.hulls[0].Hi[i])
				before[i], after[i] = first[i]-step, second[i]+step
			}
		}
		sure = m.check(ctx, before, after)
	}
	return sure
}

// check replays two inputs, and returns them as a witness if they refute the claim.
func (m *Monotone) check(ctx context.Context, first, second []float64) *engine.Witness {
	x := join(m.Pair, first, second)
	for r, region := range m.Query.Regions {
		if !region.Contains(x) {
			continue
		}
		for c := 0; c < len(region.Cases) && ctx.Err() == nil; c++ {
			if w := replay.Until(ctx).Prefer32(m.Pair.Graph, m.Query, r, c, x); w != nil {
				return w
			}
		}
	}
	return nil
}

// column returns the body's output at each knot.
func (l line) column() []float64 {
	values := make([]float64, len(l.swept.Knots))
	for k := range values {
		values[k] = l.swept.Outputs.At(k, l.Output)
	}
	return values
}

// mostFall bounds the greatest fall on the line. The body is within Err of the
// polyline through the knots, whose greatest fall is from one knot to another.
func (l line) mostFall() float64 {
	if l.swept == nil || l.Output == Class {
		return math.Inf(1)
	}
	values := l.column()
	if l.move.Direction < 0 {
		slices.Reverse(values)
	}
	_, _, fall := greatestFall(values)
	return (fall + 2*l.swept.Err[l.Output]) * l.head.steepest * (1 + 1e-12)
}
