package batch

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

// deepNet is five layers of ReLUs on the square [-1, 1]².
func deepNet(t *testing.T, s random.Source, leak float64) *reduced.Net {
	b := graph.NewBuilder(2)
	x, width := graph.ID(0), 2
	for range 5 {
		x = b.MatMul(x, b.Const(s.Normal(width*7, 1)...), graph.Dims{Batch: 1, M: 1, K: width, N: 7})
		x, width = b.Apply(graph.Func{Kind: graph.Relu, Param: leak}, b.Binary(graph.Add, x, b.Const(s.Normal(7, 0.5)...))), 7
	}
	g, err := b.Finish(x)
	if err != nil {
		t.Fatal(err)
	}
	var c specialise.Compiler
	c.Load(t.Context(), g)
	result, err := c.Compile([]float64{-1, -1}, []float64{1, 1}, []int{0, 1})
	if err != nil {
		t.Fatal(err)
	}
	return result.Net
}

// onGrid returns the least and the greatest argument of each neuron at the points of a grid.
func onGrid(n *reduced.Net) (lo, hi []float64) {
	const side = 81
	trace := n.NewTrace(new(reduced.Scratch), side*side)
	for p := range side * side {
		copy(trace.Vars.Row(p), []float64{float64(p/side)/(side/2) - 1, float64(p%side)/(side/2) - 1})
	}
	n.Eval(trace)
	lo, hi = slices.Repeat([]float64{math.Inf(1)}, len(n.Neurons)), slices.Repeat([]float64{math.Inf(-1)}, len(n.Neurons))
	for p := range side * side {
		for k, z := range trace.Args.Row(p)[n.Inputs:] {
			lo[k], hi[k] = min(lo[k], z), max(hi[k], z)
		}
	}
	return lo, hi
}

func TestTightenedBoundsEncloseAGridAndApproachIt(t *testing.T) {
	var excess [3]float64 // of CROWN's bounds over the grid's, and after each round
	for seed := range 30 {
		n := deepNet(t, random.New(seed), float64(seed%2)/10)
		lo, hi := onGrid(n)
		root := NewRoot(n)
		for round, problems := range []int{0, 1, 40} {
			if problems > 0 {
				root, _ = root.Tighten(problems, func(work func(*reduced.Scratch)) { work(new(reduced.Scratch)) })
			}
			for k, neuron := range root.Neurons {
				if lo[k] < neuron.Lo || neuron.Hi < hi[k] {
					t.Fatalf("seed %d, round %d: neuron %d reaches [%v, %v], outside [%v, %v]", seed, round, k, lo[k], hi[k], neuron.Lo, neuron.Hi)
				}
				excess[round] += max(neuron.Hi, 0) - max(hi[k], 0)
			}
		}
	}
	if !(excess[1] < 0.7*excess[0] && excess[2] < 0.5*excess[1]) {
		t.Errorf("the upper bounds exceed the grid's by %v in all", excess)
	}
}
