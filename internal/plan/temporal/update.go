package temporal

import (
	"errors"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// update builds the graph of the computed features.
func (t *stepper) update(Step) error {
	if len(t.computed) == 0 {
		return nil
	}
	t.b = graph.NewBuilder(t.firstChoice() + len(t.Picks))
	values, err := t.next(t.computed)
	if err != nil {
		return err
	}
	for k, i := range t.computed {
		t.Source[i] = len(t.Source) + len(t.Picks) + k
	}
	t.Update, err = t.b.Finish(values)
	return err
}

func (t *stepper) firstChoice() int { return t.Net.Inputs() + t.Net.Outputs() }

func (t *stepper) read(variables ...int) graph.ID {
	return t.b.Gather(slice.Map(variables, func(v int) int32 { return int32(v) }), t.b.Input())
}

// next returns the next values of features.
func (t *stepper) next(features []int) (graph.ID, error) {
	values := make([]graph.ID, len(features))
	for k, i := range features {
		switch from := t.Source[i]; {
		case from >= len(t.Source):
			values[k] = t.read(from + t.Net.Outputs())
		case from != fromSet:
			values[k] = t.read(from)
		default:
			var err error
			if values[k], err = t.evaluate(i); err != nil {
				return 0, err
			}
		}
	}
	return t.b.Concat(values...), nil
}

func (t *stepper) evaluate(i int) (graph.ID, error) {
	name, lo, hi := t.domain.Names[i], t.domain.Ranges.Lo[i], t.domain.Ranges.Hi[i]
	if value, known := t.values[i]; value == underway {
		return 0, fmt.Errorf("the next value of %s depends on itself", name)
	} else if known {
		return value, nil
	}
	if output, ok := t.carried[i]; ok {
		t.values[i] = t.conform(i, t.read(output))
		return t.values[i], nil
	}
	t.values[i] = underway
	value, err := compileExpression(t.b, t.formulas[i], scope{Value: t.value, Clip: func(a graph.ID) graph.ID {
		if !math.IsInf(lo, 0) {
			a = t.b.Binary(graph.Max, t.b.Const(lo), a)
		}
		if !math.IsInf(hi, 0) {
			a = t.b.Binary(graph.Min, t.b.Const(hi), a)
		}
		return a
	}})
	if err != nil {
		return 0, fmt.Errorf("%s = %.200q: %w", name, t.formulas[i], err)
	}
	t.values[i] = t.conform(i, value)
	return t.values[i], nil
}

// value resolves a name in an expression.
func (t *stepper) value(name string, next bool) (graph.ID, error) {
	if k, ok := t.invented[name]; ok {
		return t.read(t.firstChoice() + k), nil
	}
	variables, err := t.names.Variables(name)
	switch isClass := err != nil && name == "argmax"; {
	case err != nil && !isClass:
		return 0, err
	case next && (isClass || variables[0] >= len(t.Source)):
		return 0, errors.New("next reads only features: the next output is not known yet")
	case next:
		return t.next(variables)
	case !isClass:
		return t.read(variables...), nil
	case t.class == 0:
		classes, err := t.names.Classes(name)
		if err != nil {
			return 0, err
		}
		t.class = t.b.ArgMax(t.read(classes.Scores...), len(classes.Scores))
	}
	return t.class, nil
}
