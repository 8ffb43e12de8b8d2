package tworun

import (
	"maps"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A link says that input low, plus the gap, is at most input high.
type link struct {
	low, high int
	gap       float64
}

// commonLinks returns the links that each of the cases has.
func commonLinks(cases []query.Case, inputs int) (common map[link]bool) {
	for _, c := range cases {
		links := map[link]bool{}
		for _, atom := range c {
			if l, ok := asLink(atom.Linear, inputs); ok && (common == nil || common[l]) {
				links[l] = true
			}
		}
		common = links
	}
	return common
}

func asLink(sum query.Linear, inputs int) (link, bool) {
	if len(sum.Terms) != 2 {
		return link{}, false
	}
	low, high := sum.Terms[0], sum.Terms[1]
	if low.Coef < 0 {
		low, high = high, low
	}
	return link{low.Var, high.Var, sum.Const}, low.Coef == 1 && high.Coef == -1 && max(low.Var, high.Var) < inputs
}

// withImpliedBounds narrows each box by its cases' links, and loses no input that meets a case.
func withImpliedBounds(q *query.Query) *query.Query {
	// A bound travels one link a round. Stopping early only leaves it wider.
	const rounds = 16
	narrowed := *q
	narrowed.Regions = nil
	for _, r := range q.Regions {
		links := slices.Collect(maps.Keys(commonLinks(r.Cases, q.Inputs)))
		for range rounds {
			lo, hi := slices.Clone(r.Lo), slices.Clone(r.Hi)
			for _, l := range links {
				hi[l.low] = min(hi[l.low], round.AddUp(r.Hi[l.high], -l.gap))
				lo[l.high] = max(lo[l.high], -round.AddUp(-r.Lo[l.low], -l.gap))
			}
			if slices.Equal(lo, r.Lo) && slices.Equal(hi, r.Hi) {
				break
			}
			r.Lo, r.Hi = lo, hi
		}
		narrowed.Regions = append(narrowed.Regions, r)
	}
	return &narrowed
}
