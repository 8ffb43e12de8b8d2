package reduced

import (
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Outcome is what became of one neuron. If Var is not negative, it is now that
// variable. Otherwise its value is within Err of Slope*(its form) + Intercept,
// where Err covers the form's own error and the rounding of that product.
type Outcome struct {
	Var              int
	Slope, Intercept float64
	Err              float64
	Size             float64 // bounds the magnitude of that sum's terms
	Lo, Hi           float64 // enclose its argument
}

// Activate applies neurons[j].Fn to form j of z, whose value is known to lie
// between the neuron's Lo and Hi. Those that are not linear there become a new layer. It changes the neurons.
func (n *Net) Activate(s *Scratch, z Forms, neurons []Neuron) ([]Outcome, error) {
	b := n.Intervals(s, z)
	open := s.Indices.Take(z.Len())[:0]
	for j := range neurons {
		if math.IsNaN(b.Slack[j]) {
			return nil, ErrUndefined
		}
		b.Lo[j], b.Hi[j] = max(b.Lo[j], neurons[j].Lo), min(b.Hi[j], neurons[j].Hi)
		if _, _, _, linear := neurons[j].linear(b.Lo[j], b.Hi[j], 0); !linear {
			open = append(open, int32(j))
		}
	}
	n.tighten(s, z, open, b)

	outcomes, kept, first := s.outcomes.Blank(z.Len()), open[:0], n.Vars()
	for j := range neurons {
		neuron := &neurons[j]
		neuron.Lo, neuron.Hi, neuron.Slack = b.Lo[j], b.Hi[j], b.Slack[j]
		if neuron.Lo > neuron.Hi {
			return nil, ErrEmpty
		}
		if slope, intercept, gap, ok := neuron.linear(neuron.Lo, neuron.Hi, 4*neuron.Slack); ok {
			outcomes[j] = Outcome{Var: -1, Slope: slope, Intercept: intercept, Err: gap, Size: math.Abs(intercept), Lo: neuron.Lo, Hi: neuron.Hi}
			if slope != 0 {
				outcomes[j].Size += math.Abs(slope) * b.Size[j]
				outcomes[j].Err += math.Abs(slope)*z.Err[j] + 4*round.Unit*(outcomes[j].Size+gap) + round.Tiny
			}
			continue
		}
		outcomes[j] = Outcome{Var: n.Vars(), Lo: neuron.Lo, Hi: neuron.Hi}
		kept = append(kept, int32(j))
		if !n.addNeuron(neuron, z.Bias[j], z.Err[j]) {
			return nil, ErrUndefined
		}
	}
	if len(kept) > 0 {
		forms := z.Pick(kept)
		n.Layers = append(n.Layers, Layer{forms, first, compressed(forms.W)})
	}
	return outcomes, nil
}

// addNeuron reports whether the neuron is defined and finite between its bounds.
func (n *Net) addNeuron(neuron *Neuron, bias, err float64) bool {
	lo, hi := neuron.valueRange()
	if !(max(-lo, hi) <= round.Huge) {
		return false
	}
	neuron.Lines = neuron.LinesAt(neuron.Lo/2 + neuron.Hi/2)
	if neuron.ID == 0 {
		neuron.ID = len(n.Neurons) + 1
	}
	n.Neurons, n.hasDifferences = append(n.Neurons, *neuron), n.hasDifferences || neuron.Twin != nil
	return n.addVariable(lo, hi, n.charged(neuron.Lines, bias, neuron.allowance(err)))
}

// allowance bounds the error of substituting the neuron's argument, per unit of its multiplier. It counts the argument's own
// error once, and the rounding twice: within its sum, and where that is added in.
func (neuron *Neuron) allowance(err float64) float64 { return 2*neuron.Slack - err*(1-8*round.Unit) }

// charged restates lines in a neuron's argument as lines in its form without the bias. It moves them apart by the rounding
// error that using them can cause.
func (n *Net) charged(l simd.Lines, bias, allowance float64) simd.Lines {
	low, high := l.LowSlope*bias+l.Low, l.HighSlope*bias+l.High
	l.Low = low - math.Abs(l.LowSlope)*allowance - n.gamma*math.Abs(l.Low)
	l.High = high + math.Abs(l.HighSlope)*allowance + n.gamma*math.Abs(l.High)
	return l
}
