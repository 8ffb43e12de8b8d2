package logic

import (
	"cmp"
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

const (
	// mostMultiplied is the most cases that independent disjunctions are multiplied out into.
	mostMultiplied = 1 << 10
	// manyAlternatives is the size from which one disjunction, such as a table of boxes, is best left to the engine as regions.
	manyAlternatives = 16
)

// ExpandLazily is Expand, but leaves the disjunctions of a conjunction in the query's Also if multiplying them out would give many cases.
func ExpandLazily(ctx context.Context, f *Formula, inputs, outputs int) (*query.Query, error) {
	e := &expander{ctx: ctx, inputs: inputs, outputs: outputs}
	var plain, choices []*Formula
	e.conjuncts(f, 0, &plain, &choices)
	if len(choices) < 2 || e.stopped() {
		return Expand(ctx, f, inputs, outputs)
	}
	sizes, product := map[*Formula]float64{}, 1.0
	for _, choice := range choices {
		sizes[choice] = e.measure(choice, 0).cases
		product *= sizes[choice]
	}
	if e.stopped() {
		return nil, e.err
	}
	slices.SortStableFunc(choices, func(a, b *Formula) int { return cmp.Compare(sizes[b], sizes[a]) })
	if product <= max(mostMultiplied, sizes[choices[0]]) {
		return Expand(ctx, f, inputs, outputs)
	} else if sizes[choices[0]] > manyAlternatives {
		plain, choices = append(plain, choices[0]), choices[1:]
	}
	q, err := Expand(ctx, And(plain...), inputs, outputs)
	if err != nil {
		return nil, err
	}
	bytes := 0
	for _, choice := range choices {
		one, err := Expand(ctx, choice, inputs, outputs)
		if err != nil {
			return nil, err
		}
		bytes += 2 * boundBytes * inputs * len(one.Regions)
		if bytes > MaxBytes {
			return nil, tooLarge("its ors have over %d MiB of boxes", MaxBytes>>20)
		}
		q.Also = append(q.Also, one.Regions)
	}
	return q, nil
}

// conjuncts flattens the nested conjunctions of f, and sorts their parts into disjunctions and the rest.
func (e *expander) conjuncts(f *Formula, depth int, plain, choices *[]*Formula) {
	e.visited++
	if depth > MaxDepth || e.visited > maxParts {
		e.fail(ErrTooLarge) // Expand says why
		return
	}
	f = f.exposed()
	if f.op == anyOf {
		*choices = append(*choices, f)
		return
	}
	*plain = append(*plain, &Formula{atoms: f.atoms, box: f.box})
	for _, part := range f.parts {
		if !e.stopped() {
			e.conjuncts(part, depth+1, plain, choices)
		}
	}
}

// Of returns the formula that is met exactly where q is, but for its legal values.
func Of(q *query.Query) *Formula {
	var parts []*Formula
	for _, regions := range append([]query.Either{q.Regions}, q.Also...) {
		alternatives := make([]*Formula, len(regions))
		for r, region := range regions {
			cases := slice.Map(region.Cases, func(atoms query.Case) *Formula { return Atoms(atoms...) })
			alternatives[r] = And(Box(region.Lo, region.Hi), Or(cases...))
		}
		parts = append(parts, Or(alternatives...))
	}
	return And(parts...)
}

// MultiplyOut returns q without an Also, for a reader that cannot branch on one.
func MultiplyOut(ctx context.Context, q *query.Query) (*query.Query, error) {
	if len(q.Also) == 0 {
		return q, nil
	}
	flat, err := Expand(ctx, Of(q), q.Inputs, q.Outputs)
	if err == nil {
		flat.Legal = q.Legal
	}
	return flat, err
}
