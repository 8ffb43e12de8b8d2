package z3

import (
	"math"
	"testing"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestMinimizeBracketsKnownInfima(t *testing.T) {
	needZ3(t)
	first, second, third := logic.Var(0), logic.Var(1), logic.Var(2)
	for _, c := range []struct {
		name      string
		model     model
		inputs    int
		text      string
		objective query.Objective
		want      float64
		reason    engine.Reason
	}{
		{"on a constraint", relu, 1, "3*y >= 1", query.Objective{first}, 1.0 / 3, engine.Settled},
		{"not attained", relu, 1, "y > 2", query.Objective{first}, 2, engine.Settled},
		{"beside a jump", step, 1, "y < 0", query.Objective{logic.Scale(first, -1)}, 0, engine.Settled},
		{"greatest of two", total, 2, "y >= 3", query.Objective{first, logic.Scale(second, 2)}, 2, engine.Settled},
		{"in a later region", relu, 1, "x == 5 || x >= 9 || (2 <= x && x <= 3)", query.Objective{second}, 2, engine.Settled},
		{"nonlinear", squaredNorm, 2, "x[0] + x[1] >= 2", query.Objective{third}, 2, engine.Settled},
		{"through tanh", tanh, 1, "abs(x) <= 1", query.Objective{second}, math.Tanh(-1), engine.Settled},
		{"no input", relu, 1, "y < 0", query.Objective{first}, math.Inf(1), engine.Settled},
		{"unbounded", relu, 1, "y <= 0", query.Objective{first}, math.Inf(-1), engine.Undefined},
		{"no float64 input", relu, 1, "3*y == 1", query.Objective{first}, 1.0 / 3, engine.Tie},
		{"division by zero", combining(graph.Div), 2, "x[0] == 0 && abs(x[1]) <= 1", query.Objective{third}, 0, engine.Undefined},
		{"positive margin", relu, 1, "x <= 1 && (y >= 3 || y <= -4)", nil, 2, engine.Settled},
		{"negative margin", relu, 1, "y >= 1 && y <= 2", nil, -0.5, engine.Settled},
		{"margin with input atoms", total, 2, "x[0] + x[1] <= 1 && y >= 5", nil, 4, engine.Settled},
		{"margin of no atom", relu, 1, "x >= 1", nil, math.Inf(-1), engine.Settled},
	} {
		g := c.model.graph(t, c.inputs)
		lower, upper := math.Inf(-1), math.Inf(1)
		progress := func(l, u float64) {
			if l < lower || u > upper {
				t.Errorf("%s: [%v, %v] widened to [%v, %v]", c.name, lower, upper, l, u)
			}
			lower, upper = l, u
		}
		best, err := Engine{}.Minimize(t.Context(), g, random.BadWhen(g, c.text), engine.Goal{Objective: c.objective, Progress: progress})
		if err != nil || best.Reason != c.reason || best.Lower > c.want || best.Upper < c.want || (best.Witness == nil) != math.IsInf(best.Upper, 1) {
			t.Errorf("%s: got %+v, %v; want %v", c.name, best, err, c.want)
		}
		if c.reason == engine.Settled && best.Upper-best.Lower > 1e-7*max(1, math.Abs(best.Upper)) {
			t.Errorf("%s: %+v is not within the gap", c.name, best)
		}
		if lower != best.Lower || upper != best.Upper {
			t.Errorf("%s: the last progress was [%v, %v], but the result is %+v", c.name, lower, upper, best)
		}
		t.Logf("%s: %d checks", c.name, best.Nodes)
	}
}

func TestEffortEndsMinimize(t *testing.T) {
	needZ3(t)
	g := randomNetwork(1, 2, 6, 1)
	best, err := Engine{}.Minimize(t.Context(), g, random.BadWhen(g, "abs(x) <= 1 && y <= 0"), engine.Goal{Effort: 1})
	if err != nil || best.Reason != engine.Stopped || best.Witness == nil || best.Nodes != 1 {
		t.Errorf("got %+v, %v", best, err)
	}
}
