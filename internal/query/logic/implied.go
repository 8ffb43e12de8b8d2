package logic

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// Enclosed returns q with the infinite ends of its boxes replaced by the bounds that its linear
// constraints imply, where they do. The same inputs meet it. A region whose cases imply different bounds is split.
func Enclosed(ctx context.Context, q *query.Query) *query.Query {
	if !slices.ContainsFunc(q.Regions, open) {
		return q
	}
	enclosed := *q
	enclosed.Regions = nil
	for _, r := range q.Regions {
		if !open(r) {
			enclosed.Regions = append(enclosed.Regions, r)
			continue
		}
		box := r.Box().Clone()
		for _, either := range q.Also {
			intersect(box, either.Hull())
		}
		var u union
		for _, atoms := range r.Cases {
			u.add(implied(ctx, box, atoms), atoms)
		}
		enclosed.Regions = append(enclosed.Regions, u.finish()...)
	}
	return &enclosed
}

func infinite(v float64) bool { return math.IsInf(v, 0) }

func open(r query.Region) bool {
	return (slices.ContainsFunc(r.Lo, infinite) || slices.ContainsFunc(r.Hi, infinite)) && !r.Empty()
}

// implied narrows the infinite ends of a box. Bound propagation settles most, and an exact linear program the rest.
func implied(ctx context.Context, box query.Box, atoms query.Case) query.Box {
	rows := slices.DeleteFunc(slices.Clone(atoms), func(a query.Atom) bool { return len(a.Terms) < 2 || a.Reads(len(box.Lo)) || a.Slack != 0 })
	if len(rows) == 0 {
		return box
	}
	box = box.Clone()
	for narrowed := true; narrowed && ctx.Err() == nil; {
		narrowed = false
		for _, row := range rows {
			narrowed = propagate(box, row.Linear) || narrowed
		}
	}
	p := newPolytope(box, rows)
	for v, i := range p.inputs {
		for _, sign := range []float64{-1, 1} {
			if end := endOf(box, i, sign); infinite(*end) {
				*end = sign * p.greatest(ctx, v, sign)
			}
		}
	}
	return box
}

// endOf returns the upper end of input i if sign is positive, and otherwise the lower.
func endOf(box query.Box, i int, sign float64) *float64 {
	if sign > 0 {
		return &box.Hi[i]
	}
	return &box.Lo[i]
}

func exact(v float64) *big.Rat { return new(big.Rat).SetFloat64(v) }

// above returns the least float64 that is at least v.
func above(v *big.Rat) float64 {
	f, isExact := v.Float64()
	if !isExact && (math.IsInf(f, -1) || !infinite(f) && exact(f).Cmp(v) < 0) {
		return math.Nextafter(f, math.Inf(1))
	}
	return f
}

// propagate bounds each term of f <= 0 by the least values of the others, and reports whether an infinite end became finite.
func propagate(box query.Box, f query.Linear) (narrowed bool) {
	least, parts, unbounded := exact(f.Const), make([]*big.Rat, len(f.Terms)), 0
	for k, t := range f.Terms {
		if end := *endOf(box, t.Var, -t.Coef); infinite(end) {
			unbounded++
		} else {
			parts[k] = new(big.Rat).Mul(exact(t.Coef), exact(end))
			least.Add(least, parts[k])
		}
	}
	for k, t := range f.Terms {
		end, room := endOf(box, t.Var, t.Coef), new(big.Rat).Neg(least)
		if !infinite(*end) || unbounded > 1 || unbounded == 1 && parts[k] != nil {
			continue
		} else if parts[k] != nil {
			room.Add(room, parts[k])
		}
		*end = math.Copysign(1, t.Coef)*above(room.Quo(room, exact(math.Abs(t.Coef)))) + 0
		narrowed = narrowed || !infinite(*end)
	}
	return narrowed
}
