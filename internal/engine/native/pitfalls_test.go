package native

import (
	"context"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/z3"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

type builder = graph.Builder

func network(inputs int, build func(b *builder, x graph.ID) graph.ID) *graph.Graph {
	b := graph.NewBuilder(inputs)
	return random.Finish(b, build(b, b.Input()))
}

func function(kind graph.Kind) *graph.Graph {
	return network(1, func(b *builder, x graph.ID) graph.ID { return b.Apply(graph.Func{Kind: kind}, x) })
}

// spike is zero but for a peak of height one, within width of the point at.
func spike(at []float64, width float64) *graph.Graph {
	return network(len(at), func(b *builder, x graph.ID) graph.ID {
		distance := b.Sum(b.Apply(graph.Func{Param: -1}, b.Binary(graph.Sub, x, b.Const(at...))), len(at))
		return b.Apply(graph.Func{}, b.Dense(distance, []float64{-1 / width}, []float64{1}))
	})
}

var (
	relu       = function(graph.Relu)
	sigmoid    = function(graph.Sigmoid)
	difference = network(2, func(b *builder, x graph.ID) graph.ID { return b.Dense(x, []float64{1, -1}, []float64{0}) })
	inverse    = network(1, func(b *builder, x graph.ID) graph.ID { return b.Binary(graph.Div, b.Const(1), x) })
	rescaled   = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Dense(b.Apply(graph.Func{}, b.Dense(x, []float64{1e-9}, []float64{0})), []float64{1e9}, []float64{0})
	})
	steep = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Apply(graph.Func{}, b.Dense(x, []float64{1e7}, []float64{-1e7}))
	})
	clamp = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Binary(graph.Min, b.Binary(graph.Max, x, b.Const(1)), b.Const(2))
	})
	cancelling = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Dense(b.Dense(x, []float64{1e17, 1, 1e17}, make([]float64, 3)), []float64{1, 1, -1}, []float64{0})
	})
	notANumber = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Apply(graph.Func{}, b.Dense(x, []float64{math.NaN()}, []float64{0}))
	})
	infinite = network(1, func(b *builder, x graph.ID) graph.ID {
		return b.Apply(graph.Func{Kind: graph.Tanh}, b.Dense(x, []float64{math.Inf(1)}, []float64{0}))
	})
)

// Each of these is a kind of query on which some verifier has been reported to answer wrongly.
func TestKnownPitfalls(t *testing.T) {
	needZ3(t)
	const unit, square = "x >= -1 && x <= 1 && ", "x >= 0 && x <= 1 && "
	for _, c := range []struct {
		name  string
		g     *graph.Graph
		query string
		want  engine.Status
	}{
		{"crossed bounds", relu, "x >= 1 && x <= 0 && y >= 0", engine.Unsat},
		{"only the first branch", relu, unit + "(y >= 0.9 || y >= 2 || y <= -1)", engine.Sat},
		{"only the last branch", relu, unit + "(y <= -1 || y >= 2 || y >= 0.9)", engine.Sat},
		{"two branches that are each unsat", relu, "x >= -2 && x <= -1 && y >= 0.5 || x >= 1 && x <= 2 && y <= 0.5", engine.Unsat},
		{"met only with equality", relu, unit + "y >= 1", engine.Sat},
		{"not met when strict", relu, unit + "y > 1", engine.Unsat},
		{"a flat piece, with equality", relu, unit + "y <= 0", engine.Sat},
		{"a flat piece, strictly", relu, unit + "y < 0", engine.Unsat},
		{"an equation", relu, unit + "y == 0.375", engine.Sat},
		{"1e-9 then 1e9, reached", rescaled, unit + "y >= 0.999", engine.Sat},
		{"1e-9 then 1e9, not reached", rescaled, unit + "y >= 1.001", engine.Unsat},
		{"a narrow range that matters", steep, "x >= 1 && x <= 1.0000005 && y >= 4", engine.Sat},
		{"a narrow range that falls short", steep, "x >= 1 && x <= 1.0000005 && y >= 6", engine.Unsat},
		{"a clamp stays within", clamp, "x >= -9 && x <= 9 && (y < 1 || y > 2)", engine.Unsat},
		{"a clamp reaches its end", clamp, "x >= -9 && x <= 9 && y >= 2", engine.Sat},
		{"only the exact centre", spike([]float64{0, 0}, 0.5), unit + "y >= 1", engine.Sat},
		{"inputs in order", difference, square + "x[0] <= x[1] && y >= 0.001", engine.Unsat},
		{"inputs nearly in order", difference, square + "x[0] <= x[1] + 0.002 && y >= 0.001", engine.Sat},
		{"equal inputs", difference, square + "x[0] == x[1] && y > 0", engine.Unsat},
		{"a divisor that may be zero", inverse, unit + "y >= -0.5 && y <= 0.5", engine.Unknown},
		{"a divisor near zero", inverse, unit + "y >= 100", engine.Sat},
		{"a divisor clear of zero", inverse, "x >= 0.001 && x <= 1 && y >= 1001", engine.Unsat},
		{"huge logits, reached", sigmoid, "x >= -1e6 && x <= 1e6 && y >= 0.4 && y <= 0.6", engine.Sat},
		{"huge logits, not reached", sigmoid, "x >= -1e6 && x <= -800 && y >= 1e-30", engine.Unsat},
		{"a sigmoid is never one", sigmoid, "x >= 0 && x <= 1e6 && y >= 1", engine.Unsat},
		{"a term that float64 loses", cancelling, "x >= 1 && x <= 2 && y >= 1.5", engine.Sat},
		{"a NaN weight", notANumber, unit + "y <= -1", engine.Unknown},
		{"an infinite weight", infinite, unit + "y >= 2", engine.Unknown},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := decide(t, Engine{Judge: z3.Engine{}}, c.g, random.BadWhen(c.g, c.query)); got.Status != c.want {
				t.Errorf("got %+v, want status %d", got, c.want)
			}
		})
	}
}

