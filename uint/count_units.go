package uint

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/uintlab/uintlab/internal/plan/volume"
)

// mostUnits bounds the memory of CountUnits.
const mostUnits = 4096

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
		r := &UnitsResult{Share: Bracket{Lower: 0, Upper: 1}}
		err := countUnits(c, p, n, r)
		if err != nil {
			if r.Reason, err = c.cutShort(err); err == nil {
				r.Statement = p.String()
			}
		}
		r.Run = c.run()
		return r, err
	})
}

func countUnits(c *call, p Property, n int, r *UnitsResult) error {
	asked, err := c.plan(p)
	if err != nil {
		return err
	}
	space, err := spaceOf(c, asked)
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
	grid.Progress = func(done float64) { c.progress.Set(done, "%s of the units", percent(done)) }
	if grid.Axes, err = mapAxes(c, space); err != nil {
		return err
	} else if len(grid.Axes) == 0 {
		return errors.New("there is nothing to cut into units: the property fixes every feature")
	}
	picture, reason, err := space.Count(c.ctx, grid)
	if err != nil {
		return err
	}
	r.Map, r.Reason = *mapOf(space, picture), c.reason(reason)
	units := len(r.Cells)*len(r.Cells[0]) - r.Count(Outside)
	r.Share = shareOf(r.Count(Safe), units-r.Count(Unsafe), units)
	return nil
}
