package dual

import "math"

// Halves chooses where to split a problem that has just been certified: where both halves settle much of the jumps in the
// marginals. The half with the better belief comes first. It reports false if no factor is left to tell live cells apart.
func (p *Problem) Halves() (halves [2]Span, ok bool) {
	best := 0.0
	for v, links := range p.incident {
		from, to := p.starts[v], p.starts[v+1]
		total := 0.0
		for _, k := range links {
			for s := 1; s < len(k.message); s++ {
				jump := math.Abs(k.marginal[s] - k.marginal[s-1])
				if !(jump < inf) {
					jump = 0
				}
				jump += 0x1p-300 // so that every edge counts
				p.steps[k.edges[s]], total = p.steps[k.edges[s]]+jump, total+jump
			}
		}
		for c := from; c < to; c++ {
			if !p.Live[c] {
				p.belief[c] = inf
			}
		}
		p.extremes(v)
		below := 0.0
		for c := from; c < to; c++ {
			own := p.steps[c]
			below, p.steps[c] = below+own, 0
			if own == 0 || p.before[c] == inf || p.after[c] == inf {
				continue
			}
			// Each half decides the tests at the cut, and those on the far side of it.
			if score := math.Sqrt(total-below+own) * math.Sqrt(below); score > best {
				best, ok, halves = score, true, [2]Span{{from, c}, {c, to}}
				if p.after[c] < p.before[c] {
					halves[0], halves[1] = halves[1], halves[0]
				}
			}
		}
	}
	return halves, ok
}
