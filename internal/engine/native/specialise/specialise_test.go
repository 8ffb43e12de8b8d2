package specialise

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func compile(t *testing.T, g *graph.Graph, lo, hi []float64) (*Result, error) {
	var c Compiler
	c.Load(t.Context(), rewrite.ShareDivisors(g))
	return c.Compile(lo, hi, query.Box{Lo: lo, Hi: hi}.Free())
}

func pick(x []float64, free []int) (picked []float64) {
	for _, i := range free {
		picked = append(picked, x[i])
	}
	return picked
}

// checkNet compares a net with the graph at points of the box that pass the test.
func checkNet(t *testing.T, s random.Source, g *graph.Graph, n *reduced.Net, lo, hi []float64, free []int, inside func([]float64) bool) {
	t.Helper()
	var scratch reduced.Scratch
	b := n.Bound(&scratch, n.Out)
	planes := n.Under(&scratch, n.Out, b.Slack)
	mix := append(s.Normal(g.Outputs(), 1), make([]float64, n.Out.Len()-g.Outputs())...)
	wild := n.Certify(&scratch, b, mix, func(int, float64) float64 { return s.NormFloat64() })
	plain := n.Certify(&scratch, b, mix, n.Plain)
	for range 12 {
		x := s.Point(lo, hi)
		if !inside(pick(x, free)) {
			continue
		}
		below, above, ok := replay.Enclose(g, x)
		if !ok {
			t.Fatalf("the graph is undefined at %v, but has bounds", x)
		}
		got, mixed := n.At(&scratch, pick(x, free)).Out.Data, 0.0
		for j := range below {
			plane := planes.Const[j]
			for v, i := range free {
				plane += planes.Weights.At(v, j) * x[i]
			}
			if !(b.Lo[j] <= above[j] && below[j] <= b.Hi[j] && plane <= above[j] && planes.Least[j] <= above[j]) {
				t.Fatalf("output %d is %v at %v, outside [%v, %v] or under %v", j, below[j], x, b.Lo[j], b.Hi[j], plane)
			}
			// Within a rounding of a jump, float64 may take either side.
			least, greatest := replay.Over(g, x, x).Range(query.Scaled(g.Inputs()+j, 1, 0))
			if max(least-got[j], got[j]-greatest) > 1e-7*(1+b.Size[j]) {
				t.Fatalf("output %d is %v at %v, but the net gives %v", j, below[j], x, got[j])
			}
			mixed += max(mix[j]*below[j], mix[j]*above[j])
		}
		if wild.Least > mixed || plain.Least > mixed {
			t.Fatalf("a mix is %v at %v, under its certificates %v and %v", mixed, x, wild.Least, plain.Least)
		}
	}
}

// checkContainment follows a random path of restrictions from the root.
func checkContainment(t *testing.T, seed int, steps []random.Step) (bounded bool) {
	t.Helper()
	s := random.New(seed)
	g := s.Graph(steps, 1+s.IntN(4), 2)
	lo, hi := s.Box(g.Inputs())
	root, err := compile(t, g, lo, hi)
	if err != nil {
		return false
	}
	var scratch reduced.Scratch
	n, free, inside := root.Net, query.Box{Lo: lo, Hi: hi}.Free(), func([]float64) bool { return true }
	for depth := 0; ; depth++ {
		checkNet(t, s, g, n, lo, hi, free, inside)
		if depth == 3 || len(n.Neurons) == 0 || len(free) == 0 {
			return true
		}
		var cuts []reduced.Cut
		if s.IntN(2) == 0 {
			i := free[s.IntN(len(free))]
			hi = slices.Clone(hi)
			hi[i] = lo[i]/2 + hi[i]/2
		} else {
			cuts, inside = randomCut(s, n, inside)
		}
		if n, err = n.Restrict(&scratch, pick(lo, free), pick(hi, free), []int32{0, 1}, cuts...); err != nil {
			for range 50 {
				if x := pick(s.Point(lo, hi), free); inside(x) {
					t.Fatalf("seed %d: %v, but %v is in it", seed, err, x)
				}
			}
			return true
		}
	}
}

func randomCut(s random.Source, n *reduced.Net, inside func([]float64) bool) ([]reduced.Cut, func([]float64) bool) {
	k := s.IntN(len(n.Neurons))
	below, above := n.Neurons[k].Fn.Split(n.Neurons[k].Lo, n.Neurons[k].Hi)
	cut := reduced.Cut{Neuron: k, At: below}
	if s.IntN(2) == 0 {
		cut.At, cut.Above = above, true
	}
	return []reduced.Cut{cut}, func(x []float64) bool {
		z := n.At(new(reduced.Scratch), x).Args.Data[n.Inputs+k] - cut.At
		return inside(x) && math.Abs(z) > 1e-9 && z > 0 == cut.Above
	}
}

