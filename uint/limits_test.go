package uint_test

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
	"github.com/uintlab/uintlab/uint"
)

// A sluggish context makes a synctest's clock jump whenever a value is looked up, as an engine does for every query.
type sluggish struct {
	context.Context
	// looming gives it a deadline that is always a moment away, and never comes.
	looming bool
}

func (s sluggish) Value(key any) any {
	time.Sleep(40 * time.Millisecond)
	return s.Context.Value(key)
}

func (s sluggish) Deadline() (time.Time, bool) {
	return time.Now().Add(60 * time.Millisecond), s.looming
}

// planners asks one question of every kind about a classifier of five features on the cube.
func planners(m *uint.Model, x []float64) map[string]func(o ...uint.Option) (any, error) {
	verify := func(p uint.Property) func(o ...uint.Option) (any, error) {
		return func(o ...uint.Option) (any, error) { return uint.Verify(m, p, append(o, uint.NoMargin())...) }
	}
	step, same := uint.Step{Keep: []string{"x2+x3+x4"}, Set: map[string]string{"x1": "clip(x1 + 0.25*y0)"}}, uint.SameDecision(x)
	plane := uint.Missing(x, "x0", "x1")
	return map[string]func(o ...uint.Option) (any, error){
		"Radius":         func(o ...uint.Option) (any, error) { return uint.Radius(m, x, o...) },
		"Importance":     func(o ...uint.Option) (any, error) { return uint.Importance(m, x, o...) },
		"Anchor":         func(o ...uint.Option) (any, error) { return uint.Anchor(m, x, o...) },
		"AnchorRanges":   func(o ...uint.Option) (any, error) { return uint.AnchorRanges(m, x, o...) },
		"Counterfactual": func(o ...uint.Option) (any, error) { return uint.Counterfactual(m, x, uint.Not(same), o...) },
		"Boundary": func(o ...uint.Option) (any, error) {
			return uint.Boundary(m, x, "x0", "x1", append(o, uint.Precision(0.3))...)
		},
		"Sensitivity": func(o ...uint.Option) (any, error) { return uint.Sensitivity(m, x, 0.1, o...) },
		"OutputRange": func(o ...uint.Option) (any, error) { return uint.OutputRange(m, uint.Near(x, 0.1), o...) },
		"SweepPairs":  func(o ...uint.Option) (any, error) { return uint.SweepPairs(m, x, append(o, uint.NoMargin())...) },
		"Probability": func(o ...uint.Option) (any, error) {
			return uint.Probability(m, plane, append(o, uint.Precision(0.05))...)
		},
		"CountUnits":     func(o ...uint.Option) (any, error) { return uint.CountUnits(m, plane, 4, o...) },
		"Monotone":       verify(uint.Monotone{Raise: "x0+x1", Output: "y0", Tolerance: 0.01}),
		"Monotone class": verify(uint.Monotone{Lower: "x3"}),
		"TwoRuns":        verify(uint.TwoRuns{Vary: "x0", Then: "second_y0 - first_y0 <= 0.1"}),
		"Always":         verify(uint.Always(uint.Near(x, 0.05), step, same, 6)),
		"Forever":        verify(uint.Always(uint.Near(x, 0.05), step, uint.Where("y0 < 9"), uint.Forever)),
		"Eventually":     verify(uint.Eventually(uint.Near(x, 0.05), step, uint.Not(same), 4)),
		"Entries":        verify(uint.Entries([]uint.Entry{{Lo: slices.Repeat([]float64{-1}, 5), Hi: x, Range: uint.Interval{Max: 0.1}}})),
	}
}

// timeless returns a result without the time that it took.
func timeless(result any) any {
	reflect.ValueOf(result).Elem().FieldByName("Elapsed").SetZero()
	return result
}

func TestNoResultDependsOnTheClock(t *testing.T) {
	t.Setenv("UINTLAB_Z3", "none") // the clock of a synctest cannot move while another program runs
	for seed, f := range []graph.Func{{}, {}, {Kind: graph.Tanh}} {
		s := random.New(seed)
		m, x := onCube(s.Stack(f, 5, 6, 3), uint.Argmax), s.Normal(5, 0.3)
		for name, ask := range planners(m, x) {
			want := timeless(must(ask(uint.Threads(1)))(t))
			synctest.Test(t, func(t *testing.T) {
				// AnchorRanges says so if the search for its anchor runs out of its half of the time.
				slowly := uint.Context(sluggish{context.Background(), name != "AnchorRanges"})
				if got := timeless(must(ask(uint.Threads(1), uint.TimeLimit(0), slowly))(t)); !reflect.DeepEqual(got, want) {
					t.Errorf("seed %d, %s: on a slow machine the result is\n%v\nand not\n%v", seed, name, got, want)
				}
				time.Sleep(time.Second) // for the watcher of memory to end
			})
		}
	}
}

