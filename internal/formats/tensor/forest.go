package tensor

import "github.com/uintlab/uintlab/internal/graph"

// Pinned returns t with each float32 step that leads to it rounded exactly once. See [graph.Builder.Pinned].
func (b *Builder) Pinned(t Tensor) Tensor {
	t.ID = b.g.Pinned(t.ID)
	return t
}

// Forest returns, for each row of x, the values of the leaf that it reaches in each tree.
func (b *Builder) Forest(x Tensor, trees []*graph.Tree) Tensor {
	rows := make([]Tensor, x.Shape[0])
	for r := range rows {
		id := b.g.Forest(b.Slice(x, 0, r, r+1, 1).ID, trees)
		rows[r] = Tensor{ID: id, Shape: []int{1, b.spend(b.g.Size(id))}}
	}
	return b.Concat(0, rows...)
}
