package sweep

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// mostPieces limits a sweep of the plane to a few hundred megabytes.
const mostPieces = 1 << 20

// Plane sweeps g over the box [lo, hi], which must leave exactly two inputs
// free; u is the earlier one. The pieces tile the rectangle. They are computed
// in floating point, with no bound on its rounding.
func Plane(ctx context.Context, g *graph.Graph, lo, hi []float64) ([]engine.Piece, error) {
	n, _, err := compile(ctx, g, lo, hi, 2)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(n.Neurons, func(neuron reduced.Neuron) bool { return !neuron.Fn.Piecewise() }) {
		return nil, engine.ErrNotLinear
	}
	t := tiling{ctx: ctx, net: n, vars: simd.Zeros(3, n.Vars()), args: simd.Zeros(3, n.Vars())}
	t.vars.Row(0)[0], t.vars.Row(1)[1] = 1, 1
	rectangle := [][2]float64{{n.Lo[0], n.Lo[1]}, {n.Hi[0], n.Lo[1]}, {n.Hi[0], n.Hi[1]}, {n.Lo[0], n.Hi[1]}}
	if err := t.enter(rectangle, 0); err != nil {
		return nil, err
	}
	return t.pieces, nil
}

// A tiling cuts polygons layer by layer, depth first. The columns of vars and
// args hold a, b and c for each variable and argument on the current polygon.
type tiling struct {
	ctx        context.Context
	net        *reduced.Net
	vars, args simd.Matrix
	pieces     []engine.Piece
}

func (t *tiling) compose(results simd.Matrix, f reduced.Forms) {
	simd.Mul(results, t.vars.ColRange(0, f.W.Rows), f.W)
	simd.Axpy(results.Row(2), 1, f.Bias)
}

func column(m simd.Matrix, j int) [3]float64 { return [3]float64{m.At(0, j), m.At(1, j), m.At(2, j)} }

// enter goes on with a polygon on which all layers before l are affine.
func (t *tiling) enter(polygon [][2]float64, l int) error {
	if l < len(t.net.Layers) {
		layer := t.net.Layers[l]
		t.compose(t.args.ColRange(layer.First, layer.First+layer.Len()), layer.Forms)
		return t.cut(polygon, l, layer.First, anywhere)
	}
	if len(t.pieces) == mostPieces {
		return resource.ErrOutOfMemory
	}
	out, piece := simd.Zeros(3, t.net.Out.Len()), engine.Piece{Polygon: polygon}
	t.compose(out, t.net.Out)
	for j := range out.Cols {
		piece.Outputs = append(piece.Outputs, column(out, j))
	}
	t.pieces = append(t.pieces, piece)
	return t.ctx.Err()
}

// A span holds the values that earlier cuts leave to an argument. It makes the cutting end, however the corners are rounded.
type span struct{ lo, hi float64 }

var anywhere = span{math.Inf(-1), math.Inf(1)}

// cut goes on with a polygon on which layer l is affine up to variable v, whose argument is within left.
func (t *tiling) cut(polygon [][2]float64, l, v int, left span) error {
	if len(polygon) == 0 {
		return nil
	}
	for layer := t.net.Layers[l]; v < layer.First+layer.Len(); v, left = v+1, anywhere {
		neuron, arg := &t.net.Neurons[v-t.net.Inputs], column(t.args, v)
		lo, hi := extent(polygon, arg)
		// A breakpoint that only grazes the polygon is the one that it was just cut along, and is ignored.
		graze := min(4*neuron.Slack, (hi-lo)/2)
		lo, hi = min(max(lo+graze, left.lo), left.hi), min(max(hi-graze, left.lo), left.hi)
		slope, intercept := neuron.Fn.Piece(lo)
		if otherSlope, other := neuron.Fn.Piece(hi); lo < hi && (otherSlope != slope || other != intercept) {
			_, at := neuron.Fn.Split(lo, hi)
			below := [3]float64{arg[0], arg[1], arg[2] - at}
			if err := t.cut(engine.Clip(polygon, below), l, v, span{lo, math.Nextafter(at, math.Inf(-1))}); err != nil {
				return err
			}
			return t.cut(engine.Clip(polygon, [3]float64{-below[0], -below[1], -below[2]}), l, v, span{at, hi})
		}
		t.vars.Row(0)[v], t.vars.Row(1)[v], t.vars.Row(2)[v] = slope*arg[0], slope*arg[1], slope*arg[2]+intercept
	}
	return t.enter(polygon, l+1)
}

func extent(polygon [][2]float64, f [3]float64) (lo, hi float64) {
	lo = engine.ValueAt(f, polygon[0])
	hi = lo
	for _, p := range polygon[1:] {
		value := engine.ValueAt(f, p)
		lo, hi = min(lo, value), max(hi, value)
	}
	return lo, hi
}
