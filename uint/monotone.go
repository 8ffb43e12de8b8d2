package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/support/decimal"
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
	// Tolerance is in the output's unit, or in classes. Without one, and for the chosen
	// class, the claim allows for a runtime's rounding, and the outcome says how much.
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
	if within.isTrue() {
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
			if err := m.checkOrdered(i); err != nil {
				return nil, err
			}
			moves = append(moves, tworun.Move{Input: i, Direction: float64(1 - 2*k)})
		}
	}
	if moves == nil {
		return nil, errors.New("a Monotone needs a feature to Raise or to Lower")
	}
	return moves, nil
}

// watch sets the claim's graph and output. The graph has just the outputs that the claim reads, with any scores first.
func (p Monotone) watch(c *call, claim *tworun.Claim) (name string, err error) {
	m, r := c.model, &c.rule
	kept := []int{0}
	switch {
	case p.Output != "":
		kept[0], err = m.output(p.Output)
	case r.outputs == nil:
		err = m.whichTensor()
	case m.Rule != WithinTolerance:
		kept, claim.Output, claim.Scores = slices.Clone(r.scores), tworun.Class, len(r.scores)
	case len(r.watched) > 1:
		err = fmt.Errorf("%s has %d outputs and chooses no class: name one as the Output", m.Name, len(r.watched))
	default:
		kept[0] = r.watched[0]
	}
	if err != nil {
		return "", err
	} else if claim.Output != tworun.Class {
		name = m.Outputs[kept[0]].Name
	}
	claim.Graph = c.graph
	if claim.Output != tworun.Class && len(m.OutputTensors) == 1 && c.graph.Outputs() == len(m.Outputs) {
		claim.Output = kept[0] // the graph stays whole, so that a final sigmoid or tanh is seen
	} else {
		claim.KeepOutputs(kept)
	}
	return name, nil
}

// A posedMonotone is a claim with the region that it is about, as the model itself sees it.
type posedMonotone struct {
	*tworun.Monotone
	within domain.Region
	output string // empty for the chosen class
}

func (p Monotone) pose(c *call) (posed posedMonotone, err error) {
	claim := tworun.Claim{Bounder: c.engines.Bounder, Tolerance: c.number(optTolerance, p.Tolerance)}
	if notFinite(claim.Tolerance) || claim.Tolerance < 0 {
		return posed, fmt.Errorf("the tolerance is %v, and must be zero or more", claim.Tolerance)
	}
	posed.within, err = c.within(p.Within)
	if claim.Within = posed.within.Query; err == nil {
		claim.Moves, err = p.moves(c.model)
	}
	if err == nil {
		err = checkMovesIn(c, posed.within, p.Raise, p.Lower)
	}
	if err == nil {
		posed.output, err = p.watch(c, &claim)
	}
	if err == nil {
		posed.Monotone, err = tworun.Pose(c.ctx, claim)
	}
	return posed, err
}

func (p Monotone) plan(c *call) (*problem, error) {
	posed, err := p.pose(c)
	if err != nil {
		return nil, err
	}
	return monotoneProblem(c, posed), nil
}

func monotoneProblem(c *call, posed posedMonotone) *problem {
	return &problem{graph: posed.Pair.Graph, query: posed.Query, show: func(w *engine.Witness, o *Outcome) {
		showPair(c, posed.Pair, w, o)
		drawn, claim := posed.Monotone, posed.Claim
		if claim.Graph = claim.Graph.Real(); claim.Graph != posed.Graph {
			if exact, err := tworun.Pose(c.late, claim); err == nil {
				drawn = exact // which has linear pieces
			}
		}
		found := drawn.Between(c.ctx, w)
		o.Curve = &Curve{Output: posed.output, X: found.X, Y: found.Y, First: found.First, Second: found.Second, Pieces: found.Pieces}
		if found.Input >= 0 {
			o.Curve.Feature = c.model.Features[found.Input].Name
		}
		for _, piece := range found.Falling {
			o.Curve.Falling = append(o.Curve.Falling, Interval{piece[0], piece[1]})
		}
	}}
}

func (p Monotone) settle(c *call, e engine.Engine) (Outcome, error) {
	o := c.unsettled(p)
	posed, err := p.pose(c)
	if err != nil {
		return o, unlessStopped(err)
	}
	p.Tolerance = posed.Tolerance
	o.Statement = p.about(cmp.Or(posed.output, "the chosen class")) + posed.within.String()
	if done, err := recordRegion(c, posed.within.Query, e, &o); done || err != nil {
		return o, err
	}
	prover := &tworun.Prover{Asked: posed.Monotone, Engine: e, PairOnly: c.using() != Native}
	found, err := prover.Settle(c.ctx)
	if err != nil {
		return o, unlessStopped(err)
	}
	o.Verdict, o.Reason, o.Statement, o.RoundingBound = verdictOf(found.Status), c.reason(found.Reason), o.Statement+caveat(prover), prover.Allowance
	if o.Verdict == Violated {
		c.show(monotoneProblem(c, posed), found.Witness, &o)
	} else if o.Reason == Rounding {
		o.RoundingBound = prover.Jitter
	}
	o.Margin.Lower, o.Margin.Upper = prover.Margin(c.ctx, found)
	if o.Verdict == Violated && prover.HasMargin() {
		o.WitnessMargin = new(o.Margin) // whose upper end is the witness's
	}
	if !c.wantsExactMargin() || !prover.HasMargin() || o.Margin.Upper-o.Margin.Lower <= c.gap() {
		return o, nil
	}
	worst, err := prover.Worst(c.ctx, c.gap())
	if err != nil {
		_, err = c.cutShort(err)
		return o, err
	}
	o.Margin = engine.Tighter(o.Margin, worst.Bracket)
	if worst.Witness != nil && o.Verdict != Holds {
		if w := posed.Confirm(c.ctx, worst.Witness); w != nil {
			o.Verdict, o.Reason = Violated, Settled
			c.show(monotoneProblem(c, posed), w, &o)
			o.WitnessMargin = new(o.Margin)
		}
	}
	return o, nil
}

// caveat says what a claim that holds allows for.
func caveat(p *tworun.Prover) string {
	switch most := decimal.Up(p.Allowance, 2); {
	case p.Allowance == 0:
		return ""
	case p.Asked.Output == tworun.Class:
		return fmt.Sprintf(", except where two scores are within %s of each other, which is a runtime's rounding", most)
	default:
		return fmt.Sprintf(", but for a runtime's rounding of at most %s", most)
	}
}
