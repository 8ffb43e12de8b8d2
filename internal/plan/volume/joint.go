package volume

import (
	"math"
	"slices"
	"sort"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A joint histogram has a grid over all the free inputs.
type joint struct {
	grids [][]float64
	// points has each point's bin along every free input, in lexical order.
	points [][]int
}

// Joint is the law that spreads each point's weight evenly over its bin, in a
// grid with that many bins along each free input. Points outside the hull are left out.
func (s *Space) Joint(points [][]float64, bins int) Law {
	var j joint
	for v, i := range s.Free {
		edges := grid(s.Lo[i], s.Hi[i], bins)
		for k := 0; s.lattice(v).discrete() && k < len(edges); k++ {
			edges[k] = math.Floor(edges[k]) + 0.5
		}
		j.grids = append(j.grids, slices.Compact(edges))
	}
	hull := s.whole(s.hull())
	for _, x := range points {
		if slices.ContainsFunc(s.Free, func(i int) bool { return x[i] < hull.Lo[i] || x[i] > hull.Hi[i] }) {
			continue
		}
		bin := make([]int, len(s.Free))
		for v, i := range s.Free {
			z := s.lattice(v).place(x[i])
			from, _ := binsAcross(j.grids[v], z, z)
			bin[v] = min(from, len(j.grids[v])-2)
		}
		j.points = append(j.points, bin)
	}
	slices.SortFunc(j.points, slices.Compare)
	return j
}

func (j joint) weigh(b query.Box) weight {
	mass := j.massOf(j.points, b, 0)
	w, roundings := weight{mass, mass, mass}, 0
	for v, edges := range j.grids {
		inside := len(strictlyInside(edges, b.Lo[v], b.Hi[v]))
		if roundings += 5 + inside; inside > 0 {
			w.even = 0
		}
	}
	return w.widened(round.Gamma(roundings))
}

// massOf weighs points whose bins agree along the inputs before v, by the inputs from v on.
func (j joint) massOf(points [][]int, b query.Box, v int) float64 {
	if v == len(j.grids) {
		return float64(len(points))
	}
	reaching := func(bin int) int { return sort.Search(len(points), func(p int) bool { return points[p][v] >= bin }) }
	mass := 0.0
	from, to := binsAcross(j.grids[v], b.Lo[v], b.Hi[v])
	for points = points[reaching(from):]; len(points) > 0 && points[0][v] < to; {
		bin := points[0][v]
		end := reaching(bin + 1)
		mass += overlap(j.grids[v], bin, b.Lo[v], b.Hi[v]) * j.massOf(points[:end], b, v+1)
		points = points[end:]
	}
	return mass
}

func (j joint) roughest(b query.Box) int {
	best, most := 0, 0
	for v, edges := range j.grids {
		if inside := len(strictlyInside(edges, b.Lo[v], b.Hi[v])); inside > most {
			best, most = v, inside
		}
	}
	return best
}

func (j joint) edges(v int) []float64 { return j.grids[v] }
