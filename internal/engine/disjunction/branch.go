package disjunction

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// fewAlternatives is how many are multiplied out, so that the inner engine can share its work among them.
const fewAlternatives = 32

// A branch is a region of the query in which some disjunctions have been decided. Its cases keep their positions.
type branch struct {
	query.Region
	origin int            // the region's position in the query
	also   []query.Either // the disjunctions that are left
	lower  float64        // on the objective, if there is one
}

func (b branch) alternatives() float64 {
	product := 1.0
	for _, e := range b.also {
		product *= float64(cases(e))
	}
	return product
}

func cases(e query.Either) (count int) {
	for _, r := range e {
		count += len(r.Cases)
	}
	return count
}

// parts returns a branch for each alternative of one disjunction.
func (b branch) parts(disjunction int) (parts []branch) {
	rest := slices.Delete(slices.Clone(b.also), disjunction, disjunction+1)
	for _, r := range b.also[disjunction] {
		for _, atoms := range r.Cases {
			part := b.within(r.Box())
			part.also, part.Cases = rest, slices.Clone(b.Cases)
			for c := range part.Cases {
				part.Cases[c] = slices.Concat(part.Cases[c], atoms)
			}
			parts = append(parts, part)
		}
	}
	return parts
}

func (b branch) within(box query.Box) branch {
	box = b.Box().Meet(box)
	b.Lo, b.Hi = box.Lo, box.Hi
	return b
}

func (b branch) multipliedOut() (regions []query.Region) {
	if len(b.also) == 0 {
		return []query.Region{b.Region}
	}
	for _, part := range b.parts(0) {
		regions = append(regions, part.multipliedOut()...)
	}
	return regions
}

// simplified drops the alternatives that b's box rules out, and the disjunctions that hold throughout it. It shrinks the box
// to the remaining alternatives, and reports whether anything is left.
func (b branch) simplified() (branch, bool) {
	var also []query.Either
	for _, e := range b.also {
		e = slices.DeleteFunc(slices.Clone(e), func(r query.Region) bool { return !b.reaches(r) })
		if len(e) == 0 {
			return b, false
		}
		b = b.within(e.Hull())
		if !slices.ContainsFunc(e, b.liesIn) {
			also = append(also, e)
		}
	}
	b.also = also
	return b, !b.Empty()
}

func (b branch) reaches(r query.Region) bool {
	for i := range r.Lo {
		if max(r.Lo[i], b.Lo[i]) > min(r.Hi[i], b.Hi[i]) {
			return false
		}
	}
	return len(r.Cases) > 0
}

func (b branch) liesIn(r query.Region) bool {
	return r.Contains(b.Lo) && r.Contains(b.Hi) && slices.ContainsFunc(r.Cases, func(c query.Case) bool { return len(c) == 0 })
}

// distance says how far x is from b's box.
func (b branch) distance(x []float64) (sum float64) {
	for i, v := range x {
		sum += math.Max(0, max(b.Lo[i]-v, v-b.Hi[i]))
	}
	return sum
}
