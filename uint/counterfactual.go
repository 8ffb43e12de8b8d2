package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Counterfactual finds the input nearest to x, within the features' limits and ranges, that
// meets the target, such as Decides(2) or Not(SameDecision(x)); or proves that none does.
//
// [Distance] chooses the metric. [Frozen], [OnlyUp], [OnlyDown] and [Given]
// limit the changes, and [Features] freezes all features but those that it names.
func Counterfactual(m *Model, x []float64, target Condition, options ...Option) (*CounterfactualResult, error) {
	takes := []optionKind{optDistance, optFeatures, optFrozen, optOnlyUp, optOnlyDown, optGiven}
	return perform("Counterfactual", m, options, takes, func(c *call) (*CounterfactualResult, error) {
		reference, err := c.reference(x)
		if err != nil {
			return nil, err
		}
		r := &CounterfactualResult{Reference: *reference, Metric: Metric(c.number(optDistance, float64(L1))), Distance: Bracket{Lower: 0, Upper: math.Inf(1)}}
		if err := findCounterfactual(c, target, r); err != nil {
			if r.Reason, err = c.cutShort(err); err != nil {
				return nil, err
			}
		}
		r.Run, r.Target = c.run(), stateTarget(c, target)
		return r, nil
	})
}

func findCounterfactual(c *call, target Condition, r *CounterfactualResult) error {
	search, err := counterfactualSearch(c, r.Reference.Input, target, r.Metric)
	if err != nil {
		return err
	}
	if err := search.SolveNominal(c.ctx, c.engine(), c.domain.Nominal); err != nil {
		return err
	}
	r.Distance, r.Reason = search.Bracket, c.reason(search.Reason)
	if search.Witness != nil {
		r.Witness, r.Changed = c.point(search.Witness), search.Changed()
	}
	return nil
}

// stateTarget states a valid target in the model's terms.
func stateTarget(c *call, target Condition) string {
	if target.kind == condDecides {
		if d, err := target.decision(c); err == nil {
			return d.kept
		}
	}
	return target.String()
}

func counterfactualSearch(c *call, x []float64, target Condition, metric Metric) (*explain.Nearest, error) {
	allowed, err := allowedChanges(c, x)
	if err != nil {
		return nil, err
	}
	f, err := target.formula(c)
	if err != nil {
		return nil, err
	}
	r, err := givenRegion(c.ctx, c, logic.And(logic.Box(allowed.Lo, allowed.Hi), f), x)
	if err != nil {
		return nil, err
	}
	movable := r.Hull().Including(x).Free()
	scale, err := c.domain.Widths(movable)
	if err != nil {
		return nil, err
	}
	if m := c.model; metric == L1MAD {
		if len(m.Samples) < 2 {
			return nil, fmt.Errorf("median absolute deviations need data, and %s has %s: add some with WithData", m.Name, count(len(m.Samples), "sample"))
		}
		if err := explain.ByDeviation(c.ctx, scale, movable, m.Samples); err != nil {
			return nil, err
		}
	}
	g := rewrite.For(c.graph, r.Query)
	return &explain.Nearest{
		Graph: g, Target: r.Query, Centre: x, Scale: scale, Sum: metric != LInf, Limit: math.Inf(1), Gap: c.gap(), Progress: c.narrowing("distance"),
	}, nil
}

// allowedChanges returns the box that the options allow a counterfactual. Its other ends are open.
func allowedChanges(c *call, x []float64) (query.Box, error) {
	movable, err := c.model.Select(c.names(optFeatures)...)
	if err = cmp.Or(err, c.checkMoves(c.names(optFeatures)...)); err != nil {
		return query.Box{}, err
	}
	movable = slices.DeleteFunc(movable, func(i int) bool { return c.model.Features[i].Min == c.model.Features[i].Max })
	room := query.Unbounded(len(x)).Around(x, movable)
	for _, kind := range []optionKind{optFrozen, optOnlyUp, optOnlyDown} {
		for _, name := range c.names(kind) {
			features, err := c.model.Select(name)
			if err != nil {
				return room, err
			}
			for _, i := range features {
				if err := c.model.checkOrdered(i); err != nil && kind != optFrozen {
					return room, err
				}
				if kind != optOnlyDown {
					room.Lo[i] = x[i]
				}
				if kind != optOnlyUp {
					room.Hi[i] = x[i]
				}
			}
		}
	}
	return room, nil
}