func TestAnEndedCallDoesNextToNoWork(t *testing.T) {
	const features = 300
	m := onCube(random.New(1).Stack(graph.Func{}, features, 64, 3), uint.Argmax)
	x := make([]float64, features)
	asks := planners(m, x)
	asks["Entries"] = func(o ...uint.Option) (any, error) {
		return uint.Verify(m, uint.ErrorBound(slices.Repeat([][]float64{x}, 500), slices.Repeat([][]float64{{9}}, 500), 1), o...)
	}
	asks["Eventually"] = func(o ...uint.Option) (any, error) {
		return uint.Verify(m, uint.Eventually(uint.And(), uint.Step{}, uint.Near(x, 0.5), 256), o...)
	}
	refuses(t, "over 50000 cells")(uint.SweepEpsilon(m, x, make([]float64, 200)))
	for name, ask := range asks {
		var result any
		// Each of the 45,150 pairs has a cell and a statement, but no box of 300 features.
		most := map[bool]int{false: 8 << 20, true: 80 << 20}[name == "SweepPairs"]
		if bytes := testenv.Allocated(func() { result = must(ask(interrupted()))(t) }); bytes > most {
			t.Errorf("%s allocated %d MB after its end", name, bytes>>20)
		}
		if text := fmt.Sprint(result); !strings.Contains(text, uint.Interrupted.String()) {
			t.Errorf("%s does not say that it was interrupted: %s", name, text)
		}
	}
}

// leaveMemory limits the process to what it holds now, and about so many bytes more.
func leaveMemory(t *testing.T, bytes int64) {
	runtime.GC()
	runtime.GC() // a sync.Pool lets go at the second
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	testenv.LimitMemory(t, (int64(stats.Sys-stats.HeapIdle)+bytes)*3/2)
}

func TestAProbabilityEndsWithItsBracketWhenMemoryDoes(t *testing.T) {
	m := squareOf(t, uint.Description{}, func(b *graph.Builder) graph.ID {
		return b.Sum(b.Apply(graph.Func{Kind: graph.Pow, Param: 2}, b.Input()), 2)
	})
	leaveMemory(t, 8<<20)
	r := must(uint.Probability(m, uint.Formula("true", "y0 <= 1"), ideal(uint.Precision(1e-12))))(t)
	if h := r.Holds; r.Reason != uint.OutOfMemory || h.Lower > math.Pi/4 || h.Upper < math.Pi/4 || h.Upper-h.Lower > 0.01 {
		t.Errorf("want a bracket around π/4, but got %v", r)
	}
}

func TestABoundaryEndsWithItsBracketWhenMemoryDoes(t *testing.T) {
	// Each ripple cuts the plane along a line, and changes the output by next to nothing.
	const ripples = 1000
	s := random.New(1)
	m := squareOf(t, uint.Description{Tolerance: 0.5}, func(b *graph.Builder) graph.ID {
		ripple := b.Dense(b.Apply(graph.Func{}, s.Dense(b, b.Input(), ripples)), s.Normal(ripples, 1e-9), []float64{0})
		return b.Binary(graph.Add, b.Slice(b.Input(), 0, 1), ripple)
	})
	leaveMemory(t, 8<<20)
	r := must(uint.Boundary(m, []float64{0.1, 0}, "u", "v"))(t)
	if r.Reason != uint.OutOfMemory || r.Share.Lower > 0.501 || r.Share.Upper < 0.499 {
		t.Errorf("want a bracket around a half, but got %v", r)
	}
}

func TestAChainThatDoesNotFitIsUnknown(t *testing.T) {
	b := graph.NewBuilder(1)
	y := b.Input()
	for range 2000 {
		y = b.Apply(graph.Func{Param: -1}, y)
	}
	m := onCube(random.Finish(b, y), uint.Automatic)
	leaveMemory(t, 16<<20)
	p := uint.Eventually(uint.And(), uint.Step{}, uint.Where("y0 > 2"), 256)
	if r := settled(t, m, p, uint.Unknown); r.Reason != uint.OutOfMemory {
		t.Error(r)
	}
	refuses(t, "out of memory")(uint.Chain(m, uint.Step{}, 256))
}

func TestEveryPlannerSaysWhenMemoryRunsOut(t *testing.T) {
	// The weights are few, but a net has a column for each of the many neurons in every row.
	s, b := random.New(1), graph.NewBuilder(5)
	wide := b.Apply(graph.Func{Kind: graph.Tanh}, s.Dense(b, b.Input(), 3000))
	for range 2 {
		wide = b.Apply(graph.Func{Kind: graph.Tanh}, b.Binary(graph.Sub, wide, b.Concat(b.Slice(wide, 1, 3000), b.Slice(wide, 0, 1))))
	}
	m, x := onCube(random.Finish(b, b.Binary(graph.Add, s.Dense(b, wide, 3), b.Const(0.5, 0, 0))), uint.Argmax), make([]float64, 5)
	leaveMemory(t, 8<<20)
	for name, ask := range planners(m, x) {
		// A counterexample may turn up without any net, and then nothing is left to say.
		text := fmt.Sprint(must(ask())(t))
		if !strings.Contains(text, uint.OutOfMemory.String()) && !strings.Contains(text, "violated") && !strings.Contains(text, "least size: 5") {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestAnEndedCallStillReportsRealOutputs(t *testing.T) {
	m := squareOf(t, uint.Description{Tolerance: 0.25}, func(b *graph.Builder) graph.ID {
		return b.Binary(graph.Sub, b.Binary(graph.Add, b.Slice(b.Input(), 0, 1), b.Const(1e20)), b.Const(1e20))
	})
	synctest.Test(t, func(t *testing.T) { // in which no time passes
		if y := must(uint.Radius(m, []float64{0.5, 0}, ideal(interrupted())))(t).Reference.Output[0]; y != 0.5 {
			t.Errorf("the output is %v, want 0.5", y)
		}
		time.Sleep(time.Second)
	})
}
