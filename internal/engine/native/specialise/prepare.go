package specialise

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// Prepare rewrites g into a graph of the same real function that bounds better.
// The rewritten nodes of a rounded graph are charged the rounding of the old ones.
func Prepare(g *graph.Graph) *graph.Graph {
	if !slices.ContainsFunc(g.Nodes, func(n graph.Node) bool { return sharedDivisor(g, n) != nil }) {
		return g
	}
	b := graph.NewBuilder(g.Inputs())
	renamed := make([]graph.ID, len(g.Nodes))
	for id := 1; id < len(g.Nodes); id++ {
		node := g.Nodes[id]
		if divisor := sharedDivisor(g, node); divisor != nil {
			// A weighted mean is one ratio, and far easier to bound than the sum of its shares.
			numerator := renamed[g.Nodes[node.Args[0]].Args[0]]
			weighted := b.MatMul(numerator, renamed[node.Args[1]], node.Dims)
			renamed[id] = b.Binary(graph.Div, weighted, b.Gather(divisor.index, renamed[divisor.node]))
			if quotient := g.Nodes[node.Args[0]]; node.Format != graph.Real || quotient.Format != graph.Real {
				renamed[id] = withRounding(b, g, node, renamed, renamed[id], divisor)
			}
		} else {
			renamed[id] = b.Copy(node, renamed)
		}
	}
	prepared, err := b.Finish(renamed[g.Output])
	if err != nil {
		return g
	}
	return prepared
}

// withRounding gives the ratio that stands for a dense layer on a quotient the rounding of those two nodes.
// Each term of the layer is off by its roundings, so the layer is by that share of Σ|weight||numerator| / |divisor|.
func withRounding(b *graph.Builder, g *graph.Graph, layer graph.Node, renamed []graph.ID, ratio graph.ID, divisor *selection) graph.ID {
	abs, quotient := graph.Func{Kind: graph.Relu, Param: -1}, g.Nodes[layer.Args[0]]
	weights := slices.Clone(g.Nodes[layer.Args[1]].Data)
	for i, w := range weights {
		weights[i] = math.Abs(w)
	}
	sizes := b.MatMul(b.Apply(abs, renamed[quotient.Args[0]]), b.Const(weights...), layer.Dims)
	scale := b.Binary(graph.Div, sizes, b.Gather(divisor.index, renamed[divisor.node]))
	own, _ := quotient.Error()
	summed := layer.Format.Gamma(layer.Dims.K + layer.Extra)
	underflow := float64(2*layer.Dims.K) * max(layer.Format.Least(), quotient.Format.Least()) * (1 + slices.Max(weights))
	return b.Noise(b.Noise(ratio, scale, own+summed+own*summed), b.Const(1), underflow)
}

// A selection picks elements of one node.
type selection struct {
	node  graph.ID
	index []int32
}

// sharedDivisor recognises a dense layer on a quotient in which each row has
// one divisor, and returns the divisor of each of the layer's outputs.
func sharedDivisor(g *graph.Graph, node graph.Node) *selection {
	if node.Op != graph.MatMul || !constantFactor(g, node) || g.Nodes[node.Args[0]].Op != graph.Div || node.Dims.K == 0 {
		return nil
	}
	divisors := g.Nodes[g.Nodes[node.Args[0]].Args[1]]
	if !selects(divisors) {
		return nil
	}
	s := &selection{node: divisors.Args[0]}
	for row := range slices.Chunk(divisors.Index, node.Dims.K) {
		if slices.Min(row) != slices.Max(row) {
			return nil
		}
		s.index = append(s.index, slices.Repeat(row[:1], node.Dims.N)...)
	}
	return s
}
