package volume

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A weight brackets the mass of a box, on any fixed scale.
type weight struct {
	low, high float64
	// even is at most the box's volume times its least density, so that any
	// share of the volume has at least that share of it.
	even float64
}

func (w weight) widened(relative float64) weight {
	return weight{w.low * (1 - relative), w.high * (1 + relative), w.even * (1 - relative)}
}

// Law is a distribution over a space's free inputs.
type Law interface {
	weigh(b query.Box) weight
	// roughest returns the free input along which the density varies most in b.
	roughest(b query.Box) int
	// edges lists where the density jumps along free input v.
	edges(v int) []float64
}

// halfway returns where to cut free input v: at the law's most central edge, or else in the middle.
// It never cuts the stretch of a discrete value, and returns an end of the box if that has only one.
func (s *Space) halfway(law Law, b query.Box, v int) float64 {
	if inside := strictlyInside(law.edges(v), b.Lo[v], b.Hi[v]); len(inside) > 0 {
		return inside[len(inside)/2]
	}
	if s.lattice(v).discrete() {
		return math.Floor(middle(b.Lo[v], b.Hi[v])) + 0.5
	}
	return middle(b.Lo[v], b.Hi[v])
}

func strictlyInside(edges []float64, lo, hi float64) []float64 {
	from, onEdge := slices.BinarySearch(edges, lo)
	if onEdge {
		from++
	}
	to, _ := slices.BinarySearch(edges, hi)
	return edges[from:max(from, to)]
}

// Marginal is the distribution of one input.
type Marginal interface{ weigh(lo, hi float64) weight }

type uniform struct{}

func (uniform) weigh(lo, hi float64) weight { return weight{hi - lo, hi - lo, hi - lo} }

// Normal is a bell curve, cut off at the space's bounds.
type Normal struct{ Mean, Deviation float64 }

// normalPad covers Erfc and Exp, whose arguments' rounding is magnified by at most 2*27².
const normalPad = 0x1p-37

func (n Normal) weigh(lo, hi float64) weight {
	unit := n.Deviation * math.Sqrt2
	a, b, width := (lo-n.Mean)/unit, (hi-n.Mean)/unit, (hi-lo)/unit
	if a+b < 0 {
		a, b = -b, -a // the upper tail is where Erfc keeps its digits
	}
	least, greatest := width*math.Exp(-b*b), width*math.Exp(-max(a, 0)*max(a, 0))
	near, far := math.Erfc(a)*math.SqrtPi/2, math.Erfc(b)*math.SqrtPi/2
	w := weight{max(least, near-far-normalPad*near), min(greatest, near-far+normalPad*near), least}.widened(normalPad)
	const underflow = 0x1p-1000
	return weight{max(0, w.low-underflow), w.high + underflow, max(0, w.even-underflow)}
}

// Histogram spreads Weights[i] evenly from Edges[i] to Edges[i+1].
type Histogram struct{ Edges, Weights []float64 }

func (h Histogram) weigh(lo, hi float64) weight {
	mass, even := 0.0, math.Inf(1)
	if lo < h.Edges[0] || hi > h.Edges[len(h.Weights)] {
		even = 0
	}
	from, to := binsAcross(h.Edges, lo, hi)
	for i := from; i < to; i++ {
		mass += h.Weights[i] * overlap(h.Edges, i, lo, hi)
		even = min(even, h.Weights[i]*((hi-lo)/(h.Edges[i+1]-h.Edges[i])))
	}
	return weight{mass, mass, min(even, mass)}.widened(round.Gamma(to - from))
}

// binsAcross returns the run of bins that share more than a point with [lo, hi].
func binsAcross(edges []float64, lo, hi float64) (from, to int) {
	from, onEdge := slices.BinarySearch(edges, lo)
	if !onEdge {
		from = max(from-1, 0)
	}
	to, _ = slices.BinarySearch(edges, hi)
	return from, max(from, min(to, len(edges)-1))
}

// overlap returns the share of bin i that lies in [lo, hi].
func overlap(edges []float64, i int, lo, hi float64) float64 {
	return (min(hi, edges[i+1]) - max(lo, edges[i])) / (edges[i+1] - edges[i])
}

// A product draws each input on its own. Dividing by the scales keeps it from underflow.
type product struct {
	marginals []Marginal
	scales    []float64
}

// Product is the law with the given marginals, by input. The other inputs are uniform.
func (s *Space) Product(marginals map[int]Marginal) Law {
	var p product
	for v, i := range s.Free {
		m := s.lattice(v).counted(marginals[i])
		if m == nil {
			m = uniform{}
		}
		p.marginals = append(p.marginals, m)
		p.scales = append(p.scales, max(m.weigh(s.Lo[i], s.Hi[i]).high, math.SmallestNonzeroFloat64))
	}
	return p
}

func (p product) weigh(b query.Box) weight {
	all := weight{1, 1, 1}
	for v, m := range p.marginals {
		w, scale := m.weigh(b.Lo[v], b.Hi[v]), p.scales[v]
		if w.high == 0 {
			return weight{}
		}
		all = weight{all.low * (w.low / scale), all.high * (w.high / scale), all.even * (w.even / scale)}
	}
	all.high += round.Tiny // a product that underflows still has a chance
	return all.widened(round.Gamma(3 * len(p.marginals)))
}

func (p product) roughest(b query.Box) int {
	best, least := 0, math.Inf(1)
	for v, m := range p.marginals {
		if w := m.weigh(b.Lo[v], b.Hi[v]); w.even/w.high < least {
			best, least = v, w.even/w.high
		}
	}
	return best
}

func (p product) edges(v int) []float64 {
	if h, ok := p.marginals[v].(Histogram); ok {
		return h.Edges
	}
	return nil
}
