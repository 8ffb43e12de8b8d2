package uint_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/uint"
)

// An ensemble classifies three features in [-1, 1], with thresholds at multiples of 1/4. So each of
// its cells holds one multiple of 1/8: an even one alone, or an odd one with all up to its neighbours.
type ensemble struct {
	*uint.Model
	x     []float64
	own   string // the decision at x
	cells []uint.Point
}

func newEnsemble(t testing.TB, seed int, arithmetic ...uint.Option) ensemble {
	s, b := random.New(seed), graph.NewBuilder(3)
	g := random.Finish(b, s.Ensemble(b, b.Input(), 2+s.IntN(8), 3, 2+s.IntN(2)))
	d := uint.Description{Name: "trees", Features: []uint.Feature{{Name: "a", Min: -1, Max: 1}, {Name: "b", Min: -1, Max: 1}, {Name: "c", Min: -1, Max: 1}}}
	e := ensemble{Model: must(uint.ModelOfGraph(g, d, uint.UserFile, ""))(t), x: []float64{2*s.Float64() - 1, 2*s.Float64() - 1, 2*s.Float64() - 1}}
	inputs := [][]float64{e.x}
	for k := range 17 * 17 * 17 {
		inputs = append(inputs, []float64{float64(k%17-8) / 8, float64(k/17%17-8) / 8, float64(k/17/17-8) / 8})
	}
	points := must(e.EvalAll(inputs, arithmetic...))(t)
	e.own, e.cells = points[0].Decision, points[1:]
	return e
}

// away is how far x is from a cell along one feature, as a share of its range.
func (e ensemble) away(cell uint.Point, i int) float64 {
	return max(0, math.Abs(cell.Input[i]-e.x[i])-halfWidth(cell.Input[i])) / 2
}

func halfWidth(v float64) float64 { return math.Abs(math.Mod(v, 0.25)) }

// nearest is the least distance to another decision, when only some features move.
func (e ensemble) nearest(sum bool, moved ...int) float64 {
	least := math.Inf(1)
	for _, cell := range e.cells {
		distance := 0.0
		for i := range e.x {
			if away := e.away(cell, i); away > 0 && !slices.Contains(moved, i) {
				distance = math.Inf(1)
			} else if sum {
				distance += away
			} else {
				distance = max(distance, away)
			}
		}
		if cell.Decision != e.own {
			least = min(least, distance)
		}
	}
	return least
}

// share is the part of the space of some features, with the others as in x, that keeps the decision.
func (e ensemble) share(moved ...int) (share float64) {
	for _, cell := range e.cells {
		volume := 1.0
		for i, v := range cell.Input {
			if slices.Contains(moved, i) {
				volume *= halfWidth(v)
			} else if e.away(cell, i) > 0 {
				volume = 0
			}
		}
		if cell.Decision == e.own {
			share += volume
		}
	}
	return share
}

func expectNear(t *testing.T, what string, got uint.Bracket, want, width float64) {
	t.Helper()
	const moved = 1e-7 // how far float32 moves a threshold
	if !(got.Lower <= want+moved && want-moved <= got.Upper && (got.Upper-got.Lower <= width || got.Lower > 1 && math.IsInf(want, 1))) {
		t.Errorf("%s is %v, but brute force gives %v", what, got, want)
	}
}

func TestQuestionsAboutTreesAgreeWithBruteForce(t *testing.T) {
	for seed := range 18 {
		arithmetic := uint.Options()
		if seed%3 == 0 {
			arithmetic = uint.RealArithmetic()
		}
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			e := newEnsemble(t, seed, arithmetic)
			e.checkQuestions(t, arithmetic)
			expectNear(t, "the probability", must(uint.Probability(e.Model, uint.Perturbation(e.x, 1), arithmetic, uint.Precision(1e-6)))(t).Holds, e.share(0, 1, 2), 1e-6)
		})
	}
}

func TestZ3AnswersQuestionsAboutTreesAlike(t *testing.T) {
	needZ3(t)
	newEnsemble(t, 2, uint.RealArithmetic()).checkQuestions(t, uint.Options(uint.Using(uint.Z3), uint.RealArithmetic()))
}

func (e ensemble) checkQuestions(t *testing.T, o uint.Option) {
	radius := e.nearest(false, 0, 1, 2)
	importance := must(uint.Importance(e.Model, e.x, o))(t)
	expectNear(t, "the radius", importance.Together.Epsilon, radius, 1e-5)
	for _, attack := range importance.Ranking {
		expectNear(t, "the importance of "+attack.Name, attack.Epsilon, e.nearest(false, attack.Indices...), 1e-5)
	}
	for _, epsilon := range []float64{0.03, 0.1, 0.3} {
		if got := must(uint.Verify(e.Model, uint.Perturbation(e.x, epsilon), o))(t).Verdict; got != verdict(epsilon < radius) {
			t.Errorf("a perturbation by %v is %v, but the radius is %v", epsilon, got, radius)
		}
	}
	expectNear(t, "the counterfactual's distance", must(uint.Counterfactual(e.Model, e.x, uint.Not(uint.SameDecision(e.x)), o))(t).Distance, e.nearest(true, 0, 1, 2), 1e-5)
	e.checkAnchors(t, o)
	e.checkOutputs(t, o)
	boundary := must(uint.Boundary(e.Model, e.x, "c", "a", o))(t)
	if expectNear(t, "the boundary's share", boundary.Share, e.share(0, 2), 1e-8); boundary.Pieces == 0 {
		t.Error("the boundary is not made of exact rectangles")
	}
}

