package native

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/relax"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A choice is where to split: at a variable of the net, which is an input or a neuron.
type choice struct {
	variable int
	// score estimates how much the bound will gain. It is zero if nothing can be split.
	score float64
	// illegal says that the relaxation's minimiser gives a discrete input an illegal value, which the split excludes.
	illegal bool
}

const (
	// manyInputs is the number beyond which halving one of them is not considered.
	manyInputs = 64
	// fewNeurons is the number up to which an LP costs no more than the rest of a visit.
	fewNeurons = 12
	// manyValues is the number of values beyond which an integer input is treated as continuous, until no neuron is left to
	// split.
	manyValues = 256
	// stepsPerInput is the number of undecided steps from which halving an input decides several, as among the slopes of ReLUs.
	stepsPerInput = 3
)

// wantsRelaxation reports whether an LP is worth its time. Only the LP and the ascent make use of split constraints.
func (c choice) wantsRelaxation(v *view) bool {
	return c.variable >= v.net.Inputs || v.uncut != nil || len(v.net.Neurons) <= fewNeurons || v.net.HasDifferences() && v.net.Out.Len() > 1
}

// choose is the branching heuristic. It picks the split that is expected to raise the bound most.
func (w *worker) choose(v *view) choice {
	n := v.net
	if i := illegalInput(v, manyValues); i >= 0 && (v.args != nil || len(n.Neurons) == 0) {
		return choice{i, 1, true}
	}
	if k := fractionalFloor(v); k >= 0 {
		return choice{n.Inputs + k, 1, false}
	}
	best, losses := choice{}, w.losses(v)
	for k, loss := range losses {
		if loss > best.score {
			best = choice{n.Inputs + k, loss, false}
		}
	}
	if i := illegalInput(v, math.Inf(1)); i >= 0 && best.score == 0 {
		return choice{i, 1, true}
	}
	if v.region.halved > manyInputs || best.score == 0 {
		return best
	}
	gains, onlyRounding := w.inputGains(v, losses)
	if onlyRounding {
		if i := illegalInput(v, math.Inf(1)); i >= 0 {
			return choice{i, 1, true}
		}
		return choice{}
	}
	for i, gain := range gains {
		if _, _, ok := halves(v.node, i); ok && gain > best.score {
			best = choice{i, gain, false}
		}
	}
	return best
}

// illegalInput returns a discrete input that has no legal value at v's point, or -1.
// It passes over one that may take more than so many whole values.
func illegalInput(v *view, most float64) int {
	for i, g := range v.region.legal {
		if x := v.point[i]; (g.values != nil || g.whole && v.hi[i]-v.lo[i] <= most) && v.net.Lo[i] < x && x < v.net.Hi[i] {
			if below, above := g.neighbours(x); below != above {
				return i
			}
		}
	}
	return -1
}

// fractionalFloor returns the first Floor whose relaxed value is not an integer, or -1. It is split first, because the
// selections that depend on it can contradict each other until then.
func fractionalFloor(v *view) int {
	for k, y := range v.values {
		if v.net.Neurons[k].Fn.Kind.Stairs() && math.Abs(y-math.Round(y)) > 1e-6 {
			return k
		}
	}
	return -1
}

