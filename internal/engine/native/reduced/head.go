package reduced

import (
	"math"

	"github.com/uintlab/uintlab/internal/support/round"
)

// StripHeads rewrites outputs that are only compared with zero. Where one is a
// rising function of one form, such as a final sigmoid, it becomes that form
// against a threshold, which needs no relaxation. The new output is at most
// zero wherever the old one was. Out must not be shared yet.
func (n *Net) StripHeads() {
	for j := range n.Out.Len() {
		for n.stripHead(j) {
			continue
		}
	}
}

func (n *Net) stripHead(j int) bool {
	head := -1
	for i := range n.Out.W.Rows {
		if n.Out.W.At(i, j) != 0 {
			if head >= 0 || i < n.Inputs {
				return false
			}
			head = i
		}
	}
	if head < 0 || !n.Neurons[head-n.Inputs].Fn.Kind.Traits().Increasing() {
		return false
	}
	neuron, weight := n.Neurons[head-n.Inputs], n.Out.W.At(head, j)
	sign := math.Copysign(1, weight)
	// The output can be at most zero only where sign*f(z) <= limit.
	limit := (n.Out.Err[j] - n.Out.Bias[j]) / math.Abs(weight)
	limit += 4*round.Unit*(n.Out.Err[j]+math.Abs(n.Out.Bias[j]))/math.Abs(weight) + round.Tiny
	beyond := func(z float64) bool {
		lo, hi := neuron.Fn.Range(z, z)
		return min(sign*lo, sign*hi) > limit
	}
	near, far := neuron.Lo, neuron.Hi
	if sign < 0 {
		near, far = far, near
	}
	if beyond(near) || !beyond(far) {
		return false // the neuron's bounds already say all there is
	}
	// The inverse is rough, and beyond allows for the function's error, so the threshold lies a little past it.
	root := neuron.Fn.Kind.Traits().Inverse(sign * limit)
	if !(sign*root >= sign*near) {
		root = near
	}
	for step := 0x1p-46*math.Abs(root) + 0x1p-60*math.Abs(far-near) + round.Tiny; sign*(root+sign*step) < sign*far; step *= 2 {
		if beyond(root + sign*step) {
			far = root + sign*step
		}
	}
	n.Out.W.Row(head)[j] = 0
	forms, column := n.Argument(head - n.Inputs)
	n.Out.Set(j, forms, column, sign)
	n.Out.Shift(j, -sign*far)
	return true
}
