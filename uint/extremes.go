package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Sensitivity finds the least and the greatest change of the output when a
// feature of x moves by up to epsilon times the width of its range: for each
// feature, or as [Features] and [ByGroup] say. A classifier's output is the logit
// of the class that it picks, unless [OfOutput] names another.
func Sensitivity(m *Model, x []float64, epsilon float64, options ...Option) (*SensitivityResult, error) {
	takes := []optionKind{optFeatures, optByGroup, optOfOutput, optGiven}
	return perform("Sensitivity", m, options, takes, func(c *call) (*SensitivityResult, error) {
		sets, err := c.rows()
		if err != nil {
			return nil, err
		}
		reference, err := c.reference(x)
		if err != nil {
			return nil, err
		}
		r := &SensitivityResult{Reference: *reference, Epsilon: epsilon}
		output, err := watchedOutput(c, r)
		if err != nil {
			return nil, err
		}
		changes, err := measureChanges(c, c.graph, reference, output, epsilon, append(sets, c.together(sets)))
		if err != nil {
			return nil, err
		}
		ranking := changes[:len(sets):len(sets)]
		slices.SortStableFunc(ranking, func(a, b Change) int { return cmp.Compare(b.reached(), a.reached()) })
		r.Run, r.Changes, r.Together = c.run(), ranking, changes[len(sets)]
		return r, nil
	})
}

// reached returns the greatest change, up or down, that has a witness. Rounding
// widens both ends of a bracket alike, so of one that is settled the middle counts.
func (c Change) reached() float64 {
	if reached := max(-c.Least.Lower-c.Least.Upper, c.Greatest.Lower+c.Greatest.Upper) / 2; c.Reason == Settled && !notFinite(reached) {
		return reached
	}
	return max(-c.Least.Upper, c.Greatest.Lower)
}

// watchedOutput says which output's changes are asked for, and returns its position among the graph's.
func watchedOutput(c *call, result *SensitivityResult) (output int, err error) {
	m, r := c.model, &c.rule
	switch o, named := c.option(optOfOutput); {
	case named:
		output, err = m.output(o.names[0])
	case r.outputs == nil:
		err = m.whichTensor()
	case r.banded || m.Rule == AboveThreshold:
		output = r.watched[0]
	default:
		output = r.outputs[slices.Index(r.classes, result.Reference.Decision)]
	}
	if err != nil {
		return 0, err
	}
	if output < len(m.Outputs) {
		result.Output, result.Watched = output, m.Outputs[output].Name
	}
	class := slices.Index(r.outputs, output)
	if class < 0 || r.banded || m.Rule == AboveThreshold {
		return output, nil
	}
	if r.values[class] != output {
		result.Watched = "the logit of " + r.classes[class]
	} else if r.label != nil {
		result.Watched = "the score of " + r.classes[class]
	}
	return r.values[class], nil
}

// measureChanges measures each set. The last must hold all the others.
func measureChanges(c *call, g *graph.Graph, reference *Point, output int, epsilon float64, sets []FeatureSet) ([]Change, error) {
	x := reference.Input
	if _, _, err := c.near(x, epsilon, sets[len(sets)-1].Indices); err != nil {
		return nil, err
	}
	also, err := sideConditions(c, x)
	if err != nil {
		return nil, err
	}
	lo, hi, ok := replay.Until(c.ctx).Enclose(g, x)
	if !ok && c.ctx.Err() != nil {
		lo, hi = make([]float64, g.Outputs()), make([]float64, g.Outputs()) // nothing will be measured from them
	} else if !ok {
		return nil, fmt.Errorf("%s may overflow or divide by zero at this input, at least for some rounding", c.model.Name)
	}
	// The engine measures from lo, and the true output at x lies up to spread above it.
	spread := round.AddUp(hi[output], -lo[output])
	anywhere := explain.Decision{Graph: g, Changed: []query.Case{nil}, Legal: c.domain.Legal(x), Also: also}
	extremes, err := findExtremes(c, len(sets), func(i int) explain.Extent {
		box, _, _ := c.near(x, epsilon, sets[i].Indices) // it lies in the box that was checked
		return extentOf(c, "change for "+sets[i].Name, g, anywhere.Query(box), query.Scaled(len(x)+output, 1, -lo[output]))
	})
	changes, unchanged := make([]Change, len(sets)), &Point{slices.Clone(x), slices.Clone(reference.Output), reference.Decision}
	for i, found := range extremes {
		found.Least.Lower, found.Greatest.Lower = round.AddDown(found.Least.Lower, -spread), round.AddDown(found.Greatest.Lower, -spread)
		// x itself is in the box, so the least change is at most zero and the greatest at least zero.
		if found.Least.Upper > 0 {
			found.Least.Upper, found.LeastAt = 0, unchanged
		}
		if found.Greatest.Lower < 0 {
			found.Greatest.Lower, found.GreatestAt = 0, unchanged
		}
		changes[i] = Change{sets[i], found}
	}
	return changes, err
}

func extentOf(c *call, name string, g *graph.Graph, q *query.Query, f query.Linear) explain.Extent {
	return explain.Extent{Graph: g, Query: q, Function: f, Goal: engine.Goal{Gap: c.gap(), Progress: c.narrowing(name)}}
}

// findExtremes answers n questions, each of which is made only when its turn comes.
func findExtremes(c *call, n int, question func(i int) explain.Extent) ([]Extremes, error) {
	extremes, known := make([]Extremes, n), slices.Repeat([]explain.Range{{explain.Unknown(), explain.Unknown()}}, n)
	return extremes, c.inTurns(n, func(turn *call, i int, e engine.Engine) (err error) {
		if turn.ctx.Err() == nil {
			err = known[i].Narrow(turn.ctx, e, question(i))
		}
		least, negated := known[i][0], known[i][1]
		extremes[i] = Extremes{
			Least: least.Bracket, Greatest: Bracket{Lower: -negated.Upper, Upper: -negated.Lower},
			LeastAt: c.point(least.Witness), GreatestAt: c.point(negated.Witness),
			Reason: turn.reason(cmp.Or(least.Reason, negated.Reason)),
		}
		return err
	})
}

// OutputRange finds the least and the greatest value of each output over a
// region, which is read like the first argument of [Implies].
func OutputRange(m *Model, region Condition, options ...Option) (*RangeResult, error) {
	return perform("OutputRange", m, options, nil, func(c *call) (*RangeResult, error) {
		outputs, bounds, err := outputRange(c, region)
		if err != nil {
			open := engine.Anything()
			unknown := Extremes{Least: open, Greatest: open}
			unknown.Reason, err = c.cutShort(err)
			outputs = slices.Repeat([]Extremes{unknown}, len(m.Outputs))
		}
		statement := region.String() + region.around() + bounds.String()
		if region.isTrue() {
			statement = "every feature is in its range" + bounds.Brief()
		}
		empty := slices.ContainsFunc(outputs, func(e Extremes) bool { return math.IsInf(e.Least.Lower, 1) })
		return &RangeResult{c.run(), statement, empty, outputs}, err
	})
}

func outputRange(c *call, region Condition) ([]Extremes, domain.Sources, error) {
	m := c.model
	within, err := c.within(region)
	if err != nil {
		return nil, domain.Sources{}, err
	}
	extremes, err := findExtremes(c, len(m.Outputs), func(j int) explain.Extent {
		return extentOf(c, m.Outputs[j].Name, c.graph, within.Query, query.Scaled(len(m.Features)+j, 1, 0))
	})
	return extremes, within.Sources, err
}
