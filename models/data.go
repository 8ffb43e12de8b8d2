package models

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/uint"
)

// Data is a set of inputs X, each with the right output in Y.
// For a classifier, that is 1 for the right class and 0 for the others.
type Data struct{ X, Y [][]float64 }

// Examples returns inputs from a shipped model's simulator, with the right answers:
//
//   - "index" and "rmi": every key in order, with its position.
//   - "bloom": every key, with 1, and then as many non-keys, with 0.
//   - "cardinality": queries with their true counts, on the output's scale. They come
//     in pairs, of which the second has a wider constant in its first predicate.
//   - "aurora", "pensieve" and "scheduler": states with their teacher's action.
func Examples(name string) (Data, error) {
	s, err := systemNamed(name)
	if err != nil {
		return Data{}, err
	}
	return Data(s.Examples()), nil
}

// String gives the size of d.
func (d Data) String() string { return fmt.Sprintf("%d examples", len(d.X)) }

func (d Data) check(m *uint.Model) error {
	if len(d.X) == 0 {
		return errors.New("there are no examples")
	}
	if len(d.X) != len(d.Y) {
		return fmt.Errorf("the data has %d inputs and %d outputs", len(d.X), len(d.Y))
	}
	notFinite := func(v float64) bool { return !decimal.Finite(v) }
	for i, x := range d.X {
		if len(x) != len(m.Features) || len(d.Y[i]) != len(m.Outputs) {
			return fmt.Errorf("example %d has %d features and %d outputs, but the model has %d and %d", i, len(x), len(d.Y[i]), len(m.Features), len(m.Outputs))
		}
		if slices.ContainsFunc(x, notFinite) || slices.ContainsFunc(d.Y[i], notFinite) {
			return fmt.Errorf("example %d has a value that is not a finite number", i)
		}
	}
	return nil
}

// nearest returns a function that gives the output of the example nearest to an
// input. It measures each feature by the width that it spans in the data.
func (d Data) nearest() func(x []float64) []float64 {
	box := query.PointBox(d.X[0])
	for _, x := range d.X {
		box = box.Including(x)
	}
	return func(x []float64) []float64 {
		best, least := 0, math.Inf(1)
		for i, other := range d.X {
			distance := 0.0
			for k, v := range other {
				if width := box.Hi[k] - box.Lo[k]; width > 0 {
					distance += math.Abs(v-x[k]) / width
				}
			}
			if distance < least {
				best, least = i, distance
			}
		}
		return d.Y[best]
	}
}
