package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/memory"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/volume"
)

const (
	optThreshold optionKind = "Threshold"

	// defaultWidth is how narrow Probability makes its bracket, unless it has a threshold to decide.
	defaultWidth = 1e-3
	// measuringBytes bounds the boxes and nets that Probability keeps, unless the process has less than four times that.
	measuringBytes = 512 << 20
	// mostUnits bounds the memory of CountUnits.
	mostUnits = 4096
)

// Threshold makes [Probability] decide whether the chance is at least p, and stop once it has.
func Threshold(p float64) Option { return numeric(optThreshold, p) }

// Safety is what is proved of one place on a [Map].
type Safety uint8

// The kinds of place.
const (
	Undecided Safety = iota
	Safe             // the property holds there
	Unsafe           // it fails there; for a unit, at every input
	Mixed            // the unit has inputs of both kinds
	Outside          // the property does not speak of it, or it is never drawn
)

// String returns the kind as one word.
func (s Safety) String() string { return nameOf(s, "undecided", "safe", "unsafe", "mixed", "outside") }

// Map is an even grid over one or two features.
type Map struct {
	Features []int
	Window   []Interval // the values that the grid spans, for each of those features
	// Cells[i][j] is step i along the first feature and step j along the second.
	// With one feature, j is 0.
	Cells [][]Safety
	// Others counts the further features that vary. [Probability] draws a slice
	// through their middle, and each unit of [CountUnits] spans them whole.
	Others int
}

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
}

// Probability brackets the chance that a property holds at a random input among
// those that it speaks of: for Formula(p, q), that is Pr[q | p].
//
// Features are independent and uniform, unless [Normal], [Histogram] or
// [JointHistogram] is given. The bracket is narrowed to 0.001, or as [Precision]
// and [Threshold] say. [Features] chooses the two that are mapped.
func Probability(m *Model, p Property, options ...Option) (*ProbabilityResult, error) {
	takes := []optionKind{optThreshold, optFeatures, optNormal, optHistogram, optJointHistogram}
	return perform("Probability", m, options, takes, func(c *call) (*ProbabilityResult, error) {
		r := &ProbabilityResult{Holds: Bracket{0, 1}, Fails: Bracket{0, 1}, Threshold: c.number(optThreshold, 1)}
		if r.Threshold < 0 || r.Threshold > 1 {
			return nil, fmt.Errorf("the option Threshold needs a probability from 0 to 1, not %v", r.Threshold)
		}
		if c.using() != Native {
			return nil, errors.New("only the native engine measures a probability; CountUnits can use Z3")
		}
		err := c.probability(p, r)
		if errors.Is(err, volume.ErrEmpty) {
			r.Verdict, err = Vacuous, nil
		} else if stopped(err) {
			r.Statement, r.Reason, err = p.String(), c.reason(solve.Stopped), nil
		}
		r.Run = c.run()
		return r, err
	})
}

func (c *call) probability(p Property, r *ProbabilityResult) error {
	asked, err := c.plan(p)
	if err != nil {
		return err
	}
	r.Statement = cmp.Or(asked.statement, p.String())
	space, err := c.space(asked)
	if err != nil {
		return err
	}
	goal := volume.Goal{Threads: c.engines.Threads, Bytes: int(min(measuringBytes, memory.Limit()/4))}
	if goal.Axes, err = c.axes(space); err != nil {
		return err
	}
	if goal.Law, r.Distribution, err = c.law(space); err != nil {
		return err
	}
	width := c.number(optPrecision, defaultWidth)
	if c.has(optThreshold) {
		width = c.number(optPrecision, 0)
	}
	goal.Enough = func(e volume.Estimate) bool {
		r.take(e)
		return r.Holds.Upper-r.Holds.Lower <= width || c.has(optThreshold) && r.Verdict != Unknown
	}
	goal.Progress = func(e volume.Estimate) { c.report(e.Safe+e.Unsafe, "probability: %s", r.Holds) }
	found, err := space.Measure(c.ctx, goal)
	if err != nil {
		return err
	}
	r.Reason, r.Map = c.reason(found.Reason), mapOf(space, found.Picture)
	if found.Empty {
		return volume.ErrEmpty
	}
	if r.Reason == Settled && !goal.Enough(found.Estimate) {
		r.Reason = Tie // every box is decided, and only rounding is left
	}
	return nil
}

func (r *ProbabilityResult) take(e volume.Estimate) {
	r.Holds, r.Fails, r.Boxes = Bracket{e.Safe, explain.AddUp(1, -e.Unsafe)}, Bracket{e.Unsafe, explain.AddUp(1, -e.Safe)}, e.Parts
	if e.Safe >= r.Threshold && e.Safe+e.Unsafe > 0 {
		r.Verdict = Holds
	} else if e.Unsafe > explain.AddUp(1, -r.Threshold) {
		r.Verdict = Violated
	}
}

