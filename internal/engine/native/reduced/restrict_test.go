package reduced_test

import (
	"math"
	"slices"
	"testing"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/testkit/random"
)

func TestACutOfASlopeDecidesItsReLU(t *testing.T) {
	lo, hi := []float64{-2, -2, -2}, []float64{2, 2, 2}
	for seed := range 200 {
		s := random.New(seed)
		g, err := rewrite.Tangent(s.Stack(graph.Func{Param: 0.1 * float64(seed%2)}, 3, 6, 6, 1), 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		var compiler specialise.Compiler
		compiler.Load(t.Context(), g)
		whole, err := compiler.Compile(lo, hi, []int{0, 1, 2})
		if err != nil {
			t.Fatal(err)
		}
		x, k, scratch := s.Point(lo, hi), s.IntN(len(whole.Neurons)), new(reduced.Scratch)
		for whole.Neurons[k].Fn != relax.Step {
			k = s.IntN(len(whole.Neurons))
		}
		cut := reduced.Cut{Neuron: k, Above: whole.At(scratch, x).Args.Data[whole.Inputs+k] >= 0}
		if !cut.Above {
			cut.At = -math.SmallestNonzeroFloat64
		}
		part, err := whole.Restrict(scratch, lo, hi, []int32{0, 1}, cut)
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(part.Neurons, func(n reduced.Neuron) bool { return n.Reads == whole.Neurons[k].Reads }) {
			t.Errorf("seed %d: a neuron still reads the number that was cut", seed)
		}
		for j, want := range replay.Eval(g, x) {
			if got := part.At(scratch, x).Out.Data[j]; math.Abs(got-want) > 1e-9 {
				t.Errorf("seed %d: output %d is %v on the side of the cut, and %v in the network", seed, j, got, want)
			}
		}
	}
}
