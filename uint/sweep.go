package uint

import (
	"errors"
	"fmt"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/slice"
)

var sweepOptions = append([]optionKind{optFeatures, optByGroup}, marginOptions...)

// VerifyAll verifies many properties side by side, each as one row.
// The time limit is for all of them together.
func VerifyAll(m *Model, properties []Property, options ...Option) (*Sweep, error) {
	return perform("VerifyAll", m, options, marginOptions, func(c *call) (*Sweep, error) {
		s := &Sweep{Title: "Properties", RowHeading: "property", ColumnLabels: []string{"verdict"}}
		for i := range properties {
			s.Cells = append(s.Cells, Cell{Row: i})
		}
		err := fillSweep(c, s, func(row, _ int) Property { return properties[row] })
		s.RowLabels = slice.Map(s.Cells, func(cell Cell) string { return cell.Statement })
		return s, err
	})
}

// SweepEpsilon verifies [Perturbation] at x with a column for each epsilon, and a
// row for each feature, or as [Features] and [ByGroup] say.
func SweepEpsilon(m *Model, x []float64, epsilons []float64, options ...Option) (*Sweep, error) {
	return perform("SweepEpsilon", m, options, sweepOptions, func(c *call) (*Sweep, error) {
		sets, err := c.rows()
		if err != nil {
			return nil, err
		}
		if len(epsilons) == 0 {
			return nil, errors.New("SweepEpsilon needs at least one epsilon")
		}
		if len(sets)*len(epsilons) > mostCells {
			return nil, fmt.Errorf("%s and %s make over %d cells: choose fewer", count(len(sets), "row"), count(len(epsilons), "epsilon"), mostCells)
		}
		s := &Sweep{Title: "Adversarial perturbation", RowHeading: "features", ColumnHeading: "ε", RowLabels: setNames(sets)}
		s.ColumnLabels = slice.Map(epsilons, stated)
		for i := range len(sets) * len(epsilons) {
			s.Cells = append(s.Cells, Cell{Row: i / len(epsilons), Column: i % len(epsilons)})
		}
		return s, fillSweep(c, s, func(row, column int) Property {
			return perturbation{x, epsilons[column], []string{sets[row].Name}, true}
		})
	})
}

// mostCells bounds the memory of a sweep, and the time that it takes to end.
const mostCells = 50_000

// SweepPairs verifies [Missing] at x for every pair of features, or of the sets
// that [Features] and [ByGroup] give. The diagonal has each one missing alone.
func SweepPairs(m *Model, x []float64, options ...Option) (*Sweep, error) {
	return perform("SweepPairs", m, options, sweepOptions, func(c *call) (*Sweep, error) {
		sets, err := c.rows()
		if err != nil {
			return nil, err
		}
		pairs := len(sets) * (len(sets) + 1) / 2
		if pairs > mostCells {
			return nil, errors.New(count(len(sets), "feature") + " make too many pairs: choose some with Features or ByGroup")
		}
		names := setNames(sets)
		s := &Sweep{Title: "Missing features", RowHeading: "missing", ColumnHeading: "also missing", RowLabels: names, ColumnLabels: names}
		s.Cells = make([]Cell, 0, pairs)
		for row := range sets {
			for column := row; column < len(sets); column++ {
				s.Cells = append(s.Cells, Cell{Row: row, Column: column})
			}
		}
		return s, fillSweep(c, s, func(row, column int) Property {
			if row == column {
				return missing{x, names[row : row+1], true}
			}
			return missing{x, []string{names[row], names[column]}, true}
		})
	})
}

// fillSweep verifies the property of each cell.
func fillSweep(c *call, s *Sweep, property func(row, column int) Property) error {
	err := c.inTurns(len(s.Cells), func(turn *call, i int, e engine.Engine) error {
		cell := &s.Cells[i]
		p := property(cell.Row, cell.Column)
		if c.ctx.Err() != nil && p != nil {
			if cell.Statement == "" {
				cell.Outcome = c.unsettled(p)
			}
			return nil
		}
		outcome, err := turn.verify(p, e, nil)
		if cell.Verdict == Unknown || turn.ctx.Err() == nil {
			cell.Outcome = outcome
		}
		return err
	})
	s.Run = c.run()
	return err
}

// Count returns how many cells have the verdict.
func (s *Sweep) Count(v Verdict) int {
	if s == nil {
		return 0
	}
	return slice.Count(s.Cells, func(cell Cell) bool { return cell.Verdict == v })
}
