// Package logic builds conditions over a network's inputs and outputs from
// linear comparisons, and, or and not, and expands them into the regions and
// cases of a query. Variables are numbered as in package query.
package logic

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

type connective uint8

const (
	allOf connective = iota
	anyOf
	negation
)

// Formula is a condition. It never changes once it is built, so formulas may
// share their parts.
type Formula struct {
	op    connective
	parts []*Formula
	// A conjunction also holds atoms and a box of inputs directly, which keeps
	// large specifications small. Both ends are nil if there is no box.
	atoms []query.Atom
	box   query.Box
	// opposite, if set, is the negation in a simpler form than De Morgan's.
	opposite *Formula
}

// And holds when all parts do. With no parts it is true.
func And(parts ...*Formula) *Formula { return &Formula{op: allOf, parts: parts} }

// Or holds when some part does. With no parts it is false.
func Or(parts ...*Formula) *Formula { return &Formula{op: anyOf, parts: parts} }

// Among is Or of the chosen parts, where exactly one of the chosen and the others always holds.
func Among(chosen, others []*Formula) *Formula {
	return &Formula{op: anyOf, parts: chosen, opposite: Or(others...)}
}

// Not holds when f does not.
func Not(f *Formula) *Formula { return &Formula{op: negation, parts: []*Formula{f}} }

// Implies holds unless p does and q does not.
func Implies(p, q *Formula) *Formula { return Or(Not(p), q) }

// Atoms holds when all the atoms do.
func Atoms(atoms ...query.Atom) *Formula { return &Formula{atoms: atoms} }

// Box holds when each input lies between its bounds, which may be infinite.
// It keeps both slices.
func Box(lo, hi []float64) *Formula { return &Formula{box: query.Box{Lo: lo, Hi: hi}} }

// Relation is a way to compare two numbers.
type Relation uint8

// The relations.
const (
	Less Relation = iota
	AtMost
	Equal
	Unequal
	AtLeast
	Greater
)

// Compare holds when a stands in the relation to b.
func Compare(a query.Linear, relation Relation, b query.Linear) *Formula {
	switch relation {
	case Less, AtMost:
		return Atoms(query.Atom{Linear: Sum(a, Scale(b, -1)), Strict: relation == Less})
	case AtLeast:
		return Compare(b, AtMost, a)
	case Greater:
		return Compare(b, Less, a)
	case Equal:
		return And(Compare(a, AtMost, b), Compare(b, AtMost, a))
	case Unequal:
	}
	return Or(Compare(a, Less, b), Compare(b, Less, a))
}

// Wins is met where a class has the greatest of the scores, which are variables. Of equals the first wins, as in a runtime.
func Wins(scores []int, class int) (atoms query.Case) {
	for rival, v := range scores {
		if rival != class {
			atoms = append(atoms, query.Atom{Linear: Sum(Var(v), Scale(Var(scores[class]), -1)), Strict: rival < class})
		}
	}
	return atoms
}

// Leads is met where none of the outputs is greater than the chosen one. Unlike in Wins, every tie counts.
func Leads(inputs, outputs, chosen int) (atoms query.Case) {
	for rival := range outputs {
		if rival != chosen {
			terms := []query.Term{{Var: inputs + rival, Coef: 1}, {Var: inputs + chosen, Coef: -1}}
			atoms = append(atoms, query.Atom{Linear: query.Linear{Terms: terms}})
		}
	}
	return atoms
}

// Variables returns the variables that f names, in rising order.
func (f *Formula) Variables() []int {
	var found []int
	seen := map[*Formula]bool{}
	for pending := []*Formula{f}; len(pending) > 0; {
		f, pending = pending[len(pending)-1], pending[:len(pending)-1]
		if seen[f] {
			continue
		}
		seen[f] = true
		pending = append(pending, f.parts...)
		for _, atom := range f.comparisons() {
			for _, t := range atom.Terms {
				found = append(found, t.Var)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// comparisons returns the atoms of f together with the faces of its box.
func (f *Formula) comparisons() []query.Atom { return appendBox(slices.Clip(f.atoms), f.box) }

// appendBox appends the finite bounds of a box to atoms.
func appendBox(atoms query.Case, box query.Box) query.Case {
	for i := range min(len(box.Lo), len(box.Hi)) {
		atoms = appendBounds(atoms, box, i)
	}
	return atoms
}

// appendBounds appends the finite bounds of input i to atoms. Adding to 0 avoids a negative zero.
func appendBounds(atoms query.Case, box query.Box, i int) query.Case {
	if !math.IsInf(box.Lo[i], -1) {
		atoms = append(atoms, query.Atom{Linear: query.Scaled(i, -1, 0+box.Lo[i])})
	}
	if !math.IsInf(box.Hi[i], 1) {
		atoms = append(atoms, query.Atom{Linear: query.Scaled(i, 1, 0-box.Hi[i])})
	}
	return atoms
}

// exposed returns a formula equal to f that is a conjunction, or a disjunction
// of other than one part.
func (f *Formula) exposed() *Formula {
	for {
		switch {
		case f.op == negation:
			f = f.parts[0].negated()
		case f.op == anyOf && len(f.parts) == 1:
			f = f.parts[0]
		default:
			return f
		}
	}
}

// negated moves a negation one level into f.
func (f *Formula) negated() *Formula {
	if f.op == negation {
		return f.parts[0]
	} else if f.opposite != nil {
		return f.opposite
	}
	parts := slice.Map(f.comparisons(), func(atom query.Atom) *Formula { return Atoms(atom.Not()) })
	for _, part := range f.parts {
		parts = append(parts, Not(part))
	}
	if f.op == anyOf {
		return And(parts...)
	}
	return Or(parts...)
}
