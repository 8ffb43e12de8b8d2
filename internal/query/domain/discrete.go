package domain

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// Whole reports whether input i takes only whole numbers.
func (d *Domain) Whole(i int) bool {
	_, whole := slices.BinarySearch(d.Graph.Integers(), int32(i))
	return whole
}

// ValuesOf returns the legal values of input i in rising order, or nil if it has no list.
func (d *Domain) ValuesOf(i int) []float64 {
	if d.Values == nil {
		return nil
	}
	return d.Values[i]
}

// Legal returns a fresh copy of the legal values, for a query.
func (d *Domain) Legal(x []float64) [][]float64 {
	legal := slices.Clone(d.Values)
	for i, values := range legal {
		legal[i] = slices.Clone(values)
		if values != nil && x != nil {
			legal[i] = WithValue(values, x[i])
		}
	}
	return legal
}

// WithValue returns a copy of some legal values that has v among them.
func WithValue(values []float64, v float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(values), v))))
}

// OneHotChoices returns a disjunction for each one-hot set, which turns on one of its members.
func (d *Domain) OneHotChoices(x []float64) (also []query.Either) {
	for _, set := range d.OneHot {
		also = append(also, d.Categories(set, x, len(d.Names), func(i int) int { return i }))
	}
	return also
}

// Categories returns a box for each member of a one-hot set. The boxes have the given number of
// inputs, among which the domain's input i is at place(i).
func (d *Domain) Categories(set Set, x []float64, inputs int, place func(int) int) (either query.Either) {
	add := func(value func(i int) float64) {
		r := query.Unbounded(inputs).Region()
		for _, i := range set.Indices {
			r.Lo[place(i)], r.Hi[place(i)] = value(i), value(i)
		}
		if !slices.ContainsFunc(either, func(other query.Region) bool { return slices.Equal(other.Lo, r.Lo) }) {
			either = append(either, r)
		}
	}
	for _, on := range set.Indices {
		add(func(i int) float64 {
			if i == on {
				return slices.Max(d.Values[i])
			}
			return slices.Min(d.Values[i])
		})
	}
	if x != nil {
		add(func(i int) float64 { return x[i] })
	}
	return either
}

// WithValues returns q with the legal values, and with its bounds on discrete inputs moved in to them.
// If q is about several runs, their inputs lie end to end.
func (d *Domain) WithValues(ctx context.Context, q *query.Query, x []float64) (*query.Query, error) {
	legal, n := d.Legal(x), len(d.Names)
	if legal == nil && len(d.Graph.Integers()) == 0 {
		return q, nil
	}
	g, changed := grids{slices.Repeat(legal, q.Inputs/n), func(v int) bool { return v < q.Inputs && d.Whole(v%n) }}, false
	edited := logic.EditAtoms(q, func(atom *query.Atom) { changed = g.makeClosed(atom) || changed })
	if changed {
		var err error
		if edited, err = logic.ExpandLazily(ctx, logic.Of(edited), q.Inputs, q.Outputs); err != nil {
			return nil, err
		}
	}
	for r := range edited.Regions {
		g.snap(&edited.Regions[r])
	}
	if legal != nil {
		edited.Legal = g.legal
	}
	return edited, nil
}

// grids says which values the inputs of a query may take.
type grids struct {
	legal [][]float64 // nil if no input has a list
	whole func(variable int) bool
}

// makeClosed turns a strict comparison of discrete inputs into one that is not, and reports whether it did.
// An engine would otherwise meet a tie at the first value that it excludes.
func (g grids) makeClosed(atom *query.Atom) bool {
	if !atom.Strict || len(atom.Terms) == 0 {
		return false
	}
	if t := atom.Terms[0]; len(atom.Terms) == 1 && t.Var < len(g.legal) && g.legal[t.Var] != nil && math.Abs(t.Coef) == 1 {
		last := math.Inf(-1) // the greatest t.Coef*v among the values v that meet the atom
		for _, v := range g.legal[t.Var] {
			if t.Coef*v < -atom.Const {
				last = max(last, t.Coef*v)
			}
		}
		atom.Const, atom.Strict = -last, false
		if notFinite(last) {
			atom.Linear = query.Linear{Const: 1}
		}
		return true
	}
	if math.Abs(atom.Const) >= 1<<52 || slices.ContainsFunc(atom.Terms, func(t query.Term) bool { return !g.whole(t.Var) || t.Coef != math.Floor(t.Coef) }) {
		return false
	}
	atom.Const, atom.Strict = math.Floor(atom.Const)+1, false
	return true
}

// snap moves a region's bounds in to legal values. A fixed value is legal if it is one in float32, as files often store them.
func (g grids) snap(r *query.Region) {
	r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
	for i := range r.Lo {
		if g.whole(i) {
			r.Lo[i], r.Hi[i] = math.Ceil(r.Lo[i]), math.Floor(r.Hi[i])
		}
		if len(g.legal) == 0 || g.legal[i] == nil {
			continue
		}
		inside := slices.DeleteFunc(slices.Clone(g.legal[i]), func(v float64) bool { return v < r.Lo[i] || v > r.Hi[i] })
		switch fixed := r.Lo[i]; {
		case len(inside) > 0:
			r.Lo[i], r.Hi[i] = inside[0], inside[len(inside)-1]
		case fixed == r.Hi[i] && slices.ContainsFunc(g.legal[i], func(v float64) bool { return float32(v) == float32(fixed) }):
			g.legal[i] = WithValue(g.legal[i], fixed)
		default:
			r.Cases = nil
		}
	}
}
