package train

import (
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A parameter is a block of numbers that training moves. Each of its constants
// holds it once, as a weight matrix does, or repeated, as a bias does for each row.
type parameter struct {
	values []float64
	nodes  []graph.ID
	at     [][]int32 // for each node, as in the Uses of a Stored; nil unless it is one
}

// Stored is a block of numbers in a file, which the constants of its graph may hold in any order, in part, and many times.
type Stored struct {
	Values []float64
	// Uses has, for each element of some constants, the position of its value among the Values, or -1 if it has none of them.
	Uses map[graph.ID][]int32
}

func (s Stored) parameter() *parameter {
	nodes := slices.Sorted(maps.Keys(s.Uses))
	return &parameter{s.Values, nodes, slice.Map(nodes, func(id graph.ID) []int32 { return s.Uses[id] })}
}

// Learnable returns the constants of g that training moves.
func Learnable(g *graph.Graph) (constants []graph.ID) {
	for _, p := range parameters(g) {
		constants = append(constants, p.nodes...)
	}
	return constants
}

// parameters finds what there is to learn: the constant factor of each product,
// and the constant that is added to that product. Every other constant is
// structure. Layers that were built from the same weights stay tied.
func parameters(g *graph.Graph) []*parameter {
	type key struct {
		weights *float64
		bias    bool
	}
	var all []*parameter
	found, taken := map[key][]*parameter{}, map[graph.ID]bool{}
	adopt := func(k key, id graph.ID, values []float64) {
		if taken[id] {
			return
		}
		taken[id] = true
		at := slices.IndexFunc(found[k], func(p *parameter) bool { return slices.Equal(p.values, values) })
		if at < 0 {
			at, found[k] = len(found[k]), append(found[k], &parameter{values: slices.Clone(values)})
			all = append(all, found[k][at])
		}
		found[k][at].nodes = append(found[k][at].nodes, id)
	}
	for _, n := range g.Nodes {
		if weights := weightsOf(g, n); weights != nil {
			adopt(key{&weights[0], false}, n.Args[1], weights)
		}
		for side := 0; n.Op == graph.Add && side < 2; side++ {
			product, bias := g.Nodes[n.Args[side]], n.Args[1-side]
			if weights := weightsOf(g, product); weights != nil && g.Nodes[bias].Op == graph.Const {
				adopt(key{&weights[0], true}, bias, unrepeated(g.Nodes[bias].Data, product.Dims.N))
			}
		}
	}
	return all
}

// weightsOf returns the constant factor of a product, and nil for any other node.
func weightsOf(g *graph.Graph, n graph.Node) []float64 {
	if n.Op != graph.MatMul || len(g.Nodes[n.Args[1]].Data) == 0 {
		return nil
	}
	return g.Nodes[n.Args[1]].Data
}

func unrepeated(data []float64, period int) []float64 {
	if slices.Equal(data[period:], data[:len(data)-period]) {
		return data[:period]
	}
	return data
}

// Count returns the number of weights and biases that training would move.
func Count(g *graph.Graph) (n int) {
	for _, p := range parameters(g) {
		n += len(p.values)
	}
	return n
}

// withParameters returns a copy of g that holds ps. Tied weights share their memory again.
func withParameters(g *graph.Graph, ps []*parameter) *graph.Graph {
	out := &graph.Graph{Nodes: slices.Clone(g.Nodes), Output: g.Output}
	for _, p := range ps {
		for _, id := range p.nodes {
			n := &out.Nodes[id]
			switch {
			case p.at != nil:
				n.Data = slices.Clone(n.Data)
			case n.Size == len(p.values):
				n.Data = p.values
			default:
				n.Data = slices.Repeat(p.values, n.Size/len(p.values))
			}
		}
	}
	return out
}

// Rounded returns g with every constant rounded to float32, as a file stores it.
func Rounded(g *graph.Graph) *graph.Graph {
	out := &graph.Graph{Nodes: slices.Clone(g.Nodes), Output: g.Output}
	copies := map[*float64][]float64{} // so that tied weights stay tied
	for id, n := range g.Nodes {
		out.Nodes[id].Func.Param = float64(float32(n.Func.Param))
		if len(n.Data) == 0 {
			continue
		}
		if len(copies[&n.Data[0]]) != n.Size {
			rounded := make([]float64, n.Size)
			for k, v := range n.Data {
				rounded[k] = float64(float32(v))
			}
			copies[&n.Data[0]] = rounded
		}
		out.Nodes[id].Data = copies[&n.Data[0]]
	}
	return out
}
