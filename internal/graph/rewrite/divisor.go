package rewrite

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// ShareDivisors rewrites each dense layer on a quotient with a common divisor, such as a weighted mean, as a single
// ratio. That is the same real function, and far easier to bound. In a rounded graph it keeps the old nodes' rounding.
func ShareDivisors(g *graph.Graph) *graph.Graph {
	if !slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return sharedDivisor(g, n) != nil }) {
		return g
	}
	return g.Rebuild(func(b *graph.Builder, _ graph.ID, layer graph.Node, renamed []graph.ID) graph.ID {
		index := sharedDivisor(g, layer)
		if index == nil {
			return b.Copy(layer, renamed)
		}
		quotient := g.Nodes[layer.Args[0]]
		ratio := func(numerator, weights graph.ID) graph.ID {
			return b.Binary(graph.Div, b.MatMul(numerator, weights, layer.Dims), b.Gather(index, renamed[g.Nodes[quotient.Args[1]].Args[0]]))
		}
		result := ratio(renamed[quotient.Args[0]], renamed[layer.Args[1]])
		if layer.Format == graph.Real && quotient.Format == graph.Real {
			return result
		}
		// Each term has a relative rounding error, so the layer errs by that share of Σ|weight||numerator| / |divisor|.
		weights := slices.Clone(g.Nodes[layer.Args[1]].Data)
		for i, w := range weights {
			weights[i] = math.Abs(w)
		}
		scale := ratio(b.Apply(graph.Func{Kind: graph.Relu, Param: -1}, renamed[quotient.Args[0]]), b.Const(weights...))
		own, _ := quotient.Error()
		summed := layer.Format.Gamma(layer.Dims.K + layer.Extra)
		underflow := float64(2*layer.Dims.K) * max(layer.Format.Least(), quotient.Format.Least()) * (1 + slices.Max(weights))
		return b.Noise(b.Noise(result, scale, own+summed+own*summed), b.Const(1), underflow)
	})
}

// sharedDivisor recognises a dense layer on a quotient in which each row has one divisor. For each of the
// layer's outputs it returns that divisor's position in the node that the divisors are gathered from.
func sharedDivisor(g *graph.Graph, node graph.Node) (index []int32) {
	if !g.IsDense(&node) || g.Nodes[node.Args[0]].Op != graph.Div || node.Dims.K == 0 {
		return nil
	}
	divisors := g.Nodes[g.Nodes[node.Args[0]].Args[1]]
	if !divisors.Picks() {
		return nil
	}
	for row := range slices.Chunk(divisors.Index, node.Dims.K) {
		if slices.Min(row) != slices.Max(row) {
			return nil
		}
		index = append(index, slices.Repeat(row[:1], node.Dims.N)...)
	}
	return index
}
