package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
)

// Sensitivity finds the least and the greatest change of the output when a
// feature of x moves by up to epsilon times the width of its range: for each
// feature, or as [Features] and [ByGroup] say. A classifier's output is the logit
// of the class that it picks, unless [OfOutput] names another.
func Sensitivity(m *Model, x []float64, epsilon float64, options ...Option) (*SensitivityResult, error) {
	takes := []optionKind{optFeatures, optByGroup, optOfOutput}
	return perform("Sensitivity", m, options, takes, func(c *call) (*SensitivityResult, error) {
		sets, err := c.sets()
		if err != nil {
			return nil, err
		}
		reference, err := m.decide(x)
		if err != nil {
			return nil, err
		}
		g, output, err := c.watched(reference)
		if err != nil {
			return nil, err
		}
		changes, err := c.changes(g, x, output, epsilon, append(sets, c.together(sets)))
		if err != nil {
			return nil, err
		}
		ranking := changes[:len(sets):len(sets)]
		slices.SortStableFunc(ranking, func(a, b Change) int { return cmp.Compare(b.reached(), a.reached()) })
		return &SensitivityResult{c.run(), *reference, epsilon, output, ranking, changes[len(sets)]}, nil
	})
}

// reached returns the greatest change, up or down, that has a witness.
func (c Change) reached() float64 { return max(-c.Least.Upper, c.Greatest.Lower) }

// watched returns the output whose changes are asked for, and the graph that has it.
func (c *call) watched(reference *Point) (g *graph.Graph, output int, err error) {
	g = c.model.graph
	if c.model.Rule != WithinTolerance {
		d, err := c.decisionAt(reference.Input)
		if err != nil {
			return nil, 0, err
		}
		g, output = d.Graph, c.model.class(c.model.standing(reference))
	}
	if o, ok := c.option(optOfOutput); ok {
		output, err = c.model.output(o.names[0])
	}
	return g, output, err
}

func (c *call) changes(g *graph.Graph, x []float64, output int, epsilon float64, sets []FeatureSet) ([]Change, error) {
	lo, hi, ok := replay.Enclose(g, x)
	if !ok {
		return nil, fmt.Errorf("%s may overflow or divide by zero at this input", c.model.Name)
	}
	// The engine measures from lo, and the true output at x lies up to doubt above it.
	doubt := explain.AddUp(hi[output], -lo[output])
	change := explain.Scaled(len(x)+output, 1, -lo[output])
	spreads := make([]spread, len(sets))
	for i, set := range sets {
		box, err := c.near(x, epsilon, set.Indices)
		if err != nil {
			return nil, err
		}
		anywhere := explain.Decision{Graph: g, Changed: []query.Case{nil}, Legal: c.legal(x)}.Query(box)
		spreads[i] = spread{"change for " + set.Name, anywhere, change}
	}
	extremes, err := c.extremes(g, spreads)
	changes := make([]Change, len(sets))
	for i, found := range extremes {
		// x itself is in the box, so the least change is at most zero and the greatest at least zero.
		found.Least = Bracket{explain.AddDown(found.Least.Lower, -doubt), min(found.Least.Upper, 0)}
		found.Greatest.Lower = max(explain.AddDown(found.Greatest.Lower, -doubt), 0)
		changes[i] = Change{sets[i], found}
	}
	return changes, err
}

// A spread asks for the extremes of a function over the inputs that meet a query.
type spread struct {
	name     string
	query    *query.Query
	function query.Linear
}

func (c *call) extremes(g *graph.Graph, spreads []spread) ([]Extremes, error) {
	ranges := make([]explain.Range, len(spreads))
	for i, s := range spreads {
		ranges[i] = explain.NewRange(g, s.query, s.function, solve.Goal{Gap: c.gap(), Progress: c.narrowing(s.name)})
	}
	extremes := make([]Extremes, len(spreads))
	return extremes, c.inTurns(len(spreads), func(turn *call, i int, e solve.Engine) (Reason, error) {
		err := ranges[i].Solve(turn.ctx, e)
		least, greatest := ranges[i].Least(), ranges[i].Greatest()
		extremes[i] = Extremes{
			Least: Bracket{least.Lower, least.Upper}, Greatest: Bracket{greatest.Lower, greatest.Upper},
			LeastAt: c.model.point(least.Witness), GreatestAt: c.model.point(greatest.Witness),
			Reason: turn.reason(cmp.Or(least.Reason, greatest.Reason)),
		}
		return extremes[i].Reason, err
	})
}

// OutputRange finds the least and the greatest value of each output over a
// region, which is read like the first argument of [Implies].
func OutputRange(m *Model, region Condition, options ...Option) (*RangeResult, error) {
	return perform("OutputRange", m, options, nil, func(c *call) (*RangeResult, error) {
		f, err := c.region(region)
		if err != nil {
			return nil, err
		}
		q, err := c.expand(f)
		if err != nil && !stopped(err) {
			return nil, err
		}
		var spreads []spread
		for j, o := range m.Outputs {
			spreads = append(spreads, spread{o.Name, q, explain.Scaled(len(m.Features)+j, 1, 0)})
		}
		outputs, err := c.extremes(m.graph, spreads)
		statement := region.String() + ", " + withinRanges(region)
		if region.isTrue() {
			statement = "every feature in its range"
		}
		return &RangeResult{c.run(), statement, math.IsInf(outputs[0].Least.Lower, 1), outputs}, err
	})
}
