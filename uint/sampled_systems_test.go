package uint_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

// aMonotone returns a random claim, with each feature's direction.
func (s *scene) aMonotone() (p uint.Monotone, directions [3]float64) {
	var moved [2][]string
	for _, i := range subset(oneOf(s, 1, 2, 2, 4, 3, 6)) {
		way := s.IntN(2)
		moved[way], directions[i] = append(moved[way], names(i)...), float64(1-2*way)
	}
	p = uint.Monotone{Raise: strings.Join(moved[0], "+"), Lower: strings.Join(moved[1], "+"), Tolerance: oneOf(s, 0.0, 0, 1)}
	if s.m.Rule == uint.WithinTolerance || s.oneIn(2) {
		p.Output, p.Tolerance = "y0", oneOf(s, 0, 0.01, 0.2)
	}
	return p, directions
}

// falls brackets how much the number that p watches falls from one input to another. A near tie leaves a class in doubt.
func (s *scene) falls(p uint.Monotone, first, second []float64) (least, most float64) {
	before, after := s.eval(first), s.eval(second)
	if p.Output != "" {
		return before[0] - after[0] - noise, before[0] - after[0] + noise
	}
	from, to := s.class(before), s.class(after)
	if tie := max(s.behind(from, before), s.behind(to, after)); tie > -noise && !(s.coarse && tie == 0) {
		return -2, 2
	}
	return float64(from - to), float64(from - to)
}

// moved returns the part of a box that moves from x can reach.
func moved(x []float64, directions [3]float64, box []uint.Interval) []uint.Interval {
	box = slices.Clone(box)
	for i, direction := range directions {
		if direction >= 0 {
			box[i].Min = x[i]
		}
		if direction <= 0 {
			box[i].Max = x[i]
		}
	}
	return box
}

func TestMonotoneAgreesWithSampledPairs(t *testing.T) {
	inEachScene(t, func(s *scene) {
		p, directions := s.aMonotone()
		region, outside := s.aRegion()
		box := s.ranges()
		if p.Within = region; s.oneIn(2) {
			mask := oneOf(s, 1, 2, 7)
			for i, direction := range directions {
				mask |= int(math.Abs(direction)) << i // a feature that is to move needs room
			}
			free := subset(mask)
			p.Within, box = uint.And(region, uint.Near(s.x, 0.25, names(free...)...)), s.near(0.25, true, free...)
		}
		got, err := uint.Verify(s.m, p, s.options(uint.Clip(), oneOf(s, uint.Option{}, uint.ExactMargin()))...)
		if err != nil && s.discrete && directions[0] != 0 && strings.Contains(err.Error(), "x0 can take only one value") {
			return // the region holds one of its legal values
		}
		must(got, err)(s)
		s.seen[fmt.Sprint(got.Verdict, " ", p.Output)]++
		if s.checkBracket(got.Margin, uint.TimedOut); got.Verdict == uint.Violated {
			first, second := got.Reference.Input, got.Witness.Input
			s.checkPoint(got.Reference, box)
			s.checkPoint(got.Witness, moved(first, directions, box))
			if _, most := s.falls(p, first, second); most <= p.Tolerance || max(outside(first), outside(second)) > noise {
				s.Errorf("%v and %v refute nothing: %v", first, second, got)
			}
		}
		for range 4 * draws {
			first := s.draw(box)
			second := s.draw(moved(first, directions, box))
			least, _ := s.falls(p, first, second)
			refuted := got.Verdict == uint.Vacuous || got.Verdict == uint.Holds && least > p.Tolerance || p.Tolerance-least < got.Margin.Lower
			if refuted && max(outside(first), outside(second)) < -noise {
				s.Fatalf("it falls by %v from %v to %v, but %v", least, first, second, got)
			}
		}
	}, "holds y0", "violated y0", "holds ", "violated ")
}

func TestTwoRunsAgreeWithSampledPairs(t *testing.T) {
	inEachScene(t, func(s *scene) {
		i, step, bound := s.IntN(3), oneOf(s, 0.125, 1), oneOf(s, 0.05, 0.5)
		region, outside := s.aRegion()
		p := uint.TwoRuns{
			Vary: names(i)[0], Within: region,
			Given: fmt.Sprintf("abs(second_x%d - first_x%[1]d) <= %v", i, step), Then: fmt.Sprint("second_y0 - first_y0 <= ", bound),
		}
		got := must(uint.Verify(s.m, p, s.options()...))(s)
		s.seen[got.Verdict.String()]++
		reach := func(x []float64) []uint.Interval {
			box, f := moved(x, [3]float64{}, s.ranges()), s.m.Features[i]
			box[i] = uint.Interval{Min: max(f.Min, x[i]-step), Max: min(f.Max, x[i]+step)}
			return box
		}
		breach := func(a, b []float64) float64 { return min(s.eval(b)[0]-s.eval(a)[0]-bound, -outside(a), -outside(b)) }
		if got.Verdict == uint.Violated {
			s.checkPoint(got.Reference, s.ranges())
			if s.checkPoint(got.Witness, reach(got.Reference.Input)); breach(got.Reference.Input, got.Witness.Input) < -noise {
				s.Errorf("the pair refutes nothing: %v", got)
			}
		}
		for k := 0; k < 2*draws && (got.Verdict == uint.Holds || got.Verdict == uint.Vacuous); k++ {
			first := s.draw(s.ranges())
			if second := s.draw(reach(first)); breach(first, second) > noise {
				s.Fatalf("%v and %v refute %v", first, second, got)
			}
		}
	}, "holds", "violated")
}

