package volume

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
)

// loosest returns the free input that is most to blame for what the view leaves open.
func (w *worker) loosest(v *view) int {
	scores := w.scratch.Floats.Take(len(v.lo))
	if v.err == nil {
		scores = w.blame(v)
	}
	best := 0
	for i, input := range w.Free {
		// Failing any other reason, the widest side is cut.
		if scores[i] += reduced.Tiny * (v.hi[i] - v.lo[i]) / (w.Hi[input] - w.Lo[input]); w.lattice(i).discrete() && v.hi[i]-v.lo[i] == 1 {
			scores[i] = -1
		}
		if scores[i] > scores[best] {
			best = i
		}
	}
	return best
}

// blame charges each neuron with the gap between its lines, and passes that back
// to the variables it reads, by how much each moves its argument.
func (w *worker) blame(v *view) []float64 {
	n, s := v.bounded, &w.scratch
	blame, widths := s.Floats.Take(n.Vars()), s.Floats.Take(n.Vars())
	// One pair of planes is measured exactly, but where two pairs cross, their slopes leave doubt too.
	slopeShare := 1e-3
	if first := slices.Index(v.truths, varying); slices.Contains(v.truths[first+1:], varying) {
		slopeShare = 0.1
	}
	for i := range blame {
		widths[i] = n.Hi[i] - n.Lo[i]
		gap := slopeShare * widths[i]
		if i < n.Inputs && w.lattice(i).values != nil {
			gap = widths[i]
		} else if i < n.Inputs && w.lattice(i).whole {
			gap += min(widths[i], 1)
		} else if i >= n.Inputs {
			neuron := &n.Neurons[i-n.Inputs]
			lines := neuron.Lines
			gap = (lines.HighSlope-lines.LowSlope)*middle(neuron.Lo, neuron.Hi) + lines.High - lines.Low
		}
		for j, weight := range v.planes.Weights.Row(i) {
			if v.truths[j/2] == varying {
				blame[i] += math.Abs(weight * gap)
			}
		}
	}
	for _, layer := range slices.Backward(n.Layers) {
		rates := s.Floats.Take(layer.Len())
		simd.MulAddAbs(reduced.Row(rates), reduced.Row(widths[:layer.W.Rows]), layer.W, nil)
		for j, spread := range rates {
			rates[j] = blame[layer.First+j] / (spread + reduced.Tiny)
		}
		for i := range layer.W.Rows {
			sum := 0.0
			for j, weight := range layer.W.Row(i) {
				sum += math.Abs(weight) * rates[j]
			}
			blame[i] += sum * widths[i]
		}
	}
	return blame[:n.Inputs]
}
