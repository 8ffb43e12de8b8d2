// Package domain says which inputs a network may be given: the limits, legal values and one-hot
// sets of its features. It turns the condition that a user states into the region that is checked.
//
// Where a function takes x, that is an input that the user gave, or nil. Its own values always
// count as within the limits.
package domain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/decimal"
)

// Domain is a network with what is known of its inputs.
type Domain struct {
	Graph *graph.Graph // it marks the inputs that take only whole numbers
	Model string       // the model's name, for messages
	Names []string     // of the inputs

	// Ranges has each input's range. Declared has those of its ends that were declared, and is infinite at the others, which came from data.
	Ranges, Declared query.Box
	Unlimited        bool       // the declared ends limit nothing
	Types            query.Box  // what each input's integer type can hold
	Drawn            *query.Box // stands in for the ranges, if a distribution reaches past them

	Values [][]float64 // as a query's Legal
	OneHot []Set
	// Nominal lists the inputs whose values have no order. Any change of one is as far as its whole range.
	Nominal []int
}

// Set is a one-hot set of inputs. Each has two legal values, for off and on.
type Set struct {
	Name    string
	Indices []int
}

// stated returns the declared limits that apply.
func (d *Domain) stated(x []float64) query.Box {
	if !d.Unlimited {
		return d.Declared.Including(x)
	}
	limits := query.Unbounded(len(d.Names))
	for _, i := range d.Nominal { // nothing lies beyond the last category
		limits.Lo[i], limits.Hi[i] = d.Values[i][0], d.Values[i][len(d.Values[i])-1]
	}
	return limits.Including(x)
}

// Limits returns the box that no input leaves. It may have infinite ends.
func (d *Domain) Limits(x []float64) query.Box { return d.stated(x).Meet(d.Types) }

// StandIns returns the box that stands in for the bounds that a question leaves open.
func (d *Domain) StandIns(x []float64) query.Box {
	return cmp.Or(d.Drawn, &d.Ranges).Including(x)
}

// FromData reports whether an end of input i's range is only observed.
func (d *Domain) FromData(i int) bool {
	return d.Declared.Lo[i] != d.Ranges.Lo[i] || d.Declared.Hi[i] != d.Ranges.Hi[i]
}

// Widths returns the width of each given input's range, and zero for the other inputs.
func (d *Domain) Widths(inputs []int) ([]float64, error) {
	widths := make([]float64, len(d.Names))
	for _, i := range inputs {
		widths[i] = d.Ranges.Hi[i] - d.Ranges.Lo[i]
		if notFinite(widths[i]) {
			return nil, d.noRange(i)
		}
	}
	return widths, nil
}

func (d *Domain) noRange(i int) error {
	return fmt.Errorf("%s: the feature %s has no range: give it one in the description, or take it from data with WithData", d.Model, d.Names[i])
}

// Interval returns "[lo, hi]". An end that had to be rounded follows a ≈.
func Interval(lo, hi float64) string {
	return fmt.Sprintf("[%s, %s]", decimal.Stated(lo), decimal.Stated(hi))
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }
