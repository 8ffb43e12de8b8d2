package logic

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Expand returns the query that is met by exactly the inputs and outputs that
// meet f. It has at least one region; a region has no cases if f is plainly false.
//
// A bound on a single input goes into a region's box. If it is strict, or
// float64 cannot hold it, the box is a little wider and the bound is an atom as
// well. A missing bound is infinite, and crossed bounds stay as an empty region.
// Consecutive alternatives with the same box share a region.
func Expand(ctx context.Context, f *Formula, inputs, outputs int) (*query.Query, error) {
	e := &expander{ctx: ctx, inputs: inputs, outputs: outputs}
	total := e.measure(f, 0)
	if e.stopped() {
		return nil, e.err
	}
	if !resource.MemoryFits(int(total.cases*caseBytes + total.atoms*atomBytes)) {
		return nil, resource.ErrOutOfMemory
	}
	regions := e.conjoin(f)
	all := query.Unbounded(inputs)
	if e.stopped() {
		return nil, e.err
	}
	for i := range regions {
		if regions[i].Lo == nil {
			regions[i].Lo, regions[i].Hi = all.Lo, all.Hi
		}
	}
	return &query.Query{Inputs: inputs, Outputs: outputs, Regions: regions}, nil
}

// expander keeps its first error, after which results mean nothing. In the
// regions that its methods pass around, a nil box holds every input.
type expander struct {
	ctx             context.Context
	inputs, outputs int
	visited         int
	boxes           slab[float64]
	atoms           slab[query.Atom]
	cases           slab[query.Case]
	err             error
}

func (e *expander) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func (e *expander) stopped() bool {
	e.fail(e.ctx.Err())
	return e.err != nil
}

// newBox returns a copy of from that may be changed.
func (e *expander) newBox(from query.Box) query.Box {
	if e.boxes.taken*boundBytes > MaxBytes {
		e.fail(tooLarge("multiplying out its ands and ors gives over %d MiB of boxes", MaxBytes>>20))
	}
	box := unbounded(e.boxes.take(2 * e.inputs))
	copy(box.Lo, from.Lo)
	copy(box.Hi, from.Hi)
	return box
}

// conjunction gathers what nested ands ask for.
type conjunction struct {
	box     query.Box
	ownsBox bool
	atoms   query.Case
	choices []*Formula // the disjunctions among its parts
}

// conjoin expands f as a conjunction.
func (e *expander) conjoin(f *Formula) []query.Region {
	var c conjunction
	e.gather(&c, f)
	regions := []query.Region{{Lo: c.box.Lo, Hi: c.box.Hi, Cases: []query.Case{slices.Clip(c.atoms)}}}
	for _, choice := range c.choices {
		u := union{cases: make([]query.Case, 0, len(choice.parts))}
		e.unite(&u, choice)
		regions = e.product(regions, u.finish())
	}
	return regions
}

func (e *expander) gather(c *conjunction, f *Formula) {
	f = f.exposed()
	if f.op == anyOf {
		c.choices = append(c.choices, f)
		return
	}
	if c.box.Lo == nil {
		c.box = f.box
	} else if f.box.Lo != nil {
		e.own(c)
		intersect(c.box, f.box)
	}
	for _, atom := range f.atoms {
		e.impose(c, atom)
	}
	for _, part := range f.parts {
		if !e.stopped() {
			e.gather(c, part)
		}
	}
}

func (e *expander) own(c *conjunction) {
	if !c.ownsBox {
		c.box = e.newBox(c.box)
		c.ownsBox = true
	}
}

// intersect is Box.Meet in place, which spares a copy for each part of a large formula.
func intersect(box, other query.Box) {
	for i := range other.Lo {
		box.Lo[i], box.Hi[i] = max(box.Lo[i], other.Lo[i]), min(box.Hi[i], other.Hi[i])
	}
}

// special reports whether an atom is a constant or a bound on one input.
func (e *expander) special(atom query.Atom) bool {
	return len(atom.Terms) == 0 || len(atom.Terms) == 1 && atom.Terms[0].Var < e.inputs && atom.Terms[0].Coef != 0
}

func (e *expander) impose(c *conjunction, atom query.Atom) {
	switch {
	case !e.special(atom):
		c.atoms = append(c.atoms, atom)
	case len(atom.Terms) == 1:
		e.own(c)
		if exact := narrow(c.box, atom.Terms[0], atom.Const); !exact || atom.Strict {
			c.atoms = append(c.atoms, atom)
		}
	case atom.Const > 0 || atom.Const == 0 && atom.Strict:
		c.choices = append(c.choices, Or())
	}
}

// narrow shrinks a box around the inputs with t + constant <= 0, rounding
// outward, and reports whether the box now says just that.
func narrow(box query.Box, t query.Term, constant float64) (exact bool) {
	edge := 0 - constant/t.Coef
	// The remainder of a division is a float64 unless it underflows.
	exact = math.Abs(t.Coef) == 1 || constant == 0 ||
		math.Abs(constant) > 0x1p-900 && math.FMA(edge, t.Coef, constant) == 0
	if !exact {
		edge = math.Nextafter(edge, math.Copysign(math.Inf(1), t.Coef))
	}
	if t.Coef > 0 {
		box.Hi[t.Var] = min(box.Hi[t.Var], edge)
	} else {
		box.Lo[t.Var] = max(box.Lo[t.Var], edge)
	}
	return exact
}

// unite adds the alternatives of f to u.
func (e *expander) unite(u *union, f *Formula) {
	f = f.exposed()
	switch {
	case e.stopped():
	case f.op == anyOf:
		for _, part := range f.parts {
			e.unite(u, part)
		}
	case len(f.parts) == 0 && !slices.ContainsFunc(f.atoms, e.special):
		u.add(f.box, f.atoms)
	default:
		for _, r := range e.conjoin(f) {
			u.add(r.Box(), r.Cases...)
		}
	}
}

// product expands the conjunction of two expanded formulas. It may reuse b.
func (e *expander) product(a, b []query.Region) []query.Region {
	both := b[:0]
	if len(a) > 1 {
		both = make([]query.Region, 0, len(a)*len(b))
	}
	for _, r := range a {
		for _, s := range b {
			if e.stopped() {
				return nil
			}
			s.Cases = e.pairs(r.Cases, s.Cases)
			if s.Lo == nil {
				s.Lo, s.Hi = r.Lo, r.Hi
			} else if r.Lo != nil {
				box := e.newBox(s.Box())
				intersect(box, r.Box())
				s.Lo, s.Hi = box.Lo, box.Hi
			}
			both = append(both, s)
		}
	}
	return both
}

// pairs joins each case of a with each case of b.
func (e *expander) pairs(a, b []query.Case) []query.Case {
	if len(a) == 1 && len(a[0]) == 0 {
		return b
	}
	if len(b) == 1 && len(b[0]) == 0 {
		return a
	}
	joined := e.cases.take(len(a) * len(b))
	for i := range joined {
		if e.stopped() {
			return nil
		}
		first, second := a[i/len(b)], b[i%len(b)]
		joined[i] = append(append(e.atoms.take(len(first) + len(second))[:0], first...), second...)
	}
	return joined
}
