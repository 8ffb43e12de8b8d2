// Package specialise turns a graph and a box of inputs into a reduced network, the net of package reduced.
//
// It runs the graph once on affine forms in place of numbers. Fixed inputs become constants, affine operations merge, and a
// neuron that is stable on the box passes its form on. Only the unstable neurons become variables.
package specialise

import (
	"context"
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// ErrManyKinks says that the box should be made smaller first.
var ErrManyKinks = errors.New("too many ReLUs are unstable")

// mostWeights limits the forms of one node to 2 GB.
const mostWeights = 1 << 28

// manyBoxes is the number of boxes after which a memo is worth making.
const manyBoxes = 4

// Compiler specialises a graph to box after box, reusing its memory.
// It serves one goroutine, and is ready once Load has been called.
type Compiler struct {
	// MostKinks, if positive, makes Compile fail with ErrManyKinks once ReLUs take a net past that many neurons.
	MostKinks int

	graph   *graph.Graph
	neurons int // an upper bound on a net's neurons
	rounded bool
	// scratch lasts for one box. temp lasts for one node at most, so that it stays in the cache.
	scratch, temp    reduced.Scratch
	terms, tempTerms reduced.Pool[term]
	zeros            []float64 // serves as the error bounds of stored constants; too short for a dense layer's weights

	boxes int   // compiled since Load
	memo  *memo // nil until there have been manyBoxes

	// These are set during a Survey.
	survey   []NodeSurvey
	separate bool

	running graph.ID
	net     *reduced.Net
	curved  bool
	err     error
	steps   map[graph.ID]value
}

// Load makes g, which should have been through Prepare, the graph to specialise.
// The work is given up when ctx ends.
func (c *Compiler) Load(ctx context.Context, g *graph.Graph) {
	c.graph, c.neurons, c.steps = g, 0, map[graph.ID]value{}
	c.boxes, c.memo, c.rounded = 0, nil, g.Rounded()
	c.scratch.Stop = func() bool { return ctx.Err() != nil }
	c.temp.Stop = c.scratch.Stop
	widest := g.Outputs()
	for _, node := range g.Nodes {
		c.neurons += neuronsOf(g, node)
		for i, a := range node.Args {
			if i == 0 || !g.IsDense(&node) {
				widest = max(widest, g.Nodes[a].Size)
			}
		}
	}
	if widest > len(c.zeros) {
		c.zeros = make([]float64, widest)
	}
}

// Neurons bounds the number of neurons in any net of the graph.
func (c *Compiler) Neurons() int { return c.neurons }

// neuronsOf bounds the neurons that a node can add to a net.
func neuronsOf(g *graph.Graph, node graph.Node) int {
	switch node.Op {
	case graph.Apply, graph.Max, graph.Min:
		return node.Size
	case graph.Mul:
		return 2 * node.Size
	case graph.Div:
		return 4 * node.Size
	case graph.Select:
		test := g.Nodes[node.Args[0]]
		for test.Picks() {
			test = g.Nodes[test.Args[0]]
		}
		return node.Size + test.Size
	case graph.Forest:
		return forestNeurons(node.Trees)
	case graph.Softmax:
		return (2*node.Width + 1) * node.Size
	case graph.MatMul:
		if g.Nodes[node.Args[1]].Op != graph.Const {
			return 2 * node.Size * node.Dims.K
		}
	case graph.Input, graph.Const, graph.Gather, graph.Sum, graph.Add, graph.Sub, graph.Round, graph.Noise, graph.Logits:
	}
	return 0
}

// Compile specialises the graph to the box [lo, hi], which must fix every input that is not listed as free.
// It fails with reduced.ErrUndefined, resource.ErrOutOfMemory, or context.Canceled once its context has ended.
func (c *Compiler) Compile(lo, hi []float64, free []int) (_ *Result, err error) {
	defer resource.CatchOutOfMemory(&err)
	c.scratch.Reset()
	c.terms.Reset()
	clear(c.steps)
	c.curved = false
	values := c.runAll(c.input(lo, hi, free))
	if c.err != nil {
		return nil, c.err
	}
	out := values[c.graph.Output]
	c.net.Out = c.forms(out, c.everyElement(out), reduced.NewForms)
	for _, size := range c.net.Intervals(&c.scratch, c.net.Out).Size {
		if !(size <= round.Huge) {
			return nil, reduced.ErrUndefined
		}
	}
	return &Result{Net: c.net, Curved: c.curved, free: free, point: lo}, nil
}

// runAll returns the nodes' values. Those that the memo made unnecessary are not set.
func (c *Compiler) runAll(input value) []value {
	values, skip := make([]value, len(c.graph.Nodes)), make([]bool, len(c.graph.Nodes))
	values[0] = input
	c.boxes++
	if c.boxes == manyBoxes {
		c.memo = newMemo(c.graph)
	}
	if c.memo != nil && c.err == nil {
		c.memo.recall(c.graph, values, skip)
	}
	for id := graph.ID(1); int(id) < len(values) && c.err == nil; id++ {
		if skip[id] {
			continue
		}
		c.temp.Reset()
		c.tempTerms.Reset()
		node := &c.graph.Nodes[id]
		c.running = id
		values[id] = c.run(node, values)
		var noise []float64
		if c.err == nil && node.Rounds() {
			noise = c.round(node, values, &values[id])
		}
		if c.err == nil && c.survey != nil {
			c.record(id, &values[id], noise)
		}
		if c.scratch.Stopped() {
			c.err = context.Canceled
		}
		if c.memo != nil && c.err == nil {
			c.memo.remember(id, values)
		}
	}
	return values
}

func (c *Compiler) input(lo, hi []float64, free []int) value {
	freeLo, freeHi := c.scratch.Floats.Take(len(free)), c.scratch.Floats.Take(len(free))
	for v, i := range free {
		freeLo[v], freeHi[v] = lo[i], hi[i]
	}
	x := c.newValue(len(lo), len(free) > 0)
	c.net, c.err = reduced.New(freeLo, freeHi, c.neurons)
	if c.err != nil {
		return x
	}
	copy(x.bias, lo)
	for v, i := range free {
		x.bias[i], x.terms[i] = 0, c.variable(v)
	}
	return x
}

func (c *Compiler) run(node *graph.Node, values []value) value {
	arg := func(i int) value { return values[node.Args[i]] }
	if node.Op != graph.Const && node.Size*c.net.Vars() > mostWeights {
		return c.fail(resource.ErrOutOfMemory, 0)
	}
	switch node.Op {
	case graph.Const:
		return value{bias: node.Data, err: c.zeros[:min(node.Size, len(c.zeros))]}
	case graph.Gather:
		return c.gatherFrom(node, values)
	case graph.Round, graph.Noise, graph.Logits:
		return c.gather(arg(0), c.everyElement(arg(0)))
	case graph.MatMul:
		if c.graph.Nodes[node.Args[1]].Op != graph.Const {
			return c.matMul(arg(0), arg(1), node.Dims)
		} else if c.separate {
			return c.dense(c.separated(arg(0)), arg(1).bias, node.Dims)
		}
		return c.dense(arg(0), arg(1).bias, node.Dims)
	case graph.Sum:
		return c.sum(arg(0), node.Width)
	case graph.Softmax:
		return c.softmax(arg(0), node.Width)
	case graph.Add:
		return c.add(arg(0), arg(1))
	case graph.Sub:
		return c.sub(arg(0), arg(1))
	case graph.Mul:
		return c.mul(arg(0), arg(1))
	case graph.Div:
		return c.div(arg(0), arg(1))
	case graph.Max:
		return c.add(arg(0), c.apply(relax.Relu, c.sub(arg(1), arg(0))))
	case graph.Min:
		return c.sub(arg(0), c.apply(relax.Relu, c.sub(arg(0), arg(1))))
	case graph.Select:
		return c.choose(c.step(node.Args[0], values), arg(1), arg(2))
	case graph.Forest:
		return c.forest(arg(0), node.Trees)
	case graph.Apply:
		if node.Func.Kind.Known() {
			return c.applyTo(relax.Fn(node.Func), node.Args[0], values)
		}
	case graph.Input:
	}
	return c.fail(reduced.ErrUndefined, node.Size)
}

// fail records the first error, and returns a value with which the operation can finish.
func (c *Compiler) fail(err error, size int) value {
	if c.err == nil {
		c.err = err
	}
	return c.newValue(size, false)
}

// finite fails if x is above round.Huge in magnitude, so that an overflow cannot vanish in a later ReLU or a product with
// zero.
func (c *Compiler) finite(x float64) {
	if !(math.Abs(x) <= round.Huge) && c.err == nil {
		c.err = reduced.ErrUndefined
	}
}
