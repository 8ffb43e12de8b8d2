package reduced

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/round"
)

// Two runs of a network on close inputs, or of two close networks, have twin neurons: y = f(z) and y' = f(z+Δ), with a small Δ.
// Each relaxed alone, they may be as far apart as their relaxations are wide. So the variable y' gives way to the
// difference y' - y, whose relaxation shrinks with Δ, and every form that read y' reads y and the difference.

// Paired returns the same function in terms of differences. For each neuron, twins has an earlier one with the
// same Fn and a cone, which has no twin itself, or else -1. The net must have no differences yet.
func (n *Net) Paired(s *Scratch, twins []int32) (*Net, error) {
	paired := *n
	paired.Neurons, paired.Layers, paired.hasDifferences = slices.Clone(n.Neurons), nil, true
	for _, layer := range n.Layers {
		first := layer.First - n.Inputs
		// A layer is cut wherever a neuron's twin would be in the same one.
		for from, to := 0, 0; from < layer.Len(); from = to {
			for to < layer.Len() && int(twins[first+to]) < first+from {
				to++
			}
			paired.Layers = append(paired.Layers, n.differences(s, &paired, layer, from, to, twins))
		}
	}
	for k, twin := range twins {
		if neuron := &paired.Neurons[k]; twin >= 0 {
			neuron.Twin = &Twin{Neuron: int(twin), Lo: neuron.Lo, Hi: neuron.Hi}
			neuron.Lo, neuron.Hi = math.Inf(-1), math.Inf(1)
		}
	}
	paired.Out = n.Out.Pick(Ascending(s.Indices.Blank(n.Out.Len())))
	n.readDifferences(paired.Out, twins)
	// So far only the forms are right. Restrict reads nothing else, and bounds each difference.
	return paired.Restrict(s, n.Lo[:n.Inputs], n.Hi[:n.Inputs], Ascending(s.Indices.Blank(n.Out.Len())))
}

// differences returns some neurons of a layer, each with its argument less that of its twin.
func (n *Net) differences(s *Scratch, paired *Net, layer Layer, from, to int, twins []int32) Layer {
	own, rows := twins[layer.First-n.Inputs:], layer.W.Rows
	for _, twin := range own[from:to] {
		if twin >= 0 {
			forms, _ := paired.Argument(int(twin)) // undoing the difference adds that form
			rows = max(rows, forms.W.Rows)
		}
	}
	z := s.Forms(rows, to-from)
	for j := from; j < to; j++ {
		z.Set(j-from, layer.Forms, j, 1)
		if own[j] >= 0 {
			forms, column := n.Argument(int(own[j]))
			n.add(z, j-from, forms, column, -1)
		}
	}
	n.readDifferences(z, twins)
	return Layer{Forms: z, First: layer.First + from}
}

// add adds a form of from, times a sign of 1 or -1, to form j of f.
func (n *Net) add(f Forms, j int, from Forms, column int, sign float64) {
	f.Bias[j] += sign * from.Bias[column]
	size := math.Abs(f.Bias[j])
	for i := range from.W.Rows {
		f.W.Row(i)[j] += sign * from.W.At(i, column)
		size += math.Abs(f.W.At(i, j)) * n.Mag[i]
	}
	f.Err[j] = (f.Err[j]+from.Err[column])*(1+4*round.Unit) + 2*round.Unit*size + round.Tiny
}

// readDifferences rewrites w*y + w'*y' as (w + w')*y + w'*(y' - y) in each form.
func (n *Net) readDifferences(f Forms, twins []int32) {
	for k, twin := range twins[:max(f.W.Rows-n.Inputs, 0)] {
		if twin < 0 {
			continue
		}
		to, mag := f.W.Row(n.Inputs+int(twin)), n.Mag[n.Inputs+int(twin)]
		for j, weight := range f.W.Row(n.Inputs + k) {
			to[j] += weight
			f.Err[j] = f.Err[j]*(1+2*round.Unit) + 2*round.Unit*math.Abs(to[j])*mag + round.Tiny
		}
	}
}

// A fate is what became of a parent's neuron in its child.
type fate struct {
	Outcome
	argument Forms // in the child's variables
	column   int
}

// followTwin carries a difference, with form j of z, over to the child. If its twin has turned stable, or it is
// better relaxed alone, it becomes the neuron Fn(z+Δ) again. The result reports that.
func (r *renaming) followTwin(neuron *Neuron, z Forms, j int) (undone bool) {
	twin := r.fates[neuron.Twin.Neuron]
	lo := max(neuron.Twin.Lo, round.AddDown(twin.Lo, neuron.Lo))
	hi := min(neuron.Twin.Hi, round.AddUp(twin.Hi, neuron.Hi))
	if _, _, _, linear := neuron.Fn.Linear(lo, hi, 0); twin.Var >= 0 && !linear && lo < hi {
		cone, alone := neuron.Fn.Cone(min(lo, twin.Lo), max(hi, twin.Hi)), neuron.Fn.Lines(lo, hi, lo/2+hi/2)
		if math.IsInf(neuron.Hi, 1) || cone.Gap(neuron.Lo, neuron.Hi) <= neuron.Fn.Gap(alone, lo, hi) {
			neuron.Twin = &Twin{Neuron: twin.Var - r.child.Inputs, Lo: lo, Hi: hi, Cone: cone}
			neuron.Lo, neuron.Hi = max(neuron.Lo, round.AddDown(lo, -twin.Hi)), min(neuron.Hi, round.AddUp(hi, -twin.Lo))
			return false
		}
	}
	r.child.add(z, j, twin.argument, twin.column, 1)
	neuron.Lo, neuron.Hi, neuron.Twin = lo, hi, nil
	return true
}

// HasDifferences reports whether any neuron is a difference.
func (n *Net) HasDifferences() bool { return n.hasDifferences }
