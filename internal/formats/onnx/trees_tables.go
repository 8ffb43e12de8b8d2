package onnx

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/refuse"
)

// The ways in which a node tests a feature, numbered as TreeEnsemble numbers them.
const (
	branchAtMost = iota
	branchLess
	branchAtLeast
	branchGreater
	branchEqual
	branchUnequal
	branchMember
	leaf
)

var modeNames = []string{"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "BRANCH_MEMBER", "LEAF"}

// column returns a list of integers that has an entry for each of so many rows of a table.
func (c *call) column(name string, rows int) []int {
	list := c.ints(name, nil)
	refuse.Unless(len(list) == rows, "attribute %q has %d entries, and must have %d", name, len(list), rows)
	return list
}

// skipHints marks what no input depends on. An input is never NaN, so the rule for a missing value is among that.
func (c *call) skipHints() {
	for _, name := range []string{"nodes_hitrates", "nodes_hitrates_as_tensor", "nodes_missing_value_tracks_true"} {
		c.attribute(name)
	}
}

// listedTrees reads the tables of the older operators, which name each node by its tree and a number. The prefix is that of the weights' table.
func (c *call) listedTrees(prefix string, targets, features int) *ensemble {
	c.skipHints()
	modes, thresholds := c.texts("nodes_modes"), c.typedNumbers("nodes_values")
	n := len(modes)
	refuse.Unless(len(thresholds) == n, "it has %d thresholds for %d nodes", len(thresholds), n)
	trees, ids, tested := c.column("nodes_treeids", n), c.column("nodes_nodeids", n), c.column("nodes_featureids", n)
	yes, no := c.column("nodes_truenodeids", n), c.column("nodes_falsenodeids", n)
	e, positions, started := &ensemble{targets: targets, nodes: make([]treeNode, n)}, make(map[[2]int]int, n), map[int]bool{}
	for i, tree := range trees {
		if _, twice := positions[[2]int{tree, ids[i]}]; twice {
			refuse.Now("tree %d has two nodes %d", tree, ids[i])
		}
		positions[[2]int{tree, ids[i]}] = i
		if i == 0 || tree != trees[i-1] {
			refuse.Unless(!started[tree], "the nodes of tree %d are not listed together", tree)
			e.roots, started[tree] = append(e.roots, i), true
		}
	}
	find := func(tree, id int) int {
		i, ok := positions[[2]int{tree, id}]
		if !ok {
			refuse.Now("tree %d has no node %d", tree, id)
		}
		return i
	}
	for i, name := range modes {
		mode := slices.Index(modeNames, name)
		if mode < 0 || mode == branchMember {
			refuse.Now("node %d of tree %d has the mode %q, which this operator does not have", ids[i], trees[i], name)
		}
		if e.nodes[i].mode = mode; mode != leaf {
			e.nodes[i] = treeNode{mode: mode, feature: tested[i], values: thresholds[i : i+1 : i+1], yes: find(trees[i], yes[i]), no: find(trees[i], no[i])}
		}
	}
	weights := c.finiteNumbers(prefix + "_weights")
	n = len(weights)
	trees, ids, voted := c.column(prefix+"_treeids", n), c.column(prefix+"_nodeids", n), c.column(prefix+"_ids", n)
	for k, weight := range weights {
		node := &e.nodes[find(trees[k], ids[k])]
		if node.mode != leaf {
			refuse.Now("node %d of tree %d has a weight, but is no leaf", ids[k], trees[k])
		}
		node.votes = append(node.votes, vote{voted[k], weight})
	}
	return c.checked(e, features)
}

// linkedTrees reads the tables of TreeEnsemble, which has one for its tests and one for its leaves.
func (c *call) linkedTrees(features int) *ensemble {
	c.skipHints()
	modes, _ := c.numbers("nodes_modes")
	thresholds, members, weights := c.typedNumbers("nodes_splits"), c.typedNumbers("membership_values"), c.finiteNumbers("leaf_weights")
	n := len(modes)
	refuse.Unless(len(thresholds) == n, "it has %d thresholds for %d nodes", len(thresholds), n)
	side := func(name string) []int {
		children, leaves := c.column("nodes_"+name+"nodeids", n), c.column("nodes_"+name+"leafs", n)
		for i, child := range children {
			first, count := 0, n
			if leaves[i] != 0 {
				first, count = n, len(weights)
			}
			refuse.Unless(child >= 0 && child < count, "node %d leads to entry %d of a table of %d", i, child, count)
			children[i] = first + child
		}
		return children
	}
	yes, no, tested := side("true"), side("false"), c.column("nodes_featureids", n)
	e := &ensemble{targets: c.int("n_targets", 0), roots: c.ints("tree_roots", nil)}
	for i, mode := range modes {
		refuse.Unless(mode >= 0 && mode < leaf && mode == math.Floor(mode), "node %d has the mode %v, and the modes are 0 to %d", i, mode, leaf-1)
		node := treeNode{mode: int(mode), feature: tested[i], values: thresholds[i : i+1 : i+1], yes: yes[i], no: no[i]}
		if node.mode == branchMember {
			end := slices.IndexFunc(members, math.IsNaN)
			if end < 0 {
				end = len(members)
			}
			refuse.Unless(end > 0, "node %d tests for membership of a set that is not listed", i)
			node.values, members = members[:end:end], members[min(end+1, len(members)):]
		}
		e.nodes = append(e.nodes, node)
	}
	for k, target := range c.column("leaf_targetids", len(weights)) {
		e.nodes = append(e.nodes, treeNode{mode: leaf, votes: []vote{{target, weights[k]}}})
	}
	for _, root := range e.roots {
		refuse.Unless(root >= 0 && root < n, "the root %d is not one of its %d nodes", root, n)
	}
	return c.checked(e, features)
}
