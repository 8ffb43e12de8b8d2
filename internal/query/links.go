package query

import "github.com/uintlab/uintlab/internal/support/round"

// A Link says that input Low, plus the Gap, is at most input High.
type Link struct {
	Low, High int
	Gap       float64
}

// CommonLinks returns the links that every case of the regions has.
func CommonLinks(inputs int, regions ...Region) (common map[Link]bool) {
	for _, r := range regions {
		for _, c := range r.Cases {
			links := map[Link]bool{}
			for _, atom := range c {
				if l, ok := asLink(atom.Linear, inputs); ok && (common == nil || common[l]) {
					links[l] = true
				}
			}
			if common = links; len(common) == 0 {
				return common
			}
		}
	}
	return common
}

func asLink(sum Linear, inputs int) (Link, bool) {
	if len(sum.Terms) != 2 {
		return Link{}, false
	}
	low, high := sum.Terms[0], sum.Terms[1]
	if low.Coef < 0 {
		low, high = high, low
	}
	return Link{low.Var, high.Var, round.AddDown(sum.Const, -sum.Slack)}, low.Coef == 1 && high.Coef == -1 && max(low.Var, high.Var) < inputs
}
