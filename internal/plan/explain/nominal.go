package explain

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// SolveNominal is Solve where some inputs are categories, which have no order: any change of one is a distance of 1.
//
// Each gets a switch, a further input that is measured in its place. The category stays as it is unless its switch is on.
func (n *Nearest) SolveNominal(ctx context.Context, e engine.Engine, nominal []int) error {
	nominal = slices.DeleteFunc(slices.Clone(nominal), func(i int) bool { return n.Scale[i] == 0 })
	if len(nominal) == 0 {
		return n.Solve(ctx, e)
	}
	inputs, switched := len(n.Centre), *n
	b := graph.NewBuilder(inputs + len(nominal))
	var err error
	if switched.Graph, err = b.Finish(b.Inline(n.Graph, b.Slice(b.Input(), 0, inputs))); err != nil {
		return err
	}
	switched.Target = withSwitches(n.Target, n.Centre, nominal)
	switched.Centre = slices.Concat(n.Centre, make([]float64, len(nominal)))
	switched.Scale = slices.Concat(n.Scale, slices.Repeat([]float64{1}, len(nominal)))
	for _, i := range nominal {
		switched.Scale[i] = 0
	}
	err = switched.Solve(ctx, e)
	if n.Best = switched.Best; n.Witness != nil {
		n.Witness = n.reverted(ctx, slices.Clip(n.Witness[:inputs]), nominal)
	}
	return err
}

// reverted takes back the changes of categories that the target does not need. Where only the greatest change counts, they are free.
func (n *Nearest) reverted(ctx context.Context, x []float64, nominal []int) []float64 {
	for _, i := range nominal {
		back := slices.Clone(x)
		back[i] = n.Centre[i]
		for r, region := range n.Target.Regions {
			for c := 0; c < len(region.Cases) && x[i] != back[i] && ctx.Err() == nil; c++ {
				if replay.Until(ctx).Check(n.Graph, n.Target, r, c, back) != nil {
					x = back
				}
			}
		}
	}
	return x
}

// withSwitches returns q with an input of 0 or 1 for each nominal one, after the others.
func withSwitches(q *query.Query, centre []float64, nominal []int) *query.Query {
	inputs, count := q.Inputs, len(nominal)
	wider := logic.EditAtoms(q, func(atom *query.Atom) {
		for k := range atom.Terms {
			if atom.Terms[k].Var >= inputs {
				atom.Terms[k].Var += count
			}
		}
	})
	wider.Inputs += count
	for _, regions := range append([]query.Either{wider.Regions}, wider.Also...) {
		for k, r := range regions {
			regions[k].Lo, regions[k].Hi = slices.Concat(r.Lo, make([]float64, count)), slices.Concat(r.Hi, slices.Repeat([]float64{1}, count))
		}
	}
	wider.Legal = make([][]float64, inputs, wider.Inputs)
	copy(wider.Legal, q.Legal)
	wider.Legal = append(wider.Legal, slice.Map(nominal, func(int) []float64 { return []float64{0, 1} })...)
	for k, i := range nominal {
		off, on := query.Unbounded(wider.Inputs).Region(), query.Unbounded(wider.Inputs).Region()
		off.Lo[i], off.Hi[i], off.Hi[inputs+k], on.Lo[inputs+k] = centre[i], centre[i], 0, 1
		wider.Also = append(wider.Also, query.Either{off, on})
	}
	return wider
}