func verdict(holds bool) uint.Verdict {
	if holds {
		return uint.Holds
	}
	return uint.Violated
}

func (e ensemble) checkAnchors(t *testing.T, o uint.Option) {
	fewest := 3
	for _, free := range [][]int{{0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}} {
		if math.IsInf(e.nearest(false, free...), 1) {
			fewest = 3 - len(free)
		}
	}
	expectNear(t, "the anchor's size", must(uint.Anchor(e.Model, e.x, o))(t).Size, float64(fewest), 0)
	spans := must(uint.AnchorRanges(e.Model, e.x, o))(t).Spans
	for _, cell := range e.cells {
		outside := func(s uint.Span) bool {
			v, half := cell.Input[s.Feature], halfWidth(cell.Input[s.Feature])
			return v+half < s.Min || v-half > s.Max || half > 0 && (v+half == s.Min || v-half == s.Max)
		}
		if cell.Decision != e.own && !slices.ContainsFunc(spans, outside) {
			t.Fatalf("the anchor %v holds %v, whose decision is another", spans, cell.Input)
		}
	}
}

// checkOutputs asks about the first output: its range, its greatest fall along a, and a loop in which its sign sets a.
func (e ensemble) checkOutputs(t *testing.T, o uint.Option) {
	least, fall := math.Inf(1), 0.0
	for k, cell := range e.cells {
		least = min(least, cell.Output[0])
		for _, later := range e.cells[k : k+17-k%17] {
			fall = max(fall, cell.Output[0]-later.Output[0])
		}
	}
	expectNear(t, "the least output", must(uint.OutputRange(e.Model, uint.And(), o))(t).Outputs[0].Least, least, 1e-4)
	name := e.Outputs[0].Name
	for _, tolerance := range []float64{0, fall * 0.99, fall*1.01 + 1e-3} {
		if got := must(uint.Verify(e.Model, uint.Monotone{Raise: "a", Output: name, Tolerance: tolerance}, o))(t).Verdict; got != verdict(fall <= tolerance) {
			t.Errorf("a fall of at most %v is %v, but the greatest is %v", tolerance, got, fall)
		}
	}
	// The next a is the output itself, within its limits, and the other features stay.
	step, lowest := uint.Step{Keep: []string{"b", "c"}, Set: map[string]string{"a": name}}, math.Inf(1)
	for k, cell := range e.cells {
		for steps := 0; steps < 3 && e.cells[k].Input[0] == 0.625; steps++ {
			lowest = min(lowest, cell.Output[0])
			next := min(max(cell.Output[0], -1), 1)
			cell = e.cells[k-k%17+8+int(math.Floor(4*next)+math.Ceil(4*next))]
		}
	}
	for _, bound := range []float64{lowest - 0.01, lowest + 0.01} {
		always := uint.Always(uint.Where("a >= 0.55 && a <= 0.7"), step, uint.Where(fmt.Sprintf("%s >= %v", name, bound)), 3)
		if got := must(uint.Verify(e.Model, always, o))(t); got.Verdict != verdict(bound < lowest) {
			t.Errorf("%v, but the lowest output is %v", got, lowest)
		}
	}
}

func TestABoundaryOfTreesCountsWholeNumbers(t *testing.T) {
	d := uint.Description{Features: []uint.Feature{{Name: "n", Max: 999, Whole: true}, {Name: "v", Max: 1}}}
	m := build(t, 2, d, func(b *graph.Builder) graph.ID {
		first, second := &graph.Tree{Values: []float64{1, 0}}, &graph.Tree{Values: []float64{0, 1}}
		return b.Forest(b.Input(), []*graph.Tree{graph.Fork(0, []graph.Cut{{At: 100, Above: true}}, graph.Fork(1, []graph.Cut{{At: 0.5}}, first, second), second)})
	})
	expectNear(t, "the share", must(uint.Boundary(m, []float64{0, 0}, "n", "v"))(t).Share, 0.05, 1e-8)
}

func TestANetworkIsComparedWithATree(t *testing.T) {
	// The network says 1 where u + v > 0, and the tree where u > 0. They differ on a quarter of the square.
	network := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID {
		return b.Dense(b.Apply(graph.Func{Kind: graph.Tanh}, b.Dense(b.Input(), []float64{1, 1}, []float64{0})), []float64{-1, 1}, []float64{0, 0})
	})
	tree := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID {
		return b.Forest(b.Input(), []*graph.Tree{graph.Fork(0, []graph.Cut{{}}, &graph.Tree{Values: []float64{1, 0}}, &graph.Tree{Values: []float64{0, 1}})})
	})
	expectNear(t, "their agreement", must(uint.Probability(network, uint.Agrees(tree)))(t).Holds, 0.75, 1e-3)
	for region, holds := range map[string]bool{"u >= 0.5 && v >= -0.4": true, "u >= 0.5 && v >= -0.6": false} {
		if got := must(uint.Verify(network, uint.Agrees(tree, uint.Where(region))))(t).Verdict; got != verdict(holds) {
			t.Errorf("where %s, that they agree is %v", region, got)
		}
	}
}
