// Package dual bounds sums of trees by dual decomposition.
//
// Each variable takes one of its cells. A factor is a tree: it takes a leaf, which costs something and allows only some cells
// of some variables. Letting each factor and each variable choose by itself gives a lower bound on the sum. Messages move cost
// between a factor and its variables, which changes no consistent choice's total, but raises that bound towards the optimum of
// the linear relaxation. Any finite messages give a valid bound, so only [Problem.Certify] needs to be trusted.
//
// A problem has several sums, its rows, and asks for cells at which none is positive. Its bound is on a weighted sum of them.
package dual

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/round"
)

var inf = math.Inf(1)

// Span is the cells from From up to, but without, To. Cells are numbered through all the variables.
type Span struct{ From, To int32 }

// Limit allows a variable only some cells, in rising order.
type Limit struct {
	Variable int32
	Cells    []Span
}

// Leaf is one choice of a factor. It has at most one limit for each variable.
type Leaf struct {
	Costs  []float64 // for each row
	Limits []Limit
}

// Problem is some rows on the cells that are still live. It serves one goroutine.
type Problem struct {
	Live     []bool
	Constant []float64 // of each row
	Unary    []float64 // the cost of each cell, for each row

	rows     int
	starts   []int32   // the first cell of each variable, and the end of the last
	weights  []float64 // of the rows
	spreads  []float64 // how far each row could vary at first
	sizes    []float64 // bounds the sum of the magnitudes of a row's terms
	factors  []factor
	incident [][]*link // of each variable

	floats arena[float64]
	ints   arena[int32]
	runs   arena[run]
	links  arena[link]
	*scratch
}

type factor struct {
	costs []float64 // of each leaf, for each row
	worth []float64 // a leaf's weighted cost, and what it pays; +Inf once it is ruled out
	links []link    // by rising variable
}

// A link joins a factor and a variable. The factor cannot tell the cells of one segment apart. Each leaf allows a set of segments.
type link struct {
	variable    int32
	first, last bool      // among the factor's links
	edges       []int32   // the first cell of each segment, and the end of the last
	setOf       []int32   // for each leaf
	runs        []run     // the sets
	message     []float64 // the cost that the factor has taken over for each segment; +Inf for one with no live cell
	paid        []float64 // the least message of each set
	marginal    []float64 // the least worth that allows each segment, without this link's message
	worth       []float64 // the factor's
	factor      int32
}

// A run is some neighbouring segments of a set.
type run struct{ set, from, to int32 }

// scratch is shared by a problem and all that are restricted from it.
type scratch struct {
	floats arena[float64]
	ints   arena[int32]
	best   []float64 // for each set of a link
	// These have an element for each cell, and one more.
	belief, steps, before, after []float64
	counts                       []int32
}

// An arena hands out zeroed slices until it is reset.
type arena[T any] struct{ chunk []T }

func (a *arena[T]) reset() { a.chunk = a.chunk[:0] }

func (a *arena[T]) take(n int) []T {
	used := len(a.chunk)
	if used+n > cap(a.chunk) {
		a.chunk, used = make([]T, 0, max(2*cap(a.chunk), n, 64)), 0
	}
	a.chunk = a.chunk[:used+n]
	part := a.chunk[used : used+n : used+n]
	clear(part)
	return part
}

func fill[T any](values []T, v T) []T {
	for i := range values {
		values[i] = v
	}
	return values
}

// New starts a problem that has no costs yet. Starts has the first cell of each variable, and the end of the last.
func New(starts []int32, rows int) *Problem {
	cells := int(starts[len(starts)-1])
	each := func() []float64 { return make([]float64, cells+1) }
	return &Problem{
		Live: fill(make([]bool, cells), true), Constant: make([]float64, rows), Unary: make([]float64, cells*rows), rows: rows, starts: starts,
		scratch: &scratch{belief: each(), steps: each(), before: each(), after: each(), counts: make([]int32, cells+1)},
	}
}