// losses estimates what each neuron's relaxation costs the bound. It is
// positive for every neuron whose relaxation is wider than its rounding.
func (w *worker) losses(v *view) []float64 {
	n := v.net
	losses := w.scratch.Floats.Take(len(n.Neurons))
	shortfall := v.share * (min(w.cutoff(), slices.Max(v.intervals.Hi[:v.objectives])) - v.bound)
	if !(shortfall > 0) {
		shortfall = 1
	}
	for k := range n.Neurons {
		neuron, weight := &n.Neurons[k], v.proof.Weights[n.Inputs+k]
		gap := neuron.Gap()
		if neuron.Twin != nil {
			// Twins are split together: once one is stable, its difference is nearly linear too.
			losses[neuron.Twin.Neuron] += math.Abs(weight) * gap
			continue
		}
		if !(gap > 0) || neuron.Hi-neuron.Lo <= 8*neuron.Slack && !neuron.Fn.Piecewise() {
			continue
		}
		loss := math.Abs(weight) * gap
		if v.args != nil {
			// The relaxation's minimiser shows which neurons' gaps it exploits. That of an ascent shows it only roughly.
			missed := math.Abs(neuron.Fn.Eval(min(max(v.args[k], neuron.Lo), neuron.Hi)) - v.values[k])
			switch {
			case v.dual.Weights != nil:
				loss = math.Abs(weight) * (gap + missed) / 2
			case len(n.Neurons) > 6*fewNeurons: // among many, the next minimiser will exploit others
				loss = math.Abs(weight) * math.Sqrt(gap*math.Sqrt(gap*missed))
			default:
				loss = math.Abs(weight) * math.Sqrt(gap*missed)
			}
			// A neuron of no weight may still be what lets that point meet the constraints. A jump whose relaxed value lies
			// between its two sides nearly always is.
			urgency := 1e-3
			if neuron.Fn.Jumps() {
				urgency = 1
			}
			loss += urgency * shortfall * missed / (n.Hi[n.Inputs+k] - n.Lo[n.Inputs+k] + round.Tiny)
		}
		losses[k] = 1e-12 * gap
		if loss > losses[k] {
			losses[k] = loss
		}
	}
	return losses
}

// inputGains shares out each neuron's loss among the inputs, by how much of its argument's range each accounts for. Halving an
// input wins back about half its share. Two more columns take the shares that no input split can win back: that of earlier
// jumps, and that of a runtime's rounding. If rounding takes nearly all, onlyRounding is set.
func (w *worker) inputGains(v *view, losses []float64) (gains []float64, onlyRounding bool) {
	n, s := v.net, &w.scratch
	inputs := v.region.halved
	columns := inputs + 1
	if w.rounded {
		columns++
	}
	slopes := s.Matrix(n.Vars(), (columns+simd.Lanes-1)/simd.Lanes*simd.Lanes)
	gains = s.Floats.Take(columns)
	for i := range inputs {
		slopes.Row(i)[i] = v.hi[i] - v.lo[i]
	}
	manySteps := countSteps(n) > stepsPerInput*inputs
	for _, layer := range n.Layers {
		simd.MulAdd(slopes.RowRange(layer.First, layer.First+layer.Len()), layer.W.T(), slopes.RowRange(0, layer.W.Rows))
		for j := range layer.Len() {
			k, row := layer.First-n.Inputs+j, slopes.Row(layer.First + j)[:columns]
			if w.rounded {
				row[inputs+1] = math.Abs(row[inputs+1]) + 2*layer.Err[j]
			}
			total := round.Tiny
			for _, slope := range row {
				total += math.Abs(slope)
			}
			share, chord := losses[k]/total, n.Neurons[k].Lines.HighSlope
			jumps := n.Neurons[k].Fn.Jumps()
			if manySteps && n.Neurons[k].Fn == relax.Step {
				jumps, chord = false, 1/(n.Neurons[k].Hi-n.Neurons[k].Lo+round.Tiny)
			} else if jumps {
				share = 0 // a jump is as high in any box that holds it
			}
			for i, slope := range row {
				gains[i] += share * math.Abs(slope)
				row[i] = slope * chord
			}
			if jumps {
				row[inputs] = math.Abs(row[inputs]) + 1
			}
		}
	}
	total := sum(gains) + round.Tiny
	onlyRounding = w.rounded && gains[inputs+1] > 0.9*total
	gains = gains[:inputs]
	for i, gain := range gains {
		// Splitting a dominant input also narrows the other neurons' bounds, which a neuron split does not.
		gains[i] = gain * max(0.5, 8*(gain/total)*(gain/total))
	}
	if ball := w.ball(v.region); ball != nil && v.args != nil {
		// An input that spends much of the radius leaves little to all the others.
		for i := range gains {
			gains[i] = max(gains[i], 0.3*total*ball.Share(i, v.point[i], v.lo, v.hi))
		}
	}
	return gains, onlyRounding
}

