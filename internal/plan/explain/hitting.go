package explain

import (
	"context"
	"slices"

	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// setsPerWork is how many sets are gone through, several times over, for a unit of work.
const setsPerWork = 8

// hittingSet looks for at most size of the elements 0 to n-1 that meet every set.
// It reports false if there are none, or if ctx ended first.
func hittingSet(ctx context.Context, sets [][]int, n, size int) ([]bool, bool) {
	h := hitting{ctx: ctx, budget: resource.BudgetOf(ctx), chosen: make([]bool, n), banned: make([]bool, n)}
	sets = slices.Clone(sets)
	slices.SortStableFunc(sets, func(a, b []int) int { return len(a) - len(b) })
	return h.chosen, h.complete(sets, size)
}

type hitting struct {
	ctx            context.Context
	budget         *resource.Budget
	chosen, banned []bool
}

// complete extends the choice by at most so many elements, so that it meets the open sets too.
func (h *hitting) complete(open [][]int, more int) bool {
	if len(open) == 0 {
		return true
	}
	if h.ctx.Err() != nil || h.disjoint(open) > more {
		return false
	}
	h.budget.Spend(resource.Work(1 + len(open)/setsPerWork))
	options := h.fewestOptions(open)
	for _, element := range options {
		h.chosen[element] = true
		rest := slices.DeleteFunc(slices.Clone(open), func(set []int) bool { return slices.Contains(set, element) })
		if h.complete(rest, more-1) {
			return true
		}
		h.chosen[element], h.banned[element] = false, true
	}
	for _, element := range options {
		h.banned[element] = false
	}
	return false
}

// disjoint counts sets that share no allowed element. Each needs one of its own.
func (h *hitting) disjoint(sets [][]int) int {
	used, count := make([]bool, len(h.chosen)), 0
	for _, set := range sets {
		if !slices.ContainsFunc(set, func(e int) bool { return used[e] && !h.banned[e] }) {
			count++
			for _, e := range set {
				used[e] = true
			}
		}
	}
	return count
}

// fewestOptions returns the allowed elements of the set that has the fewest.
func (h *hitting) fewestOptions(sets [][]int) []int {
	var best []int
	fewest := len(h.chosen) + 1
	for _, set := range sets {
		allowed := slice.Count(set, func(e int) bool { return !h.banned[e] })
		if allowed < fewest {
			best, fewest = set, allowed
		}
	}
	return slices.DeleteFunc(slices.Clone(best), func(e int) bool { return h.banned[e] })
}
