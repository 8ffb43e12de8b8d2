package z3

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/logictest"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

type outcome struct {
	status engine.Status
	reason engine.Reason
}

var (
	holds     = outcome{status: engine.Unsat}
	violated  = outcome{status: engine.Sat}
	tie       = outcome{reason: engine.Tie}
	undefined = outcome{reason: engine.Undefined}
)

var (
	tanh    = applying(graph.Tanh, 0)
	sigmoid = applying(graph.Sigmoid, 0)

	// step is 1 from 0 on, and -1 before.
	step model = func(b *graph.Builder, x graph.ID) graph.ID { return b.Select(x, b.Const(1), b.Const(-1)) }
	// guardedInverse is 1/x from 1 on, and 0 before.
	guardedInverse model = func(b *graph.Builder, x graph.ID) graph.ID {
		return b.Select(b.Binary(graph.Sub, x, b.Const(1)), b.Binary(graph.Div, b.Const(1), x), b.Const(0))
	}
	squaredNorm model = func(b *graph.Builder, x graph.ID) graph.ID {
		return b.MatMul(x, x, graph.Dims{Batch: 1, M: 1, K: 2, N: 1})
	}
	total model = func(b *graph.Builder, x graph.ID) graph.ID { return b.Sum(x, b.Size(x)) }
	// plusSine adds the constant sin(1).
	plusSine model = func(b *graph.Builder, x graph.ID) graph.ID {
		return b.Binary(graph.Add, x, b.Apply(graph.Func{Kind: graph.Sin}, b.Const(1)))
	}
)

var questions = []struct {
	name   string
	model  model
	inputs int
	asks   map[string]outcome
}{
	{"relu", relu, 1, map[string]outcome{
		"y < 0": holds, "y <= 0": violated, "x >= 0 && y <= 0": violated, "x > 0 && y <= 0": holds,
		"x == 0.1 && y == 0.1": violated, "x == 0.1 && y > 0.1": holds, "abs(x) <= 1 && y > 1": holds,
		"x >= 1 && x <= 0": holds, "false": holds, "true": violated,
		"3*y == 1": tie, "3*y == 1 || y == 2": violated, "3*y >= 1 && x <= 1": violated,
		"3*y >= 1 && 3*y <= 1.0000000000001": violated, "0 < y && y < 5e-324": tie,
		"(x == 1 && y > 1) || (2 <= x && x <= 3 && y > 2.5)": violated,
	}},
	{"leaky", applying(graph.Relu, 0.25), 1, map[string]outcome{"x >= -4 && y < -1": holds, "x >= -4 && y <= -1": violated}},
	{"abs", applying(graph.Relu, -1), 1, map[string]outcome{"y < 0": holds, "x <= -2 && y < 2": holds, "x < 0 && y == 3": violated}},
	{"sum", total, 2, map[string]outcome{
		"x[0] == 0.1 && x[1] == 0.2 && y >= 0.30000000000000004": holds,
		"x > 0 && 3*x[0] + 7*x[1] == 1":                          violated,
	}},
	{"max", combining(graph.Max), 2, map[string]outcome{"y < x[0] || y < x[1] || y > x": holds, "y > x[1]": violated}},
	{"min", combining(graph.Min), 2, map[string]outcome{"y > x[0] || y > x[1] || y < x": holds, "y < x[1]": violated}},
	{"select", step, 1, map[string]outcome{
		"x >= 0 && y < 1": holds, "x <= 0 && y > 0": violated, "x < 0 && y > -1": holds, "x <= 0 && y < 0": violated,
	}},
	{"floor", applying(graph.Floor, 0), 1, map[string]outcome{
		"y == 0.5": holds, "-1 <= x && x < 0 && y != -1": holds, "x == -0.5 && y == -1": violated, "0.5 <= x && x <= 1 && y == 1": violated,
	}},
	{"product", combining(graph.Mul), 2, map[string]outcome{"abs(x) <= 2 && y > 4": holds, "abs(x) <= 2 && y <= -4": violated}},
	{"dot", squaredNorm, 2, map[string]outcome{"y < 0": holds, "x >= 1 && y <= 2": violated}},
	{"cube", applying(graph.Pow, 3), 1, map[string]outcome{"x <= 2 && y > 8": holds, "y == -8": violated, "y == 2": tie}},
	{"inverse square", applying(graph.Pow, -2), 1, map[string]outcome{"x >= 2 && y > 0.25": holds, "y < 0": undefined}},
	{"root", applying(graph.Pow, 0.5), 1, map[string]outcome{"x >= 4 && y < 2": holds, "y == 3": violated, "y < 0": undefined}},
	{"quotient", combining(graph.Div), 2, map[string]outcome{
		"1 <= x && x <= 2 && y > 2": holds, "1 <= x && x <= 2 && y >= 2": violated,
		"x[0] == 0 && abs(x[1]) <= 1 && y > 1": undefined, "x == 0 && y > 1": undefined, "x == 0": undefined,
		"x[0] == 0 && x[1] > 0 && y > 1": holds, "abs(x) <= 1 && y > 100": violated,
	}},
	{"guarded quotient", guardedInverse, 1, map[string]outcome{"y > 1": holds, "x == 0 && y == 0": violated}},
	{"tanh", relu.then(tanh), 1, map[string]outcome{
		"y < 0": holds, "y <= 0": violated, "y >= 1": holds, "y < 1": violated,
		"x <= 1 && y >= 0.76159415595577": holds, "x <= 1 && y >= 0.76159415595576": violated,
		"x == 1 && y >= 0.77": holds, "x == 1 && y >= 0.76": violated, "x == 0 && y > 0": holds,
	}},
	{"sigmoid", sigmoid, 2, map[string]outcome{
		"x[0] <= 0 && y[0] > 0.5": holds, "x[0] <= 0 && y[0] >= 0.5": violated, "y[1] <= 0": holds,
		"x[0] <= x[1] && y[0] > y[1]": holds, "x[0] <= x[1] && y[0] >= y[1]": violated, "y[0] - y[1] > 1.5": holds,
		"x[0] >= -2 && 1 - 10*y[0] >= 0": holds, "x[0] >= -3 && 1 - 10*y[0] >= 0": violated,
	}},
	{"exp", applying(graph.Exp, 0), 1, map[string]outcome{"y <= 0": holds, "x <= 1 && y > 2.72": holds, "x <= 1 && y > 2.71": violated}},
	{"log", applying(graph.Log, 0), 1, map[string]outcome{"x >= 1 && y < 0": holds, "x <= 1 && y > 0": undefined, "x <= 3 && y > 1": violated}},
	{"softmax", softmax, 3, map[string]outcome{
		"x[0] >= x && argmax != 0": holds, "x[0] > x[1] && argmax != 0": violated, "y[2] >= 1": holds,
	}},
	{"irrational constant", plusSine, 1, map[string]outcome{"x >= 0 && y < 0.8414": holds, "x >= 0 && y < 0.8415": violated}},
}