func TestEveryOperationStaysWithinItsBounds(t *testing.T) {
	for _, step := range append(random.All, random.Step{Name: "mixed"}) {
		t.Run(step.Name, func(t *testing.T) {
			steps, seeds, bounded := []random.Step{step}, 60, 0
			if step.Build == nil {
				steps, seeds = random.All, 1500
			}
			for seed := range seeds {
				if checkContainment(t, seed, steps) {
					bounded++
				}
			}
			if bounded < seeds*9/10 {
				t.Errorf("only %d of %d graphs were bounded", bounded, seeds)
			}
		})
	}
}

// Float64 loses the middle term of each of these sums altogether.
func TestRoundingIsChargedToTheBounds(t *testing.T) {
	for name, hi := range map[string]float64{"fixed": 1, "free": 1.5} {
		b := graph.NewBuilder(1)
		spread := b.Dense(b.Input(), []float64{1e17, 1, 1e17}, make([]float64, 3))
		g := random.Finish(b, b.Dense(b.Apply(graph.Func{}, spread), []float64{1, 1, -1}, []float64{0}))
		n, err := compile(t, g, []float64{1}, []float64{hi})
		if err != nil {
			t.Fatal(err)
		}
		if bounds := n.Bound(new(reduced.Scratch), n.Out); !(bounds.Lo[0] <= 1 && hi <= bounds.Hi[0]) {
			t.Errorf("%s: [%v, %v] does not hold the true range [1, %v]", name, bounds.Lo[0], bounds.Hi[0], hi)
		}
	}
}

func TestRememberedBranchesChangeNoNet(t *testing.T) {
	s, b := random.New(3), graph.NewBuilder(4)
	branch := func(from int) graph.ID {
		return b.Inline(s.Graph(random.Continuous, 2, 3), b.Slice(b.Input(), from, from+2))
	}
	g := random.Finish(b, b.Inline(s.Stack(graph.Func{}, 6, 8, 2), b.Concat(branch(0), branch(2))))
	var many Compiler
	many.Load(t.Context(), g)
	for range 200 {
		lo, hi := make([]float64, 4), make([]float64, 4)
		for i := range lo {
			lo[i] = float64(s.IntN(2))
			hi[i] = lo[i] + float64(s.IntN(4)/3)
		}
		got, err := many.Compile(lo, hi, query.Box{Lo: lo, Hi: hi}.Free())
		want, err2 := compile(t, g, lo, hi)
		if err != nil || err2 != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("on %v to %v: got %+v (%v), want %+v (%v)", lo, hi, got, err, want, err2)
		}
	}
	if len(many.memo.known) == 0 {
		t.Error("nothing was remembered")
	}
}

func TestStableNeuronsAreMultipliedOut(t *testing.T) {
	g := random.New(1).Stack(graph.Func{}, 3, 40, 40, 2)
	n, err := compile(t, g, []float64{0.1, 0.2, 0.3}, []float64{0.1 + 1e-6, 0.2, 0.3 + 1e-6})
	if err != nil || n.Inputs != 2 || len(n.Neurons) != 0 {
		t.Errorf("got %+v, %v; want two inputs and no neurons", n, err)
	}
}

func TestAWeightedMeanIsBoundedAsOneRatio(t *testing.T) {
	b := graph.NewBuilder(3)
	shares := b.Binary(graph.Div, b.Input(), b.Sum(b.Input(), 3))
	g := random.Finish(b, b.Dense(shares, []float64{100, 101, 102}, []float64{0}))
	n, err := compile(t, g, []float64{1, 1, 1}, []float64{9, 9, 9})
	if err != nil {
		t.Fatal(err)
	}
	if bounds := n.Bound(new(reduced.Scratch), n.Out); !(bounds.Lo[0] > 99.5 && bounds.Hi[0] < 102.5) {
		t.Errorf("got [%v, %v] for a mean of 100, 101 and 102", bounds.Lo[0], bounds.Hi[0])
	}
}

func TestWhatIsUndefinedHasNoBounds(t *testing.T) {
	for name, build := range map[string]func(b *graph.Builder) graph.ID{
		"a divisor that may be zero": func(b *graph.Builder) graph.ID { return b.Binary(graph.Div, b.Const(1), b.Input()) },
		"times zero": func(b *graph.Builder) graph.ID {
			return b.Binary(graph.Mul, b.Binary(graph.Div, b.Const(1), b.Const(0)), b.Const(0))
		},
		"overflow under a ReLU": func(b *graph.Builder) graph.ID {
			return b.Apply(graph.Func{}, b.Binary(graph.Mul, b.Const(-1e200), b.Const(1e200)))
		},
		"NaN": func(b *graph.Builder) graph.ID {
			return b.Apply(graph.Func{}, b.Dense(b.Input(), []float64{math.NaN()}, []float64{0}))
		},
		"infinity": func(b *graph.Builder) graph.ID { return b.Binary(graph.Add, b.Input(), b.Const(math.Inf(1))) },
	} {
		b := graph.NewBuilder(1)
		if _, err := compile(t, random.Finish(b, build(b)), []float64{-1}, []float64{1}); !errors.Is(err, reduced.ErrUndefined) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