// A loop is a random step, and the same in Go. The environment picks x0, the output feeds into x1, and x2 stays.
type loop struct {
	*scene
	step uint.Step
	fed  func(x []float64) float64
	// The condition is that y0 is in one of two intervals, or in neither.
	ends     [4]float64
	inverted bool
}

func (s *scene) aLoop() loop {
	l, f := loop{scene: s, inverted: s.oneIn(4)}, s.m.Features[1]
	formula := "clip(0.5*x1 + 0.5*y0)"
	l.fed = func(x []float64) float64 { return min(max(0.5*x[1]+0.5*s.eval(x)[0], f.Min), f.Max) }
	if s.oneIn(2) { // this one leaves the feature's range
		formula, l.fed = "0.75*x1 + 0.25*x0 + 0.25", func(x []float64) float64 { return 0.75*x[1] + 0.25*x[0] + 0.25 }
	}
	l.step = uint.Step{Keep: []string{"x2"}, Set: map[string]string{"x1": formula}}
	middle, room := s.y[0]+oneOf(s, 0, 0, 0.25, -0.25), oneOf(s, 0.125, 0.5, 2)
	l.ends = [4]float64{middle - room, middle + room, middle + 1.5*room, middle + 2*room}
	return l
}

func (l loop) condition() uint.Condition {
	q := uint.Or(uint.Between("y0", l.ends[0], l.ends[1]), uint.Between("y0", l.ends[2], l.ends[3]))
	if l.inverted {
		return uint.Not(q)
	}
	return q
}

// meets is positive where the condition is met.
func (l loop) meets(x []float64) float64 {
	y := l.eval(x)[0]
	inside := max(min(y-l.ends[0], l.ends[1]-y), min(y-l.ends[2], l.ends[3]-y))
	if l.inverted {
		return -inside
	}
	return inside
}

// run returns how far each step of a random run meets the condition.
func (l loop) run(start []uint.Interval, steps int) (meets []float64) {
	steady := l.oneIn(2)
	for x, pick := l.draw(start), l.draw(l.ranges()); len(meets) < steps; x = []float64{pick[0], l.fed(x), x[2]} {
		if meets = append(meets, l.meets(x)); !steady {
			pick = l.draw(l.ranges())
		}
	}
	return meets
}

func (l loop) checkTrace(trace *uint.Trace, start []uint.Interval) {
	box := start
	for k, p := range trace.Points {
		l.checkPoint(&p, box)
		if meets := l.meets(p.Input); math.Abs(meets) > noise && meets > 0 != trace.Meets[k] {
			l.Errorf("step %d is marked wrongly: %+v", k+1, trace)
		}
		box = []uint.Interval{l.ranges()[0], {Min: l.fed(p.Input) - noise, Max: l.fed(p.Input) + noise}, {Min: p.Input[2], Max: p.Input[2]}}
	}
}

func TestTemporalAgreesWithSampledRuns(t *testing.T) {
	inEachScene(t, func(s *scene) {
		l, from, start := s.aLoop(), uint.Near(s.x, 0.05), s.near(0.05, false, 0, 1, 2)
		k := oneOf(s, 3, uint.Forever)
		always := must(uint.Verify(s.m, uint.Always(from, l.step, l.condition(), k), s.options()...))(s)
		eventually := must(uint.Verify(s.m, uint.Eventually(from, l.step, l.condition(), 4), s.options()...))(s)
		s.seen[fmt.Sprint("always ", always.Verdict, " ", k == uint.Forever)]++
		s.seen[fmt.Sprint("eventually ", eventually.Verdict)]++
		l.checkTrace(always.Trace, start)
		l.checkTrace(eventually.Trace, start)
		if trace := always.Trace; always.Verdict == uint.Holds && trace.Steps != k || always.Verdict == uint.Violated && trace.Meets[len(trace.Meets)-1] {
			s.Errorf("the trace does not fit: %v", always)
		}
		if trace := eventually.Trace; eventually.Verdict == uint.Holds && trace.Steps == 0 || eventually.Verdict == uint.Violated && !slices.Equal(trace.Meets, make([]bool, 4)) {
			s.Errorf("the trace does not fit: %v", eventually)
		}
		for range draws / 2 {
			meets := l.run(start, 16)
			if safe := min(always.Trace.Steps, 16); safe > 0 && slices.Min(meets[:safe]) < -noise {
				s.Fatalf("a run meets the condition by %v, but %v", meets, always)
			}
			if wait := eventually.Trace.Steps; wait > 0 && slices.Max(meets[:wait]) < -noise {
				s.Fatalf("a run meets the condition by %v, but %v", meets, eventually)
			}
		}
	}, "always holds false", "always holds true", "always violated true", "eventually holds", "eventually violated")
}
