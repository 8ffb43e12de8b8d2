package graph

// InputOf returns the input that element k of a is a copy of, if it is one.
func (b *Builder) InputOf(a ID, k int) (input int, ok bool) {
	a, k = source(b.nodes, a, k)
	return k, a == b.Input()
}
