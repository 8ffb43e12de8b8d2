package logic

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// Packer builds many conjunctions with few allocations. They nest: what is
// added belongs to the one that was opened last.
type Packer struct {
	inputs int
	bounds []bound
	atoms  []query.Atom
	parts  []*Formula

	formulaSlab slab[Formula]
	atomSlab    slab[query.Atom]
	termSlab    slab[query.Term]
	boxSlab     slab[float64]
}

// bound is input <= value if it is an upper one, and input >= value otherwise.
type bound struct {
	value float64
	input int32
	upper bool
}

// Mark is where a conjunction starts.
type Mark struct{ bounds, atoms, parts int }

// NewPacker returns a packer for a network with that many inputs.
func NewPacker(inputs int) *Packer { return &Packer{inputs: inputs} }

// Open starts a conjunction.
func (p *Packer) Open() Mark { return Mark{len(p.bounds), len(p.atoms), len(p.parts)} }

// Bound adds v <= value if upper is set, and v >= value otherwise.
func (p *Packer) Bound(v int, upper bool, value float64) {
	if v < p.inputs {
		p.bounds = append(p.bounds, bound{value, int32(v), upper})
	} else {
		p.boundAsAtom(v, upper, value)
	}
}

func (p *Packer) boundAsAtom(v int, upper bool, value float64) {
	sign := -1.0
	if upper {
		sign = 1
	}
	terms := p.termSlab.take(1)
	terms[0] = query.Term{Var: v, Coef: sign}
	p.atoms = append(p.atoms, query.Atom{Linear: query.Linear{Terms: terms, Const: 0 - sign*value}})
}

// Add adds any formula, and reports whether it keeps f. Of a plain bound it keeps only the number.
func (p *Packer) Add(f *Formula) (kept bool) {
	if f.op == allOf && f.box.Lo == nil && len(f.parts) == 0 && len(f.atoms) == 1 {
		if a := f.atoms[0]; !a.Strict && len(a.Terms) == 1 && math.Abs(a.Terms[0].Coef) == 1 {
			p.Bound(a.Terms[0].Var, a.Terms[0].Coef > 0, 0-a.Const*a.Terms[0].Coef)
			return false
		}
	}
	p.parts = append(p.parts, f)
	return true
}

// Bytes returns about the memory that the open conjunctions will take, without that of the formulas that Add kept.
func (p *Packer) Bytes() int {
	const copies = 3 // that a growing list leaves behind, and that Close makes
	return copies * (2*boundBytes*len(p.bounds) + atomBytes*len(p.atoms))
}

// Close returns the conjunction of all that was added since m was opened.
func (p *Packer) Close(m Mark) *Formula {
	f := &p.formulaSlab.take(1)[0]
	bounds := p.bounds[m.bounds:]
	// An atom takes the room of about four inputs of a box.
	if len(bounds) > 0 && 4*len(bounds) >= p.inputs {
		f.box = p.box(bounds)
	} else {
		for _, b := range bounds {
			p.boundAsAtom(int(b.input), b.upper, b.value)
		}
	}
	f.atoms = p.atomSlab.take(len(p.atoms) - m.atoms)
	copy(f.atoms, p.atoms[m.atoms:])
	f.parts = slices.Clone(p.parts[m.parts:])
	p.bounds, p.atoms, p.parts = p.bounds[:m.bounds], p.atoms[:m.atoms], p.parts[:m.parts]
	return f
}

func (p *Packer) box(bounds []bound) query.Box {
	box := unbounded(p.boxSlab.take(2 * p.inputs))
	for _, b := range bounds {
		if b.upper && b.value < box.Hi[b.input] {
			box.Hi[b.input] = b.value
		} else if !b.upper && b.value > box.Lo[b.input] {
			box.Lo[b.input] = b.value
		}
	}
	return box
}

// unbounded makes the two halves of room into a box that holds every input.
func unbounded(room []float64) query.Box {
	n := len(room) / 2
	lo, hi := room[:n:n], room[n:]
	for i := range lo {
		lo[i], hi[i] = math.Inf(-1), math.Inf(1)
	}
	return query.Box{Lo: lo, Hi: hi}
}

// slab hands out short slices of long ones, which start small so that a small
// formula stays small.
type slab[T any] struct {
	free  []T
	taken int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.free) {
		s.free = make([]T, max(n, min(s.taken/4, max(32*n, 4096))))
	}
	part := s.free[:n:n]
	s.free, s.taken = s.free[n:], s.taken+n
	return part
}
