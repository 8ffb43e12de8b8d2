package graph

import (
	"math"
	"slices"
)

// Hull encloses every element of a at every input, by interval arithmetic on the last few operations. Most ends are infinite.
func (b *Builder) Hull(a ID) (lo, hi float64) {
	const depth = 64
	h := hulls{b.nodes, map[ID]hull{}}.of(a, depth)
	return h.lo, h.hi
}

type hull struct{ lo, hi float64 }

type hulls struct {
	nodes []Node
	known map[ID]hull
}

func (h hulls) of(a ID, depth int) hull {
	found, ok := h.known[a]
	if !ok {
		found = h.compute(h.nodes[a], depth)
		if !(found.lo <= found.hi) {
			found = hull{math.Inf(-1), math.Inf(1)}
		}
		h.known[a] = found
	}
	return found
}

// compute returns crossed or NaN ends if it knows nothing.
func (h hulls) compute(n Node, depth int) hull {
	arg := func(i int) hull { return h.of(n.Args[i], depth-1) }
	found := hull{math.Inf(1), math.Inf(-1)}
	switch {
	case depth == 0 || n.Size == 0:
	case n.Op == Const:
		return hull{slices.Min(n.Data), slices.Max(n.Data)}
	case n.Op == Gather || n.Op == Select:
		for i := range n.Args {
			if n.Op == Gather || i > 0 {
				found = hull{min(found.lo, arg(i).lo), max(found.hi, arg(i).hi)}
			}
		}
	case n.Op == Round && n.Format == Int64:
		return arg(0)
	case n.Op == Round:
		a := arg(0)
		return hull{min(a.lo, n.Format.Nearest(a.lo)), max(a.hi, n.Format.Nearest(a.hi))}
	case n.Op == Max:
		return hull{max(arg(0).lo, arg(1).lo), max(arg(0).hi, arg(1).hi)}
	case n.Op == Min:
		return hull{min(arg(0).lo, arg(1).lo), min(arg(0).hi, arg(1).hi)}
	case n.Op == Add || n.Op == Sub || n.Op == Mul:
		return corners(n.Op, arg(0), arg(1))
	case n.Op == Apply && n.Func == Func{}:
		return hull{max(arg(0).lo, 0), max(arg(0).hi, 0)}
	case n.Op == Apply && n.Func.Kind.Stairs():
		whole := n.Func.Kind.Traits().Value
		return hull{whole(arg(0).lo, 0), whole(arg(0).hi, 0)}
	}
	return found
}

// corners encloses a sum, difference or product. It widens the operands to small integers or infinities, so nothing rounds.
func corners(op Op, a, b hull) hull {
	ends := func(h hull) []float64 {
		if max(-h.lo, h.hi) > 1<<26 {
			return []float64{math.Inf(-1), math.Inf(1)}
		}
		return []float64{math.Floor(h.lo), math.Ceil(h.hi)}
	}
	var all []float64
	for _, x := range ends(a) {
		for _, y := range ends(b) {
			all = append(all, map[Op]float64{Add: x + y, Sub: x - y, Mul: x * y}[op])
		}
	}
	return hull{slices.Min(all), slices.Max(all)}
}
