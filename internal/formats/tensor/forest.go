package tensor

import "github.com/uintlab/uintlab/internal/graph"

// Forest returns, for each row of x, the values of the leaf that it reaches in each tree.
func (b *Builder) Forest(x Tensor, trees []*graph.Tree) Tensor {
	x.ID = b.g.Pinned(x.ID) // the least rounding can change a comparison
	rows := make([]Tensor, x.Shape[0])
	for r := range rows {
		id := b.g.Forest(b.Slice(x, 0, r, r+1, 1).ID, trees)
		rows[r] = Tensor{ID: id, Shape: []int{1, b.spend(b.g.Size(id))}}
	}
	return b.Concat(0, rows...)
}
