package native

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/native/sweep"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Bounder implements engine.Bounder with the parts that the search is made of.
type Bounder struct{}

// Relaxer implements engine.Bounder.
func (Bounder) Relaxer(ctx context.Context, g *graph.Graph) engine.Relaxer {
	r := new(relaxer)
	r.compiler.Load(ctx, g)
	r.scratch.Stop = func() bool { return ctx.Err() != nil }
	return r
}

// Line implements engine.Bounder.
func (Bounder) Line(ctx context.Context, g *graph.Graph, box query.Box) (*engine.Polyline, error) {
	curve, err := sweep.Line(ctx, g, box.Lo, box.Hi)
	if err != nil {
		return nil, err
	}
	return &curve.Polyline, nil
}

// Pieces implements engine.Bounder. It declines a network that jumps, where a rounding may change an output by any amount.
func (Bounder) Pieces(ctx context.Context, g *graph.Graph, box query.Box) (pieces []engine.Piece, errs []float64, err error) {
	defer resource.CatchOutOfMemory(&err)
	var c specialise.Compiler
	c.Load(ctx, g)
	n, err := c.Compile(box.Lo, box.Hi, box.Free())
	if err != nil || slices.ContainsFunc(n.Neurons, func(neuron reduced.Neuron) bool { return neuron.Fn.Kind != graph.Relu }) {
		return nil, nil, engine.ErrNotLinear
	}
	pieces, err = sweep.Plane(ctx, g, box.Lo, box.Hi)
	return pieces, sweepErrors(n.Net), err
}

// sweepErrors follows the sweep's errors through the layers. On any piece, a variable's
// computed plane is within its error bound of the variable, and its size bounds the sum of that plane's terms.
//
// A neuron may take the wrong side of its kink where the sweep saw the kink only graze
// the polygon, which is up to 8 slacks deep, and where later cuts, one for each
// neuron at most, moved a corner by a few roundings.
func sweepErrors(n *reduced.Net) []float64 {
	gamma := round.Gamma(4 * n.Vars())
	sizes, errs := slices.Clone(n.Mag[:n.Inputs]), make([]float64, n.Inputs)
	through := func(f reduced.Forms) (size, err []float64) {
		size, err = make([]float64, f.Len()), slices.Clone(f.Err)
		simd.MulAddAbs(reduced.Row(size), reduced.Row(sizes[:f.W.Rows]), f.W, nil)
		simd.MulAddAbs(reduced.Row(err), reduced.Row(errs[:f.W.Rows]), f.W, nil)
		for j, bias := range f.Bias {
			size[j] = (size[j] + math.Abs(bias)) * (1 + gamma)
			err[j] += gamma * (size[j] + err[j])
		}
		return size, err
	}
	for _, layer := range n.Layers {
		size, err := through(layer.Forms)
		for j, neuron := range n.Neurons[layer.First-n.Inputs:][:layer.Len()] {
			steepest, depth := max(1, math.Abs(neuron.Fn.Param)), 8*neuron.Slack+gamma*size[j]
			sizes = append(sizes, steepest*size[j])
			errs = append(errs, steepest*err[j]+math.Abs(1-neuron.Fn.Param)*depth+round.Unit*steepest*size[j])
		}
	}
	_, err := through(n.Out)
	return err
}
