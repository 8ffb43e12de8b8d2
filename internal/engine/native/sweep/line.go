// Package sweep enumerates the linear pieces of a network along one free input,
// or over the plane of two.
package sweep

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// mostValues limits a sweep's table of variables by knots to 256 MB.
const mostValues = 1 << 25

// Curve is a continuous network along one input.
type Curve struct {
	engine.Polyline
	Input int

	point []float64 // has the values of the fixed inputs
}

// Line sweeps g over the box [lo, hi], which must leave exactly one input free.
func Line(ctx context.Context, g *graph.Graph, lo, hi []float64) (_ *Curve, err error) {
	defer resource.CatchOutOfMemory(&err)
	n, free, err := compile(ctx, g, lo, hi, 1)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(n.Neurons, func(neuron reduced.Neuron) bool { return neuron.Fn.Kind != graph.Relu }) {
		return nil, engine.ErrNotLinear
	}
	t := table{net: n, values: simd.Zeros(2, n.Vars()), errs: make([]float64, n.Vars())}
	t.values.Row(0)[0], t.values.Row(1)[0] = n.Lo[0], n.Hi[0]
	for _, layer := range n.Layers {
		if err := cmp.Or(ctx.Err(), t.addLayer(layer)); err != nil {
			return nil, err
		}
	}
	c := &Curve{Input: free[0], point: lo}
	c.Outputs = simd.Zeros(t.values.Rows, n.Out.Len())
	n.Out.Apply(c.Outputs, t.values)
	c.Err = t.errorOf(n.Out)
	for k := range t.values.Rows {
		c.Knots = append(c.Knots, t.values.At(k, 0))
	}
	return c, nil
}

func compile(ctx context.Context, g *graph.Graph, lo, hi []float64, inputs int) (*reduced.Net, []int, error) {
	free := query.Box{Lo: lo, Hi: hi}.Free()
	if len(free) != inputs || slices.ContainsFunc(free, func(i int) bool { return !(lo[i] < hi[i]) }) {
		return nil, nil, fmt.Errorf("a sweep needs %d inputs that range over an interval, and the rest fixed", inputs)
	}
	var c specialise.Compiler
	c.Load(ctx, g)
	result, err := c.Compile(lo, hi, free)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	return result.Net, free, nil
}

// A table holds each variable's value at each knot. Everywhere along the input, variable i is within errs[i] of the linear
// interpolation of those values.
type table struct {
	net    *reduced.Net
	values simd.Matrix
	errs   []float64
}

// errorOf bounds how far forms are from the lines between their computed values.
func (t *table) errorOf(f reduced.Forms) []float64 {
	gamma, reach := round.Gamma(f.W.Rows), make([]float64, f.W.Rows)
	for i := range reach {
		reach[i] = t.errs[i] + gamma*(t.net.Mag[i]+t.errs[i])
	}
	err := slices.Clone(f.Err)
	simd.MulAddAbs(reduced.Row(err), reduced.Row(reach), f.W, nil)
	for j := range err {
		err[j] += gamma*(err[j]+math.Abs(f.Bias[j])) + round.Tiny
	}
	return err
}

// addLayer adds a knot wherever one of the layer's arguments crosses zero, and applies its ReLUs.
func (t *table) addLayer(layer reduced.Layer) error {
	end := layer.First + layer.Len()
	args := t.values.ColRange(layer.First, end)
	layer.Apply(args, t.values)
	copy(t.errs[layer.First:], t.errorOf(layer.Forms))
	if err := t.refine(t.crossings(args), end); err != nil {
		return err
	}
	args = t.values.ColRange(layer.First, end)
	neurons, missed := t.net.Neurons[layer.First-t.net.Inputs:], make([]float64, layer.Len())
	for k := range args.Rows {
		row := args.Row(k)
		for j, z := range row {
			// Rounding moves a knot slightly off its zero crossing, so interpolation misses a kink of this height.
			if k+1 < args.Rows {
				if next := args.At(k+1, j); z < 0 != (next < 0) {
					missed[j] = max(missed[j], min(math.Abs(z), math.Abs(next)))
				}
			}
			row[j] = neurons[j].Fn.Eval(z)
		}
	}
	for j := range missed {
		v := layer.First + j
		t.errs[v] = (1+math.Abs(neurons[j].Fn.Param))*(t.errs[v]+missed[j])*(1+8*round.Unit) + 2*round.Unit*t.net.Mag[v]
	}
	return nil
}

