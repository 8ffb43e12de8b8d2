package tworun

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/sweep"
)

const (
	samples = 128 // on a line that cannot be swept
	zooms   = 12  // windows around an input, each an eighth of the last
)

// A line is the network along one move, with all other inputs as in x.
type line struct {
	*Monotone
	x      []float64
	move   Move
	lo, hi float64
	swept  *sweep.Curve // of the body; nil if it is not made of linear pieces
}

// lineThrough returns the line through x, as far as the region reaches.
func (m *Monotone) lineThrough(ctx context.Context, x []float64, move Move) line {
	l := line{Monotone: m, x: x, move: move, lo: x[move.Input], hi: x[move.Input]}
	for _, hull := range m.hulls {
		if hull.Contains(x) {
			l.lo, l.hi = min(l.lo, hull.Lo[move.Input]), max(l.hi, hull.Hi[move.Input])
		}
	}
	l.swept, _ = sweep.Line(ctx, m.body, l.input(l.lo), l.input(l.hi)) // what cannot be swept is sampled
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
	if slices.Sort(extra); l.swept == nil && l.switches != nil {
		extra = append(extra, l.aroundJumps(ctx, extra)...)
		slices.Sort(extra)
	}
	return slices.Compact(extra)
}

func (l line) values(ctx context.Context, stops []float64) []float64 {
	var values []float64
	for _, at := range stops {
		if l.swept == nil && ctx.Err() != nil {
			break
		}
		values = append(values, l.value(at))
	}
	return values
}

// probe looks for a counterexample on the line through x.
func (m *Monotone) probe(ctx context.Context, x []float64, move Move) *solve.Witness {
	return m.lineThrough(ctx, x, move).refute(ctx)
}

// refute tries the greatest fall on the line. If the region excludes that, it tries those ever nearer to x.
func (l line) refute(ctx context.Context) *solve.Witness {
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
func (l line) checkPlaces(ctx context.Context, first, second float64) *solve.Witness {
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

// check replays two inputs, and returns them as a witness if they refute the claim.
func (m *Monotone) check(ctx context.Context, first, second []float64) *solve.Witness {
	x := join(m.Pair, first, second)
	for r, region := range m.Query.Regions {
		if !(explain.Box{Lo: region.Lo, Hi: region.Hi}).Contains(x) {
			continue
		}
		for c := range region.Cases {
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

// Curve is the watched number on the way from one input to another.
type Curve struct {
	Input         int // that X gives; -1 if several change, and X is the share of the way
	X, Y          []float64
	First, Second float64 // the two inputs' places on X
	Pieces        int     // linear ones; zero if the curve was only sampled
	Falling       [][2]float64
}

// Between returns the curve through the two inputs of a witness. If they differ
// in one place it goes on to the ends of the region.
func (m *Monotone) Between(ctx context.Context, w *solve.Witness) Curve {
	first, second := m.Pair.Split(w.X)
	move, single := m.onlyMove(first, second)
	if !single {
		c, x := Curve{Input: -1, Second: 1}, slices.Clone(first)
		for i := 0; i <= samples && ctx.Err() == nil; i++ {
			share := float64(i) / samples
			for _, move := range m.Moves {
				x[move.Input] = (1-share)*first[move.Input] + share*second[move.Input]
			}
			c.X, c.Y = append(c.X, share), append(c.Y, m.watched(replay.Eval(m.Graph, x)))
		}
		return c
	}
	l := m.lineThrough(ctx, first, move)
	c := Curve{Input: move.Input, First: first[move.Input], Second: second[move.Input]}
	way := []float64{c.Second}
	for i := range samples / 4 {
		way = append(way, c.First+(c.Second-c.First)*float64(i)/(samples/4))
	}
	c.X = l.stops(ctx, way...)
	c.Y = l.values(ctx, c.X)
	c.X = c.X[:len(c.Y)]
	if l.swept != nil && m.Output != Class {
		values, knots := l.column(), l.swept.Knots
		c.Pieces = len(knots) - 1
		for k := range c.Pieces {
			if move.Direction*(values[k]-values[k+1]) > 2*l.swept.Err[m.Output] {
				c.Falling = append(c.Falling, [2]float64{knots[k], knots[k+1]})
			}
		}
	}
	return c
}
