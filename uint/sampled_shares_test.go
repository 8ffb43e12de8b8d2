package uint_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/uint"
)

// aLaw returns a random distribution of x0 and x1, and its density on their ranges.
// Where it jumps, it does so at a quarter of a range.
func (s *scene) aLaw() (uint.Option, func(x []float64) float64) {
	share := func(x []float64, i int) float64 { return (x[i] - s.m.Features[i].Min) / s.width(i) }
	switch f := s.m.Features[1]; s.IntN(4) {
	case 0:
		mean, deviation := f.Min+oneOf(s, 0.25, 1.5)*s.width(1), s.width(1)/2
		return uint.Normal("x1", mean, deviation), func(x []float64) float64 {
			return math.Exp(-(x[1] - mean) * (x[1] - mean) / (2 * deviation * deviation))
		}
	case 1:
		edges := []float64{f.Min - s.width(1)/4, f.Min + s.width(1)/4, f.Min + s.width(1)/2, f.Min + s.width(1)*3/4}
		return uint.Histogram("x1", edges, []float64{2, 0, 3}), func(x []float64) float64 { return [...]float64{1, 0, 3, 0, 0}[int(4*share(x, 1))] }
	case 2:
		var (
			inputs [][]float64
			counts [4][4]float64
		)
		for range 12 {
			i, j := s.IntN(4), s.IntN(4)
			counts[i][j]++
			inputs = append(inputs, s.inCell(i, j, 4))
		}
		return uint.JointHistogram(inputs, 4), func(x []float64) float64 { return counts[int(4*share(x, 0))][int(4*share(x, 1))] }
	}
	return uint.Option{}, func([]float64) float64 { return 1 }
}

// inCell draws from one cell of a grid over x0 and x1.
func (s *scene) inCell(i, j, side int) []float64 {
	x := slices.Clone(s.x)
	for f, k := range [2]int{i, j} {
		x[f] = s.m.Features[f].Min + (float64(k)+s.Float64())/float64(side)*s.width(f)
	}
	return x
}

// aShare returns a random property over x0 and x1, with functions that are negative where its premise and its claim are met.
func (s *scene) aShare() (p uint.Property, outside, miss func(x []float64) float64) {
	s.discrete = false
	region, outside := s.aRegion()
	claim, miss := s.aTarget()
	return uint.Implies(uint.And(uint.Between("x2", s.x[2], s.x[2]), region), claim), outside, miss
}

func TestProbabilitiesAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		p, outside, miss := s.aShare()
		law, density := s.aLaw()
		got := must(uint.Probability(s.m, p, s.options(law, uint.Precision(0.01))...))(s)
		const side = 48
		var all, holds, fails float64
		for cell := range side * side {
			x := s.inCell(cell%side, cell/side, side)
			switch out, m, weight := outside(x), miss(x), density(x); {
			case out > noise:
			case out < -noise && m < -noise:
				all, holds = all+weight, holds+weight
			case out < -noise && m > noise:
				all, fails = all+weight, fails+weight
			default:
				all += weight
			}
		}
		if s.checkBracket(got.Holds, uint.TimedOut); all < side*side/8 {
			return // too few samples to tell
		}
		s.seen[fmt.Sprint(got.Reason, " ", got.Holds.Lower > 0.1 && got.Fails.Lower > 0.1)]++
		const samplingError = 0.04
		if got.Verdict == uint.Vacuous && holds+fails > 0 || got.Holds.Upper < holds/all-samplingError || got.Fails.Upper < fails/all-samplingError {
			s.Errorf("it holds on %v of the samples and fails on %v, but %v", holds/all, fails/all, got)
		}
	}, "settled true", "settled false", "interrupted false")
}

func TestUnitsAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		s.discrete = false
		claim, miss := s.aTarget()
		const side = 4
		got := must(uint.CountUnits(s.m, uint.Implies(uint.Between("x2", s.x[2], s.x[2]), claim), side, s.options()...))(s)
		for i, column := range got.Cells {
			for j, kind := range column {
				s.seen[kind.String()]++
				for range 20 {
					if x := s.inCell(i, j, side); kind == uint.Safe && miss(x) > noise || kind == uint.Unsafe && miss(x) < -noise {
						s.Fatalf("unit %d, %d is %s, but not at %v: %v", i, j, kind, x, got)
					}
				}
			}
		}
	}, "safe", "unsafe", "mixed", "undecided")
}

func TestTablesAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		entries, boxes := make([]uint.Entry, 12), make([][]uint.Interval, 12)
		room := oneOf(s, 0.05, 0.5)
		for k := range entries {
			e := &entries[k]
			s.x, e.Output = s.draw(s.ranges()), s.IntN(len(s.y))
			boxes[k] = s.near(oneOf(s, 0, 0.02, 0.25), false, subset(s.IntN(8))...)
			for _, side := range boxes[k] {
				e.Lo, e.Hi = append(e.Lo, side.Min), append(e.Hi, side.Max)
			}
			y := s.eval(s.x)[e.Output]
			e.Range = uint.Interval{Min: y - room, Max: oneOf(s, y+room, math.Inf(1))}
		}
		got := must(uint.Verify(s.m, uint.Entries(entries), s.options()...))(s)
		s.seen[got.Verdict.String()]++
		s.checkBracket(got.Margin, uint.TimedOut)
		excess := func(k int, x []float64) float64 {
			y := s.eval(x)[entries[k].Output]
			return max(entries[k].Range.Min-y, y-entries[k].Range.Max)
		}
		for _, f := range got.Table.Failures {
			s.checkPoint(&uint.Point{Input: f.Input, Output: s.eval(f.Input)}, boxes[f.Entry])
			if excess(f.Entry, f.Input) < got.Table.Excess[f.Entry].Lower-noise || got.Verdict != uint.Violated {
				s.Errorf("entry %d does not fail so at %v: %v", f.Entry, f.Input, got)
			}
		}
		for k := range 30 * len(entries) {
			k %= len(entries)
			x, bound := s.draw(boxes[k]), min(got.Table.Excess[k].Upper, -got.Margin.Lower)
			if excess(k, x) > bound+noise || got.Verdict == uint.Holds && bound > 0 {
				s.Fatalf("entry %d has the excess %v at %v, but %v", k, excess(k, x), x, got)
			}
		}
	}, "holds", "violated")
}

func TestWorstErrorsAgreeWithSampling(t *testing.T) {
	inEachScene(t, func(s *scene) {
		s.discrete = false
		m, keys := onCube(s.Graph(oneOf(s, random.Piecewise, random.All), 1, 1), uint.Automatic), slices.Sorted(slices.Values(s.Normal(9, 1)))
		at := func(key float64) float64 { return s.evalOn(m, []float64{key})[0] }
		positions := s.Normal(len(keys), oneOf(s, 0.01, 0.3))
		for k, key := range keys {
			positions[k] += at(key)
		}
		got := must(uint.WorstError(m, keys, positions, s.options()...))(s)
		s.seen[got.Reason.String()]++
		errorAt := func(k int, key float64) float64 {
			next := positions[min(k+1, len(keys)-1)]
			return max(at(key)-max(positions[k], next), min(positions[k], next)-at(key), 0)
		}
		s.checkBracket(got.OnKeys.Error, got.Reason)
		s.checkBracket(got.Anywhere.Error, got.Reason)
		for k, key := range keys {
			onKey := math.Abs(at(key) - positions[k])
			if b := got.Errors[k]; onKey < b.Lower-noise || onKey > min(b.Upper, got.OnKeys.Error.Upper, got.Anywhere.Error.Upper)+noise {
				s.Errorf("key %d has the error %v, not %v: %v", k, onKey, b, got)
			}
			for range 30 {
				if between := key + s.Float64()*(keys[min(k+1, len(keys)-1)]-key); errorAt(k, between) > got.Anywhere.Error.Upper+noise {
					s.Fatalf("the error at %v is %v, but %v", between, errorAt(k, between), got)
				}
			}
		}
		if w := got.Anywhere; w.Error.Lower > 0 {
			key, reached := w.Witness.Input[0], errorAt(w.Key, w.Witness.Input[0])
			if key == keys[w.Key] {
				reached = math.Abs(at(key) - positions[w.Key])
			}
			if reached < w.Error.Lower-noise {
				s.Errorf("the error at %v is only %v: %v", key, reached, got)
			}
		}
	}, "settled")
}
