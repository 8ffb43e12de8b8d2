package temporal

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// mostValues limits the values that are listed for one element.
const mostValues = 1 << 12

// possibleValues lists, in floating point, all that the first output of g can be if input i takes only
// legal(i). It returns nil if they are not few, or depend on an input that has no list.
func possibleValues(g *graph.Graph, legal func(input int) []float64) []float64 {
	known := map[[2]int][]float64{}
	var of func(id graph.ID, k int) []float64
	of = func(id graph.ID, k int) (values []float64) {
		id, k = g.Source(id, k)
		if values, seen := known[[2]int{int(id), k}]; seen {
			return values
		}
		switch n := &g.Nodes[id]; {
		case n.Op == graph.Input:
			values = legal(k)
		case n.Op == graph.Const:
			values = n.Data[k : k+1]
		case n.Op == graph.Select:
			if then, otherwise := of(n.Args[1], k), of(n.Args[2], k); then != nil && otherwise != nil {
				values = slices.Concat(then, otherwise)
			}
		case graph.Add <= n.Op && n.Op <= graph.Min:
			values = combined(n.Op, of(n.Args[0], k), of(n.Args[1], k))
		}
		values = slices.Compact(slices.Sorted(slices.Values(values)))
		known[[2]int{int(id), k}] = values
		return values
	}
	return of(g.Output, 0)
}

func combined(op graph.Op, left, right []float64) (values []float64) {
	if len(left)*len(right) > mostValues {
		return nil
	}
	for _, a := range left {
		for _, b := range right {
			values = append(values, [...]float64{a + b, a - b, a * b, a / b, max(a, b), min(a, b)}[op-graph.Add])
		}
	}
	return values
}
