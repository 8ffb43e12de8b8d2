package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// In this file x is an input that the user gave, or nil. Its own values always count as within the limits.

// discrete reports whether the declared legal values, whole numbers and one-hot sets apply.
func (c *call) discrete() bool { return !c.has(optUnlimited) || c.has(optDiscrete) }

// declared returns the box of the features' declared limits, which has infinite ends.
func (c *call) declared(x []float64) query.Box {
	b := query.PointBox(make([]float64, len(c.model.Features)))
	for i, f := range c.model.Features {
		limits := f.limits()
		if c.has(optUnlimited) {
			limits = anything
		}
		b.Lo[i], b.Hi[i] = limits.Min, limits.Max
	}
	return b.Including(x)
}

// limits is declared, within what each input's integer type holds.
func (c *call) limits(x []float64) query.Box {
	b := c.declared(x)
	for i, t := range c.model.types {
		if t.Integer {
			b.Lo[i], b.Hi[i] = max(b.Lo[i], t.Least), min(b.Hi[i], t.Greatest)
		}
	}
	return b
}

// room returns the box that perturbed features stay in.
func (c *call) room(x []float64) query.Box {
	if c.has(optClip) {
		return c.limits(x).Meet(c.model.ranges(x))
	}
	return c.limits(x)
}

// integers lists the features that take only whole values.
func (c *call) integers() (whole []int32) {
	for i, t := range c.model.types {
		if _, marked := slices.BinarySearch(c.model.network.Graph.Integers(), int32(i)); marked || t.Integer || c.model.Features[i].Whole && c.discrete() {
			whole = append(whole, int32(i))
		}
	}
	return whole
}

func (c *call) whole(i int) bool {
	_, whole := slices.BinarySearch(c.graph.Integers(), int32(i))
	return whole
}

// legal returns a query's legal values.
func (c *call) legal(x []float64) (legal [][]float64) {
	for i, f := range c.model.Features {
		if len(f.Values) == 0 || !c.discrete() {
			continue
		} else if legal == nil {
			legal = make([][]float64, len(c.model.Features))
		}
		// Values is a public field, so it may no longer be in the order that engines rely on.
		if legal[i] = slices.Clone(f.Values); x != nil {
			legal[i] = append(legal[i], x[i])
		}
		slices.Sort(legal[i])
		legal[i] = slices.Compact(legal[i])
	}
	return legal
}

// oneHotSets returns the one-hot sets that apply, in order of appearance.
func (c *call) oneHotSets() []FeatureSet {
	if !c.discrete() {
		return nil
	}
	return c.model.oneHotSets()
}

func (info Info) oneHotSets() (sets []FeatureSet) {
	position := map[string]int{}
	for i, f := range info.Features {
		if f.OneHot == "" || len(f.Values) != 2 {
			continue
		} else if _, seen := position[f.OneHot]; !seen {
			position[f.OneHot], sets = len(sets), append(sets, FeatureSet{Name: f.OneHot})
		}
		sets[position[f.OneHot]].Indices = append(sets[position[f.OneHot]].Indices, i)
	}
	return sets
}

// oneHot returns a disjunction for each one-hot set, which turns on one of its members.
func (c *call) oneHot(x []float64) (also []query.Either) {
	for _, set := range c.oneHotSets() {
		also = append(also, c.model.categories(set, x, len(c.model.Features), func(i int) int { return i }))
	}
	return also
}

// categories returns a box for each member of a one-hot set, over so many inputs, of which feature i is place(i).
func (info Info) categories(set FeatureSet, x []float64, inputs int, place func(int) int) (either query.Either) {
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
				return slices.Max(info.Features[i].Values)
			}
			return slices.Min(info.Features[i].Values)
		})
	}
	if x != nil {
		add(func(i int) float64 { return x[i] })
	}
	return either
}

// checkMoves also refuses a member of a one-hot set that is named without any other, since it cannot move alone.
func (c *call) checkMoves(names ...string) error {
	return cmp.Or(c.model.checkMoves(names...), c.checkOneHot(names))
}

func (c *call) checkOneHot(names []string) error {
	features, err := c.model.Select(names...)
	if err != nil {
		return err
	}
	for _, set := range c.oneHotSets() {
		if named := slices.DeleteFunc(slices.Clone(set.Indices), func(i int) bool { return !slices.Contains(features, i) }); len(named) == 1 {
			return fmt.Errorf("%s: %s cannot move alone, as it is in a one-hot set: name the set, %s", c.model.Name, c.model.Features[named[0]].Name, set.Name)
		}
	}
	return nil
}

// withValues returns q with the legal values, and with its bounds on discrete inputs moved in to them.
// If q is about several runs, their inputs lie end to end.
func (c *call) withValues(q *query.Query, x []float64) (*query.Query, error) {
	legal, n := c.legal(x), len(c.model.Features)
	if legal == nil && len(c.graph.Integers()) == 0 {
		return q, nil
	}
	g, changed := grids{slices.Repeat(legal, q.Inputs/n), func(v int) bool { return v < q.Inputs && c.whole(v%n) }}, false
	edited := logic.EditAtoms(q, func(atom *query.Atom) { changed = g.closeUp(atom) || changed })
	if changed {
		var err error
		if edited, err = logic.ExpandLazily(c.ctx, logic.Of(edited), q.Inputs, q.Outputs); err != nil {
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

// closeUp turns a strict comparison of discrete inputs into one that is not, and reports whether it did.
// An engine would otherwise meet a tie at the first value that it excludes.
func (g grids) closeUp(atom *query.Atom) bool {
	if !atom.Strict || len(atom.Terms) == 0 {
		return false
	}
	if t := atom.Terms[0]; len(atom.Terms) == 1 && t.Var < len(g.legal) && g.legal[t.Var] != nil && math.Abs(t.Coef) == 1 {
		last := math.Inf(-1) // of t.Coef times a value that meets the atom
		for _, v := range g.legal[t.Var] {
			if t.Coef*v < -atom.Const {
				last = max(last, t.Coef*v)
			}
		}
		if atom.Const, atom.Strict = -last, false; notFinite(last) {
			atom.Linear = query.Linear{Const: 1}
		}
		return true
	}
	if math.Abs(atom.Const) >= 1<<52 || slices.ContainsFunc(atom.Terms, func(t query.Term) bool { return !g.whole(t.Var) || fractional(t.Coef) }) {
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
			g.legal[i] = slices.Sorted(slices.Values(append(slices.Clone(g.legal[i]), fixed)))
		default:
			r.Cases = nil
		}
	}
}

func fractional(v float64) bool { return v != math.Floor(v) }

// checkWhole refuses an input that a runtime could not be given, or that breaks a declaration of whole numbers.
func (c *call) checkWhole(x []float64) error {
	for i, t := range c.model.types {
		if f := c.model.Features[i]; t.Integer && (fractional(x[i]) || x[i] < t.Least || x[i] > t.Greatest) {
			return fmt.Errorf("the input has %v for %s, which is an integer in the network's file, of type %s", x[i], f.Name, t.Type)
		} else if fractional(x[i]) && c.whole(i) {
			return fmt.Errorf("the input has %v for %s, which takes only whole numbers", x[i], f.Name)
		}
	}
	return nil
}
