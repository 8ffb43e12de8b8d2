package specialise

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// These limit the size of one remembered result, and the total count of numbers in a memo.
const (
	widestRemembered = 256
	mostRemembered   = 1 << 20
)

// A memo caches the values of the subgraphs, or branches, that a box makes constant. The boxes of one query often fix the same
// inputs to the same values.
type memo struct {
	// reads lists, for the last node of each branch, the inputs that it depends on. It is nil for other nodes.
	reads  [][]int
	known  map[string]value
	stored int
	key    []byte
}

// newMemo finds the branches: a branch ends where other inputs join it.
func newMemo(g *graph.Graph) *memo {
	m := &memo{reads: make([][]int, len(g.Nodes)), known: map[string]value{}}
	supports := make([]big.Int, len(g.Nodes))
	for id, node := range g.Nodes {
		support := &supports[id]
		switch {
		case node.Op == graph.Input:
			support.Sub(support.Lsh(big.NewInt(1), uint(node.Size)), big.NewInt(1))
		case node.Picks() && (node.Args[0] == 0 || feeds(g.Nodes[node.Args[0]])):
			for _, i := range node.Index {
				support.SetBit(support, int(i), 1)
			}
		default:
			for _, a := range node.Args {
				support.Or(support, &supports[a])
			}
		}
		for _, a := range node.Args {
			if arg := g.Nodes[a]; arg.Op > graph.Gather && arg.Size <= widestRemembered && supports[a].Cmp(support) != 0 {
				m.reads[a] = setBits(&supports[a])
			}
		}
	}
	return m
}

// feeds reports whether a node is the whole input, rounded.
func feeds(node graph.Node) bool { return node.Op == graph.Round && node.Args[0] == 0 }

func setBits(set *big.Int) []int {
	bits := []int{}
	for i := range set.BitLen() {
		if set.Bit(i) == 1 {
			bits = append(bits, i)
		}
	}
	return bits
}

// name reports whether a node ends a branch whose inputs are all fixed. If so, it sets m.key from the node and those inputs.
func (m *memo) name(id graph.ID, input *value) bool {
	if m.reads[id] == nil {
		return false
	}
	key := binary.LittleEndian.AppendUint32(m.key[:0], uint32(id))
	for _, i := range m.reads[id] {
		if input.varies(i) {
			return false
		}
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(input.bias[i]))
	}
	m.key = key
	return true
}

// recall fills in the values that are known, given the input's, and marks the nodes that need not be run.
func (m *memo) recall(g *graph.Graph, values []value, skip []bool) {
	for id := range skip {
		skip[id] = graph.ID(id) != g.Output
	}
	for id := g.Output; id > 0; id-- {
		if !skip[id] && m.name(id, &values[0]) {
			values[id], skip[id] = m.known[string(m.key)]
		}
		for i := 0; !skip[id] && i < len(g.Nodes[id].Args); i++ {
			skip[g.Nodes[id].Args[i]] = false
		}
	}
}

// remember keeps a node's value, if it is the constant end of a branch.
func (m *memo) remember(id graph.ID, values []value) {
	v := values[id]
	if v.terms != nil || !m.name(id, &values[0]) {
		return
	}
	m.stored += 2*v.len() + len(m.key)/8 + 16
	if m.stored > mostRemembered {
		clear(m.known)
		m.stored = 0
	}
	m.known[string(m.key)] = value{bias: slices.Clone(v.bias), err: slices.Clone(v.err)}
}