func TestATieIsUnknownWithoutAJudge(t *testing.T) {
	if got := decide(t, Engine{}, relu, random.BadWhen(relu, "x >= -1 && x <= 1 && y < 0")); got.Status != engine.Unknown || got.Reason != engine.Tie {
		t.Errorf("got %+v", got)
	}
}

func TestANarrowSpikeIsFoundInManyDimensions(t *testing.T) {
	for _, inputs := range []int{2, 30, 200} {
		g := spike(random.New(inputs).Normal(inputs, 0.2), 1e-5)
		if got := decide(t, Engine{}, g, random.BadWhen(g, "x >= -2 && x <= 2 && y >= 0.5")); got.Status != engine.Sat {
			t.Errorf("%d inputs: got %+v", inputs, got)
		}
	}
}

// clauses encodes a formula of three-literal clauses. Its first output counts what
// they lack, and its second how far the inputs are from 0 or 1; both are 0 just at a solution.
func clauses(s random.Source, variables, count int) (g *graph.Graph, satisfiable bool) {
	weights, bias, plain, negated := make([]float64, variables*count), make([]float64, count), make([]int, count), make([]int, count)
	for c := range count {
		bias[c] = 1
		for _, v := range s.Perm(variables)[:3] {
			if s.IntN(2) == 0 {
				weights[v*count+c], plain[c] = -1, plain[c]|1<<v
			} else {
				weights[v*count+c], negated[c], bias[c] = 1, negated[c]|1<<v, bias[c]-1
			}
		}
	}
	for x := 0; x < 1<<variables && !satisfiable; x++ {
		satisfiable = true
		for c := 0; c < count && satisfiable; c++ {
			satisfiable = x&plain[c] != 0 || ^x&negated[c] != 0
		}
	}
	return network(variables, func(b *builder, x graph.ID) graph.ID {
		lack := b.Sum(b.Apply(graph.Func{}, b.Dense(x, weights, bias)), count)
		return b.Concat(lack, b.Sum(b.Binary(graph.Min, x, b.Binary(graph.Sub, b.Const(1), x)), variables))
	}), satisfiable
}

func TestCasesMetOnlyAtCornersNeedNoJudge(t *testing.T) {
	for seed := range 12 {
		g, satisfiable := clauses(random.New(seed), 18, 80)
		got := decide(t, Engine{}, g, random.BadWhen(g, "x >= 0 && x <= 1 && y <= 0"))
		if got.Status == engine.Unknown || got.Status == engine.Sat != satisfiable {
			t.Errorf("seed %d: got %+v, but satisfiable is %v", seed, got, satisfiable)
		}
	}
}

// hard returns a network with a query that takes some hundreds of subproblems, on either side of its true threshold.
func hard(t *testing.T, inputs int, slack float64) (*graph.Graph, *query.Query) {
	t.Helper()
	g := random.New(7).Stack(graph.Func{}, inputs, 60, 60, 1)
	reach := map[int]string{3: "1", 400: "0.005"}[inputs]
	q := random.BadWhen(g, "x >= -"+reach+" && x <= "+reach+" && y <= 0")
	least, err := Engine{}.Minimize(t.Context(), g, q, engine.Goal{Effort: 5000})
	if err != nil || least.Reason != engine.Settled {
		t.Fatalf("got %+v, %v", least, err)
	}
	q.Regions[0].Cases[0][0].Const = slack - least.Upper
	return g, q
}

// The minimum comes from the simplex method, and with 400 inputs the verdicts from the ascent.
func TestVerdictsTurnAtTheMinimum(t *testing.T) {
	for _, inputs := range []int{3, 400} {
		for slack, want := range map[float64]engine.Status{1e-4: engine.Unsat, -1e-4: engine.Sat} {
			g, q := hard(t, inputs, slack)
			if got := decide(t, Engine{}, g, q); got.Status != want {
				t.Errorf("%d inputs, slack %v: got %+v", inputs, slack, got)
			}
		}
	}
}

func TestOneThreadGivesTheSameWitnessEveryTime(t *testing.T) {
	g, q := hard(t, 3, -1e-6)
	first := decide(t, Engine{Threads: 1}, g, q)
	for range 3 {
		if again := decide(t, Engine{Threads: 1}, g, q); first.Witness == nil || !reflect.DeepEqual(first, again) {
			t.Fatalf("got %+v, then %+v", first, again)
		}
	}
}

