package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/round"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Robust is [Perturbation] at every input at once: wherever some features move by up to
// Epsilon times the widths of their ranges, the decision changes by at most Change.
//
//	uint.Robust{Vary: "send_ratio", Epsilon: 0.001, Change: 0.1}
//
// In a violation the outcome's Reference is the first input, and its Witness the second.
// [GreatestChange] finds the least Change that holds.
type Robust struct {
	Vary    string // a feature, a group, or several joined by "+"; empty for all
	Epsilon float64
	// Output may be left out for a classifier's chosen class, or for the outputs that a tolerance is about.
	Output string
	// Change is in the output's unit, or in places among the classes. For outputs, it is the model's tolerance if it is left out.
	Change float64
	// Within is met by both inputs, and is read as in [Implies].
	Within Condition
}

// String states the property in words.
func (p Robust) String() string {
	change := "changes by at most " + stated(p.Change)
	if p.Change == 0 {
		change = "stays the same, or within the model's tolerance,"
	}
	return fmt.Sprintf("%s %s %s", cmp.Or(p.Output, "the decision"), change, p.when())
}

func (p Robust) when() string {
	return "at any input when " + perturbation{epsilon: p.Epsilon, features: p.names()}.change() + where(p.Within)
}

func (p Robust) names() []string {
	if p.Vary == "" {
		return nil
	}
	return []string{p.Vary}
}

// closeness returns the features that can move, and the condition on how far, in a pair that varies just those.
func (p Robust) closeness(c *call) (varied []int, near func(*tworun.Pair) *logic.Formula, err error) {
	if notFinite(p.Epsilon) || p.Epsilon <= 0 {
		return nil, nil, fmt.Errorf("the Epsilon of a Robust is %v, and must be a finite number over zero", p.Epsilon)
	}
	if varied, err = c.model.Select(p.names()...); err != nil {
		return nil, nil, err
	}
	widths, err := c.domain.Widths(varied)
	if err = cmp.Or(err, c.checkMoves(p.names()...)); err != nil {
		return nil, nil, err
	}
	varied = slices.DeleteFunc(varied, func(i int) bool { return widths[i] == 0 || p.Epsilon < 1 && slices.Contains(c.domain.Nominal, i) })
	return varied, func(pair *tworun.Pair) *logic.Formula {
		var atoms query.Case
		for _, i := range varied {
			move := query.Linear{Terms: []query.Term{{Var: pair.Second[i], Coef: 1}, {Var: pair.First[i], Coef: -1}}}
			for _, side := range []query.Linear{move, move.Negated()} {
				side.Const = -round.MulUp(p.Epsilon, widths[i])
				atoms = append(atoms, query.Atom{Linear: side})
			}
		}
		return logic.Atoms(atoms...)
	}, nil
}

func (p Robust) runs(c *call) (*comparison, error) {
	within, err := c.within(p.Within)
	if err != nil {
		return nil, err
	}
	varied, near, err := p.closeness(c)
	if err = cmp.Or(err, checkMovesIn(c, within, p.Vary)); err != nil {
		return nil, err
	}
	pair, err := tworun.NewPair(c.graph, varied)
	if err != nil {
		return nil, err
	}
	r := &comparison{when: p.when() + within.String(), points: func(x []float64) (_, _ *Point) {
		first, second := pair.Split(x)
		return c.point(first), c.point(second)
	}}
	outputs, err := r.watch(c, p.Output)
	if err != nil {
		return nil, err
	}
	r.Graph, r.Symmetric = pair.Graph, true
	r.First, r.Second = slice.Pick(pair.First, c.rule.variables(outputs)), slice.Pick(pair.Second, c.rule.variables(outputs))
	r.Meeting = func(f *logic.Formula) (*query.Query, error) {
		return pair.Query(c.ctx, within.Query, logic.And(near(pair), f))
	}
	return r, nil
}

func (p Robust) plan(c *call) (*problem, error) {
	r, err := p.runs(c)
	if err != nil {
		return nil, err
	}
	limit := p.Change
	if limit == 0 && r.Classes == nil {
		limit = cmp.Or(c.rule.tolerance, c.model.Tolerance)
	}
	switch {
	case notFinite(limit) || limit < 0:
		return nil, fmt.Errorf("the Change of a Robust is %v, and must be a finite number, zero or more", limit)
	case limit == 0 && r.Classes == nil:
		return nil, errors.New("a Robust needs a Change for " + r.what + "; GreatestChange finds the least that holds")
	}
	asked, err := r.problem(limit)
	if err != nil {
		return nil, err
	}
	asked.statement = fmt.Sprintf("%s changes by at most %s %s", r.what, r.amount(limit), r.when)
	asked.show = func(w *engine.Witness, o *Outcome) { o.Reference, o.Witness = r.points(w.X) }
	return asked, nil
}