func TestEachOperationIsDecidedExactly(t *testing.T) {
	needZ3(t)
	for _, c := range questions {
		g := c.model.graph(t, c.inputs)
		for text, want := range c.asks {
			q := random.BadWhen(g, text)
			for _, solver := range encodings {
				answer, err := solver.Decide(t.Context(), g, q)
				if err != nil || (outcome{answer.Status, answer.Reason}) != want {
					t.Errorf("%s, %s, %+v: got %+v, %v; want %+v", c.name, text, solver, answer, err, want)
				} else if w := answer.Witness; want == violated && replay.Check(g, q, w.Region, w.Case, w.X) == nil {
					t.Errorf("%s, %s, %+v: the witness %v does not replay", c.name, text, solver, w.X)
				}
			}
		}
	}
}

func TestWhatCannotBeExactIsRefused(t *testing.T) {
	needZ3(t)
	for _, c := range []struct {
		model      model
		text, want string
	}{
		{tanh.then(relu), "y[0] > 0.5", "tanh exactly"},
		{sigmoid, "y[0] - y[1] > 0.1", "sigmoid exactly"},
		{tanh, "y[0] > x[0]", "tanh exactly"},
		{softmax, "y[0] > 0.9", "softmax exactly"},
		{applying(graph.Sin, 0), "y[0] > 0", "sin exactly"},
		{applying(graph.Pow, 0.3), "y[0] > 0", "power exactly"},
		{func(b *graph.Builder, x graph.ID) graph.ID { return b.Binary(graph.Add, x, b.Const(math.NaN())) }, "y > 0", "not a number"},
	} {
		g := c.model.graph(t, 2)
		answer, err := Engine{}.Decide(t.Context(), g, random.BadWhen(g, c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || answer.Status != engine.Unknown {
			t.Errorf("%s: got %+v, %v; want an error with %q", c.text, answer, err, c.want)
		}
	}
	g := relu.graph(t, 1)
	if _, err := (Engine{}).Decide(t.Context(), g, random.BadWhen(relu.graph(t, 2), "y > 0")); err == nil {
		t.Error("a query for another network was accepted")
	}
}

func TestOnlyLegalValuesCount(t *testing.T) {
	needZ3(t)
	g := identity.graph(t, 1)
	for text, want := range map[string]engine.Status{
		"0.1 < y && y < 0.7": engine.Unsat, "0.1 < y && y <= 0.7": engine.Sat, "0.2 <= x && x <= 0.6": engine.Unsat, "x >= 0.8 && y < 1": engine.Unsat,
	} {
		q := random.BadWhen(g, text)
		q.Legal = [][]float64{{0.1, 0.7, 1}}
		for _, solver := range encodings {
			answer, err := solver.Decide(t.Context(), g, q)
			if err != nil || answer.Status != want || want == engine.Sat && answer.Witness.X[0] != 0.7 {
				t.Errorf("%s, %+v: got %+v, %v", text, solver, answer, err)
			}
		}
	}
}

// The least output is found once, checked against a grid, and then approached from both sides.
func TestRandomNetworksAgreeWithSampling(t *testing.T) {
	needZ3(t)
	const box = "abs(x - 0.25) <= 0.5"
	var ticks []float64
	for i := range 101 {
		ticks = append(ticks, -0.25+float64(i)/100)
	}
	for seed := range uint64(6) {
		g := randomNetwork(int(seed), 2, 6, 5, 1)
		sampled := math.Inf(1)
		for _, x := range logictest.Grid(2, ticks...) {
			sampled = min(sampled, replay.Eval(g, x)[0])
		}
		best, err := Engine{}.Minimize(t.Context(), g, random.BadWhen(g, box+" && y <= 0"), engine.Goal{})
		if err != nil || best.Reason != engine.Settled || best.Lower > sampled || best.Upper < sampled-0.1 {
			t.Fatalf("seed %d: got %+v, %v; sampling found %v", seed, best, err, sampled)
		}
		for level, want := range map[float64]engine.Status{best.Lower: engine.Unsat, best.Upper + 1e-3: engine.Sat} {
			for _, solver := range encodings {
				answer, err := solver.Decide(t.Context(), g, random.BadWhen(g, fmt.Sprintf("%s && y <= %v", box, level)))
				if err != nil || answer.Status != want || want == engine.Sat && !answer.Witness.Float32 {
					t.Errorf("seed %d, %+v, level %v: got %+v, %v", seed, solver, level, answer, err)
				}
			}
		}
	}
}
