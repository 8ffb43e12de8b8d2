package search

import (
	"context"
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/seeded"
	"github.com/uintlab/uintlab/internal/smt"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/testenv"
)

var (
	seeds     = flag.Int("seeds", 1000, "random cases to compare with sampling; a tenth as many go to z3")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first random case")
)

// randomQuery has thresholds near what sampling reaches, so that both answers are common and neither is easy.
func randomQuery(s seeded.Source, g *graph.Graph) *query.Query {
	q := &query.Query{Inputs: g.Inputs(), Outputs: g.Outputs()}
	for range 1 + s.IntN(2) {
		var region query.Region
		region.Lo, region.Hi = s.Box(q.Inputs)
		for range 1 + s.IntN(2) {
			region.Cases = append(region.Cases, randomCase(s, g, region))
		}
		q.Regions = append(q.Regions, region)
	}
	if s.IntN(6) == 0 {
		q.Legal = make([][]float64, q.Inputs)
		q.Legal[0] = slices.Compact(slices.Sorted(slices.Values(append(s.Normal(9, 2), q.Regions[0].Lo[0]))))
	}
	return q
}

func randomCase(s seeded.Source, g *graph.Graph, region query.Region) (atoms query.Case) {
	for k := range 1 + s.IntN(3) {
		atom := query.Atom{Strict: s.IntN(2) == 0}
		for t := range 1 + s.IntN(2) {
			variable := s.IntN(g.Inputs() + g.Outputs())
			if k+t == 0 {
				variable = g.Inputs() + s.IntN(g.Outputs())
			}
			atom.Terms = append(atom.Terms, query.Term{Var: variable, Coef: s.Normal(1, 1)[0]})
		}
		least := math.Inf(1)
		for range []int{20, 1, 1}[k] {
			x := s.Point(region.Lo, region.Hi)
			least = min(least, value(atom.Linear, x, replay.Eval(g, x)))
		}
		atom.Const = -least + []float64{0.1, 0.01, 1e-4, 1e-4, -1e-4}[s.IntN(5)]*[]float64{1, -1, -1}[k]
		atoms = append(atoms, atom)
	}
	return atoms
}

func value(f query.Linear, x, y []float64) float64 {
	sum, vars := f.Const, slices.Concat(x, y)
	for _, t := range f.Terms {
		sum += t.Coef * vars[t.Var]
	}
	return sum
}

// sampledMargin is the least margin at many legal inputs.
func sampledMargin(s seeded.Source, g *graph.Graph, q *query.Query) float64 {
	least := math.Inf(1)
	for _, region := range q.Regions {
		for range 400 {
			x := s.Point(region.Lo, region.Hi)
			if q.Legal != nil {
				if x[0] = q.Legal[0][s.IntN(len(q.Legal[0]))]; x[0] < region.Lo[0] || x[0] > region.Hi[0] {
					continue
				}
			}
			y := replay.Eval(g, x)
			for _, atoms := range region.Cases {
				least = min(least, margin(atoms, x, y))
			}
		}
	}
	return least
}

func margin(atoms query.Case, x, y []float64) float64 {
	worst := math.Inf(-1)
	for _, atom := range atoms {
		if slices.ContainsFunc(atom.Terms, func(t query.Term) bool { return t.Var >= len(x) }) {
			worst = max(worst, value(atom.Linear, x, y))
		} else if value(atom.Linear, x, y) > -1e-12 {
			return math.Inf(1)
		}
	}
	return worst
}

func decide(t *testing.T, e solve.Engine, g *graph.Graph, q *query.Query) solve.Answer {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	answer, err := e.Decide(ctx, g, q)
	if err != nil {
		t.Fatal(err)
	}
	if w := answer.Witness; answer.Status == solve.Sat && replay.Check(g, q, w.Region, w.Case, w.X) == nil {
		t.Fatalf("the witness %+v does not replay", w)
	}
	return answer
}

func TestAnswersAgreeWithSamplingAndWithEachOther(t *testing.T) {
	var answers [3]int
	settled := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		s := seeded.New(seed)
		g := s.Graph(seeded.All, 1+s.IntN(4), 2)
		q := randomQuery(s, g)
		one, many := decide(t, Engine{Threads: 1}, g, q), decide(t, Engine{Threads: 3}, g, q)
		answers[one.Status]++
		if one.Status == solve.Unknown {
			t.Logf("seed %d: left open for reason %d after %d subproblems", seed, one.Reason, one.Nodes)
		} else if many.Status != one.Status && many.Status != solve.Unknown {
			t.Errorf("seed %d: one thread says %d, and three say %d", seed, one.Status, many.Status)
		}
		optimum, err := Engine{}.Minimize(t.Context(), g, q, solve.Goal{Effort: 3000})
		if optimum.Reason == solve.Settled {
			settled++
		} else {
			t.Logf("seed %d: the margin is left at %+v", seed, optimum)
		}
		sampled := sampledMargin(s, g, q)
		if err != nil || !(optimum.Lower <= optimum.Upper && optimum.Lower <= sampled+1e-12*(1+math.Abs(sampled))) {
			t.Errorf("seed %d: the margin %+v (%v) is wrong, since sampling reaches %v", seed, optimum, err, sampled)
		}
		if one.Status == solve.Unsat && min(sampled+1e-12, optimum.Upper) < 0 || one.Status == solve.Sat && optimum.Lower > 0 {
			t.Errorf("seed %d: status %d contradicts the margin %+v or the sample %v", seed, one.Status, optimum, sampled)
		}
	}
	t.Logf("unknown, unsat, sat: %v; margins settled: %d", answers, settled)
	if answers[solve.Unknown] > *seeds/50 || min(answers[solve.Sat], answers[solve.Unsat]) < *seeds/5 || settled < *seeds*9/10 {
		t.Errorf("too few cases were decided each way: %v, with %d margins settled", answers, settled)
	}
}

func needZ3(t *testing.T) {
	t.Helper()
	if _, err := smt.Find(); err != nil {
		testenv.Skip(t, "%v", err)
	}
}

func TestAnswersAgreeWithZ3(t *testing.T) {
	needZ3(t)
	compared := 0
	for seed := *firstSeed; seed < *firstSeed+*seeds/10; seed++ {
		s := seeded.New(seed)
		g := s.Graph(seeded.Piecewise, 1+s.IntN(4), 2)
		q := randomQuery(s, g)
		native, exact := decide(t, Engine{}, g, q), decide(t, smt.Engine{Plain: seed%2 == 0}, g, q)
		if native.Status == solve.Unknown || exact.Status == solve.Unknown {
			t.Logf("seed %d: native %+v, z3 %+v", seed, native, exact)
		} else if compared++; native.Status != exact.Status {
			t.Errorf("seed %d: the native engine says %d, and z3 says %d", seed, native.Status, exact.Status)
		}
	}
	if compared < *seeds/10*9/10 {
		t.Errorf("only %d cases were decided by both", compared)
	}
}
