package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/restate"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/tworun"
)

// Monotone is the property that raising some features and lowering others, all
// else equal, never lowers an output by more than a tolerance:
//
//	uint.Monotone{Raise: "throughput"}
//	uint.Monotone{Lower: "latency_ratio", Output: "rate", Tolerance: 0.01, Within: uint.Near(x, 0.05)}
//
// The second also says that raising latency_ratio never raises the rate.
// In a violation the outcome's Reference is the first input, its Witness the
// second, and its Curve the way between them.
type Monotone struct {
	// Raise and Lower each name a feature, a group, or several joined by "+".
	// Every feature moves by an amount of its own, which may be zero.
	Raise, Lower string
	// Output may be left out for the only output, or for a classifier's chosen
	// class. Classes are ordered by position, and of equals the first is chosen.
	Output string
	// Tolerance is in the output's unit, or in classes.
	Tolerance float64
	// Within is met by both inputs, and is read as in [Implies].
	Within Condition
}

// Curve is an output on the straight way through two inputs. If they differ in
// one feature, it goes on as far as the property lets that feature go.
type Curve struct {
	Feature       string // what X gives; empty if several features move, and X is the share of the way
	Output        string // what Y gives; empty for the position of the chosen class
	X, Y          []float64
	First, Second float64 // where on X the two inputs are
	// Pieces is the number of linear pieces, or zero if the curve was only sampled.
	// Falling lists those that slope against the property. A final sigmoid or tanh is looked through.
	Pieces  int
	Falling []Interval
}

// String states the property in words.
func (p Monotone) String() string { return p.about(cmp.Or(p.Output, "the decision")) }

func (p Monotone) about(output string) string {
	var moves []string
	if p.Raise != "" {
		moves = append(moves, "raising "+p.Raise)
	}
	if p.Lower != "" {
		moves = append(moves, "lowering "+p.Lower)
	}
	text := fmt.Sprintf("%s never lowers %s", strings.Join(moves, " and "), output)
	if p.Tolerance != 0 {
		text += " by more than " + stated(p.Tolerance)
	}
	return text + where(p.Within)
}

func where(within Condition) string {
	if within.String() == "true" {
		return ""
	}
	return ", where " + within.String()
}

func (p Monotone) moves(m *Model) ([]tworun.Move, error) {
	var moves []tworun.Move
	for k, names := range []string{p.Raise, p.Lower} {
		if names == "" {
			continue
		}
		features, err := m.Select(names)
		if err != nil {
			return nil, err
		}
		for _, i := range features {
			if slices.ContainsFunc(moves, func(move tworun.Move) bool { return move.Input == i }) {
				return nil, fmt.Errorf("%s is both raised and lowered", m.Features[i].Name)
			}
			moves = append(moves, tworun.Move{Input: i, Direction: float64(1 - 2*k)})
		}
	}
	if moves == nil {
		return nil, errors.New("a Monotone needs a feature to Raise or to Lower")
	}
	return moves, nil
}

// watch sets the claim's graph and output.
func (p Monotone) watch(m *Model, claim *tworun.Claim) (err error) {
	switch claim.Graph = m.graph; {
	case p.Output != "":
		claim.Output, err = m.output(p.Output)
	case m.Rule == Argmax:
		claim.Output = tworun.Class
	case m.Rule == Argmin:
		b := graph.NewBuilder(len(m.Features))
		claim.Output, claim.Within = tworun.Class, negatedOutputs(claim.Within)
		claim.Graph, err = b.Finish(b.Binary(graph.Sub, b.Const(0), b.Inline(m.graph, b.Input())))
	case len(m.Outputs) > 1:
		err = fmt.Errorf("%s has %d outputs and chooses no class: name one as the Output", m.Name, len(m.Outputs))
	}
	return err
}

// negatedOutputs restates q for a network whose outputs have the other sign.
func negatedOutputs(q *query.Query) *query.Query {
	return restate.Edit(q, func(a *query.Atom) {
		for t, term := range a.Terms {
			if term.Var >= q.Inputs {
				a.Terms[t].Coef = -term.Coef
			}
		}
	})
}

