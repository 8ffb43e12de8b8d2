package explain

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/native/sweep"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Enumerator lists the linear pieces of a network over two free inputs. On each
// piece, output j is within doubt[j] of its plane, besides the rounding of that plane's own numbers.
type Enumerator func(ctx context.Context, g *graph.Graph, lo, hi []float64) (pieces []sweep.Piece, doubt []float64, err error)

// Exactly is the Enumerator of a function that computes pieces without rounding.
func Exactly(list func(context.Context, *graph.Graph, []float64, []float64) ([]sweep.Piece, error)) Enumerator {
	return func(ctx context.Context, g *graph.Graph, lo, hi []float64) ([]sweep.Piece, []float64, error) {
		pieces, err := list(ctx, g, lo, hi)
		return pieces, make([]float64, g.Outputs()), err
	}
}

// Swept is the Enumerator of sweep.Plane. It declines a network that jumps, where a rounding may change an output by any amount.
func Swept(ctx context.Context, g *graph.Graph, lo, hi []float64) (pieces []sweep.Piece, doubt []float64, err error) {
	defer resource.CatchOutOfMemory(&err)
	var c specialise.Compiler
	c.Load(ctx, g)
	n, err := c.Compile(lo, hi, query.Box{Lo: lo, Hi: hi}.Free())
	if err != nil || slices.ContainsFunc(n.Neurons, func(neuron reduced.Neuron) bool { return neuron.Fn.Kind != graph.Relu }) {
		return nil, nil, sweep.ErrNotLinear
	}
	pieces, err = sweep.Plane(ctx, g, lo, hi)
	return pieces, sweepDoubt(n.Net), err
}

// sweepDoubt follows the sweep's errors through the layers. On any piece, a variable's
// computed plane is within its doubt of the variable, and its size bounds the sum of that plane's terms.
//
// A neuron may take the wrong side of its kink where the sweep saw the kink only graze
// the polygon, which is up to 8 slacks deep, and where later cuts, one for each
// neuron at most, moved a corner by a few roundings.
func sweepDoubt(n *reduced.Net) []float64 {
	gamma := reduced.Gamma(4 * n.Vars())
	sizes, doubts := slices.Clone(n.Mag[:n.Inputs]), make([]float64, n.Inputs)
	through := func(f reduced.Forms) (size, doubt []float64) {
		size, doubt = make([]float64, f.Len()), slices.Clone(f.Err)
		simd.MulAddAbs(reduced.Row(size), reduced.Row(sizes[:f.W.Rows]), f.W, nil)
		simd.MulAddAbs(reduced.Row(doubt), reduced.Row(doubts[:f.W.Rows]), f.W, nil)
		for j, bias := range f.Bias {
			size[j] = (size[j] + math.Abs(bias)) * (1 + gamma)
			doubt[j] += gamma * (size[j] + doubt[j])
		}
		return size, doubt
	}
	for _, layer := range n.Layers {
		size, doubt := through(layer.Forms)
		for j, neuron := range n.Neurons[layer.First-n.Inputs:][:layer.Len()] {
			steepest, depth := max(1, math.Abs(neuron.Fn.Param)), 8*neuron.Slack+gamma*size[j]
			sizes = append(sizes, steepest*size[j])
			doubts = append(doubts, steepest*doubt[j]+math.Abs(1-neuron.Fn.Param)*depth+reduced.Unit*steepest*size[j])
		}
	}
	_, doubt := through(n.Out)
	return doubt
}
