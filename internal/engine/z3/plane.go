package z3

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Plane is sweep.Plane by the solver: z3 names one pattern of active neurons
// after another, until it proves that no other occurs in the box. Corners and
// outputs are computed exactly, and rounded at the end.
func (e Engine) Plane(ctx context.Context, g *graph.Graph, lo, hi []float64) ([]engine.Piece, error) {
	box := query.Region{Lo: lo, Hi: hi}
	if err := validate(g, &query.Query{Inputs: g.Inputs(), Outputs: g.Outputs(), Regions: []query.Region{box}}, nil); err != nil {
		return nil, err
	}
	free := box.Box().Free()
	d, inhabited := domainOf(box, nil)
	if !inhabited || len(free) != 2 || slices.ContainsFunc(slices.Concat(lo, hi), notFinite) {
		return nil, errors.New("a plane needs finite bounds that leave exactly two inputs free")
	}
	n, err := encode(ctx, g, d, e.Plain)
	if err != nil {
		return nil, err
	}
	if !n.piecewiseLinear() {
		return nil, fmt.Errorf("%w, so Z3 cannot list its pieces; use the native engine", engine.ErrNotLinear)
	}
	z3, err := start(ctx)
	if err != nil {
		return nil, err
	}
	defer z3.close()
	return plane{n, d, free[0], free[1]}.pieces(z3)
}

// piecewiseLinear reports whether a pattern of choices makes every output an affine function of the inputs.
func (n *network) piecewiseLinear() bool {
	return !n.nonlinear && !n.integers && !n.approximate && n.undefined == ""
}

// plane is a network with two free inputs.
type plane struct {
	*network
	domain
	u, v int
}

func (p plane) pieces(z3 *process) ([]engine.Piece, error) {
	var pieces []engine.Piece
	choices := p.choices()
	for commands := p.logic() + p.text.String(); ; {
		switch answer, err := z3.check(resource.Endless, commands); {
		case err != nil:
			return nil, err
		case answer == unsat:
			return pieces, nil
		case answer == unknown:
			return nil, errors.New("z3 gave up before it had listed all linear pieces")
		}
		taken, err := z3.pattern(choices)
		if err != nil {
			return nil, err
		}
		if piece := p.piece(taken); piece.Polygon != nil {
			pieces = append(pieces, piece)
		}
		differences := make([]string, len(choices))
		for i, c := range choices {
			differences[i] = c.condition()
			if taken[i] {
				differences[i] = "(not " + differences[i] + ")"
			}
		}
		commands = "(assert " + join("or", "false", differences) + ")"
	}
}

// piece returns the closure of the inputs with the given pattern. It has no polygon if they have no area.
func (p plane) piece(taken []bool) engine.Piece {
	known := map[*symbol]affine{one: {new(big.Rat), new(big.Rat), big.NewRat(1, 1)}}
	for i, input := range p.inputs {
		if _, fixed := input.fixed(); !fixed {
			known[input[0].symbol] = p.input(i)
		}
	}
	at := func(u, v float64) corner { return corner{rational(u), rational(v)} }
	polygon := []corner{at(p.lo[p.u], p.lo[p.v]), at(p.hi[p.u], p.lo[p.v]), at(p.hi[p.u], p.hi[p.v]), at(p.lo[p.u], p.hi[p.v])}
	for _, s := range p.symbols {
		if _, isInput := known[s]; isInput {
			continue
		}
		f := s.alias
		if c := s.choice; c != nil {
			test := c.test.negated()
			f = c.otherwise
			if taken[0] {
				test, f = c.test, c.then
			}
			polygon, taken = substitute(test, known).keep(polygon), taken[1:]
			if len(polygon) < 3 {
				return engine.Piece{}
			}
		}
		known[s] = substitute(f, known)
	}
	var piece engine.Piece
	piece.Polygon = slice.Map(polygon, func(c corner) [2]float64 { return [2]float64{nearest(c[0]), nearest(c[1])} })
	for _, output := range p.outputs {
		f := substitute(output, known)
		piece.Outputs = append(piece.Outputs, [3]float64{nearest(f[0]), nearest(f[1]), nearest(f[2])})
	}
	return piece
}

func (p plane) input(i int) affine {
	f := affine{new(big.Rat), new(big.Rat), new(big.Rat)}
	switch i {
	case p.u:
		f[0].SetInt64(1)
	case p.v:
		f[1].SetInt64(1)
	default:
		f[2].SetFloat64(p.lo[i])
	}
	return f
}

// affine is a*u + b*v + c.
type affine [3]*big.Rat

type corner [2]*big.Rat

func substitute(f form, known map[*symbol]affine) affine {
	sum := affine{new(big.Rat), new(big.Rat), new(big.Rat)}
	var product big.Rat
	for _, t := range f {
		for k, coef := range known[t.symbol] {
			if coef.Sign() != 0 {
				sum[k].Add(sum[k], product.Mul(coef, t.coef))
			}
		}
	}
	return sum
}

func (f affine) at(c corner) *big.Rat {
	sum := new(big.Rat).Mul(f[0], c[0])
	return sum.Add(sum, new(big.Rat).Mul(f[1], c[1])).Add(sum, f[2])
}

// keep returns the part of a convex polygon where f >= 0.
func (f affine) keep(polygon []corner) (kept []corner) {
	heights := slice.Map(polygon, f.at)
	for i, from := range polygon {
		next := (i + 1) % len(polygon)
		if heights[i].Sign() >= 0 {
			kept = append(kept, from)
		}
		if heights[i].Sign()*heights[next].Sign() < 0 {
			share := new(big.Rat).Sub(heights[i], heights[next])
			share.Quo(heights[i], share)
			var crossing corner
			for k := range crossing {
				step := new(big.Rat).Sub(polygon[next][k], from[k])
				crossing[k] = step.Add(step.Mul(step, share), from[k])
			}
			kept = append(kept, crossing)
		}
	}
	return kept
}
