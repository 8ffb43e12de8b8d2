package z3

import (
	"github.com/uintlab/uintlab/internal/graph"
)

// forest encodes each value of each tree as a nest of choices. A test that the bounds decide is left out.
func (e *encoder) forest(n *graph.Node) (out []value) {
	features := e.of(n.Args[0])
	for _, t := range n.Trees {
		for k := 0; k < t.Width() && !e.stopped(); k++ {
			out = append(out, e.tree(t, features, k))
		}
	}
	return out
}

func (e *encoder) tree(t *graph.Tree, features []value, k int) value {
	if t.IsLeaf() {
		return value{form: number(t.Values[k])}
	}
	z, sides := features[t.Feature], map[int]value{}
	side := func(stretch int) value {
		if _, known := sides[stretch%2]; !known {
			sides[stretch%2] = e.tree(t.Sides[stretch%2], features, k)
		}
		return sides[stretch%2]
	}
	// from encodes the choice among the stretches from the given one up.
	var from func(stretch int) value
	from = func(stretch int) value {
		if stretch == len(t.Cuts) {
			return side(stretch)
		}
		cut := t.Cuts[stretch]
		test, then, otherwise := z.minus(number(cut.At)), func() value { return from(stretch + 1) }, func() value { return side(stretch) }
		if !cut.Above {
			test, then, otherwise = test.negated(), otherwise, then
		}
		switch e.sign(test) {
		case 1:
			otherwise = func() value { return value{} }
		case -1:
			then = func() value { return value{} }
		}
		e.terms += len(test)
		return e.selection(value{test, z.undefined}, then(), otherwise())
	}
	return from(0)
}