// space prepares a problem to be measured.
func (c *call) space(asked *problem) (*volume.Space, error) {
	if c.has(optDiscrete) {
		return nil, errors.New("shares are measured over real numbers, so the option Discrete has no use")
	}
	if asked.show != nil || asked.query.Inputs != len(c.model.Features) {
		return nil, errors.New("only a property of one input can be measured, and this one is about several runs")
	}
	premise := asked.premise
	if premise == nil {
		premise = &query.Query{Regions: slices.Clone(asked.query.Regions)}
		for i, r := range premise.Regions {
			premise.Regions[i].Cases = aboutInputs(r.Cases, asked.query.Inputs)
		}
	}
	space, err := volume.NewSpace(asked.graph, premise, asked.query, c.engines.Engine(1))
	if unbounded := (volume.Unbounded{}); errors.As(err, &unbounded) {
		return nil, fmt.Errorf("the property leaves %s unbounded, so it has no shares to measure", c.model.Features[unbounded.Input].Name)
	} else if err != nil {
		return nil, err
	}
	return space, c.model.checkMeasurable(space.Free)
}

// axes returns the features to map, as positions among those that vary.
func (c *call) axes(space *volume.Space) ([]int, error) {
	if !c.has(optFeatures) {
		return firstN(min(2, len(space.Free))), nil
	}
	var axes []int
	for _, name := range c.names(optFeatures) {
		features, err := c.model.Select(name)
		if err != nil {
			return nil, err
		}
		for _, i := range features {
			v, varies := slices.BinarySearch(space.Free, i)
			if !varies {
				return nil, fmt.Errorf("%s cannot be mapped: the property fixes it", c.model.Features[i].Name)
			}
			axes = append(axes, v)
		}
	}
	if len(axes) == 0 || len(axes) > 2 || len(axes) == 2 && axes[0] == axes[1] {
		return nil, errors.New("a map takes one feature, or two that differ")
	}
	return axes, nil
}

func mapOf(space *volume.Space, p *volume.Picture) *Map {
	if p == nil {
		return nil
	}
	m := &Map{Others: len(space.Free) - len(p.Axes)}
	for _, v := range p.Axes {
		i := space.Free[v]
		m.Features, m.Window = append(m.Features, i), append(m.Window, Interval{space.Lo[i], space.Hi[i]})
	}
	safety := [...]Safety{volume.Undecided: Undecided, volume.Safe: Safe, volume.Unsafe: Unsafe, volume.Mixed: Mixed, volume.Outside: Outside}
	for _, kinds := range p.Kinds {
		column := make([]Safety, len(kinds))
		for j, kind := range kinds {
			column[j] = safety[kind]
		}
		m.Cells = append(m.Cells, column)
	}
	return m
}

// Count returns how many cells of the map are of a kind.
func (m *Map) Count(s Safety) int {
	if m == nil {
		return 0
	}
	n := 0
	for _, column := range m.Cells {
		for _, cell := range column {
			if cell == s {
				n++
			}
		}
	}
	return n
}

// UnitsResult is the answer of [CountUnits].
type UnitsResult struct {
	Run
	Statement string // the property in words
	// Share brackets the part of the box on which the property holds: from the
	// share of units that are safe, to that of all but the unsafe ones.
	Share  Bracket
	Reason Reason // why any unit is undecided
	Map           // has a cell for each unit
}

// CountUnits cuts the property's box into n by n closed units and verifies each,
// as the NN4SysBench paper does in place of [Probability]. It cuts the first two
// features that vary, or those that [Features] names.
func CountUnits(m *Model, p Property, n int, options ...Option) (*UnitsResult, error) {
	return perform("CountUnits", m, options, []optionKind{optFeatures}, func(c *call) (*UnitsResult, error) {
		if n < 1 || n > mostUnits {
			return nil, fmt.Errorf("CountUnits makes from 1 to %d units along a side, not %d", mostUnits, n)
		}
		r := &UnitsResult{Share: Bracket{0, 1}}
		err := c.countUnits(p, n, r)
		if stopped(err) {
			r.Statement, r.Reason, err = p.String(), c.reason(solve.Stopped), nil
		}
		r.Run = c.run()
		return r, err
	})
}

func (c *call) countUnits(p Property, n int, r *UnitsResult) error {
	asked, err := c.plan(p)
	if err != nil {
		return err
	}
	space, err := c.space(asked)
	if err != nil {
		return err
	}
	// Units that the premise leaves out count as safe, so an empty one would make them all so.
	covered := Outcome{Statement: cmp.Or(asked.statement, p.String())}
	if err := asked.checkInhabited(c.ctx, c.engine(), &covered); err != nil {
		return err
	} else if covered.Verdict == Vacuous {
		return volume.ErrEmpty
	}
	r.Statement = covered.Statement
	grid := volume.Grid{Size: n, Pool: c.engines, JudgeAll: c.using() != Native}
	grid.Progress = func(done float64) { c.report(done, "%s of the units", percent(done)) }
	if grid.Axes, err = c.axes(space); err != nil {
		return err
	} else if len(grid.Axes) == 0 {
		return errors.New("there is nothing to cut into units: the property fixes every feature")
	}
	picture, reason, err := space.Count(c.ctx, grid)
	if err != nil {
		return err
	}
	r.Map, r.Reason = *mapOf(space, picture), c.reason(reason)
	units := len(r.Cells) * len(r.Cells[0])
	r.Share = shareOf(r.Count(Safe), units-r.Count(Unsafe), units)
	return nil
}
