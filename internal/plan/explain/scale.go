package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// ByDeviation replaces the scales of the given inputs by their median absolute deviations in the samples.
// An input that mostly has one value has no deviation, and keeps its scale.
func ByDeviation(ctx context.Context, scale []float64, inputs []int, samples [][]float64) error {
	for _, i := range inputs {
		values := slice.Map(samples, func(x []float64) float64 { return x[i] })
		middle := median(values)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for k, v := range values {
			values[k] = math.Abs(v - middle)
		}
		if deviation := median(values); deviation > 1e-9*scale[i] {
			scale[i] = deviation
		}
	}
	return nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[(len(values)-1)/2]/2 + values[len(values)/2]/2
}

// Changed returns the inputs in which the witness differs from the centre, the greatest change first.
func (n *Nearest) Changed() []int {
	change := func(i int) float64 { return math.Abs(n.Witness[i]-n.Centre[i]) / n.Scale[i] }
	inputs := query.Box{Lo: n.Centre, Hi: n.Witness}.Free()
	slices.SortStableFunc(inputs, func(a, b int) int { return cmp.Compare(change(b), change(a)) })
	return append([]int{}, inputs...)
}
