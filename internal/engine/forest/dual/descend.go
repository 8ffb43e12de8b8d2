package dual

import (
	"math"
	"slices"
)

// A Point is a cell for each variable, with the rows' values there.
type Point struct {
	Cells  []int32
	Values []float64
	Broken int // factors that have no leaf for it
}

// Solves reports whether no row is positive at the point, as far as plain floating point can tell.
func (x *Point) Solves() bool { return x.Broken == 0 && slices.Max(x.Values) <= 0 }

// A descent moves one variable at a time to its best cell.
type descent struct {
	*Problem
	*Point
	misses [][]int32 // for each leaf of each factor, how many of its limits the point breaks
	table  []float64 // for each cell of a variable: a value for each row, and then the broken factors
}

const mostPasses = 4

// Descend looks for a solution by local search, from the cells that Certify believed in most.
// With several rows, it also shifts their weights towards those that the weighted optimum breaks.
func (p *Problem) Descend(x *Point) {
	p.scratch.ints.reset()
	p.scratch.floats.reset()
	d := descent{p, x, make([][]int32, len(p.factors)), nil}
	widest := int32(0)
	x.Cells = x.Cells[:0]
	for v := range p.variables() {
		best := p.starts[v]
		for c := best; c < p.starts[v+1]; c++ {
			if p.Live[c] && (!p.Live[best] || p.belief[c] < p.belief[best]) {
				best = c
			}
		}
		x.Cells, widest = append(x.Cells, best), max(widest, p.starts[v+1]-p.starts[v])
	}
	d.table = p.scratch.floats.take(int(widest+1) * (p.rows + 1))
	d.start()
	d.passes(func(values []float64) float64 { return p.weighted(values, 0) })
	if p.rows > 1 && !x.Solves() {
		d.reweigh()
		d.passes(func(values []float64) float64 {
			worst := -inf
			for r, value := range values {
				worst = max(worst, value/p.spreads[r])
			}
			return worst
		})
	}
}

// reweigh is a step of multiplicative weights. Their sum stays as it is, so that the messages still fit.
func (d *descent) reweigh() {
	const step, least = 0.25, 1e-3
	lo, hi, before, after := inf, -inf, 0.0, 0.0
	for r, value := range d.Values {
		lo, hi = min(lo, value/d.spreads[r]), max(hi, value/d.spreads[r])
		before += d.weights[r] * d.spreads[r]
	}
	for r := 0; r < d.rows && lo < hi; r++ {
		share := d.weights[r] * d.spreads[r] * math.Exp(step*d.Values[r]/d.spreads[r]/max(hi, -lo))
		d.weights[r] = max(share, least*before) / d.spreads[r]
	}
	for r, w := range d.weights {
		after += w * d.spreads[r]
	}
	for r := range d.weights {
		d.weights[r] *= before / after
	}
}

func (k *link) segment(cell int32) (s int32) {
	for k.edges[s+1] <= cell {
		s++
	}
	return s
}

// count adds to the misses of the leaves that do not allow a cell.
func (d *descent) count(k *link, cell, by int32) {
	missed, s := fill(d.best[:len(k.paid)], float64(by)), k.segment(cell)
	for _, r := range k.runs {
		if r.from <= s && s < r.to {
			missed[r.set] = 0
		}
	}
	misses := d.misses[k.factor]
	for l, set := range k.setOf {
		misses[l] += int32(missed[set])
	}
}

func (d *descent) start() {
	d.Values, d.Broken = append(d.Values[:0], d.Constant...), 0
	for _, c := range d.Cells {
		for r := range d.Values {
			d.Values[r] += d.Unary[int(c)*d.rows+r]
		}
	}
	for i := range d.factors {
		f := &d.factors[i]
		d.misses[i] = d.scratch.ints.take(len(f.worth))
		for j := range f.links {
			d.count(&f.links[j], d.Cells[f.links[j].variable], 1)
		}
		l := slices.Index(d.misses[i], 0)
		if l < 0 {
			d.Broken++
			continue
		}
		for r := range d.Values {
			d.Values[r] += f.costs[l*d.rows+r]
		}
	}
}

func (d *descent) passes(score func(values []float64) float64) {
	n := d.variables()
	for step, still := 0, 0; step < mostPasses*n && still < n; step++ {
		if still++; d.move(step%n, score) {
			still = 1
		}
	}
}

// move takes a variable to the cell with the fewest broken factors and the lowest score, and reports whether that is another.
func (d *descent) move(v int, score func(values []float64) float64) bool {
	from, width, was := d.starts[v], d.rows+1, d.Cells[v]
	table := d.table[:int(d.starts[v+1]-from+1)*width]
	clear(table)
	for _, k := range d.incident[v] {
		d.count(k, was, -1)
		d.tabulate(k, table, from)
	}
	for i := width; i < len(table); i++ {
		table[i] += table[i-width]
	}
	at := func(c int32, values []float64) (broken int) {
		own, old := table[int(c-from)*width:], table[int(was-from)*width:]
		for r := range values {
			values[r] = d.Values[r] + (own[r] - old[r]) + (d.Unary[int(c)*d.rows+r] - d.Unary[int(was)*d.rows+r])
		}
		return d.Broken + int(own[d.rows]-old[d.rows])
	}
	values, best, fewest, lowest := d.scratch.floats.take(d.rows), was, d.Broken, score(d.Values)
	for c := from; c < d.starts[v+1]; c++ {
		if !d.Live[c] {
			continue
		}
		if broken := at(c, values); broken < fewest || broken == fewest && score(values) < lowest-1e-12*math.Abs(lowest) {
			best, fewest, lowest = c, broken, score(values)
		}
	}
	d.Broken, d.Cells[v] = at(best, values), best
	copy(d.Values, values)
	for _, k := range d.incident[v] {
		d.count(k, best, 1)
	}
	return best != was
}

// tabulate adds what a factor costs at each cell of one variable, as the steps from each cell to the next.
func (d *descent) tabulate(k *link, table []float64, first int32) {
	width, costs := d.rows+1, d.factors[k.factor].costs
	table[d.rows]++
	for l, misses := range d.misses[k.factor] {
		for i := 0; misses == 0 && i < len(k.runs); i++ {
			if run := k.runs[i]; run.set == k.setOf[l] {
				from, to := table[int(k.edges[run.from]-first)*width:], table[int(k.edges[run.to]-first)*width:]
				for r, cost := range costs[l*d.rows:][:d.rows] {
					from[r], to[r] = from[r]+cost, to[r]-cost
				}
				from[d.rows], to[d.rows] = from[d.rows]-1, to[d.rows]+1
			}
		}
	}
}
