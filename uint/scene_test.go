package uint_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/uint"
)

var (
	scenes     = flag.Int("scenes", 80, "random models on which each planner is compared with sampling")
	firstScene = flag.Int("first-scene", 0, "the seed of the first of them")
)

const (
	// noise is more than the rounding of an output in any scene. A sample refutes an answer only by more than this.
	noise = 1e-8
	// draws is how many samples each claim is tried on.
	draws = 150
)

// A scene is a random model and one of its inputs. Its features x0, x1 and x2 have ranges of mixed
// widths. The first may have legal values, and the last may be an integer.
type scene struct {
	*testing.T
	random.Source
	m                 *uint.Model
	logits            *uint.Model // m without a final softmax
	x, y              []float64
	discrete, integer bool
	coarse            bool           // weights and inputs are quarters and eighths, with which ties are everywhere
	seen              map[string]int // the kinds of answer, over all scenes
}

// inEachScene runs a check on many scenes, and makes sure that between them they gave each of the kinds of answer.
func inEachScene(t *testing.T, check func(s *scene), kinds ...string) {
	seen, ran := map[string]int{}, 0
	for seed := *firstScene; seed < *firstScene+*scenes; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := &scene{T: t, Source: random.New(seed), seen: seen}
			s.build()
			check(s)
			ran++
		})
	}
	t.Log(seen)
	for _, kind := range kinds {
		if seen[kind] == 0 && ran >= 80 {
			t.Errorf("no answer was %q", kind)
		}
	}
}

func (s *scene) oneIn(n int) bool { return s.IntN(n) == 0 }

func oneOf[T any](s *scene, values ...T) T { return values[s.IntN(len(values))] }

func (s *scene) build() {
	s.discrete, s.integer, s.coarse = s.oneIn(4), s.oneIn(6), s.oneIn(4)
	d := uint.Description{Features: s.features(), Rule: oneOf(s, uint.Argmax, uint.Argmin, uint.WithinTolerance)}
	outputs := 3
	if d.Rule == uint.WithinTolerance {
		outputs, d.Tolerance = oneOf(s, 1, 1, 2), oneOf(s, 0.0625, 0.25)
	}
	body := s.Stack(graph.Func{}, 3, 5, 4, outputs)
	if !s.oneIn(3) {
		body = s.Graph(oneOf(s, random.Continuous, random.Piecewise, random.All), 3, outputs)
	}
	if s.coarse {
		roundWeights(body)
	}
	network := func(b *graph.Builder) graph.ID {
		if s.integer {
			b.MarkInteger(b.Input(), 2)
		}
		return b.Inline(body, b.Input())
	}
	s.m = build(s, 3, d, network)
	switch s.logits = s.m; {
	case s.oneIn(6):
		s.m = build(s, 3, d, func(b *graph.Builder) graph.ID { return b.Apply(graph.Func{Kind: graph.Tanh}, network(b)) })
		s.logits = s.m
	case outputs == 3 && s.oneIn(4):
		s.m = build(s, 3, d, func(b *graph.Builder) graph.ID { return b.Softmax(network(b), 3) })
	}
	s.x = s.draw(s.ranges())
	s.y = s.eval(s.x)
}

// roundWeights makes quarters of all constants but the tiny ones, which may be divisors.
func roundWeights(g *graph.Graph) {
	for _, node := range g.Nodes {
		for i, v := range node.Data {
			if math.Abs(v) > 1e-8 {
				node.Data[i] = math.Round(4*v) / 4
			}
		}
	}
}

func (s *scene) features() []uint.Feature {
	features := make([]uint.Feature, 3)
	for i := range features {
		lo := float64(s.IntN(9)-6) / 4
		features[i] = uint.Feature{Min: lo, Max: lo + oneOf(s, 0.3, 1, 2, 3)}
	}
	if f := &features[0]; s.discrete {
		f.Values = []float64{f.Min, f.Min + 0.1, f.Min + 0.25, f.Max}
	}
	if s.integer {
		features[2] = uint.Feature{Min: -2, Max: 2}
	}
	return features
}

// options cut most searches short at a random point, the same in every run. What is known by then must be true too.
func (s *scene) options(more ...uint.Option) []uint.Option {
	ctx, cancel := resource.LimitWork(s.Context(), oneOf(s, 40, 300, 2*resource.Moment, 30*resource.Moment, 30*resource.Moment, 30*resource.Moment))
	s.Cleanup(cancel)
	if s.discrete {
		more = append(more, uint.Discrete())
	}
	return append(more, ideal(), uint.Context(ctx), uint.Threads(1))
}

func (s *scene) eval(x []float64) []float64 { return s.evalOn(s.m, x) }

// evalOn is Eval in real arithmetic, since an extreme may lie on the very edge of a jump.
func (s *scene) evalOn(m *uint.Model, x []float64) []float64 {
	return replay.Until(s.Context()).Outputs(uint.GraphOf(m), x)
}

func (s *scene) width(i int) float64 { return s.m.Features[i].Max - s.m.Features[i].Min }

func (s *scene) ranges() []uint.Interval {
	box := make([]uint.Interval, 3)
	for i, f := range s.m.Features {
		box[i] = uint.Interval{Min: f.Min, Max: f.Max}
	}
	return box
}

// pinned returns the ranges, but for the given features, which are as in x.
func (s *scene) pinned(features ...int) []uint.Interval {
	box := s.ranges()
	for _, i := range features {
		box[i] = uint.Interval{Min: s.x[i], Max: s.x[i]}
	}
	return box
}

