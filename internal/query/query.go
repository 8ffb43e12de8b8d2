// Package query states the one question that the engines answer: is there an
// input in some region whose outputs meet some case? A query describes the bad
// behaviour, so such an input is a counterexample.
//
// Every number stands for the exact real value of its float64.
package query

import (
	"slices"

	"github.com/uintlab/uintlab/internal/support/slice"
)

// Term is a multiple of one variable. The network's inputs are variables 0 to
// Inputs-1, and its outputs follow them.
type Term struct {
	Var  int
	Coef float64
}

// Linear is the sum of its terms and Const.
type Linear struct {
	Terms []Term
	Const float64
	// Slack is how far Const may be off, if it stands for a runtime's output at another input.
	// A proof must cover every value within it, and a witness must work for each.
	Slack float64
}

// At evaluates f in plain floating point, at the inputs followed by the outputs.
func (f Linear) At(values []float64) float64 {
	sum := f.Const
	for _, t := range f.Terms {
		sum += t.Coef * values[t.Var]
	}
	return sum
}

// Atom is the condition Linear <= 0, or Linear < 0 if it is strict.
type Atom struct {
	Linear
	Strict bool
}

// Case is met when all its atoms are. A case with no atoms is always met.
type Case []Atom

// SeemsMet tests c in plain floating point, which proves nothing.
func (c Case) SeemsMet(values []float64) bool {
	for _, atom := range c {
		if sum := atom.At(values); !(sum < 0 || sum == 0 && !atom.Strict) {
			return false
		}
	}
	return true
}

// Margin parts c into the objective whose least value is its margin, and the atoms over inputs alone, which stay constraints.
// If it reads no output, any input that meets it does so by a margin that has no natural size, and counts as -1.
func (c Case) Margin(inputs int) (objective Objective, constraints Case) {
	for _, atom := range c {
		if atom.Reads(inputs) {
			objective = append(objective, atom.Linear)
		} else {
			constraints = append(constraints, atom)
		}
	}
	if objective == nil {
		objective = Objective{{Const: -1}}
	}
	return objective, constraints
}

// Region is a closed box of inputs with the cases that are bad inside it.
// Equal bounds fix an input, and crossed bounds make the box empty.
type Region struct {
	Lo, Hi []float64
	Cases  []Case
}

// Query asks for an input that lies in one region and meets one of its cases.
// Regions may share their slices; engines change nothing.
type Query struct {
	Inputs, Outputs int
	Regions         []Region
	// Legal, unless it is nil, has an entry for each input: the only values
	// that it may take, in rising order, or nil if it is continuous.
	Legal [][]float64
	// Also lists disjunctions that the input must meet too. They are not multiplied out with the regions.
	Also []Either
	// Noise counts the last inputs that stand for rounding errors. They are too small to be worth halving.
	Noise int
}

// Either is met by an input that lies in one of its regions, and meets one of that region's cases.
type Either []Region

// Hull returns the least box around the regions.
func (e Either) Hull() Box {
	b := e[0].Box().Clone()
	for _, r := range e[1:] {
		for i := range b.Lo {
			b.Lo[i], b.Hi[i] = min(b.Lo[i], r.Lo[i]), max(b.Hi[i], r.Hi[i])
		}
	}
	return b
}

// Box returns the region's box, which shares its slices.
func (r *Region) Box() Box { return Box{r.Lo, r.Hi} }

// Contains reports whether x lies in the region's box.
func (r *Region) Contains(x []float64) bool { return r.Box().Contains(x) }

// Empty reports whether the region plainly holds nothing: it has no cases, or crossed bounds.
func (r *Region) Empty() bool { return len(r.Cases) == 0 || r.Box().Empty(nil) }

// Reads reports whether f has a variable from first on.
func (f Linear) Reads(first int) bool {
	return slices.ContainsFunc(f.Terms, func(t Term) bool { return t.Var >= first })
}

// Negated returns -f.
func (f Linear) Negated() Linear {
	terms := slices.Clone(f.Terms)
	for i := range terms {
		terms[i].Coef = -terms[i].Coef
	}
	return Linear{Terms: terms, Const: -f.Const, Slack: f.Slack}
}

// Not returns the atom that is met exactly where a is not.
func (a Atom) Not() Atom { return Atom{a.Negated(), !a.Strict} }

// Hull returns the least box around the inputs of q. Its bounds are crossed if there are none.
func (q *Query) Hull() Box {
	regions := slices.DeleteFunc(slices.Clone(q.Regions), func(r Region) bool { return r.Empty() })
	if len(regions) == 0 {
		all := Unbounded(q.Inputs)
		return Box{all.Hi, all.Lo}
	}
	return Either(regions).Hull()
}

// Atoms yields every atom of the query.
func (q *Query) Atoms(yield func(Atom) bool) {
	for _, regions := range append([]Either{q.Regions}, q.Also...) {
		for r := range regions {
			for _, c := range regions[r].Cases {
				for _, atom := range c {
					if !yield(atom) {
						return
					}
				}
			}
		}
	}
}

// Objective is the greatest of its linear functions. Anything else to minimise,
// such as a sum of distances, is first made an output of the graph.
type Objective []Linear

// Outside returns the cases, one of which is met exactly where c is not.
func Outside(c Case) []Case { return slice.Map(c, func(atom Atom) Case { return Case{atom.Not()} }) }

// Scaled returns coef*variable + constant.
func Scaled(variable int, coef, constant float64) Linear {
	return Linear{Terms: []Term{{Var: variable, Coef: coef}}, Const: constant}
}

// AboutInputs returns q without its conditions on outputs. A region with no cases still has none, and so no inputs.
func (q *Query) AboutInputs() *Query {
	strip := func(regions []Region) []Region {
		regions = slices.Clone(regions)
		for r := range regions {
			regions[r].Cases = slices.Clone(regions[r].Cases)
			for k, c := range regions[r].Cases {
				regions[r].Cases[k] = slices.DeleteFunc(slices.Clone(c), func(atom Atom) bool { return atom.Reads(q.Inputs) })
			}
		}
		return regions
	}
	stripped := &Query{Inputs: q.Inputs, Outputs: q.Outputs, Legal: q.Legal, Regions: strip(q.Regions)}
	for _, either := range q.Also {
		stripped.Also = append(stripped.Also, strip(either))
	}
	return stripped
}

// Within returns the part of q that lies in a box.
func (q *Query) Within(b Box) *Query {
	part := *q
	part.Regions = nil
	for _, r := range q.Regions {
		if both := b.Meet(r.Box()); !both.Empty(nil) {
			part.Regions = append(part.Regions, Region{both.Lo, both.Hi, r.Cases})
		}
	}
	return &part
}
