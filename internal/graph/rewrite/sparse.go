package rewrite

import (
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// A layer is sparse if it has sparseFrom weights, and no output reads more than one input in sparseShare.
const (
	sparseFrom  = 1 << 12
	sparseShare = 16
)

// SkipZeros rewrites each sparse layer in real arithmetic as sums of the products that are not zero.
func SkipZeros(g *graph.Graph) *graph.Graph {
	widths := make([]int, len(g.Nodes))
	for id := range g.Nodes {
		widths[id] = sparseWidth(g, &g.Nodes[id])
	}
	if slices.Max(widths) == 0 {
		return g
	}
	return g.Rebuild(func(b *graph.Builder, id graph.ID, layer graph.Node, renamed []graph.ID) graph.ID {
		width, d := widths[id], layer.Dims
		if width == 0 {
			return b.Copy(layer, renamed)
		}
		index, weights, filled := make([]int32, d.N*width), make([]float64, d.N*width), make([]int, d.N)
		for at, weight := range g.Nodes[layer.Args[1]].Data {
			if weight != 0 {
				j := at % d.N
				index[j*width+filled[j]], weights[j*width+filled[j]] = int32(at/d.N), weight
				filled[j]++
			}
		}
		return b.Sum(b.Binary(graph.Mul, b.Gather(index, renamed[layer.Args[0]]), b.Const(weights...)), width)
	})
}

// sparseWidth returns the most inputs that an output of a sparse layer reads, and 0 for any other node.
func sparseWidth(g *graph.Graph, node *graph.Node) int {
	d := node.Dims
	if !g.IsDense(node) || node.Rounds() || d.M != 1 || d.K*d.N < sparseFrom {
		return 0
	}
	counts := make([]int, d.N)
	for row := range slices.Chunk(g.Nodes[node.Args[1]].Data, d.N) {
		read := false
		for j, weight := range row {
			if weight != 0 {
				counts[j]++
				if read = true; sparseShare*counts[j] > d.K {
					return 0
				}
			}
		}
		if !read {
			return 0 // an input that may be undefined would vanish
		}
	}
	return slices.Max(counts)
}
