package uint

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/dataset"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// GlobalImportanceResult is the answer of [GlobalImportance].
type GlobalImportanceResult struct {
	Run
	Data       DataInfo
	MaxEpsilon float64
	Ranking    []Influence // by the median attack, the most important first
	Reason     Reason
}

// Influence is how much the decisions on some data hang on a feature, or on a set of them.
type Influence struct {
	FeatureSet
	// Attacks has, for each row, the least epsilon at which this feature alone changes the decision.
	// Its upper end is +Inf if no attack was found; there is none below its lower end.
	Attacks []Bracket
	// Tenth of the rows have an attack this small or smaller, and so on.
	Tenth, Quarter, Median, ThreeQuarters, NineTenths Bracket
	// Attacked is the share of the rows that have an attack within MaxEpsilon.
	Attacked Bracket
	// Anchored is the share of the rows whose [Anchor] has it. A row may have several smallest anchors, of which one is counted.
	Anchored Bracket
}

const (
	// globalPrecision is finer than a plot of many rows can show.
	globalPrecision = 1e-4
	// explanationWork settles nearly every explanation of a small model.
	explanationWork = 100 * resource.Moment
)

// GlobalImportance gives [Importance] and [Anchor] at every row: for each feature, how the least attack is distributed
// over the rows, and how often it is in the anchor. It takes the options of Importance, but for [Given]. The default [Precision] is 1e-4.
func GlobalImportance(m *Model, d *Data, options ...Option) (*GlobalImportanceResult, error) {
	options = append([]Option{Precision(globalPrecision)}, options...)
	return perform("GlobalImportance", m, options, []optionKind{optFeatures, optByGroup, optMaxEpsilon}, func(c *call) (*GlobalImportanceResult, error) {
		t, err := trafficOf(c, d)
		if err != nil {
			return nil, err
		}
		sets, err := c.rows()
		if err = cmp.Or(err, c.rule.undecided); err != nil {
			return nil, err
		}
		if _, err := c.domain.Widths(union("", sets).Indices); err != nil {
			return nil, err
		}
		s := newSurvey(t, sets)
		err = dataset.InRounds(c.ctx, c.engines, len(t.inputs), explanationWork, func(k int, budget resource.Work, e engine.Engine) (bool, error) {
			return s.explain(c, k, budget, e)
		})
		if err != nil {
			return nil, err
		}
		c.scope = t.scale(c, nil)
		return s.result(c), nil
	})
}

// A survey is the explanations of many rows.
type survey struct {
	*traffic
	sets    []FeatureSet
	attacks [][]explain.Best // by row and set; nil until the row is reached
	anchors []anchorFound
}

type anchorFound struct {
	has    []bool // for each set
	reason Reason
}

func newSurvey(t *traffic, sets []FeatureSet) *survey {
	return &survey{t, sets, make([][]explain.Best, len(t.inputs)), slices.Repeat([]anchorFound{{reason: engine.Stopped}}, len(t.inputs))}
}

var noAttackYet = explain.Best{Bracket: Bracket{Upper: math.Inf(1)}, Reason: engine.Stopped}

// explain spends a budget on each of row k's questions that are still open, and reports whether any stays so.
func (s *survey) explain(c *call, k int, budget resource.Work, e engine.Engine) (more bool, _ error) {
	d, err := c.decisionAt(s.inputs[k])
	if errors.Is(err, errTooClose) {
		s.anchors[k].reason = Rounding
		return false, nil
	} else if err != nil {
		return false, s.faultAt(k, err)
	}
	if s.attacks[k] == nil {
		s.attacks[k] = slices.Repeat([]explain.Best{noAttackYet}, len(s.sets))
	}
	quiet := *c
	quiet.progress, quiet.engines.Engine = new(progress.Task), func(int) engine.Engine { return e }
	for j := 0; j <= len(s.sets) && err == nil; j++ {
		var cancel context.CancelFunc
		quiet.ctx, cancel = resource.LimitWork(c.ctx, budget)
		if j == len(s.sets) && s.anchors[k].reason == engine.Stopped {
			s.anchors[k], err = s.anchor(&quiet, d)
			more = more || s.anchors[k].reason == engine.Stopped
		} else if j < len(s.sets) && s.attacks[k][j].Reason == engine.Stopped {
			var found explain.Best
			found, err = leastAttack(&quiet, d, s.sets[j], e)
			s.attacks[k][j] = s.attacks[k][j].Retried(found)
			s.attacks[k][j].Witness, more = nil, more || found.Reason == engine.Stopped
		}
		cancel()
	}
	return more, err
}

