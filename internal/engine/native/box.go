package native

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A plane is const + Σ slopes[i]*x[i], with its slopes down the first column of a matrix.
type plane struct {
	slopes   simd.Matrix
	constant float64
}

func planeOf(p reduced.Planes, j int) plane { return plane{p.Weights.ColRange(j, j+1), p.Const[j]} }

// clip shrinks the box to the smallest that holds every input where the plane
// is at most limit, and reports whether there is any.
func (p plane) clip(lo, hi []float64, limit float64) bool {
	least := 0.0
	for i := range lo {
		slope := p.slopes.At(i, 0)
		least += min(slope*lo[i], slope*hi[i])
	}
	least += p.constant
	if least > limit {
		return false
	}
	room := (limit-least)*(1+4*round.Unit) + round.Tiny
	for i := range lo {
		slope := p.slopes.At(i, 0)
		reach := room / math.Abs(slope)
		if !(reach < hi[i]-lo[i]) {
			continue
		}
		if slope > 0 {
			hi[i] = min(hi[i], math.Nextafter(lo[i]+reach, math.Inf(1)))
		} else {
			lo[i] = max(lo[i], math.Nextafter(hi[i]-reach, math.Inf(-1)))
		}
	}
	return true
}

// lowest writes to x the corner of the box at which the plane is lowest.
func (p plane) lowest(x, lo, hi []float64) {
	for i := range x {
		x[i] = lo[i]
		if p.slopes.At(i, 0) < 0 {
			x[i] = hi[i]
		}
	}
}

func centre(lo, hi []float64) []float64 {
	x := make([]float64, len(lo))
	for i := range x {
		x[i] = lo[i]/2 + hi[i]/2
	}
	return x
}