// near returns the box in which some features move by a share of their ranges.
func (s *scene) near(epsilon float64, clip bool, features ...int) []uint.Interval {
	box := s.pinned(0, 1, 2)
	for _, i := range features {
		box[i] = uint.Interval{Min: s.x[i] - epsilon*s.width(i), Max: s.x[i] + epsilon*s.width(i)}
		if f := s.m.Features[i]; clip {
			box[i] = uint.Interval{Min: max(box[i].Min, f.Min), Max: min(box[i].Max, f.Max)}
		}
	}
	return box
}

// draw returns a legal input of a box that has one, often on its faces.
func (s *scene) draw(box []uint.Interval) []float64 {
	x := s.Point([]float64{box[0].Min, box[1].Min, box[2].Min}, []float64{box[0].Max, box[1].Max, box[2].Max})
	for i := 0; s.coarse && i < len(x); i++ {
		x[i] = min(max(math.Round(8*x[i])/8, box[i].Min), box[i].Max)
	}
	if s.discrete {
		x[0] = oneOf(s, slices.DeleteFunc(slices.Clone(s.m.Features[0].Values), func(v float64) bool { return v < box[0].Min || v > box[0].Max })...)
	}
	if s.integer {
		x[2] = min(max(math.Round(x[2]), math.Ceil(box[2].Min)), math.Floor(box[2].Max))
	}
	return x
}

// checkPoint checks that a reported input is legal, lies in a box, and has the reported outputs.
func (s *scene) checkPoint(p *uint.Point, box []uint.Interval) {
	s.Helper()
	if p == nil {
		s.Fatal("a witness is missing")
	}
	x := p.Input
	if s.discrete && !slices.Contains(s.m.Features[0].Values, x[0]) || s.integer && x[2] != math.Floor(x[2]) {
		s.Errorf("%v is not legal", x)
	}
	for i, side := range box {
		if slack := 1e-12 * (side.Max - side.Min); x[i] < side.Min-slack || x[i] > side.Max+slack {
			s.Errorf("%v is outside %v", x, box)
		}
	}
	if y := s.eval(x); !slices.EqualFunc(y, p.Output, func(a, b float64) bool { return math.Abs(a-b) <= noise*max(1, math.Abs(a)) }) {
		s.Errorf("the outputs at %v are %v, not %v", x, y, p.Output)
	}
}

// class returns the first output that wins.
func (s *scene) class(y []float64) int {
	if s.m.Rule == uint.Argmin {
		return slices.Index(y, slices.Min(y))
	}
	return slices.Index(y, slices.Max(y))
}

// behind says by how much a class loses at y. It is negative if the class wins.
func (s *scene) behind(class int, y []float64) float64 {
	rivals := slices.Delete(slices.Clone(y), class, class+1)
	if s.m.Rule == uint.Argmin {
		return y[class] - slices.Min(rivals)
	}
	return slices.Max(rivals) - y[class]
}

// change says how far the decision at x is from that of a reference. It is negative if they are the same.
func (s *scene) change(reference uint.Point, x []float64) float64 {
	y := s.eval(x)
	if s.m.Rule != uint.WithinTolerance {
		return s.behind(slices.IndexFunc(s.m.Outputs, func(o uint.Output) bool { return o.Name == reference.Decision }), y)
	}
	most := 0.0
	for j := range y {
		most = max(most, math.Abs(y[j]-reference.Output[j]))
	}
	return most - s.m.Tolerance
}

// keeps checks that no sample of a box changes the decision.
func (s *scene) keeps(reference uint.Point, box []uint.Interval) {
	s.Helper()
	for range draws {
		if x := s.draw(box); s.change(reference, x) > noise {
			s.Fatalf("the decision at %v is said to hold in %v, but changes at %v", s.x, box, x)
		}
	}
}

// changes checks that a witness in a box changes the decision.
func (s *scene) changes(reference uint.Point, witness *uint.Point, box []uint.Interval) {
	s.Helper()
	if s.checkPoint(witness, box); s.change(reference, witness.Input) < -noise {
		s.Errorf("%v has the same decision as %v", witness.Input, s.x)
	}
}

// checkBracket checks that a bracket is in order, and narrow if it is said to be settled.
func (s *scene) checkBracket(b uint.Bracket, reason uint.Reason) {
	s.Helper()
	if !(b.Lower <= b.Upper) || reason == uint.Settled && b.Upper-b.Lower > 1e-6*max(1, math.Abs(b.Upper)) {
		s.Errorf("the bracket is [%v, %v], and %s", b.Lower, b.Upper, reason)
	}
}

func names(features ...int) (names []string) {
	for _, i := range features {
		names = append(names, fmt.Sprint("x", i))
	}
	return names
}

// subset returns the features that a mask's bits stand for.
func subset(mask int) []int {
	return slices.DeleteFunc([]int{0, 1, 2}, func(i int) bool { return mask>>i&1 == 0 })
}

// aRegion returns a random condition, and a function that is negative where it is met within the ranges.
// It may limit an output, relate two features, or have two parts.
func (s *scene) aRegion() (uint.Condition, func(x []float64) float64) {
	at := s.draw(s.ranges())
	level, sum := s.eval(at)[0]-0.01, at[0]+at[1]+0.125
	switch s.IntN(5) {
	case 0:
		return uint.Where(fmt.Sprint("y0 >= ", level)), func(x []float64) float64 { return level - s.eval(x)[0] }
	case 1:
		return uint.Where(fmt.Sprint("x0 + x1 < ", sum)), func(x []float64) float64 { return x[0] + x[1] - sum }
	case 2:
		lo := s.m.Features[1].Min + oneOf(s, 0.1, 0.4)*s.width(1)
		hi := lo + s.width(1)/2
		return uint.Where(fmt.Sprint("x1 <= ", lo, " || x1 >= ", hi)), func(x []float64) float64 { return min(x[1]-lo, hi-x[1]) }
	}
	return uint.And(), func([]float64) float64 { return -1 }
}
