package logic

import (
	"errors"
	"fmt"
	"math"
)

// The limits on a formula once it is written as a disjunction of conjunctions.
const (
	// MaxDepth is how deeply formulas may nest.
	MaxDepth = 10_000
	// MaxBytes is the memory that a formula may take as it is written, and again for the boxes of its expansion.
	MaxBytes = 256 << 20

	maxCases = 4_000_000
	maxAtoms = 16_000_000
	maxParts = 4_000_000 // a shared part counts once for each use
)

// About how many bytes each piece takes.
const (
	formulaBytes = 176 // with its place in the lists that hold it
	caseBytes    = 96  // with a region of its own
	atomBytes    = 40
	termBytes    = 16
	boundBytes   = 8
)

// Bytes returns about the memory that f takes, without that of its parts.
func (f *Formula) Bytes() int {
	bytes := formulaBytes + boundBytes*(len(f.box.Lo)+len(f.box.Hi)+len(f.parts))
	for _, atom := range f.atoms {
		bytes += atomBytes + termBytes*len(atom.Terms)
	}
	return bytes
}

// ErrTooLarge is wrapped by the error for a formula that is past a limit.
var ErrTooLarge = errors.New("the condition is too large")

func tooLarge(format string, limit int) error {
	return fmt.Errorf("%w: "+format, ErrTooLarge, limit)
}

// size counts what a formula expands to. False counts as one case, so that the
// size of a formula is at least that of each part.
type size struct{ cases, atoms float64 }

// measure checks f, and finds out whether it is too large before any memory is spent on it.
func (e *expander) measure(f *Formula, depth int) size {
	f = f.exposed()
	e.visited++
	e.check(f)
	total := size{cases: 1, atoms: float64(len(f.atoms))}
	if f.op == anyOf && len(f.parts) > 0 {
		total.cases = 0
	}
	switch {
	case depth > MaxDepth:
		e.fail(tooLarge("it nests more than %d deep", MaxDepth))
	case e.visited > maxParts:
		e.fail(tooLarge("it has more than %d parts", maxParts))
	}
	for _, part := range f.parts {
		if e.stopped() {
			break
		}
		s := e.measure(part, depth+1)
		if f.op == anyOf {
			total = size{total.cases + s.cases, total.atoms + s.atoms}
		} else {
			total = size{total.cases * s.cases, total.atoms*s.cases + s.atoms*total.cases}
		}
		switch {
		case total.cases > maxCases:
			e.fail(tooLarge("multiplying out its ands and ors gives more than %d cases", maxCases))
		case total.atoms > maxAtoms:
			e.fail(tooLarge("multiplying out its ands and ors gives more than %d comparisons", maxAtoms))
		}
	}
	return total
}

// check refuses what f itself holds if it does not fit the network.
func (e *expander) check(f *Formula) {
	lo, hi := f.box.Lo, f.box.Hi
	if (lo != nil || hi != nil) && (len(lo) != e.inputs || len(hi) != e.inputs) {
		e.fail(fmt.Errorf("a box has %d lower and %d upper bounds, but the model has %d inputs", len(lo), len(hi), e.inputs))
		return
	}
	for i := range lo {
		if math.IsNaN(lo[i]) || math.IsNaN(hi[i]) {
			e.fail(fmt.Errorf("a bound on input %d is not a number", i))
		}
	}
	for _, atom := range f.atoms {
		if !Finite(atom.Linear) {
			e.fail(errors.New("a comparison holds a number that is not finite in float64"))
		}
		for _, t := range atom.Terms {
			if t.Var < 0 || t.Var >= e.inputs+e.outputs {
				e.fail(fmt.Errorf("a comparison names variable %d, but the model has %d inputs and %d outputs", t.Var, e.inputs, e.outputs))
			}
		}
	}
}