// pose returns the claim, and the region as the model itself sees it.
func (p Monotone) pose(c *call) (*tworun.Monotone, *query.Query, error) {
	claim := tworun.Claim{Tolerance: c.number(optTolerance, p.Tolerance)}
	if notFinite(claim.Tolerance) || claim.Tolerance < 0 {
		return nil, nil, fmt.Errorf("the tolerance is %v, and must be zero or more", claim.Tolerance)
	}
	within, err := c.within(p.Within)
	if claim.Within = within; err == nil {
		claim.Moves, err = p.moves(c.model)
	}
	if err == nil {
		err = p.watch(c.model, &claim)
	}
	if err != nil {
		return nil, nil, err
	}
	posed, err := tworun.Pose(c.ctx, claim)
	return posed, within, err
}

func (p Monotone) plan(c *call) (*problem, error) {
	posed, _, err := p.pose(c)
	if err != nil {
		return nil, err
	}
	return c.monotoneProblem(posed), nil
}

func (c *call) monotoneProblem(posed *tworun.Monotone) *problem {
	return &problem{graph: posed.Pair.Graph, query: posed.Query, show: func(w *solve.Witness, o *Outcome) {
		c.showPair(posed.Pair, w, o)
		found := posed.Between(c.ctx, w)
		o.Curve = &Curve{X: found.X, Y: found.Y, First: found.First, Second: found.Second, Pieces: found.Pieces}
		if found.Input >= 0 {
			o.Curve.Feature = c.model.Features[found.Input].Name
		}
		if posed.Output != tworun.Class {
			o.Curve.Output = c.model.Outputs[posed.Output].Name
		}
		for _, piece := range found.Falling {
			o.Curve.Falling = append(o.Curve.Falling, Interval{piece[0], piece[1]})
		}
	}}
}

func (p Monotone) settle(c *call, e solve.Engine) (Outcome, error) {
	o := c.unsettled(p)
	posed, within, err := p.pose(c)
	if err != nil {
		return o, unlessStopped(err)
	}
	if p.Tolerance = posed.Tolerance; posed.Output == tworun.Class {
		o.Statement = p.about("the chosen class")
	} else {
		o.Statement = p.about(c.model.Outputs[posed.Output].Name)
	}
	if done, err := c.cover(within, e, &o); done || err != nil {
		return o, err
	}
	found := tworun.Finding{MostFall: math.Inf(1)}
	if c.using() == Native {
		found, err = posed.Settle(c.ctx, e)
	} else {
		found.Answer, err = e.Decide(c.ctx, posed.Pair.Graph, posed.Query)
	}
	if err != nil {
		return o, err
	}
	if o.Verdict, o.Reason = verdictOf(found.Status), c.reason(found.Reason); o.Verdict == Violated {
		c.show(c.monotoneProblem(posed), found.Witness, &o)
	}
	if posed.Output == tworun.Class {
		return o, nil
	}
	o.Margin.Lower, o.Margin.Upper = posed.Margin(c.ctx, found)
	if choice, _ := c.option(marginOptions...); choice.kind != optExactMargin || o.Margin.Upper-o.Margin.Lower <= c.gap() {
		return o, nil
	}
	_, err = c.cutShort(c.narrowFall(posed, e, &o))
	return o, err
}

// narrowFall narrows the margin fully, and shows the worst pair.
func (c *call) narrowFall(posed *tworun.Monotone, e solve.Engine, o *Outcome) error {
	worst, err := posed.Worst(c.ctx, e, solve.Goal{Gap: c.gap()})
	if err != nil {
		return err
	}
	o.Margin = Bracket{max(o.Margin.Lower, worst.Lower), min(o.Margin.Upper, worst.Upper)}
	if worst.Witness != nil {
		o.Verdict, o.Reason = Violated, Settled
		c.show(c.monotoneProblem(posed), worst.Witness, o)
	}
	return nil
}
