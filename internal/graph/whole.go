package graph

import (
	"math"
	"slices"
)

// Whole reports whether the graph's structure shows that every element of a is always an integer. Rounding such a node again
// would put every input on a discontinuity, where no bound can decide anything.
func (b *Builder) Whole(a ID) bool {
	seen := map[ID]bool{}
	for pending := []ID{a}; len(pending) > 0; {
		a, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if seen[a] {
			continue
		}
		seen[a] = true
		switch n := b.nodes[a]; {
		case n.Op == Apply && n.Func.Kind.Stairs():
		case n.Op == Const && !slices.ContainsFunc(n.Data, func(v float64) bool { return v != math.Floor(v) }):
		case n.Op == Mul && slices.ContainsFunc(n.Args, b.zero):
		case n.Op == Select:
			pending = append(pending, n.Args[1:]...)
		case slices.Contains([]Op{Gather, Sum, Add, Sub, Mul, Max, Min, Round}, n.Op), n.Op == Apply && n.Func == Func{}:
			pending = append(pending, n.Args...)
		default:
			return false
		}
	}
	return true
}

func (b *Builder) zero(a ID) bool {
	data, known := b.Constant(a)
	return known && !slices.ContainsFunc(data, func(v float64) bool { return v != 0 })
}

// Clipped reports whether a is the Max or the Min of another node and a constant limit.
func (b *Builder) Clipped(a ID) (op Op, inner, limit ID, ok bool) {
	switch n := b.nodes[a]; {
	case n.Op == Apply && n.Func == Func{}:
		return Max, n.Args[0], b.Fill(n.Size, 0), true
	case n.Op != Max && n.Op != Min:
	case b.nodes[n.Args[1]].Op == Const:
		return n.Op, n.Args[0], n.Args[1], true
	case b.nodes[n.Args[0]].Op == Const:
		return n.Op, n.Args[1], n.Args[0], true
	}
	return 0, 0, 0, false
}
