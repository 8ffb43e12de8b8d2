package uint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Eval returns the model's outputs for the input x, with each step rounded to the types of its file.
func (m *Model) Eval(x []float64) ([]float64, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if err := m.checkInput(x); err != nil {
		return nil, err
	}
	for _, i := range slices.Sorted(maps.Keys(m.file.Network.Choices)) {
		if err := m.checkChoice(i, x[i]); err != nil {
			return nil, err
		}
	}
	return slices.Clip(replay.Eval(m.file.Network.Graph, x)[:len(m.Outputs)]), nil
}

// EvalAll returns the outputs and the decision for each input, whether or not it is within the limits.
// If the model has no classes, a decision is the outputs' values. With [RealArithmetic] no step is rounded.
func (m *Model) EvalAll(inputs [][]float64, options ...Option) ([]Point, error) {
	return perform("EvalAll", m, append([]Option{Unlimited(), TimeLimit(0)}, options...), nil, func(c *call) ([]Point, error) {
		if err := c.checkInputs("input", inputs); err != nil {
			return nil, err
		}
		points := make([]Point, len(inputs))
		err := c.engines.Counting(c.ctx, len(inputs), func(i int, _ engine.Engine) error {
			points[i] = *c.point(inputs[i])
			return c.ctx.Err()
		})
		return points, err
	})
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
	if err := c.checkWhole(x); err != nil {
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
	if c.graph.Rounded() {
		return c.rule.pointOf(slices.Clone(x), replay.Eval(c.graph, x))
	}
	return c.rule.pointAt(c.late, slices.Clone(x), replay.Until(c.late).Outputs(c.graph, x))
}

// winner returns the first class with the greatest score.
func (r *rule) winner(y []float64) (best int) {
	for class, j := range r.scores {
		if y[j] > y[r.scores[best]] {
			best = class
		}
	}
	return best
}

// pointAt is pointOf with the class of real arithmetic, which outputs in float64 may not show.
func (r *rule) pointAt(ctx context.Context, x, y []float64) *Point {
	p := r.pointOf(x, y)
	if !r.banded && !r.graph.Rounded() && !slices.ContainsFunc(y, notFinite) {
		p.Decision = r.classes[replay.Until(ctx).Winner(r.graph.Only(r.scores), x)]
	}
	return p
}

// pointOf returns the point at which the rule's graph has the outputs y.
func (r *rule) pointOf(x, y []float64) *Point {
	p := &Point{Input: x, Output: slices.Clip(y[:len(r.model.Outputs)])}
	if r.banded {
		p.Decision = r.inWords(y)
	} else {
		p.Decision = r.classes[r.winner(y)]
	}
	return p
}

// inWords lists the values of the watched outputs.
func (r *rule) inWords(y []float64) string {
	return words.First(len(r.watched), screen, func(k int) string {
		return r.model.Outputs[r.watched[k]].Name + " = " + number(y[r.watched[k]])
	})
}

// checkInputs names the first row that is no input of m.
func (c *call) checkInputs(what string, rows [][]float64) error {
	for i, x := range rows {
		if err := c.model.checkRow(x); err != nil {
			return fmt.Errorf("%s %d: %w", what, i, err)
		}
		if err := c.checkWhole(x); err != nil {
			return fmt.Errorf("%s %d: %w", what, i, err)
		}
	}
	return nil
}

// checkRow is checkInput for a row of a list, where nil is no missing sample.
func (m *Model) checkRow(x []float64) error {
	if x == nil {
		x = []float64{}
	}
	return m.checkInput(x)
}
