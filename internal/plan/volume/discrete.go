package volume

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// A discrete input is measured by counting. Each of its values gets a stretch of width one, around
// the value itself if it is a whole number, and around its position if it is one of a list.
// Boxes hold those stretches, so they never share a value, and their volumes count values.

// A lattice has the values of one free input. The zero lattice has every real number.
type lattice struct {
	values []float64
	whole  bool
}

func (l lattice) discrete() bool { return l.whole || l.values != nil }

// below returns where the stretches of the values from x on begin.
func (l lattice) below(x float64) float64 {
	if l.values != nil {
		at, _ := slices.BinarySearch(l.values, x)
		return float64(at) - 0.5
	} else if l.whole {
		return math.Ceil(x) - 0.5
	}
	return x
}

// above returns where the stretches of the values up to x end.
func (l lattice) above(x float64) float64 {
	if l.discrete() {
		return l.below(math.Nextafter(x, math.Inf(1)))
	}
	return x
}

// value returns the value whose stretch holds z.
func (l lattice) value(z float64) float64 {
	if l.values != nil {
		return l.values[min(max(int(math.Round(z)), 0), len(l.values)-1)]
	} else if l.whole {
		return math.Round(z)
	}
	return z
}

// place returns the middle of the stretch of the value nearest to x.
func (l lattice) place(x float64) float64 {
	at, _ := slices.BinarySearch(l.values, x)
	switch {
	case l.values == nil:
		return l.value(x)
	case at == len(l.values) || at > 0 && x-l.values[at-1] < l.values[at]-x:
		return float64(at - 1)
	}
	return float64(at)
}

// latticesOf returns the lattice of each free input. Whole numbers so large that
// float64 has no halves between them are as good as continuous.
func (s *Space) latticesOf() []lattice {
	lattices := make([]lattice, len(s.Free))
	for v, i := range s.Free {
		if s.bad.Legal != nil {
			lattices[v].values = s.bad.Legal[i]
		}
		lattices[v].whole = slices.Contains(s.integers, int32(i)) && max(-s.Lo[i], s.Hi[i]) < 1<<51
	}
	return lattices
}

// Discrete reports whether some free input takes only certain values.
func (s *Space) Discrete() bool { return slices.ContainsFunc(s.latticesOf(), lattice.discrete) }

// Counting returns the space in which Measure counts the values of discrete inputs.
func (s *Space) Counting() *Space {
	if !s.Discrete() {
		return s
	}
	c := *s
	c.lattices = s.latticesOf()
	stretched := func(r query.Region) query.Region {
		r.Lo, r.Hi = slices.Clone(r.Lo), slices.Clone(r.Hi)
		for v, i := range s.Free {
			r.Lo[i], r.Hi[i] = c.lattices[v].below(r.Lo[i]), c.lattices[v].above(r.Hi[i])
		}
		return r
	}
	for _, q := range []**query.Query{&c.premise, &c.bad} {
		counted := **q
		counted.Regions = nil
		for _, r := range inhabited(*q) {
			counted.Regions = append(counted.Regions, stretched(*r))
		}
		*q = &counted
	}
	hull := stretched(query.Region{Lo: s.Lo, Hi: s.Hi})
	c.Lo, c.Hi = hull.Lo, hull.Hi
	return &c
}

func (s *Space) lattice(v int) lattice {
	if s.lattices == nil {
		return lattice{}
	}
	return s.lattices[v]
}

// values returns the box of the values that b's stretches stand for.
func (s *Space) values(b query.Box) query.Box {
	if s.lattices == nil {
		return b
	}
	b = b.Clone()
	for v, l := range s.lattices {
		if l.discrete() {
			b.Lo[v], b.Hi[v] = l.value(b.Lo[v]+0.5), l.value(b.Hi[v]-0.5)
		}
	}
	return b
}

// counted returns a marginal over values as one over their stretches.
func (l lattice) counted(m Marginal) Marginal {
	switch m := m.(type) {
	case Histogram:
		return l.countedBins(m)
	case Normal:
		if l.discrete() {
			return nearest{m, l}
		}
	}
	return m
}

// countedBins spreads each bin's weight evenly over the values in it. Only the last bin holds its upper edge.
func (l lattice) countedBins(h Histogram) Histogram {
	counted := Histogram{Edges: []float64{l.below(h.Edges[0])}}
	for i, weight := range h.Weights {
		edge := l.below(h.Edges[i+1])
		if i == len(h.Weights)-1 {
			edge = l.above(h.Edges[i+1])
		}
		if edge > counted.Edges[len(counted.Weights)] {
			counted.Edges, counted.Weights = append(counted.Edges, edge), append(counted.Weights, weight)
		}
	}
	return counted
}

// nearest draws from a normal distribution, and takes the nearest value.
type nearest struct {
	Normal
	lattice
}

func (n nearest) weigh(lo, hi float64) weight {
	single := hi-lo == 1
	if n.values != nil {
		lo, hi = n.border(lo), n.border(hi)
	}
	w := n.Normal.weigh(lo, hi)
	if single || n.values != nil {
		w.even = w.low // no share of a box depends on where in these stretches an input lies
	}
	return w
}

// border returns the number halfway between the two listed values whose stretches meet at z.
func (n nearest) border(z float64) float64 {
	const far = 40 // deviations, past which there is no mass that float64 can hold
	switch i := int(z + 0.5); i {
	case 0:
		return min(n.values[0], n.Mean) - far*n.Deviation
	case len(n.values):
		return max(n.values[i-1], n.Mean) + far*n.Deviation
	default:
		return middle(n.values[i-1], n.values[i])
	}
}
