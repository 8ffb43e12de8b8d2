package envelope

import (
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// mostCuts is how many places a face may have. Each step passes about as many rows.
const mostCuts = 200

// faces has, for the lower and then the upper face of each of the problem's Inputs, how many cuts it lies inside the hull.
type faces []int

// A grid has the places of the faces. They are round numbers, so that a rule is easy to read.
type grid struct {
	Problem
	cuts  [][]float64 // for each face, from the hull inwards
	stays [][]uint8   // for each row and face, the greatest depth that still holds the row
}

func newGrid(p Problem) *grid {
	g := &grid{Problem: p}
	for _, i := range p.Inputs {
		rising := p.cutsOf(i)
		falling := slices.Clone(rising)
		slices.Reverse(falling)
		g.cuts = append(g.cuts, rising, falling)
	}
	g.stays = slice.Map(p.Rows, g.depthsOf)
	return g
}

func (p Problem) cutsOf(i int) []float64 {
	const fewValues = 32
	values := slice.Map(p.Rows, func(x []float64) float64 { return x[i] })
	slices.Sort(values)
	cuts := slices.Compact(slices.Clone(values))
	if distinct := len(cuts); distinct > fewValues {
		if distinct <= mostCuts {
			values = slices.Clone(cuts)
		}
		cuts = cuts[:min(distinct, mostCuts)]
		for k := range cuts {
			first, next := k*len(values)/len(cuts), min((k+1)*len(values)/len(cuts), len(values)-1)
			if cuts[k] = values[first]; p.Bad.Legal == nil || p.Bad.Legal[i] == nil {
				cuts[k] = roundest(values[first], values[next])
			}
		}
	}
	return slices.Compact(slices.Concat(p.Hull.Lo[i:i+1], cuts, p.Hull.Hi[i:i+1]))
}

// roundest returns lo, or a number between lo and hi that has fewer digits.
func roundest(lo, hi float64) float64 {
	if lo <= 0 && 0 < hi {
		return 0
	}
	for decimals := range 17 {
		for _, near := range []float64{lo, lo/2 + hi/2} {
			if v, _ := strconv.ParseFloat(strconv.FormatFloat(near, 'e', decimals, 64), 64); lo <= v && v < hi {
				return v
			}
		}
	}
	return lo
}

// depthsOf returns, for each face, the greatest depth at which x is still inside.
func (g *grid) depthsOf(x []float64) []uint8 {
	depths := make([]uint8, len(g.cuts))
	for k, i := range g.Inputs {
		rising := g.cuts[2*k]
		at, exact := slices.BinarySearch(rising, x[i])
		depths[2*k], depths[2*k+1] = uint8(at), uint8(max(len(rising)-1-at, 0))
		if !exact && at > 0 {
			depths[2*k]--
		}
	}
	return depths
}

// end returns where a box keeps a face.
func (g *grid) end(b query.Box, face int) *float64 {
	if face%2 == 0 {
		return &b.Lo[g.Inputs[face/2]]
	}
	return &b.Hi[g.Inputs[face/2]]
}

func (g *grid) box(f faces) query.Box {
	b := g.Hull.Clone()
	for face, depth := range f {
		*g.end(b, face) = g.cuts[face][depth]
	}
	return b
}

func (g *grid) holds(f faces, row int) bool {
	for face, depth := range f {
		if int(g.stays[row][face]) < depth {
			return false
		}
	}
	return true
}

func (g *grid) inside(f faces, rows []int) []int {
	return slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return !g.holds(f, row) })
}

func (g *grid) weight(rows []int) (sum float64) {
	for _, row := range rows {
		sum += g.Weights[row]
	}
	return sum
}

// histogram returns, for each face, room for a weight at each depth.
func (g *grid) histogram() [][]float64 {
	return slice.Map(g.cuts, func(cuts []float64) []float64 { return make([]float64, len(cuts)) })
}
