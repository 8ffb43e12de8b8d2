package temporal

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// update builds the graph of the computed features.
func (t *stepper) update(Step) error {
	if len(t.computed) == 0 {
		return nil
	}
	t.b = graph.NewBuilder(t.firstChoice() + len(t.Picks))
	for _, k := range t.invented {
		if t.Picks[k].Whole {
			t.b.MarkInteger(t.b.Input(), t.firstChoice()+k)
		}
	}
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
	name := t.domain.Names[i]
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
	names := scope{Value: t.value, Named: t.named, IsWhole: t.isWhole}
	if i < t.firstHidden {
		names.Clip = func(a graph.ID) graph.ID { return t.clip(i, a) }
	}
	value, err := compileExpression(t.b, t.formulas[i], names)
	if err != nil {
		return 0, fmt.Errorf("%s = %.200q: %w", name, t.formulas[i], err)
	}
	t.values[i] = t.conform(i, value)
	return t.values[i], nil
}

func (t *stepper) clip(i int, a graph.ID) graph.ID {
	if lo := t.domain.Ranges.Lo[i]; !math.IsInf(lo, 0) {
		a = t.b.Binary(graph.Max, t.b.Const(lo), a)
	}
	if hi := t.domain.Ranges.Hi[i]; !math.IsInf(hi, 0) {
		a = t.b.Binary(graph.Min, t.b.Const(hi), a)
	}
	return a
}

var errNextOutput = errors.New("next reads only features: the next output is not known yet")

// value resolves a name in an expression.
func (t *stepper) value(name string, next bool) (graph.ID, error) {
	if k, ok := t.invented[name]; ok {
		return t.read(t.firstChoice() + k), nil
	}
	variables, unknown := t.names.Variables(name)
	switch {
	case unknown == nil && !next:
		return t.read(variables...), nil
	case unknown == nil && variables[0] < len(t.Source):
		return t.next(variables)
	}
	classes, err := t.names.Classes(name)
	switch {
	case err != nil || classes == nil && unknown != nil:
		return 0, cmp.Or(err, unknown)
	case next:
		return 0, errNextOutput
	case classes.Values == nil:
		return 0, fmt.Errorf("%s is no number: compare it with the name of a class, or use argmax", name)
	case slices.Equal(classes.Values, formula.Positions(classes.Scores).Values):
		return t.chosen(classes), nil
	}
	return t.b.Pick(t.chosen(classes), t.b.Const(classes.Values...), len(classes.Values)), nil
}

// chosen returns the position of the class that wins.
func (t *stepper) chosen(classes *formula.Classes) graph.ID {
	key := fmt.Sprint(classes.Scores)
	if _, ok := t.classes[key]; !ok {
		t.classes[key] = t.b.ArgMax(t.read(classes.Scores...), len(classes.Scores))
	}
	return t.classes[key]
}

// named is the Named of a scope.
func (t *stepper) named(name, label string, next bool) (value graph.ID, position int, err error) {
	var labels []string
	if classes, _ := t.names.Classes(name); classes != nil && !next { // reading it as a number meets any error
		value, labels = t.chosen(classes), classes.Names
	} else if variables, _ := t.names.Variables(name); len(variables) > 0 && t.names.Categories(variables[len(variables)-1]) != nil {
		if value, err = t.value(name, next); err != nil {
			return 0, 0, err
		}
		value, labels = t.b.Slice(value, len(variables)-1, len(variables)), t.names.Categories(variables[len(variables)-1]).Names
	}
	position = slices.Index(labels, label)
	_, invented := t.invented[label]
	if _, unknown := t.names.Variables(label); labels != nil && position < 0 && unknown != nil && !invented {
		err = fmt.Errorf("%s is never %q; %s", name, label, words.Suggest(label, labels))
	}
	return value, position, err
}