func countSteps(n *reduced.Net) (count int) {
	for k := range n.Neurons {
		if n.Neurons[k].Fn == relax.Step {
			count++
		}
	}
	return count
}

// halves returns where the lower half of input i ends and the upper one begins, if both are smaller.
func halves(n *node, i int) (below, above float64, ok bool) {
	middle := n.lo[i]/2 + n.hi[i]/2
	if !(n.lo[i] < middle && middle < n.hi[i]) {
		return 0, 0, false
	}
	if discrete(n.region.legal, i) {
		below, above = n.region.legal[i].apart(middle)
		return below, above, true
	}
	return middle, middle, true
}

// split pushes v's two parts. The one that holds v's point comes off the stack first.
func (w *worker) split(v *view, c choice) {
	if w.splitsWarm(v, c) {
		w.searchWarm(v, c.variable-v.net.Inputs)
		return
	}
	parts, pointAbove := w.parts(v, c)
	if !pointAbove {
		parts[0], parts[1] = parts[1], parts[0]
	}
	columns := v.openColumns()
	for _, part := range parts {
		part.columns = columns
		if part.curved && part.uncut == nil {
			part.net = nil
		}
		if v.dual.Weights != nil {
			part.dual.Weights = inheritedDuals(v, columns, part.cuts)
		}
		if snapBox(v.region.legal, part.lo, part.hi) && w.clip(v, part) {
			w.push(part)
		}
	}
}

// openColumns lists v's outputs without the constraints that hold all over the box.
func (v *view) openColumns() []int32 {
	columns := make([]int32, 0, v.net.Out.Len())
	for j, hi := range v.intervals.Hi {
		if j < v.objectives || !(hi <= 0) {
			columns = append(columns, int32(j))
		}
	}
	return columns
}

// inheritedDuals returns dual weights for a child's outputs, with which its bound starts no lower than v's. The weight of a
// split constraint (β) is the part of the neuron's multiplier that its slope on that side does not account for.
func inheritedDuals(v *view, columns []int32, cuts []reduced.Cut) []float64 {
	duals := make([]float64, 0, len(columns)+len(cuts))
	for _, j := range columns {
		duals = append(duals, v.dual.Weights[j])
	}
	for _, cut := range cuts {
		neuron := v.net.Neurons[cut.Neuron]
		inside, sign := neuron.Lo/2+cut.At/2, 1.0
		if cut.Above {
			inside, sign = neuron.Hi/2+cut.At/2, -1
		}
		beyond := v.proof.Multipliers[cut.Neuron] - v.proof.Weights[v.net.Inputs+cut.Neuron]*neuron.Fn.Slope(inside)
		duals = append(duals, max(0, sign*beyond))
	}
	return duals
}

func (w *worker) parts(v *view, c choice) (parts [2]*node, pointAbove bool) {
	if i := c.variable; i < v.net.Inputs {
		below, above, _ := halves(v.node, i)
		if c.illegal {
			below, above = v.region.legal[i].neighbours(v.point[i])
		}
		return [2]*node{v.withInput(i, v.lo[i], below), v.withInput(i, above, v.hi[i])}, v.point[i] > below/2+above/2
	}
	k := c.variable - v.net.Inputs
	neuron := v.net.Neurons[k]
	below, above := neuron.Fn.Split(neuron.Lo, neuron.Hi)
	parts = [2]*node{v.withCut(reduced.Cut{Neuron: k, At: below}), v.withCut(reduced.Cut{Neuron: k, At: above, Above: true})}
	return parts, v.args != nil && v.args[k] >= above
}
