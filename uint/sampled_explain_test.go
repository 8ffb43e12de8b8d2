package uint_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/uint"
)

func clipping(clip bool) uint.Option {
	if clip {
		return uint.Clip()
	}
	return uint.Option{}
}

func TestAttacksAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		clip := s.oneIn(2)
		options := []uint.Option{clipping(clip), uint.MaxEpsilon(2)}
		all := must(uint.Importance(s.m, s.x, s.options(options...)...))(s)
		some := must(uint.Radius(s.m, s.x, s.options(append(options, uint.Features(names(subset(1+s.IntN(7))...)...))...)...))(s)
		for _, a := range append(all.Ranking, all.Together, some.Attack) {
			s.seen[fmt.Sprint(a.Reason, " ", a.Witness != nil)]++
			s.keeps(all.Reference, s.near(min(a.Epsilon.Lower, 9)*(1-1e-9), clip, a.Indices...))
			if a.Witness != nil {
				s.checkBracket(a.Epsilon, a.Reason)
				s.changes(all.Reference, a.Witness, s.near(a.Epsilon.Upper+1e-15, clip, a.Indices...))
			} else if !math.IsInf(a.Epsilon.Upper, 1) || a.Reason == uint.Settled && a.Epsilon.Lower < 2 {
				s.Errorf("%s has no witness, but %+v", a.Name, a)
			}
		}
	}, "settled true", "settled false", "interrupted true", "interrupted false")
}

func TestAnchorsAgreeWithEverySubset(t *testing.T) {
	inEachScene(t, func(s *scene) {
		got := must(uint.Anchor(s.m, s.x, s.options()...))(s)
		s.seen[fmt.Sprint(got.Reason, " ", len(got.Pins))]++
		var pinned []int
		for _, pin := range got.Pins {
			pinned = append(pinned, pin.Indices...)
		}
		s.checkBracket(got.Size, got.Reason)
		s.keeps(got.Reference, s.pinned(pinned...))
		for k, pin := range got.Pins {
			if pin.Witness != nil || got.Reason == uint.Settled {
				s.changes(got.Reference, pin.Witness, s.pinned(slices.Delete(slices.Clone(pinned), k, k+1)...))
			}
		}
		for mask := range 7 {
			features := subset(mask)
			verdict := must(uint.Verify(s.m, uint.Missing(s.x, unpinned(s.m, features)...), s.options(uint.NoMargin())...))(s).Verdict
			if verdict == uint.Holds && float64(len(features)) < got.Size.Lower || verdict == uint.Violated && slices.Equal(features, pinned) {
				s.Errorf("pinning %v is %s, but %v", features, verdict, got)
			}
		}
	}, "settled 0", "settled 1", "settled 2", "interrupted 3")
}

func TestAnchorRangesAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		got, box := must(uint.AnchorRanges(s.m, s.x, s.options()...))(s), s.ranges()
		for _, span := range got.Spans {
			box[span.Feature] = span.Interval
		}
		s.checkPoint(&got.Reference, box)
		s.keeps(got.Reference, box)
		for _, span := range got.Spans {
			for _, blocker := range []*uint.Point{span.Below, span.Above} {
				if s.seen[fmt.Sprint(got.Reason, " ", blocker != nil)]++; blocker != nil {
					wider := slices.Clone(box)
					wider[span.Feature] = s.ranges()[span.Feature]
					s.changes(got.Reference, blocker, wider)
				}
			}
		}
	}, "settled true", "settled false", "interrupted false")
}

// limits returns random limits on the changes, and the box that they leave.
func (s *scene) limits() (options []uint.Option, room []uint.Interval) {
	room = s.ranges()
	for i, name := range names(0, 1, 2) {
		switch s.IntN(6) {
		case 0, 1:
			options, room[i] = append(options, uint.Frozen(name)), s.pinned(i)[i]
		case 2:
			options, room[i].Min = append(options, uint.OnlyUp(name)), s.x[i]
		case 3:
			options, room[i].Max = append(options, uint.OnlyDown(name)), s.x[i]
		}
	}
	return options, room
}

// aTarget returns a random condition, and a function that is negative where it is met.
func (s *scene) aTarget() (uint.Condition, func(x []float64) float64) {
	y := s.eval(s.draw(s.ranges()))
	switch class := s.IntN(3); {
	case s.oneIn(3):
		return s.aRegion()
	case s.m.Rule != uint.WithinTolerance:
		return uint.Decides(float64(class)), func(x []float64) float64 { return s.behind(class, s.eval(x)) }
	case len(y) == 1:
		return uint.Decides(y[0]), func(x []float64) float64 { return s.change(uint.Point{Output: y}, x) }
	}
	return uint.Not(uint.SameDecision(s.x)), func(x []float64) float64 { return -s.change(uint.Point{Output: s.y}, x) }
}

func (s *scene) distance(metric uint.Metric, x []float64) (distance float64) {
	for i := range x {
		if change := math.Abs(x[i]-s.x[i]) / s.width(i); metric == uint.LInf {
			distance = max(distance, change)
		} else {
			distance += change
		}
	}
	return distance
}

func TestCounterfactualsAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		options, room := s.limits()
		target, miss := s.aTarget()
		got := must(uint.Counterfactual(s.m, s.x, target, s.options(append(options, uint.Distance(oneOf(s, uint.L1, uint.LInf)))...)...))(s)
		s.seen[fmt.Sprint(got.Reason, " ", got.Witness != nil)]++
		s.checkBracket(got.Distance, got.Reason)
		if w := got.Witness; w != nil {
			s.checkPoint(w, room)
			moved := slices.DeleteFunc([]int{0, 1, 2}, func(i int) bool { return w.Input[i] == s.x[i] })
			if miss(w.Input) > noise || s.distance(got.Metric, w.Input) > got.Distance.Upper+1e-15 || !slices.Equal(slices.Sorted(slices.Values(got.Changed)), moved) {
				s.Errorf("from %v, %v is no witness of %v", s.x, w.Input, got)
			}
		}
		for range 4 * draws {
			// The nearest inputs tend to change few features, and lie just within the bound.
			box := s.near(min(got.Distance.Lower, 1)*oneOf(s, 0.3, 0.5, 1-1e-6), true, subset(1+s.IntN(7))...)
			for i := range box {
				box[i] = uint.Interval{Min: max(box[i].Min, room[i].Min), Max: min(box[i].Max, room[i].Max)}
			}
			if x := s.draw(box); miss(x) < -noise && s.distance(got.Metric, x) < got.Distance.Lower-1e-15 {
				s.Fatalf("from %v, %v is nearer than %v", s.x, x, got)
			}
		}
	}, "settled true", "settled false", "interrupted false")
}

// checkExtremes compares the extremes of a function with its values at the samples of a box that lie in a region.
func (s *scene) checkExtremes(got uint.Extremes, box []uint.Interval, outside, f func(x []float64) float64) {
	s.Helper()
	s.seen[got.Reason.String()]++
	s.checkBracket(got.Least, got.Reason)
	s.checkBracket(got.Greatest, got.Reason)
	for range draws {
		if x := s.draw(box); outside(x) < -noise && (f(x) < got.Least.Lower-noise || f(x) > got.Greatest.Upper+noise) {
			s.Fatalf("the value at %v is %v, outside %+v", x, f(x), got)
		}
	}
	for sign, w := range map[float64]*uint.Point{1: got.LeastAt, -1: got.GreatestAt} {
		if reached := map[float64]float64{1: got.Least.Upper, -1: got.Greatest.Lower}[sign]; !math.IsInf(reached, 0) {
			if s.checkPoint(w, box); outside(w.Input) > noise || sign*(f(w.Input)-reached) > noise {
				s.Errorf("%v has the value %v, and does not reach %v", w.Input, f(w.Input), reached)
			}
		}
	}
}

func TestExtremesAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		epsilon, clip := oneOf(s, 0.01, 0.3), s.oneIn(2)
		got := must(uint.Sensitivity(s.m, s.x, epsilon, s.options(clipping(clip))...))(s)
		m := s.m
		if strings.HasPrefix(got.Watched, "the logit") {
			m = s.logits
		}
		watched := func(x []float64) float64 { return s.evalOn(m, x)[got.Output] }
		for _, c := range append(got.Changes, got.Together) {
			s.checkExtremes(c.Extremes, s.near(epsilon, clip, c.Indices...), func([]float64) float64 { return -1 },
				func(x []float64) float64 { return watched(x) - watched(s.x) })
		}
		region, outside := s.aRegion()
		for j, output := range must(uint.OutputRange(s.m, region, s.options()...))(s).Outputs {
			s.checkExtremes(output, s.ranges(), outside, func(x []float64) float64 { return s.eval(x)[j] })
		}
	}, "settled", "interrupted")
}

// depth says how far a point is inside the nearest of some convex polygons, or outside them if it is negative.
func depth(polygons []uint.Polygon, u, v float64) float64 {
	deepest := math.Inf(-1)
	for _, p := range polygons {
		left, right := math.Inf(1), math.Inf(1) // the corners may go round either way
		for k, a := range p {
			b := p[(k+1)%len(p)]
			if length := math.Hypot(b[0]-a[0], b[1]-a[1]); length > 1e-9 {
				side := ((b[0]-a[0])*(v-a[1]) - (b[1]-a[1])*(u-a[0])) / length
				left, right = min(left, side), min(right, -side)
			}
		}
		if !math.IsInf(left, 1) {
			deepest = max(deepest, left, right)
		}
	}
	return deepest
}

func TestBoundariesAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		s.discrete = false
		a := s.IntN(2)
		got := must(uint.Boundary(s.m, s.x, names(a)[0], names(1 - a)[0], s.options(uint.Precision(0.1))...))(s)
		s.seen[fmt.Sprint(got.Reason, " ", got.Pieces > 0)]++
		same := got.Areas[slices.IndexFunc(got.Areas, func(a uint.Area) bool { return a.Same })].Polygons
		const side = 32
		var surely, perhaps float64
		for cell := range side * side {
			x, place := slices.Clone(s.x), [2]int{cell % side, cell / side}
			for i, k := range place {
				x[i] = s.m.Features[i].Min + (float64(k)+s.Float64())/side*s.width(i)
			}
			change, inside := s.change(got.Reference, x), depth(same, x[a], x[1-a])
			if change > noise && inside > 1e-6 || change < -noise && max(inside, depth(got.Undecided, x[a], x[1-a])) < -1e-6 {
				s.Fatalf("%v changes the decision by %v, and is %v deep in its area: %v", x, change, inside, got)
			}
			if change < -noise {
				surely++
			}
			if change < noise {
				perhaps++
			}
		}
		const samplingError = 0.04
		if got.Share.Lower > perhaps/side/side+samplingError || got.Share.Upper < surely/side/side-samplingError || got.Share.Lower > got.Share.Upper {
			s.Errorf("%v to %v of %d samples keep the decision, but %v", surely, perhaps, side*side, got)
		}
	}, "settled true", "settled false", "interrupted false")
}
