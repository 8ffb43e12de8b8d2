package dual

import (
	"math"

	"github.com/uintlab/uintlab/internal/support/round"
)

// Ascend raises the bound by block coordinate ascent, in the manner of sequential reweighted message passing. It goes through
// the variables and back, so many times. Each takes its factors' marginals, and hands them on to the factors that are yet to be met again.
func (p *Problem) Ascend(times int) {
	ceiling := 0.0 // stands for a marginal that is infinite
	for r, w := range p.weights {
		ceiling += w * p.spreads[r]
	}
	p.refresh()
	for range times {
		for v := range p.incident {
			p.update(v, true, ceiling)
		}
		for v := len(p.incident) - 1; v >= 0; v-- {
			p.update(v, false, ceiling)
		}
	}
}

// refresh computes each leaf's worth afresh, and returns a bound on the magnitudes in those sums, added over the factors.
func (p *Problem) refresh() (size float64) {
	for i := range p.factors {
		f, most := &p.factors[i], 0.0
		for l, worth := range f.worth {
			sum, magnitude := 0.0, 0.0
			for r, w := range p.weights {
				term := w * f.costs[l*p.rows+r]
				sum, magnitude = sum+term, magnitude+math.Abs(term)
			}
			if worth < inf {
				f.worth[l] = sum
			}
			if magnitude > most {
				most = magnitude
			}
		}
		size += most
		for j := range f.links {
			k, most := &f.links[j], 0.0
			for l, set := range k.setOf {
				f.worth[l] += k.paid[set]
			}
			for _, m := range k.message {
				if m < inf && math.Abs(m) > most {
					most = math.Abs(m)
				}
			}
			size += most
		}
	}
	return size
}

// collect sets a link's marginals, and returns the least.
func (k *link) collect(best []float64) (least float64) {
	best = fill(best[:len(k.paid)], inf)
	worth := k.worth[:len(k.setOf)]
	for l, set := range k.setOf {
		best[set] = min(best[set], worth[l])
	}
	fill(k.marginal, inf)
	least = inf
	for _, r := range k.runs {
		own := best[r.set] - k.paid[r.set]
		for s := r.from; s < r.to; s++ {
			k.marginal[s] = min(k.marginal[s], own)
		}
		least = min(least, own)
	}
	return least
}

// spread adds a value for each segment to the steps, whose running sum is a value for each cell. It takes +Inf for zero.
func (k *link) spread(steps, values []float64, sign float64) {
	previous := 0.0
	for s, value := range values {
		if value == inf {
			value = 0
		}
		steps[k.edges[s]] += sign * (value - previous)
		previous = value
	}
}

// believe sets each live cell's belief to its own cost and the running sum of the steps, which it clears. It returns the least.
func (p *Problem) believe(v int) (least float64) {
	least, sum := inf, 0.0
	for c := p.starts[v]; c < p.starts[v+1]; c++ {
		sum, p.steps[c], p.belief[c] = sum+p.steps[c], 0, inf
		if p.Live[c] {
			p.belief[c] = sum + p.weighted(p.Unary, int(c))
			least = min(least, p.belief[c])
		}
	}
	return least
}

// extremes sets the least belief before each cell of a variable, and from it on.
func (p *Problem) extremes(v int) {
	from, to := p.starts[v], p.starts[v+1]
	p.before[from], p.after[to] = inf, inf
	for c := from; c < to; c++ {
		back := from + to - 1 - c
		p.before[c+1], p.after[back] = min(p.before[c], p.belief[c]), min(p.after[back+1], p.belief[back])
	}
}

func (p *Problem) update(v int, forward bool, ceiling float64) {
	links, onward, back := p.incident[v], 0, 0
	if len(links) == 0 {
		return
	}
	for _, k := range links {
		least := k.collect(p.best)
		for s, m := range k.marginal {
			if m == inf && least < inf {
				k.marginal[s] = least + ceiling
			} else if m == inf {
				k.marginal[s] = 0
			}
		}
		k.spread(p.steps, k.marginal, 1)
		if !k.last {
			onward++
		}
		if !k.first {
			back++
		}
	}
	least, share := p.believe(v), 1/float64(max(onward, back))
	p.extremes(v)
	for _, k := range links {
		own, last := share, len(k.message)-1
		if forward && k.last || !forward && k.first {
			own = 0
		}
		for s, marginal := range k.marginal {
			belief := inf
			switch s {
			case 0:
				belief = p.before[k.edges[1]]
			case last:
				belief = p.after[k.edges[s]]
			default:
				for _, b := range p.belief[k.edges[s]:k.edges[s+1]] {
					belief = min(belief, b)
				}
			}
			if k.message[s] = inf; belief < inf {
				k.message[s] = own*(belief-least) - marginal
			}
		}
		k.repay(p.best)
	}
}

