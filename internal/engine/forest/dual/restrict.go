package dual

import "slices"

// Restrict makes p the problem that wider is on its live cells without those of a span, and keeps the messages. Leaves that
// can no longer be taken are dropped, and a factor that has one variable left becomes a cost of its cells. It reports false if
// there is plainly no solution.
func (p *Problem) Restrict(wider *Problem, without Span) bool {
	p.floats.reset()
	p.ints.reset()
	p.runs.reset()
	p.links.reset()
	p.rows, p.starts, p.spreads, p.sizes, p.scratch, p.factors = wider.rows, wider.starts, wider.spreads, wider.sizes, wider.scratch, p.factors[:0]
	p.Live, p.Unary = append(p.Live[:0], wider.Live...), append(p.Unary[:0], wider.Unary...)
	p.Constant, p.weights = append(p.Constant[:0], wider.Constant...), append(p.weights[:0], wider.weights...)
	clear(p.Live[without.From:without.To])
	for c, live := range p.Live {
		if p.counts[c+1] = p.counts[c]; live {
			p.counts[c+1]++
		}
	}
	for i := range wider.factors {
		if !p.restrictFactor(&wider.factors[i]) {
			return false
		}
	}
	p.incident = slices.Grow(p.incident[:0], p.variables())[:p.variables()]
	for v := range p.incident {
		if p.incident[v] = p.incident[v][:0]; !slices.Contains(p.Live[p.starts[v]:p.starts[v+1]], true) {
			return false
		}
	}
	for _, f := range p.factors {
		for i := range f.links {
			k := &f.links[i]
			p.incident[k.variable] = append(p.incident[k.variable], k)
		}
	}
	return true
}

func (p *Problem) restrictFactor(old *factor) bool {
	s := p.scratch
	s.ints.reset()
	leaves := s.ints.take(len(old.worth))[:0]
	for l, worth := range old.worth {
		if worth < inf {
			leaves = append(leaves, int32(l))
		}
	}
	// allowed counts the live cells of each set, link after link.
	sets := 0
	for i := range old.links {
		sets += len(old.links[i].paid)
	}
	allowed := s.ints.take(sets)
	for i, rest := 0, allowed; i < len(old.links); i++ {
		k, kept := &old.links[i], leaves[:0]
		for _, r := range k.runs {
			rest[r.set] += s.counts[k.edges[r.to]] - s.counts[k.edges[r.from]]
		}
		for _, l := range leaves {
			if rest[k.setOf[l]] > 0 {
				kept = append(kept, l)
			}
		}
		leaves, rest = kept, rest[len(k.paid):]
	}
	binding := s.ints.take(len(old.links))[:0]
	for i, rest := 0, allowed; i < len(old.links); i++ {
		k := &old.links[i]
		all := s.counts[p.starts[k.variable+1]] - s.counts[p.starts[k.variable]]
		for _, l := range leaves {
			if rest[k.setOf[l]] < all {
				binding = append(binding, int32(i))
				break
			}
		}
		rest = rest[len(k.paid):]
	}
	switch {
	case len(leaves) == 0:
		return false
	case len(binding) == 0:
		for r := range p.Constant {
			least := inf
			for _, l := range leaves {
				least = min(least, old.costs[int(l)*p.rows+r])
			}
			p.Constant[r] += least
		}
	case len(binding) == 1:
		p.fold(old, &old.links[binding[0]], leaves)
	default:
		f := factor{p.floats.take(len(leaves) * p.rows), p.floats.take(len(leaves)), p.links.take(len(binding))}
		for l, from := range leaves {
			for r := range p.rows {
				f.costs[l*p.rows+r] = old.costs[int(from)*p.rows+r]
			}
		}
		for i, from := range binding {
			k := &f.links[i]
			p.restrictLink(k, &old.links[from], leaves)
			k.first, k.last, k.worth, k.factor = i == 0, i == len(binding)-1, f.worth, int32(len(p.factors))
		}
		p.factors = append(p.factors, f)
	}
	return true
}

// fold charges each cell the least cost of a leaf that allows it.
func (p *Problem) fold(f *factor, k *link, leaves []int32) {
	p.scratch.floats.reset()
	bySet, bySegment := p.scratch.floats.take(len(k.paid)), p.scratch.floats.take(len(k.message))
	for r := range p.rows {
		fill(bySet, inf)
		fill(bySegment, inf)
		for _, l := range leaves {
			bySet[k.setOf[l]] = min(bySet[k.setOf[l]], f.costs[int(l)*p.rows+r])
		}
		for _, run := range k.runs {
			for s := run.from; s < run.to; s++ {
				bySegment[s] = min(bySegment[s], bySet[run.set])
			}
		}
		for s, cost := range bySegment {
			if cost == inf {
				clear(p.Live[k.edges[s]:k.edges[s+1]])
				continue
			}
			for c := int(k.edges[s]); c < int(k.edges[s+1]); c++ {
				p.Unary[c*p.rows+r] += cost
			}
		}
	}
}

// restrictLink keeps the sets of the given leaves, and joins the segments that those cannot tell apart.
func (p *Problem) restrictLink(k, old *link, leaves []int32) {
	s := p.scratch
	k.variable, k.setOf = old.variable, p.ints.take(len(leaves))
	renamed, sets := s.ints.take(len(old.paid)), int32(0) // from 1
	for l, from := range leaves {
		set := old.setOf[from]
		if renamed[set] == 0 {
			sets++
			renamed[set] = sets
		}
		k.setOf[l] = renamed[set] - 1
	}
	// An element of moved first marks an edge that is needed, and then has the segment that starts there.
	moved, runs := s.ints.take(len(old.edges)), 0
	for _, r := range old.runs {
		if renamed[r.set] > 0 {
			moved[r.from], moved[r.to], runs = 1, 1, runs+1
		}
	}
	k.edges, k.message = p.ints.take(len(old.edges))[:0], p.floats.take(len(old.message))[:0]
	apart := true
	for e, message := range old.message {
		apart, moved[e] = apart || moved[e] > 0, int32(len(k.message))
		switch {
		case s.counts[old.edges[e+1]] == s.counts[old.edges[e]]:
		case apart:
			k.edges, k.message, apart = append(k.edges, old.edges[e]), append(k.message, message), false
		default:
			k.message[len(k.message)-1] = min(k.message[len(k.message)-1], message)
		}
	}
	moved[len(old.message)] = int32(len(k.message))
	k.edges = append(k.edges, p.starts[k.variable+1])
	k.edges[0] = p.starts[k.variable]
	k.runs = p.runs.take(runs)[:0]
	for _, r := range old.runs {
		if renamed[r.set] > 0 && moved[r.from] < moved[r.to] {
			k.runs = append(k.runs, run{renamed[r.set] - 1, moved[r.from], moved[r.to]})
		}
	}
	k.paid, k.marginal = p.floats.take(int(sets)), p.floats.take(len(k.message))
	if len(s.best) < int(sets) {
		s.best = make([]float64, 2*sets)
	}
	k.price(k.paid)
}

// price sets the least message of each set.
func (k *link) price(paid []float64) {
	fill(paid, inf)
	for _, r := range k.runs {
		least := paid[r.set]
		for _, m := range k.message[r.from:r.to] {
			if m < least {
				least = m
			}
		}
		paid[r.set] = least
	}
}
