package forest_test

import (
	"context"
	"flag"
	"math"
	"os/exec"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native"
	"github.com/uintlab/uintlab/internal/engine/portfolio"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/testkit/random"
	"github.com/uintlab/uintlab/internal/testkit/testenv"
)

var seeds = flag.Int("seeds", 300, "how many random ensembles to try")

// trials runs a check on every so many seeds, under a limit on its work.
func trials(t *testing.T, every int, check func(t *testing.T, ctx context.Context, c trial)) {
	for seed := 0; seed < *seeds; seed += every {
		c := newTrial(seed)
		t.Run(c.name, func(t *testing.T) {
			limit := 2 * resource.Second
			if !c.stepped {
				limit = 20 * resource.Moment // the search over neurons may go on for long at a tie
			}
			ctx, cancel := resource.LimitWork(t.Context(), limit)
			defer cancel()
			check(t, ctx, c)
		})
	}
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// bruteForce is Sat if some point is a witness, Unsat if none may be, and otherwise Unknown.
func (c trial) bruteForce() engine.Status {
	all := engine.Unsat
	for _, x := range c.points {
		switch status, _ := (replay.Replayer{}).Decide(c.graph, c.query, 0, x); status {
		case engine.Sat:
			return status
		case engine.Unknown:
			all = status
		case engine.Unsat:
		}
	}
	return all
}

func (c trial) checkAnswer(t *testing.T, a engine.Answer, points engine.Status) {
	t.Helper()
	if w := a.Witness; (w != nil) != (a.Status == engine.Sat) || w != nil && !w.Beside && replay.Check(c.graph, c.query, w.Region, w.Case, w.X) == nil {
		t.Errorf("the witness of %+v does not replay", a)
	}
	if a.Status == engine.Unsat && points == engine.Sat {
		t.Error("it is proved, but a point is a counterexample")
	}
}

func TestVerdictsAgreeWithBruteForce(t *testing.T) {
	counts := map[engine.Status]int{}
	trials(t, 1, func(t *testing.T, ctx context.Context, c trial) {
		got, want := must(portfolio.Quick().Decide(ctx, c.graph, c.query))(t), c.bruteForce()
		c.checkAnswer(t, got, want)
		if want != engine.Unknown {
			counts[got.Status]++
		}
		// A border that is in doubt, as one at zero is, makes cells that no point stands for. They may leave a proof open.
		doubtful := c.graph.Rounded() || c.bisected
		if c.stepped && want != engine.Unknown && got.Status != want && (want == engine.Sat || !doubtful || got.Status == engine.Sat) {
			t.Errorf("the answer is %+v, but brute force gives %v", got, want)
		}
	})
	if t.Log(counts); min(counts[engine.Sat], counts[engine.Unsat]) < *seeds/8 || counts[engine.Unknown] > *seeds/25 {
		t.Errorf("the verdicts are %v: too few of one kind, or too many open", counts)
	}
}

// The native search takes trees as choices, and shares none of this package's bounds.
func TestVerdictsAgreeWithTheSearchOverNeurons(t *testing.T) {
	compare(t, 2, native.Engine{Threads: 1}, func(trial) bool { return true })
}

func TestVerdictsAgreeWithZ3(t *testing.T) {
	if _, err := exec.LookPath("z3"); err != nil {
		testenv.Skip(t, "needs z3")
	}
	compare(t, 3, portfolio.Z3(1, false).Engine(1), func(c trial) bool { return c.linear })
}

func compare(t *testing.T, every int, other engine.Engine, takes func(trial) bool) {
	compared := 0
	trials(t, every, func(t *testing.T, ctx context.Context, c trial) {
		if !takes(c) {
			return
		}
		got, want := must(portfolio.Quick().Decide(ctx, c.graph, c.query))(t), must(engine.Attempt(ctx, other, c.graph, c.query, 100*resource.Moment))(t)
		c.checkAnswer(t, want, c.bruteForce())
		if got.Status != engine.Unknown && want.Status != engine.Unknown {
			if compared++; got.Status != want.Status {
				t.Errorf("the answer is %+v, but the other engine's is %+v", got, want)
			}
		}
	})
	if t.Log(compared); compared < *seeds/every/3 {
		t.Errorf("only %d answers could be compared", compared)
	}
}

func TestMinimaAgreeWithBruteForce(t *testing.T) {
	trials(t, 1, func(t *testing.T, ctx context.Context, c trial) {
		s, region, goal := random.New(len(c.points)), c.query.Regions[0], engine.Goal{}
		kind := s.IntN(3)
		if kind == 1 {
			goal.Objective = query.Objective{c.function(s)}
		}
		for i := 0; kind == 2 && i < c.query.Inputs; i++ {
			goal.Objective = append(goal.Objective, query.Scaled(i, 1, -region.Lo[i]-0.25), query.Scaled(i, -1, region.Lo[i]+0.25))
		}
		least := math.Inf(1)
		for _, atoms := range region.Cases {
			q, objective := *c.query, goal.Objective
			if objective == nil {
				objective, atoms = atoms.Margin(q.Inputs)
			}
			q.Regions = []query.Region{{Lo: region.Lo, Hi: region.Hi, Cases: []query.Case{atoms}}}
			for _, x := range c.points {
				_, upper := replay.Replayer{}.Attain(c.graph, &q, 0, 0, x, objective)
				least = min(least, upper)
			}
		}
		got := must(portfolio.Quick().Minimize(ctx, c.graph, c.query, goal))(t)
		switch {
		case got.Lower > least || got.Lower > got.Upper || (got.Witness == nil) != math.IsInf(got.Upper, 1):
			t.Errorf("the minimum is %+v, but a point reaches %v", got, least)
		case c.stepped && got.Upper > least+1e-4, c.stepped && !c.graph.Rounded() && got.Reason == engine.Settled && got.Upper-got.Lower > 1e-6:
			t.Errorf("the minimum of kind %d is left at %+v, and the points give %v", kind, got, least)
		case c.stepped && kind < 2 && got.Upper < least-1e-4:
			t.Errorf("the minimum is %+v, but no cell is under %v", got, least)
		}
	})
}

func TestRelaxationsHoldAtEveryPoint(t *testing.T) {
	trials(t, 2, func(t *testing.T, ctx context.Context, c trial) {
		box, rows := c.query.Regions[0].Box(), []query.Linear{c.function(random.New(len(c.points)))}
		bounds := must(portfolio.Native(1).Bounder.Relaxer(ctx, c.graph).Relax(box, box.Free(), rows, false))(t)
		for _, x := range c.points {
			plane, value := bounds.Const[0], rows[0].At(slices.Concat(x, replay.Eval(c.graph, x)))
			for v, i := range box.Free() {
				plane += bounds.Slopes.At(v, 0) * x[i]
			}
			if !(max(plane, bounds.Least[0], bounds.Lo[0]) <= value && value <= bounds.Hi[0]) {
				t.Fatalf("at %v the row is %v, but its plane is %v and its bounds are %+v", x, value, plane, bounds)
			}
		}
	})
}