// Add adds a factor. Cells that none of its leaves allows are no solution.
func (p *Problem) Add(leaves []Leaf) {
	if len(leaves) == 1 && len(leaves[0].Limits) == 0 && !slices.ContainsFunc(leaves[0].Costs, func(cost float64) bool { return cost != 0 }) {
		return // as a tree that the box decides is
	}
	f := factor{costs: p.floats.take(len(leaves) * p.rows), worth: p.floats.take(len(leaves))}
	variables := make([]int32, 0, 64)
	for l, leaf := range leaves {
		copy(f.costs[l*p.rows:], leaf.Costs)
		for _, limit := range leaf.Limits {
			if at, known := slices.BinarySearch(variables, limit.Variable); !known {
				variables = slices.Insert(variables, at, limit.Variable)
			}
		}
	}
	f.links = p.links.take(len(variables))
	for k, v := range variables {
		f.links[k] = p.linkOf(leaves, v)
	}
	p.factors = append(p.factors, f)
}

// linkOf gives set 0 to the leaves that allow every cell, and one set to neighbours that share a limit.
func (p *Problem) linkOf(leaves []Leaf, v int32) link {
	k := link{variable: v, setOf: p.ints.take(len(leaves))}
	edges, runs := append(make([]int32, 0, 32), p.starts[v], p.starts[v+1]), append(make([]run, 0, 32), run{0, p.starts[v], p.starts[v+1]})
	var last []Span
	sets := int32(1)
	for l := range leaves {
		for _, limit := range leaves[l].Limits {
			if limit.Variable != v {
				continue
			}
			if sets == 1 || !slices.Equal(limit.Cells, last) {
				for _, s := range limit.Cells {
					edges, runs = append(edges, s.From, s.To), append(runs, run{sets, s.From, s.To})
				}
				last, sets = limit.Cells, sets+1
			}
			k.setOf[l] = sets - 1
		}
	}
	slices.Sort(edges)
	edges = slices.Compact(edges)
	k.edges, k.runs = p.ints.take(len(edges)), p.runs.take(len(runs))
	copy(k.edges, edges)
	for i, r := range runs {
		from, _ := slices.BinarySearch(edges, r.from)
		to, _ := slices.BinarySearch(edges, r.to)
		k.runs[i] = run{r.set, int32(from), int32(to)}
	}
	k.message, k.paid = p.floats.take(len(edges)-1), p.floats.take(int(sets))
	return k
}

// Finish ends the building, after which the problem can be restricted. It lowers each constant by all that adding up the row's
// costs can round away, and by a few roundings of each cost. The rows start with weights that make their spreads alike.
func (p *Problem) Finish() {
	p.weights, p.spreads, p.sizes = make([]float64, p.rows), make([]float64, p.rows), make([]float64, p.rows)
	for r := range p.rows {
		size := math.Abs(p.Constant[r])
		measure := func(costs []float64) {
			lo, hi := inf, -inf
			for i := r; i < len(costs); i += p.rows {
				lo, hi = min(lo, costs[i]), max(hi, costs[i])
			}
			if lo <= hi {
				size, p.spreads[r] = size+max(-lo, hi), p.spreads[r]+hi-lo
			}
		}
		for _, f := range p.factors {
			measure(f.costs)
		}
		for v := range p.variables() {
			measure(p.Unary[int(p.starts[v])*p.rows : int(p.starts[v+1])*p.rows])
		}
		p.Constant[r] -= round.Gamma(len(p.factors)+len(p.starts))*size + round.Tiny
		p.spreads[r] += 0x1p-30*size + 0x1p-200
		p.weights[r], p.sizes[r] = 1/p.spreads[r], size
	}
	if p.rows == 1 {
		p.weights[0] = 1
	}
}

// Inherit takes what another problem on the same cells has learnt: which are ruled out, and how much each row matters.
func (p *Problem) Inherit(other *Problem) {
	for c, live := range other.Live {
		p.Live[c] = p.Live[c] && live
	}
	for r := 0; r < p.rows && p.rows > 1; r++ {
		p.weights[r] = other.weights[r] * other.spreads[r] / p.spreads[r]
	}
}

func (p *Problem) variables() int { return len(p.starts) - 1 }

// Size counts the entries that a sweep goes through.
func (p *Problem) Size() int {
	size := len(p.Live)
	for _, f := range p.factors {
		size += len(f.links) * (8 + len(f.worth))
	}
	return size
}

// weighted returns the weighted sum of entry i of a table that has a cost for each row.
func (p *Problem) weighted(costs []float64, i int) (sum float64) {
	for r, w := range p.weights {
		sum += w * costs[i*p.rows+r]
	}
	return sum
}
