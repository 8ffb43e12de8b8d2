package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/dataset"
	"github.com/uintlab/uintlab/internal/plan/volume"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

const (
	optThreshold optionKind = "Threshold"

	// defaultWidth is how narrow Probability makes its bracket, unless it has a threshold to decide.
	defaultWidth = 1e-3
	// measuringBytes bounds the boxes and nets that Probability keeps, unless the process has less than four times that.
	measuringBytes = 512 << 20
)

// Threshold makes [Probability] decide whether the chance is at least p, and stop once it has.
func Threshold(p float64) Option { return numeric(optThreshold, p) }

// ProbabilityResult is the answer of [Probability].
type ProbabilityResult struct {
	Run
	Statement    string // the property in words
	Distribution string // in words
	// Holds and Fails are the chances that the property does. Each is 1 less the
	// other, but the smaller keeps more digits.
	Holds, Fails Bracket
	// Verdict says whether the chance that it holds is at least the Threshold, which
	// is 1 unless the option is given. It is Vacuous if the premise has no chance.
	Verdict   Verdict
	Threshold float64
	Reason    Reason // why the work ended short of its precision or threshold
	Boxes     int    // how many were bounded
	Map       *Map   // nil if no feature varies
	// Rows counts the model's samples, or the inputs of a JointHistogram, and Matching those that meet the premise.
	// OnRows is the share of these on which the property holds: what happened, beside what the distribution makes likely.
	Rows, Matching int
	OnRows         Bracket
}

// Probability brackets the chance that a property holds at a random input among
// those that it speaks of: for Formula(p, q), that is Pr[q | p].
//
// Features are independent and uniform, unless [Normal], [Histogram] or
// [JointHistogram] is given; a discrete one is uniform over its values. The bracket is narrowed to 0.001, or as [Precision]
// and [Threshold] say. [Features] chooses the two that are mapped.
func Probability(m *Model, p Property, options ...Option) (*ProbabilityResult, error) {
	takes := []optionKind{optThreshold, optFeatures, optNormal, optHistogram, optJointHistogram}
	return perform("Probability", m, options, takes, func(c *call) (*ProbabilityResult, error) {
		r := &ProbabilityResult{Holds: Bracket{Lower: 0, Upper: 1}, Fails: Bracket{Lower: 0, Upper: 1}, Threshold: c.number(optThreshold, 1)}
		if r.Threshold < 0 || r.Threshold > 1 {
			return nil, fmt.Errorf("the option Threshold needs a probability from 0 to 1, not %v", r.Threshold)
		}
		if c.using() != Native {
			return nil, errors.New("only the native engine measures a probability; CountUnits can use Z3")
		}
		err := measureProbability(c, p, r)
		if errors.Is(err, volume.ErrEmpty) {
			r.Verdict, err = Vacuous, nil
		} else if err != nil {
			if r.Reason, err = c.cutShort(err); err == nil {
				r.Statement = p.String()
			}
		}
		r.Run = c.run()
		return r, err
	})
}

func measureProbability(c *call, p Property, r *ProbabilityResult) error {
	if err := widenRangesToDistributions(c); err != nil {
		return err
	}
	asked, err := c.plan(p)
	if err != nil {
		return err
	}
	r.Statement = cmp.Or(asked.statement, p.String())
	space, err := spaceOf(c, asked)
	if err != nil {
		return err
	}
	goal := volume.Goal{Threads: c.engines.Threads, Bytes: int(min(measuringBytes, resource.MemoryLimit()/4))}
	if goal.Axes, err = mapAxes(c, space); err != nil {
		return err
	}
	counting := space.Counting()
	if goal.Law, r.Distribution, err = distribution(c, counting); err != nil {
		return err
	}
	if space.Discrete() {
		r.Distribution += ", over the legal values of discrete features"
	}
	tailless, err := cutsTail(c, space)
	if err != nil {
		return err
	}
	failing, err := r.countRows(c, p)
	if err == nil && len(goal.Axes) < len(space.Free) {
		goal.Through, err = counterexampleFor(c, asked, space, failing)
	}
	var section *Map
	if err == nil && goal.Through != nil {
		section, err = sliceThrough(c, asked, space, goal)
	}
	if err != nil {
		return err
	}
	width := c.number(optPrecision, defaultWidth)
	if c.has(optThreshold) {
		width = c.number(optPrecision, 0)
	}
	goal.Enough = func(e volume.Estimate) bool {
		if tailless {
			e.Safe, e.Unsafe = max(0, round.AddDown(e.Safe, -tailShare)), max(0, round.AddDown(e.Unsafe, -tailShare))
		}
		r.take(e)
		return r.Holds.Upper-r.Holds.Lower <= width || c.has(optThreshold) && r.Verdict != Unknown
	}
	goal.Progress = func(e volume.Estimate) { c.progress.Set(e.Safe+e.Unsafe, "probability: %s", r.Holds) }
	found, err := counting.Measure(c.ctx, goal)
	if err != nil {
		return err
	}
	r.Reason, r.Map = c.reason(found.Reason), cmp.Or(section, mapOf(space, found.Picture))
	if r.Map != nil {
		r.Map.Counterexample = c.point(goal.Through)
	}
	if found.Empty {
		return volume.ErrEmpty
	}
	if r.Reason == Settled && !goal.Enough(found.Estimate) {
		r.Reason = c.reason(c.tie()) // every box is decided, and only rounding is left
	}
	return nil
}

