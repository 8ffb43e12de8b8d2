package uint

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/explain"
	"github.com/uintlab/uintlab/internal/query"
)

const defaultMaxEpsilon = 64

// Radius finds the least epsilon at which [Perturbation] of x fails, for all
// features moved together, or for those that [Features] names.
func Radius(m *Model, x []float64, options ...Option) (*RadiusResult, error) {
	return perform("Radius", m, options, []optionKind{optFeatures, optMaxEpsilon, optGiven}, func(c *call) (*RadiusResult, error) {
		d, sets, err := decisionAndSets(c, x, c.sets)
		if err != nil {
			return nil, err
		}
		moved := c.together(sets)
		if _, e, err := c.near(x, 0, moved.Indices); err == nil {
			c.noteScope(e)
		}
		found, err := leastAttack(c, d, moved, c.engine())
		attack := attackOf(c, moved, found)
		return &RadiusResult{c.run(), d.reference, attack}, err
	})
}

// Importance ranks the features of x by the least attack power that changes the
// decision: the less it takes, the more the feature matters. [Features] and
// [ByGroup] rank sets of features instead.
func Importance(m *Model, x []float64, options ...Option) (*ImportanceResult, error) {
	takes := []optionKind{optFeatures, optByGroup, optMaxEpsilon, optGiven}
	return perform("Importance", m, options, takes, func(c *call) (*ImportanceResult, error) {
		d, sets, err := decisionAndSets(c, x, c.rows)
		if err != nil {
			return nil, err
		}
		attacks, err := leastAttacks(c, d, append(sets, c.together(sets)))
		if err != nil {
			return nil, err
		}
		ranking := attacks[:len(sets):len(sets)]
		slices.SortStableFunc(ranking, func(a, b Attack) int {
			return cmp.Or(cmp.Compare(a.Epsilon.Upper, b.Epsilon.Upper), cmp.Compare(a.Epsilon.Lower, b.Epsilon.Lower))
		})
		return &ImportanceResult{c.run(), d.reference, ranking, attacks[len(sets)]}, nil
	})
}

func decisionAndSets(c *call, x []float64, choose func() ([]FeatureSet, error)) (*decision, []FeatureSet, error) {
	sets, err := choose()
	if err != nil {
		return nil, nil, err
	}
	d, err := explainedDecision(c, x)
	return d, sets, err
}

// leastAttacks finds the least attack on each set.
func leastAttacks(c *call, d *decision, sets []FeatureSet) ([]Attack, error) {
	attacks := make([]Attack, len(sets))
	known := slices.Repeat([]explain.Best{{Bracket: engine.Bracket{Upper: math.Inf(1)}, Reason: engine.Stopped}}, len(sets))
	return attacks, c.inTurns(len(sets), func(turn *call, i int, e engine.Engine) error {
		found, err := leastAttack(turn, d, sets[i], e)
		known[i] = known[i].Retried(found)
		attacks[i] = attackOf(turn, sets[i], known[i])
		return err
	})
}

func leastAttack(c *call, d *decision, moved FeatureSet, e engine.Engine) (explain.Best, error) {
	widths, err := c.domain.Widths(moved.Indices)
	if err != nil || c.ctx.Err() != nil {
		return explain.Best{Bracket: engine.Bracket{Upper: math.Inf(1)}, Reason: engine.Stopped}, err
	}
	room := query.Ball(d.X, widths, math.Inf(1)).Meet(c.room(d.X))
	limit := c.number(optMaxEpsilon, defaultMaxEpsilon)
	n := explain.Nearest{
		Graph: d.Graph, Target: d.Query(room), Centre: d.X, Scale: widths, Limit: limit, Gap: c.gap(),
		Progress: c.narrowing("ε for " + moved.Name),
	}
	err = n.SolveNominal(c.ctx, e, c.domain.Nominal)
	return n.Best, err
}

func attackOf(c *call, moved FeatureSet, b explain.Best) Attack {
	return Attack{moved, b.Bracket, c.point(b.Witness), c.reason(b.Reason)}
}
