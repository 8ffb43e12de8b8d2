package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/replay"
)

// Eval returns the model's outputs for the input x, in float64 arithmetic.
func (m *Model) Eval(x []float64) ([]float64, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if err := m.checkInput(x); err != nil {
		return nil, err
	}
	return replay.Eval(m.graph, x), nil
}

func (m *Model) checkInput(x []float64) error {
	switch at := slices.IndexFunc(x, notFinite); {
	case x == nil && len(m.Samples) == 0:
		return errors.New("the input is nil, and " + m.Name + " has no samples: give it some with WithData or Describe")
	case x == nil:
		return fmt.Errorf("the input is nil; the samples of %s count from 0 to %d", m.Name, len(m.Samples)-1)
	case len(x) != len(m.Features):
		return fmt.Errorf("the input has %s, but %s has %s", count(len(x), "value"), m.Name, count(len(m.Features), "feature"))
	case at >= 0:
		return fmt.Errorf("the input has %v for %s", x[at], m.Features[at].Name)
	}
	return nil
}

// reference evaluates the model at a user's input.
func (c *call) reference(x []float64) (*Point, error) {
	m := c.model
	if err := m.checkInput(x); err != nil {
		return nil, err
	}
	if err := m.checkWhole(x); err != nil {
		return nil, err
	}
	p := c.point(x)
	if slices.ContainsFunc(p.Output, notFinite) {
		return nil, fmt.Errorf("%s makes no decision at this input: it overflows, divides by zero or indexes out of range", m.Name)
	}
	return p, nil
}

// point evaluates the model at x. It returns nil for nil. Soon after the call has ended, float64 stands in for exact arithmetic.
func (c *call) point(x []float64) *Point {
	if x == nil {
		return nil
	}
	return c.pointAt(slices.Clone(x), replay.Until(c.late).Outputs(c.model.graph, x))
}

// pointAt is pointOf with the class of real arithmetic, which rounded outputs may not show.
func (c *call) pointAt(x, y []float64) *Point {
	m := c.model
	if m.Rule == WithinTolerance || slices.ContainsFunc(y, notFinite) {
		return m.pointOf(x, y)
	}
	return &Point{x, y, m.Outputs[replay.Until(c.late).Winner(m.graph, x, m.Rule == Argmin)].Name}
}

// standing returns outputs that plainly make the decision of p.
func (info Info) standing(p *Point) []float64 {
	if info.Rule == WithinTolerance {
		return p.Output
	}
	y, _ := info.outputsFor(float64(slices.Index(info.outputNames(), p.Decision)))
	return y
}

func (info Info) pointOf(x, y []float64) *Point {
	if info.Rule != WithinTolerance {
		return &Point{x, y, info.Outputs[info.class(y)].Name}
	}
	var values []string
	for j, v := range y[:min(len(y), screen+1)] {
		values = append(values, info.Outputs[j].Name+" = "+number(v))
	}
	if len(y) > screen {
		values[screen] = "…"
	}
	return &Point{x, y, joined(values)}
}

// class returns the first output that wins.
func (info Info) class(y []float64) int {
	best := 0
	for j, v := range y {
		if info.Rule == Argmin && v < y[best] || info.Rule != Argmin && v > y[best] {
			best = j
		}
	}
	return best
}