func (s *survey) anchor(c *call, d *decision) (anchorFound, error) {
	free, err := freeBox(c, d.X, union("", s.sets).Indices)
	if err != nil {
		return anchorFound{}, err
	}
	r, err := findAnchor(c.ctx, c, d, s.sets, free)
	if err != nil || c.ctx.Err() != nil {
		return anchorFound{reason: engine.Stopped}, err
	}
	return anchorFound{slice.Map(s.sets, func(set FeatureSet) bool {
		return slices.ContainsFunc(r.Pins, func(pin Pin) bool { return pin.Name == set.Name })
	}), r.Reason}, nil
}

func (s *survey) result(c *call) *GlobalImportanceResult {
	r := &GlobalImportanceResult{Data: s.info(), MaxEpsilon: c.number(optMaxEpsilon, defaultMaxEpsilon)}
	for j, set := range s.sets {
		in := Influence{FeatureSet: set}
		var attacked, anchored dataset.Tally
		for k, anchor := range s.anchors {
			attack := explain.Best{Bracket: noAttackYet.Bracket, Reason: anchor.reason}
			if s.attacks[k] != nil {
				attack = s.attacks[k][j]
			}
			in.Attacks, r.Reason = append(in.Attacks, attack.Bracket), graver(r.Reason, c.reason(graver(attack.Reason, anchor.reason)))
			attacked.Add(s.weights[k], attack.Upper <= r.MaxEpsilon, attack.Lower >= r.MaxEpsilon)
			anchored.Add(s.weights[k], anchor.reason == Settled && anchor.has[j], anchor.reason == Settled)
		}
		in.Attacked, in.Anchored = attacked.Share(), anchored.Share()
		lower := quantiles(slice.Map(in.Attacks, func(b Bracket) float64 { return b.Lower }), s.weights, round.AddUp)
		upper := quantiles(slice.Map(in.Attacks, func(b Bracket) float64 { return b.Upper }), s.weights, round.AddDown)
		for q, to := range []*Bracket{&in.Tenth, &in.Quarter, &in.Median, &in.ThreeQuarters, &in.NineTenths} {
			*to = Bracket{Lower: lower[q], Upper: upper[q]}
		}
		r.Ranking = append(r.Ranking, in)
	}
	slices.SortStableFunc(r.Ranking, func(a, b Influence) int {
		return cmp.Or(cmp.Compare(a.Median.Upper, b.Median.Upper), cmp.Compare(b.Attacked.Lower, a.Attacked.Lower))
	})
	r.Run = c.run()
	return r
}

// quantiles returns the least values that 10, 25, 50, 75 and 90% of the weight do not exceed.
// The weight so far is summed by add, and the whole weight is rounded the other way.
func quantiles(values, weights []float64, add func(a, b float64) float64) (found []float64) {
	order := slice.Span(0, len(values))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(values[a], values[b]) })
	negated, reached, at := 0.0, 0.0, -1
	for _, w := range weights {
		negated = add(negated, -w)
	}
	for _, percent := range []float64{10, 25, 50, 75, 90} {
		for at+1 < len(order) && 100*reached < -percent*negated {
			at++
			reached = add(reached, weights[order[at]])
		}
		found = append(found, values[order[max(at, 0)]])
	}
	return found
}
