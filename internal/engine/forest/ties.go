package forest

import (
	"slices"
	"sort"

	"github.com/uintlab/uintlab/internal/engine/forest/dual"
	"github.com/uintlab/uintlab/internal/query"
)

// A tie is a condition between two variables: that they see the same input, or that their inputs are in order or close.
type tie struct {
	first, second *variable
	partners      []dual.Span // for each cell of the first, the cells of the second that may go with it
}

// tiesOf returns the ties that follow from the variables themselves, and from some atoms of two inputs each.
func (g *grid) tiesOf(atoms query.Case) (ties []*tie) {
	for k, a := range g.variables {
		for _, b := range g.variables[k+1:] {
			var between query.Case
			if a.input == b.input {
				same := query.Linear{Terms: []query.Term{{Coef: 1}, {Coef: -1}}}
				between = query.Case{{Linear: same}, {Linear: same.Negated()}}
			}
			for _, atom := range atoms {
				if first, second := atom.Terms[0], atom.Terms[1]; first.Var == a.input && second.Var == b.input {
					between = append(between, atom)
				} else if first.Var == b.input && second.Var == a.input {
					atom.Terms = []query.Term{second, first}
					between = append(between, atom)
				}
			}
			if between != nil {
				ties = append(ties, g.newTie(a, b, between))
			}
		}
	}
	return ties
}

func (g *grid) newTie(a, b *variable, atoms query.Case) *tie {
	t := &tie{a, b, make([]dual.Span, a.cells())}
	for c := range a.cells() {
		own, partners := g.outer(a, cell(a.first+c)), b.all()
		for k := 0; k < len(atoms) && !own.empty(); k++ {
			atom := atoms[k]
			// An atom that rules out a cell of the second rules out all those on one side of it, too.
			allowed := func(s dual.Span) bool {
				other := g.outer(b, s)
				return !other.empty() && allows(atom, own, other) && inOrder(atom, a, b, cell(a.first+c), s)
			}
			if n := int(b.cells()); atom.Terms[1].Coef > 0 {
				end := sort.Search(n, func(j int) bool { return !allowed(dual.Span{From: b.first + int32(j), To: b.all().To}) })
				partners.To = min(partners.To, b.first+int32(end))
			} else {
				first := sort.Search(n, func(j int) bool { return allowed(dual.Span{From: b.first, To: b.first + int32(j) + 1}) })
				partners.From = max(partners.From, b.first+int32(first))
			}
		}
		if !own.empty() {
			t.partners[c] = partners
		}
	}
	return t
}

// pairsAllow reports whether the atoms of two inputs may be met while one input is in a stretch, and the others anywhere.
func (s *search) pairsAllow(input int, own stretch) bool {
	return !slices.ContainsFunc(s.pairs, func(atom query.Atom) bool {
		first, second := atom.Terms[0].Var, atom.Terms[1].Var
		return first == input && !allows(atom, own, s.axes[second].stretch) || second == input && !allows(atom, s.axes[first].stretch, own)
	})
}

// inOrder reports whether an atom that puts two inputs in order may be met by the chains' elements too, as it
// must be if those are one function. That holds even where the borders on the inputs are in doubt.
func inOrder(atom query.Atom, a, b *variable, first, second dual.Span) bool {
	coef := atom.Terms[0].Coef
	if a.chain == nil || b.chain == nil || !a.chain.Alike(b.chain) || atom.Const != 0 || atom.Slack != 0 || coef != -atom.Terms[1].Coef || coef == 0 {
		return true
	}
	lower, upper := a.elements(first), b.elements(second)
	if coef < 0 != a.chain.Falls {
		lower, upper = upper, lower
	}
	return !stretch{lower.from, upper.to}.empty()
}

// elements returns the values of a chain's element in some cells.
func (v *variable) elements(s dual.Span) stretch {
	from, to, all := s.From-v.first, s.To-v.first, closed(-inf, inf)
	if v.chain.Falls {
		from, to = v.cells()-to, v.cells()-from
	}
	if from > 0 {
		all.from = v.cuts[from-1]
	}
	if to < v.cells() {
		all.to = v.cuts[to-1]
	}
	return all
}

// leaves returns the tie as a factor that costs nothing.
func (t *tie) leaves() (leaves []dual.Leaf) {
	for c, partners := range t.partners {
		if own := cell(t.first.first + int32(c)); c > 0 && partners == t.partners[c-1] && partners.From < partners.To {
			leaves[len(leaves)-1].Limits[0].Cells[0].To = own.To
		} else if partners.From < partners.To {
			leaves = append(leaves, dual.Leaf{Limits: []dual.Limit{
				{Variable: int32(t.first.index), Cells: []dual.Span{own}}, {Variable: int32(t.second.index), Cells: []dual.Span{partners}},
			}})
		}
	}
	return leaves
}

// allows reports whether the tie may hold when its variables are in some cells.
func (t *tie) allows(own, other dual.Span) bool {
	return slices.ContainsFunc(t.partners[own.From-t.first.first:own.To-t.first.first], func(s dual.Span) bool {
		return max(s.From, other.From) < min(s.To, other.To)
	})
}

func hull(spans []dual.Span) dual.Span {
	return dual.Span{From: spans[0].From, To: spans[len(spans)-1].To}
}