func TestMoreEffortOnlyNarrowsABracket(t *testing.T) {
	g, q := hard(t, 3, 0)
	before := engine.Optimum{Bracket: engine.Anything()}
	for _, effort := range []int{1, 20, 80, 0} {
		now, err := Engine{Threads: 1}.Minimize(t.Context(), g, q, engine.Goal{Effort: effort})
		if err != nil || now.Lower < before.Lower || now.Upper > before.Upper || now.Lower > 0 || now.Upper < -1e-6 {
			t.Fatalf("effort %d gives %+v (%v) after %+v", effort, now, err, before)
		}
		before = now
	}
	if before.Upper-before.Lower > 1e-7 {
		t.Errorf("the last bracket is %+v", before)
	}
}

func TestAnEndedContextProvesNothing(t *testing.T) {
	g, q := hard(t, 3, 1e-4)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got, err := (Engine{}).Decide(ctx, g, q); err != nil || got.Status != engine.Unknown || got.Reason != engine.Stopped {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAnUnboundedInputIsRefused(t *testing.T) {
	_, err := Engine{}.Decide(t.Context(), difference, random.BadWhen(difference, "x[0] >= 0 && x[0] <= 1 && x[1] >= 0 && y >= 1"))
	if err == nil || !strings.Contains(err.Error(), "input 1") {
		t.Errorf("got %v", err)
	}
}

func TestOneBadRegionAmongManyOnALineIsFound(t *testing.T) {
	g := spike([]float64{0.7005}, 1e-4)
	q := &query.Query{Inputs: 1, Outputs: 1}
	high := random.BadWhen(g, "x >= 0 && x <= 1 && y >= 0.5").Regions[0].Cases
	for i := range 1000 {
		q.Regions = append(q.Regions, query.Region{Lo: []float64{float64(i) / 1000}, Hi: []float64{float64(i+1) / 1000}, Cases: high})
	}
	if got := decide(t, Engine{}, g, q); got.Status != engine.Sat || got.Witness.Region != 700 || got.Proved != 999 {
		t.Errorf("got %+v", got)
	}
}

func TestTheHintOfADistanceChangesNoBracket(t *testing.T) {
	for seed := range 60 {
		s := random.New(seed)
		inner, centre, weights := s.Stack(graph.Func{}, 4, 10, 10, 1), s.Normal(4, 0.5), []float64{1, 0.5, 2, float64(seed % 2)}
		g := network(4, func(b *builder, x graph.ID) graph.ID {
			changes := b.Apply(graph.Func{Param: -1}, b.Binary(graph.Sub, x, b.Const(centre...)))
			return b.Concat(b.Inline(inner, x), b.Dense(changes, weights, []float64{0}))
		})
		q := random.BadWhen(g, "x >= -1 && x <= 1.5 && y[1] <= 3 && abs(y[0] - 0.6) <= 0.1")
		goal := engine.Goal{Objective: query.Objective{{Terms: []query.Term{{Var: 5, Coef: 1}}}}}
		plain, err := Engine{}.Minimize(t.Context(), g, q, goal)
		goal.Distance = &engine.Distance{Centre: centre, Weights: weights, Limit: 3}
		hinted, err2 := Engine{}.Minimize(t.Context(), g, q, goal)
		if err != nil || err2 != nil || hinted.Reason != engine.Settled || hinted.Lower > plain.Upper || plain.Lower > hinted.Upper {
			t.Errorf("seed %d: %+v (%v) without the hint, and %+v (%v) with it", seed, plain, err, hinted, err2)
		}
	}
}

func decide(t *testing.T, e engine.Engine, g *graph.Graph, q *query.Query) engine.Answer {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	answer, err := e.Decide(ctx, g, q)
	if err != nil {
		t.Fatal(err)
	}
	if w := answer.Witness; answer.Status == engine.Sat && replay.Check(g, q, w.Region, w.Case, w.X) == nil {
		t.Fatalf("the witness %+v does not replay", w)
	}
	return answer
}

func needZ3(t *testing.T) {
	t.Helper()
	if _, err := z3.Find(); err != nil {
		testenv.Skip(t, "%v", err)
	}
}

// The counterexamples lie between two planes of poles, on each of which a search could spend all its splits.
func TestAVerdictBetweenPolesIsTheSameOnAnyThreads(t *testing.T) {
	g := network(3, func(b *builder, x graph.ID) graph.ID {
		return b.Binary(graph.Div, b.Const(1), b.Dense(x, []float64{1, 0, 0, 1, 1, 1}, []float64{0, 0}))
	})
	for _, sides := range []string{"y[0] >= 1 && y[1] <= -1", "y[0] <= -1 && y[1] >= 1"} {
		q := random.BadWhen(g, "abs(x) <= 1 && abs(y) <= 1.5 && "+sides)
		for threads := 1; threads <= 4; threads++ {
			if got := decide(t, Engine{Threads: threads}, g, q); got.Status != engine.Sat {
				t.Errorf("%s, %d threads: got %+v", sides, threads, got)
			}
		}
	}
}