// repay brings the leaves' worth into line with a link's messages.
func (k *link) repay(change []float64) {
	change = change[:len(k.paid)]
	k.price(change)
	for set, paid := range change {
		change[set] -= k.paid[set]
		if paid < inf { // otherwise the set has no live cell, and its leaves are ruled out
			k.paid[set] = paid
		}
	}
	worth := k.worth[:len(k.setOf)]
	for l, set := range k.setOf {
		worth[l] += change[set]
	}
}

// Certify returns a lower bound on the weighted sum of the rows, from the messages alone. If it is positive there is no solution.
// It rules out each leaf and each cell that would make it positive, and returns how many cells those were.
func (p *Problem) Certify() (bound float64, ruledOut int) {
	size, terms := p.refresh(), len(p.Live)+p.rows
	p.scratch.floats.reset()
	ofFactor, ofVariable := p.scratch.floats.take(len(p.factors)), p.scratch.floats.take(p.variables())
	for r, w := range p.weights {
		bound, size = bound+w*p.Constant[r], size+w*(math.Abs(p.Constant[r])+p.sizes[r])
	}
	for i, f := range p.factors {
		ofFactor[i] = inf
		for _, worth := range f.worth {
			ofFactor[i] = min(ofFactor[i], worth)
		}
		bound += ofFactor[i]
	}
	for v, links := range p.incident {
		for _, k := range links {
			k.spread(p.steps, k.message, -1)
			terms += len(k.message)
		}
		ofVariable[v] = p.believe(v)
		bound += ofVariable[v]
	}
	if bound -= 4 * round.Gamma(terms) * size; bound > 0 {
		return bound, 0
	}
	for i, f := range p.factors {
		for l, worth := range f.worth {
			if bound+(worth-ofFactor[i]) > 0 {
				f.worth[l] = inf
			}
		}
	}
	tightest := bound
	for v, links := range p.incident {
		rest := bound - ofVariable[v]
		for _, k := range links {
			k.collect(p.best)
			k.spread(p.steps, k.marginal, 1)
			rest -= ofFactor[k.factor]
			for s, m := range k.marginal {
				for c := k.edges[s]; m == inf && c < k.edges[s+1]; c++ {
					ruledOut += p.ruleOut(c)
				}
			}
		}
		tightest = max(tightest, rest+p.believe(v))
		for c := p.starts[v]; c < p.starts[v+1]; c++ {
			if rest+p.belief[c] > 0 {
				ruledOut += p.ruleOut(c)
			}
		}
	}
	for r := 0; r < p.rows && p.rows > 1 && tightest <= 0; r++ {
		alone, more := p.certifyRow(r)
		if ruledOut += more; alone > 0 {
			return inf, ruledOut
		}
	}
	return tightest, ruledOut
}

func (p *Problem) ruleOut(c int32) int {
	if !p.Live[c] {
		return 0
	}
	p.Live[c] = false
	return 1
}

// certifyRow is Certify for one row without messages, whose rounding [Problem.Finish] has allowed for.
func (p *Problem) certifyRow(r int) (bound float64, ruledOut int) {
	bound = p.Constant[r]
	for _, f := range p.factors {
		least := inf
		for l, worth := range f.worth {
			if worth < inf {
				least = min(least, f.costs[l*p.rows+r])
			}
		}
		bound += least
	}
	ofVariable := fill(p.scratch.floats.take(p.variables()), inf)
	for v := range ofVariable {
		for c := p.starts[v]; c < p.starts[v+1]; c++ {
			if p.Live[c] {
				ofVariable[v] = min(ofVariable[v], p.Unary[int(c)*p.rows+r])
			}
		}
		bound += ofVariable[v]
	}
	for v, least := range ofVariable {
		for c := p.starts[v]; c < p.starts[v+1]; c++ {
			if bound+(p.Unary[int(c)*p.rows+r]-least) > 0 {
				ruledOut += p.ruleOut(c)
			}
		}
	}
	return bound, ruledOut
}
