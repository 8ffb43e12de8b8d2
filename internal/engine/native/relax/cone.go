package relax

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/graph"
)

// Cone encloses the difference f(z+Δ) - f(z) in terms of Δ alone. By the mean value theorem
// it is Δ times some slope from Min to Max, wherever z is.
type Cone struct{ Min, Max float64 }

// HasCone reports whether f is continuous and defined everywhere, with a slope that turns at zero at most.
func (f Fn) HasCone() bool {
	if f.Piecewise() {
		return f.Kind == graph.Relu
	}
	t := f.Kind.Traits()
	if !t.Increasing() || !math.IsInf(t.Domain.Lo, -1) || !math.IsInf(t.Domain.Hi, 1) {
		return false
	}
	first := t.Inflection(-math.MaxFloat64)
	return (first == 0 || math.IsInf(first, 1)) && math.IsInf(t.Inflection(0), 1)
}

// Cone returns the cone of f for two arguments in [lo, hi]. It needs HasCone.
func (f Fn) Cone(lo, hi float64) Cone {
	if f.Piecewise() {
		return Cone{min(f.Param, 1), max(f.Param, 1)}
	}
	left, right, turn := f.Slope(lo), f.Slope(hi), f.Slope(min(max(lo, 0), hi))
	greatest := max(left, right, turn)
	pad := 0x1p-40*(greatest+f.Kind.Traits().Scale) + underflow
	return Cone{min(left, right, turn) - pad, greatest + pad}
}

// Least bounds from below the least value of weight*difference - multiplier*Δ for Δ in [lo, hi].
// That is linear in the slope and in Δ, so it is least at a corner.
func (c Cone) Least(weight, multiplier, lo, hi float64) float64 {
	flat, steep := weight*c.Min-multiplier, weight*c.Max-multiplier
	size := (math.Abs(weight)*max(-c.Min, c.Max) + math.Abs(multiplier)) * max(-lo, hi)
	return min(flat*lo, flat*hi, steep*lo, steep*hi) - fewRoundings*size - underflow
}

// Range encloses the difference for Δ in [lo, hi].
func (c Cone) Range(lo, hi float64) (least, greatest float64) {
	return c.Least(1, 0, lo, hi), -c.Least(-1, 0, lo, hi)
}

// Lines encloses the difference between the chords of the cone's lower and upper edge.
func (c Cone) Lines(lo, hi float64) simd.Lines {
	above := 0.5 // the share of [lo, hi] that is above zero
	if hi > lo {
		above = min(max(hi/(hi-lo), 0), 1)
	}
	low, high := c.Max-above*(c.Max-c.Min), c.Min+above*(c.Max-c.Min)
	return simd.Lines{LowSlope: low, Low: c.Least(1, low, lo, hi), HighSlope: high, High: -c.Least(-1, -high, lo, hi)}
}

// Gap is the cone's greatest height for Δ in [lo, hi].
func (c Cone) Gap(lo, hi float64) float64 { return (c.Max - c.Min) * max(-lo, hi) }

// Hull relaxes the difference for an LP. Where Δ has about as much room on both sides of zero,
// a band is nearly the whole hull, and the LP is spared the facets.
func (c Cone) Hull(lo, hi float64, facets []Facet) Hull {
	h := Hull{Slope: c.Min/2 + c.Max/2}
	if l := c.Lines(lo, hi); 2*min(-lo, hi) < max(-lo, hi) {
		facets = append(facets, Facet{l.LowSlope, l.Low, 1}, Facet{l.HighSlope, l.High, -1})
	}
	h.Low, h.High, h.Facets = c.Least(1, h.Slope, lo, hi), -c.Least(-1, -h.Slope, lo, hi), facets
	return h
}
