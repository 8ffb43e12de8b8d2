package native

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine/native/batch"
	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/query"
)

// A region is one box of the query, once it has been opened.
type region struct {
	index  int
	point  []float64 // has the values of the fixed inputs
	free   []int     // the other inputs
	halved int       // how many of the first free inputs may be halved
	legal  []grid    // by free input; nil if all are continuous
	// centre and weights are the goal's Distance by free input, if it has one.
	centre, weights []float64
	// pending is the number of its open subproblems, minus one. The region is proved when it reaches -1.
	pending atomic.Int64
	siege   siege
	shared  shared
}

// full returns the whole input vector for values of the free inputs.
func (r *region) full(free []float64) []float64 {
	x := slices.Clone(r.point)
	for v, i := range r.free {
		x[i] = free[v]
	}
	return x
}

// A job is one case of a region: minimise the greatest objective while every constraint is at most zero.
type job struct {
	index       int // of the case
	objectives  query.Objective
	constraints query.Case
	root        *reduced.Net // holds on the whole region; may be nil
	// nodes counts its subproblems, misses the candidates that did not replay, and polished the steps of descent.
	nodes, misses, polished atomic.Int64
	twinless                atomic.Bool // a search for twins has failed
	target                  *target
}

func (r *run) newJob(atoms query.Case, index int) *job {
	j := &job{index: index, target: &target{}}
	if r.goal != nil && r.goal.Objective != nil {
		j.objectives, j.constraints = r.goal.Objective, atoms
		return j
	}
	j.objectives, j.constraints = atoms.Margin(r.query.Inputs)
	if r.goal == nil {
		j.constrainStatedSlab()
	}
	return j
}

// rows lists the outputs that the job asks of a net: objectives first.
func (j *job) rows() []query.Linear {
	rows := slices.Clone(j.objectives)
	for _, atom := range j.constraints {
		rows = append(rows, atom.Linear)
	}
	return rows
}

// A node is a subproblem of branch and bound: a job on a box of the free inputs, with some neurons split.
type node struct {
	region *region
	job    *job // nil until the region is opened
	lo, hi []float64
	// bound is a lower bound on the objective at those inputs where the objective is at most the cutoff.
	bound float64
	depth int
	path  *split // the last of those that lead to it
	// failures is how much of mostFailures is used up for this box.
	failures int

	// net is the node's own if columns is nil. Otherwise it is the parent's, to
	// be restricted to those columns and the cuts. If it is nil, the graph is specialised afresh.
	net     *reduced.Net
	columns []int32
	cuts    []reduced.Cut
	// uncut is a net that holds on the whole box. It is set if net holds only under split constraints, or inside a ball.
	uncut  *reduced.Net
	curved bool
	// unpaired says that neither net nor one that it was restricted from has been searched for twins.
	unpaired bool
	// swept says that a sweep along its one input has left it, or an ancestor, open.
	swept bool
	// dual is the warm start of an ascent, if the parent ran one.
	dual lp.Dual
	// problems is set if the node is a stack of them, on a shared net.
	problems []*batch.Problem
	shared   *shared
}

// A split narrows an input of the graph, or a neuron's argument, to [lo, hi]. With their parents, splits make the tree of a
// proof in the graph's own terms. They hold no net, so the tree costs little.
type split struct {
	parent *split
	input  int // or -1
	neuron reduced.Origin
	lo, hi float64
}

// child returns a copy of n, one level deeper, with a box of its own.
func (n *node) child() *node {
	child := *n
	box := slices.Concat(n.lo, n.hi)
	child.lo, child.hi, child.depth = box[:len(n.lo):len(n.lo)], box[len(n.lo):], n.depth+1
	return &child
}

func (n *node) withInput(i int, lo, hi float64) *node {
	child := n.child()
	child.lo[i], child.hi[i] = max(lo, n.lo[i]), min(hi, n.hi[i])
	child.path = &split{parent: n.path, input: n.region.free[i], lo: lo, hi: hi}
	return child
}

// withCut returns the part of n that meets one more cut of its net.
func (n *node) withCut(cut reduced.Cut) *node {
	child, side := n.child(), reduced.Neuron{Lo: math.Inf(-1), Hi: math.Inf(1)}
	side.Keep(cut)
	child.cuts, child.uncut = append(slices.Clip(n.cuts), cut), cmp.Or(n.uncut, n.net)
	child.path = &split{parent: n.path, input: -1, neuron: n.net.Neurons[cut.Neuron].Origin, lo: side.Lo, hi: side.Hi}
	return child
}

func (n *node) bytes() int {
	bytes := 200 + 16*len(n.lo)
	if n.net != nil {
		bytes += n.net.Bytes()
	}
	return bytes
}
