package graph

// Copies returns n runs of g side by side: their inputs lie end to end, and so do their outputs.
func Copies(g *Graph, n int) (*Graph, error) {
	b := NewBuilder(n * g.Inputs())
	outputs := make([]ID, n)
	for i := range outputs {
		outputs[i] = b.Inline(g, b.Slice(b.Input(), i*g.Inputs(), (i+1)*g.Inputs()))
	}
	return b.Finish(b.Concat(outputs...))
}
