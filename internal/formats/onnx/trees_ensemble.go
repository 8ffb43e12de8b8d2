package onnx

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
	"github.com/uintlab/uintlab/internal/graph"
)

// These limit an ensemble once every subtree that several nodes share is written out for each.
const (
	deepestTree  = 1 << 12
	mostTargets  = 1 << 16
	spareEntries = 1 << 22 // of tests and of leaves' values
	perTreeNode  = 16      // more entries for each node and weight of the file
)

// An ensemble is the trees of any of the three operators.
type ensemble struct {
	targets int
	nodes   []treeNode
	roots   []int

	least, greatest float64 // of the weights
	voting          [][]int // for each tree, the targets that some leaf has a weight for
	targetOf        []int   // those, end to end
	alwaysVoted     []bool  // for each target: some tree has a weight for it in every leaf
	left            int     // entries that may still be written out
}

type treeNode struct {
	mode, feature int
	values        []float64 // the threshold, or the members of a set
	yes, no       int
	votes         []vote
}

type vote struct {
	target int
	weight float64
}

// checked returns e once it is known to be made of trees of a bearable size, and finds the targets of each.
func (c *call) checked(e *ensemble, features int) *ensemble {
	refuse.Unless(e.targets > 0 && e.targets <= mostTargets, "it has %d targets, and must have from 1 to %d", e.targets, mostTargets)
	e.least, e.greatest, e.left, e.alwaysVoted = math.Inf(1), math.Inf(-1), spareEntries, make([]bool, e.targets)
	for i := range e.nodes {
		n := &e.nodes[i]
		if n.feature < 0 || n.feature >= features {
			refuse.Now("a node tests feature %d, but the input has %d", n.feature, features)
		}
		slices.SortFunc(n.votes, func(a, b vote) int { return cmp.Compare(a.target, b.target) })
		for k, v := range n.votes {
			if v.target < 0 || v.target >= e.targets {
				refuse.Now("a leaf has a weight for target %d, but there are %d", v.target, e.targets)
			} else if k > 0 && v.target == n.votes[k-1].target {
				refuse.Now("a leaf has two weights for target %d; runtimes differ on what that means", v.target)
			}
			e.least, e.greatest = min(e.least, v.weight), max(e.greatest, v.weight)
		}
		e.left += perTreeNode * (1 + len(n.values) + len(n.votes))
	}
	allowed := e.left
	for _, root := range e.roots {
		votes := map[int]int{}
		leaves := e.survey(root, votes, 0)
		e.spend(leaves * len(votes))
		var targets []int
		for target, count := range votes {
			targets, e.alwaysVoted[target] = append(targets, target), e.alwaysVoted[target] || count == leaves
		}
		slices.Sort(targets)
		e.voting, e.targetOf = append(e.voting, targets), append(e.targetOf, targets...)
	}
	refuse.Unless(len(e.targetOf) > 0, "it has no tree with a weight")
	const entryBytes = 64
	c.Reserve(entryBytes * (allowed - e.left))
	return e
}

func (e *ensemble) spend(entries int) {
	if e.left -= entries; e.left < 0 {
		refuse.Now("its trees are too large once the nodes that they share are written out, or have a cycle")
	}
}

// survey returns the number of leaves under a node, and counts those that have a weight for each target.
func (e *ensemble) survey(node int, votes map[int]int, depth int) (leaves int) {
	if depth > deepestTree {
		refuse.Now("a tree has a cycle, or is over %d tests deep", deepestTree)
	}
	n := e.joined(node)
	e.spend(1 + len(n.values) + len(n.votes))
	if n.mode != leaf {
		return e.survey(n.yes, votes, depth+1) + e.survey(n.no, votes, depth+1)
	}
	for _, v := range n.votes {
		votes[v.target]++
	}
	return 1
}

// joined returns a node, with a chain of tests for equality that lead to one place as one test for membership.
func (e *ensemble) joined(node int) treeNode {
	n := e.nodes[node]
	for n.mode == branchEqual && len(n.values) <= len(e.nodes) {
		next := e.nodes[n.no]
		if next.mode != branchEqual || next.feature != n.feature || next.yes != n.yes {
			break
		}
		n.values, n.no = append(n.values, next.values...), next.no
	}
	return n
}

// trees returns the graph's trees. A leaf has a value for each target of its tree, which is neutral if it has no weight for it.
func (e *ensemble) trees(neutral float64) (trees []*graph.Tree) {
	for k, root := range e.roots {
		if len(e.voting[k]) > 0 {
			trees = append(trees, e.tree(root, e.voting[k], neutral))
		}
	}
	return trees
}

func (e *ensemble) tree(node int, targets []int, neutral float64) *graph.Tree {
	n := e.joined(node)
	if n.mode == leaf {
		values := slices.Repeat([]float64{neutral}, len(targets))
		for _, v := range n.votes {
			k, _ := slices.BinarySearch(targets, v.target)
			values[k] = v.weight
		}
		return &graph.Tree{Values: values}
	}
	cuts, lowest := n.cuts()
	even, odd := e.tree(n.no, targets, neutral), e.tree(n.yes, targets, neutral)
	if lowest {
		even, odd = odd, even
	}
	return graph.Fork(n.feature, cuts, even, odd)
}

// cuts returns the places at which the outcome of a test changes, and its outcome below them all.
func (n treeNode) cuts() (cuts []graph.Cut, lowest bool) {
	if n.mode >= branchEqual {
		for _, v := range slices.Compact(slices.Sorted(slices.Values(n.values))) {
			if v-v == 0 {
				cuts = append(cuts, graph.Cut{At: v, Above: true}, graph.Cut{At: v})
			}
		}
		return cuts, n.mode == branchUnequal
	}
	threshold, below := n.values[0], n.mode == branchAtMost || n.mode == branchLess
	if threshold-threshold != 0 { // every feature is finite, and so on one side
		return nil, below && threshold > 0 || !below && threshold < 0
	}
	return []graph.Cut{{At: threshold, Above: n.mode == branchLess || n.mode == branchAtLeast}}, below
}