// countRows finds the share of the rows on which p holds, and returns some on which it fails.
func (r *ProbabilityResult) countRows(c *call, p Property) (failing [][]float64, _ error) {
	const mostFailing = 100
	rows, limits := c.model.Samples, c.domain.Limits(nil)
	if o, ok := c.option(optJointHistogram); ok {
		rows = o.values
	}
	r.Rows, r.OnRows = len(rows), Bracket{Upper: 1}
	rows = slices.DeleteFunc(slices.Clone(rows), func(x []float64) bool { return slices.ContainsFunc(x, notFinite) || c.breaksLimits(x, limits) != nil })
	if len(rows) == 0 {
		return nil, nil
	}
	own := *c
	asked, err := planAnywhere(&own, p, rows)
	if err != nil || asked.typed {
		r.Rows = 0
		return nil, err
	}
	ctx, cancel := engine.Share(c.ctx, 4)
	defer cancel()
	matches, err := asked.matches(ctx, c, rows)
	if err != nil {
		return nil, err
	}
	fails, err := dataset.Meets(ctx, c.engines, asked.graph, asked.query, rows)
	var t dataset.Tally
	for k, status := range matches {
		if status != engine.Unsat {
			t.Add(1, status == engine.Sat && fails[k] == engine.Unsat, fails[k] == engine.Sat)
		}
		if fails[k] == engine.Sat && len(failing) < mostFailing {
			failing = append(failing, rows[k])
		}
	}
	r.Matching, r.OnRows = t.For+t.Against+t.Open, t.Share()
	return failing, err
}

func (r *ProbabilityResult) take(e volume.Estimate) {
	r.Holds, r.Fails, r.Boxes = Bracket{Lower: e.Safe, Upper: round.AddUp(1, -e.Unsafe)}, Bracket{Lower: e.Unsafe, Upper: round.AddUp(1, -e.Safe)}, e.Parts
	if e.Safe >= r.Threshold && e.Safe+e.Unsafe > 0 {
		r.Verdict = Holds
	} else if e.Unsafe > round.AddUp(1, -r.Threshold) {
		r.Verdict = Violated
	}
}

// spaceOf prepares a problem to be measured.
func spaceOf(c *call, asked *problem) (*volume.Space, error) {
	if asked.show != nil || asked.query.Inputs != len(c.model.Features) {
		return nil, errors.New("only a property of one input can be measured, and this one is about several runs")
	}
	bad, err := logic.MultiplyOut(c.ctx, asked.query)
	if err != nil {
		return nil, err
	}
	premise := bad.AboutInputs()
	if asked.premise != nil {
		if premise, err = logic.MultiplyOut(c.ctx, asked.premise); err != nil {
			return nil, err
		}
	}
	space, err := volume.NewSpace(asked.graph, premise, bad, c.engines.Engine(1), c.engines.Bounder)
	if unbounded := (volume.Unbounded{}); errors.As(err, &unbounded) {
		return nil, fmt.Errorf("the property leaves %s unbounded, so it has no shares to measure", c.model.Features[unbounded.Input].Name)
	}
	return space, err
}
