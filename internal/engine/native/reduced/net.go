// Package reduced holds a network that has been specialised to a box of inputs, called a net, and bounds it by CROWN.
//
// A net's variables are the free inputs, then one for each neuron that is unstable on the box. Each neuron applies a function
// to an affine form of earlier variables, and the outputs are such forms too. Everything that was constant or linear has been
// multiplied out, so a net shrinks as its box does.
//
// Multiplying out rounds. Each form therefore carries a bound on its distance from the real network's value. Every bound here
// allows for that error, and for its own rounding.
package reduced

import (
	"errors"
	"math"

	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/round"
)

var (
	// ErrEmpty proves that no input of the box meets the cuts that were made.
	ErrEmpty = errors.New("the region is empty")
	// ErrUndefined says that no finite bounds were found on the box.
	ErrUndefined = errors.New("the network may overflow or divide by zero in the region")
)

// Forms are affine functions of a net's first W.Rows variables, one to a column.
// The value that form j stands for is within Err[j] of Bias[j] + Σ W[i][j]*v[i].
type Forms struct {
	W         simd.Matrix
	Bias, Err []float64
}

// Len returns the number of forms.
func (f *Forms) Len() int { return len(f.Bias) }

// Layer holds the arguments of consecutive neurons that do not depend on each other.
type Layer struct {
	Forms
	First  int          // the variable of its first neuron
	Sparse *simd.Sparse // W again, if it is mostly zeros
}

// Net is a network on a box. Once Out is set it does not change.
type Net struct {
	Inputs  int
	Layers  []Layer
	Neurons []Neuron  // Neurons[k] computes variable Inputs+k
	Lo, Hi  []float64 // bounds on every variable
	Mag     []float64 // the greater magnitude of each Lo and Hi
	Out     Forms

	hasDifferences bool
	ball           *Ball // if set, bounds hold only inside it
	mid, radius    []float64
	// lines enclose each variable in terms of its form without the bias, rounding included.
	lines []simd.Lines
	// gamma bounds the relative error of any sum over the variables, while there are at most mostVars.
	gamma    float64
	mostVars int
}

// New starts a net on the box [lo, hi] that will have at most the given number of neurons.
func New(lo, hi []float64, neurons int) (*Net, error) {
	room := len(lo) + min(neurons, 256)
	vectors := make([]float64, 5*room)
	vector := func(i int) []float64 { return vectors[i*room : i*room : (i+1)*room] }
	n := &Net{
		Inputs: len(lo), Neurons: make([]Neuron, 0, room-len(lo)),
		Lo: vector(0), Hi: vector(1), Mag: vector(2), mid: vector(3), radius: vector(4),
		lines: make([]simd.Lines, 0, room), gamma: round.Gamma(len(lo) + neurons), mostVars: len(lo) + neurons,
	}
	for i := range lo {
		pad := n.gamma * max(-lo[i], hi[i])
		if !n.addVariable(lo[i], hi[i], simd.Lines{LowSlope: 1, Low: lo[i] - pad, HighSlope: 1, High: hi[i] + pad}) {
			return nil, ErrUndefined
		}
	}
	return n, nil
}

// Vars returns the number of variables.
func (n *Net) Vars() int { return len(n.Lo) }

// Bytes estimates the memory that the net holds.
func (n *Net) Bytes() int {
	floats := len(n.Out.W.Data) + 20*cap(n.Lo)
	for _, layer := range n.Layers {
		floats += len(layer.W.Data)
		if layer.Sparse != nil {
			floats += 2 * layer.Sparse.Len()
		}
	}
	return 8 * floats
}

// AddUnknowns adds variables that may be anywhere from -1 to 1, and returns the first.
// A net that has any can be bounded, but not restricted or evaluated.
func (n *Net) AddUnknowns(count int) (first int, ok bool) {
	first, ok = n.Vars(), true
	for range count {
		n.Neurons = append(n.Neurons, Neuron{})
		ok = n.addVariable(-1, 1, simd.Lines{Low: -1 - n.gamma, High: 1 + n.gamma}) && ok
	}
	n.Layers = append(n.Layers, Layer{Forms: NewForms(0, count), First: first})
	return first, ok
}

// addVariable reports whether the bounds were finite, and the net had room.
func (n *Net) addVariable(lo, hi float64, lines simd.Lines) bool {
	mid, mag := lo/2+hi/2, max(-lo, hi)
	n.Lo, n.Hi, n.Mag = append(n.Lo, lo), append(n.Hi, hi), append(n.Mag, mag)
	n.mid, n.radius = append(n.mid, mid), append(n.radius, max(hi-mid, mid-lo))
	n.lines = append(n.lines, lines)
	return n.Vars() <= n.mostVars && mag <= round.Huge && math.Abs(lines.Low)+math.Abs(lines.High) <= round.Huge
}