// crossings lists, for each piece, the inputs inside it at which an argument changes sign.
func (t *table) crossings(args simd.Matrix) [][]float64 {
	crossings := make([][]float64, args.Rows-1)
	for k := range crossings {
		from, to, next := t.values.At(k, 0), t.values.At(k+1, 0), args.Row(k+1)
		for j, z := range args.Row(k) {
			if z < 0 != (next[j] < 0) {
				if x := from + (to-from)*(z/(z-next[j])); from < x && x < to {
					crossings[k] = append(crossings[k], x)
				}
			}
		}
		slices.Sort(crossings[k])
		crossings[k] = slices.Compact(crossings[k])
	}
	return crossings
}

// refine inserts knots, at which it interpolates the first few variables.
func (t *table) refine(crossings [][]float64, vars int) error {
	knots := t.values.Rows
	for _, inside := range crossings {
		knots += len(inside)
	}
	if values := knots * t.values.Cols; values > mostValues || !resource.MemoryFits(8*values) {
		return resource.ErrOutOfMemory
	}
	refined, at, size := simd.Zeros(knots, t.values.Cols), 0, make([]float64, vars)
	for k := range t.values.Rows {
		left := t.values.Row(k)[:vars]
		for i, v := range left {
			v = math.Abs(v)
			if v > size[i] {
				size[i] = v
			}
		}
		copy(refined.Row(at), left)
		at++
		for i := 0; k < len(crossings) && i < len(crossings[k]); i++ {
			x, right, row := crossings[k][i], t.values.Row(k+1), refined.Row(at)[:vars]
			share := (x - left[0]) / (right[0] - left[0])
			simd.Axpy(row, 1-share, left)
			simd.Axpy(row, share, right)
			row[0] = x
			at++
		}
	}
	for i := 1; i < vars; i++ {
		t.errs[i] += interpolationError*(size[i]+t.errs[i]) + round.Tiny
	}
	t.values = refined
	return nil
}

// interpolationError bounds the rounding of an interpolated value, relative to the greater end.
const interpolationError = 16 * round.Unit

// Clears reports whether it is proved that no input in [from, to], which must
// lie within the knots, meets the case.
func (c *Curve) Clears(from, to float64, atoms query.Case) bool {
	k, _ := slices.BinarySearch(c.Knots, from)
	for k = max(k, 1); k < len(c.Knots) && c.Knots[k-1] <= to; k++ {
		left, right := max(from, c.Knots[k-1]), min(to, c.Knots[k])
		broken := func(a query.Atom) bool { return c.least(a.Linear, k, left) > 0 && c.least(a.Linear, k, right) > 0 }
		if !slices.ContainsFunc(atoms, broken) {
			return false
		}
	}
	return true
}

// least bounds f from below at x, on the piece that ends at knot k. The
// allowance is the same all along a piece, so bounds at two points hold between them.
func (c *Curve) least(f query.Linear, k int, x float64) float64 {
	share := (x - c.Knots[k-1]) / (c.Knots[k] - c.Knots[k-1])
	value, err, size := f.Const, f.Slack, math.Abs(f.Const)+f.Slack
	for _, t := range f.Terms {
		var left, right, outputErr float64
		switch j := t.Var - len(c.point); {
		case j >= 0:
			left, right, outputErr = c.Outputs.At(k-1, j), c.Outputs.At(k, j), c.Err[j]
		case t.Var == c.Input:
			left, right = c.Knots[k-1], c.Knots[k]
		default:
			left, right = c.point[t.Var], c.point[t.Var]
		}
		value += t.Coef * ((1-share)*left + share*right)
		err += math.Abs(t.Coef) * outputErr
		size += math.Abs(t.Coef) * (math.Abs(left) + math.Abs(right) + outputErr)
	}
	return value - err - (interpolationError+round.Gamma(len(f.Terms)))*size - round.Tiny
}
