package replay

import (
	"math"
	"math/bits"

	"github.com/uintlab/uintlab/internal/graph"
)

const (
	// fewTerms is the most terms whose orders are tried one by one.
	fewTerms = 4
	// mostNarrowed is the size of the largest node that is worth the time.
	mostNarrowed = 1 << 10
)

// narrowSums tightens the results of a sum, of a dense layer, and of the bias that is added to one. The usual error bound is
// far too wide where terms cancel, as two time stamps do. Every order of summation can be accounted for in two cases: if there
// are few terms, and if no partial sum rounds.
func narrowSums(g *graph.Graph, n *graph.Node, value operands, out []interval) {
	if n.Size > mostNarrowed || n.Format.Unit() == 0 {
		return
	}
	dense := func(n *graph.Node) bool {
		return n.Op == graph.MatMul && n.Format != graph.Real && g.Nodes[n.Args[1]].Op == graph.Const
	}
	switch first := &g.Nodes[n.Args[0]]; {
	case n.Op == graph.Sum:
		for i := range out {
			s := newSum(n.Format)
			for _, a := range value(n.Args[0])[i*n.Width:][:n.Width] {
				s.add(a)
			}
			out[i] = s.narrow(out[i])
		}
	case dense(n) && n.Extra == 0:
		narrowDense(g, n, value, nil, out)
	case n.Op == graph.Add && dense(first) && first.Extra == 1 && n.Extra == first.Dims.K+1 && len(g.Addends(n)) == 1:
		narrowDense(g, first, value, value(n.Args[1]), out)
	}
}

func narrowDense(g *graph.Graph, n *graph.Node, value operands, bias, out []interval) {
	d, left, weights := n.Dims, value(n.Args[0]), g.Nodes[n.Args[1]].Data
	for i := range out {
		row := i / d.N
		column := weights[row/d.M*d.K*d.N+i%d.N:]
		if cannotNarrow(n.Format, left[row*d.K:][:d.K], column, d.N) {
			continue
		}
		s := newSum(n.Format)
		if bias != nil {
			s.add(bias[i])
		}
		for k := 0; k < d.K && !s.cannotNarrow(); k++ {
			if a, w := left[row*d.K+k], column[k*d.N]; w != 0 && a != (interval{}) {
				s.add(corners(product, a, interval{w, w}))
			}
		}
		out[i] = s.narrow(out[i])
	}
}

// cannotNarrow quickly recognises the usual sum, which has many terms, of which some round.
func cannotNarrow(f graph.Format, left []interval, column []float64, stride int) bool {
	terms, rounds := 0, false
	for k, a := range left {
		if w := column[k*stride]; w != 0 && a != (interval{}) {
			terms, rounds = terms+1, rounds || a.lo != a.hi || f.Nearest(a.lo*w) != a.lo*w
			if rounds && terms > fewTerms {
				return true
			}
		}
	}
	return false
}

// A tally collects the terms of a sum.
type tally struct {
	format graph.Format
	terms  [fewTerms]interval
	count  int
	// While exact is set, every term is a multiple of grain, and no partial sum of them rounds.
	exact              bool
	grain              float64
	positive, negative float64
}

func newSum(f graph.Format) tally { return tally{format: f, exact: true, grain: math.Inf(1)} }

func (s *tally) cannotNarrow() bool { return !s.exact && s.count > fewTerms }

func (s *tally) add(term interval) {
	if term == (interval{}) {
		return
	}
	if s.count < fewTerms {
		s.terms[s.count] = term
	}
	s.count++
	s.exact = s.exact && term.lo == term.hi
	if s.exact {
		s.grain = min(s.grain, lowestBit(term.lo))
		s.positive, s.negative = s.positive+max(term.lo, 0), s.negative+max(-term.lo, 0)
		s.exact = s.grain >= s.format.Least() && max(s.positive, s.negative) < s.grain/s.format.Unit()
	}
}

// lowestBit returns the greatest power of two that divides v.
func lowestBit(v float64) float64 {
	fraction, exponent := math.Frexp(math.Abs(v))
	return math.Ldexp(1, exponent-53+bits.TrailingZeros64(uint64(fraction*(1<<53))))
}

// narrow returns the part of an enclosure of the sum that some order can reach.
func (s *tally) narrow(wide interval) interval {
	switch {
	case s.exact:
		return wide.meet(interval{s.positive - s.negative, s.positive - s.negative})
	case s.count > fewTerms:
		return wide
	}
	// Element i encloses the sum of the terms in the bit set i.
	var sums [1 << fewTerms]interval
	for set := 1; set < 1<<s.count; set++ {
		total := s.terms[bits.TrailingZeros(uint(set))]
		for part, first := (set-1)&set, true; part > set&^part; part, first = (part-1)&set, false {
			if joined := (intervals{}).Binary(graph.Add, sums[part], sums[set&^part]); first {
				total = joined
			} else {
				total = total.hull(joined)
			}
		}
		sums[set] = total.perhapsRounded(s.format)
	}
	return wide.meet(sums[1<<s.count-1])
}
