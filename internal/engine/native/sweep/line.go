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
	line, err := new(Table).Trace(&reduced.Scratch{Stop: func() bool { return ctx.Err() != nil }}, n, n.Lo[0], n.Hi[0], mostValues/n.Vars())
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return &Curve{Polyline: line, Input: free[0], point: lo}, nil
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
