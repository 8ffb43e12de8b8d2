package native

import (
	"math"
	"math/rand/v2"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
)

// An attackPlan says where and how hard to look for a counterexample.
type attackPlan struct {
	Lo, Hi []float64 // a box inside the net's
	// Start is the first point. Each of the others is the best of Draws random ones.
	Start                []float64
	Points, Draws, Steps int
	// Limits has a target for each output. The greatest excess over them is what is minimised.
	Limits []float64
}

// gradientAttack runs projected gradient descent (PGD) on the net, and returns the best point that it met.
func gradientAttack(s *reduced.Scratch, n *reduced.Net, rng *rand.Rand, plan attackPlan) []float64 {
	t, grad := n.NewTrace(s, plan.Points), s.Matrix(n.Vars(), plan.Points)
	copy(t.Vars.Row(0), plan.Start)
	trials := n.NewTrace(s, min(plan.Draws, 16))
	for p := 1; p < plan.Points; p++ {
		copy(t.Vars.Row(p), plan.Start)
		draw(s, t.Vars.Row(p), trials, n, rng, plan)
	}
	best, least := s.Floats.Take(n.Inputs), math.Inf(1)
	copy(best, plan.Start)
	worst := s.Matrix(n.Out.Len(), plan.Points)
	// Steps shrink from a third of the box to a few thousandths.
	stride, decay := 1.0/3, math.Pow(0.01, 1/float64(plan.Steps))
	for step := 0; ; step++ {
		n.Eval(t)
		clear(worst.Data)
		for p := range plan.Points {
			j, excess := greatestExcess(t.Out.Row(p), plan.Limits)
			worst.Row(j)[p] = 1
			if excess < least {
				least = excess
				copy(best, t.Vars.Row(p))
			}
		}
		if step == plan.Steps || s.Stopped() {
			return best
		}
		n.Gradient(t, worst, grad)
		for i := range n.Inputs {
			move := stride * (plan.Hi[i] - plan.Lo[i])
			for p, slope := range grad.Row(i) {
				if x := &t.Vars.Row(p)[i]; slope != 0 {
					*x = min(max(*x-math.Copysign(move, slope), plan.Lo[i]), plan.Hi[i])
				}
			}
		}
		stride *= decay
	}
}

// draw sets x to the best of some random points. Networks are often flat over
// most of a box, where no gradient leads anywhere, and at their worst on its faces.
func draw(s *reduced.Scratch, x []float64, trials reduced.Trace, n *reduced.Net, rng *rand.Rand, plan attackPlan) {
	least := math.Inf(1)
	for drawn := 0; drawn < plan.Draws && !s.Stopped(); drawn += trials.Vars.Rows {
		for p := range trials.Vars.Rows {
			// Points are drawn from a wider box and clamped, so they fall on faces of every dimension.
			point, overhang := trials.Vars.Row(p), rng.Float64()*rng.Float64()*2
			for i, lo := range plan.Lo {
				point[i] = min(max(lo+((1+2*overhang)*rng.Float64()-overhang)*(plan.Hi[i]-lo), lo), plan.Hi[i])
			}
		}
		n.Eval(trials)
		for p := range trials.Vars.Rows {
			if _, excess := greatestExcess(trials.Out.Row(p), plan.Limits); !(excess >= least) {
				least = excess
				copy(x, trials.Vars.Row(p)[:n.Inputs])
			}
		}
	}
}

func greatestExcess(outputs, limits []float64) (worst int, excess float64) {
	excess = math.Inf(-1)
	for j, y := range outputs {
		if !(y-limits[j] <= excess) {
			worst, excess = j, y-limits[j]
		}
	}
	return worst, excess
}
