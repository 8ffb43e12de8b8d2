// Package batch bounds many subproblems of one large net at once, as the columns of the same matrix products.
//
// A subproblem here has no net of its own. It is a list of ReLUs that are held to one side, and a point of the relaxation's dual,
// which gradient ascent improves (α,β-CROWN). The ascent only proposes: a bound counts once [Ascent.Certify] has made it.
package batch

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Root is the net that the subproblems share. It never changes.
//
// Its neurons may have been narrowed until they are linear, so it may be certified and restricted, and nothing else.
type Root struct {
	*reduced.Net
	transposed []*simd.Sparse // of each sparse layer
	envelopes  [][3]envelope  // by neuron and side
}

// NewRoot prepares a net.
func NewRoot(n *reduced.Net) *Root {
	transposed := make([]*simd.Sparse, len(n.Layers))
	for l, layer := range n.Layers {
		if layer.Sparse != nil {
			transposed[l] = layer.Sparse.T()
		}
	}
	return &Root{n, transposed, slice.Map(n.Neurons, sidesOf)}
}

// Asking returns the root with other outputs.
func (r *Root) Asking(out reduced.Forms) *Root {
	n := *r.Net
	n.Out = out
	return &Root{&n, r.transposed, r.envelopes}
}

// narrowed returns the root with other bounds on its neurons.
func (r *Root) narrowed(neurons []reduced.Neuron) *Root {
	n := *r.Net
	n.Neurons = neurons
	return &Root{&n, r.transposed, slice.Map(neurons, sidesOf)}
}

// before returns the root without its outputs, and without the layers from l on.
func (r *Root) before(l int) *Root {
	n, neurons := *r.Net, r.Layers[l].First-r.Inputs
	n.Layers, n.Neurons, n.Out = n.Layers[:l], n.Neurons[:neurons], reduced.NewForms(0, 0)
	return &Root{&n, r.transposed[:l], r.envelopes[:neurons]}
}

// Products estimates the multiplications of one step of one problem.
func (r *Root) Products() int {
	const perInput, perNeuron = 10, 100 // their loops are not vectorised
	weights := len(r.Out.W.Data)
	for _, layer := range r.Layers {
		if layer.Sparse != nil {
			weights += 2 * layer.Sparse.Len()
		} else {
			weights += len(layer.W.Data)
		}
	}
	return 2*weights + perInput*r.Inputs + perNeuron*len(r.Neurons)
}

// Excludes reports whether the neurons' bounds alone contradict one of the literals.
func (r *Root) Excludes(l *Literal) bool {
	for ; l != nil; l = l.Parent {
		if neuron := &r.Neurons[l.Neuron]; l.Above && neuron.Hi < 0 || !l.Above && neuron.Lo > 0 {
			return true
		}
	}
	return false
}

// A Literal holds a neuron to one side of zero, besides all that its parent holds.
type Literal struct {
	reduced.Cut
	Parent *Literal
}

// Cuts lists the literals from the first one on.
func (l *Literal) Cuts() (cuts []reduced.Cut) {
	for ; l != nil; l = l.Parent {
		cuts = append(cuts, l.Cut)
	}
	slices.Reverse(cuts)
	return cuts
}

// Problem is to bound a weighted sum of some forms from below, under some literals.
type Problem struct {
	Literals *Literal
	Depth    int       // how many literals there are
	Duals    []float64 // the weights of the forms
	// Estimate is the bound that the ascent has reached. It proves nothing.
	Estimate float64

	// own is the only form, if it is not nil. Otherwise the forms are the root's outputs.
	own *target
	// point is where the ascent starts. If it is nil, that is at CROWN's lines. Children share their parent's.
	point [][3]float32
	// The ascent ends after so many steps, or once it passes enough.
	steps  int
	enough float64
	// proved bounds its own form.
	proved float64
}

// The steps of an ascent from CROWN's lines, and from a parent's point.
const coldSteps, warmSteps = 20, 7

// Whole returns the problem without literals of showing that the root's outputs cannot all be at most zero.
func Whole(duals []float64) *Problem { return &Problem{Duals: duals, steps: 2 * coldSteps} }

// FellShort notes that a certificate was lower than the estimate, by the errors that it covers. The parts' ascents go on that much further.
func (p *Problem) FellShort(certified float64) {
	if by := p.Estimate - certified; by > 0 {
		p.enough = 1.1 * by
	}
}

// Split returns the parts of a problem below and above a neuron's kink.
func (p *Problem) Split(neuron int) (parts [2]*Problem) {
	for side := range parts {
		part := *p
		part.Literals, part.Depth, part.steps = &Literal{reduced.Cut{Neuron: neuron, Above: side == 1}, p.Literals}, p.Depth+1, warmSteps
		parts[side] = &part
	}
	return parts
}
