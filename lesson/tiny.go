// Package lesson has what the notebooks teach with: a network small enough to
// bound by hand, pictures of its bounds, a picture of a scheduler's jobs, and the
// checks of the workshop's exercises.
//
// Its bounds are for drawing, and ignore rounding. Proofs come from package uint.
package lesson

import (
	"crypto/sha256"
	"fmt"
	"math"

	"github.com/uintlab/uintlab/internal/formats/onnx"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/uint"
)

const (
	first, last = 0.0, 4.0 // the range of x
	limit       = 2.5      // the workshop sets out to prove y ≤ limit
)

// A neuron adds weight·relu(x − bend) to the output.
type neuron struct {
	name         string
	bend, weight float64
}

var neurons = [...]neuron{{"a", 0, 2}, {"b", 1, -3}, {"c", 3, 2}}

// Tiny returns the network y = 2·relu(x) − 3·relu(x − 1) + 2·relu(x − 3), for x from 0 to 4.
func Tiny() (*uint.Model, error) {
	var ones, biases, weights []float64
	for _, n := range neurons {
		ones, biases, weights = append(ones, 1), append(biases, -n.bend), append(weights, n.weight)
	}
	b := graph.NewBuilder(1)
	g, err := b.Finish(b.Dense(b.Apply(graph.Func{Kind: graph.Relu}, b.Dense(b.Input(), ones, biases)), weights, []float64{0}))
	if err != nil {
		return nil, err
	}
	file, err := onnx.Encode(g, onnx.Meta{Producer: "UINT Lab"})
	if err != nil {
		return nil, err
	}
	d := uint.Description{Name: "tiny", Features: []uint.Feature{{Name: "x", Min: first, Max: last}}, Outputs: []uint.Output{{Name: "y"}}}
	return uint.ModelOfGraph(g, d, uint.Built, fmt.Sprintf("%x", sha256.Sum256(file)))
}

func output(x float64) (y float64) {
	for _, n := range neurons {
		y += n.weight * max(0, x-n.bend)
	}
	return y
}

type line struct{ slope, offset float64 }

func (l line) at(x float64) float64 { return l.slope*x + l.offset }

// plus returns l(x) + weight·m(x − shift).
func (l line) plus(weight float64, m line, shift float64) line {
	return line{l.slope + weight*m.slope, l.offset + weight*m.at(-shift)}
}

// A relaxation gives a line below and a line above relu(z), for z from lo to hi.
type relaxation func(lo, hi float64) (below, above line)

func flat(lo, hi float64) (below, above line) { return line{0, max(0, lo)}, line{0, max(0, hi)} }

// sloped puts the chord above, and below it whichever arm of the ReLU is longer.
func sloped(lo, hi float64) (below, above line) {
	if hi >= -lo {
		below.slope = 1
	}
	if lo >= 0 || hi <= 0 {
		return below, below
	}
	slope := hi / (hi - lo)
	return below, line{slope, -slope * lo}
}

// A piece is a part of x's range, with lines that enclose the output on it.
type piece struct {
	lo, hi       float64
	below, above line
}

func (r relaxation) enclose(lo, hi float64) piece {
	p := piece{lo: lo, hi: hi}
	for _, n := range neurons {
		below, above := r(lo-n.bend, hi-n.bend)
		if n.weight < 0 {
			below, above = above, below
		}
		p.below, p.above = p.below.plus(n.weight, below, n.bend), p.above.plus(n.weight, above, n.bend)
	}
	return p
}

func (r relaxation) split(cuts []float64) (pieces []piece, err error) {
	lo := first
	for _, cut := range cuts {
		if !(lo < cut && cut < last) {
			return nil, fmt.Errorf("cuts must rise, and lie between %v and %v: %v does not", first, last, cut)
		}
		pieces, lo = append(pieces, r.enclose(lo, cut)), cut
	}
	return append(pieces, r.enclose(lo, last)), nil
}

// span returns what the pieces' lines say of the output, without the last bits of rounding.
func span(pieces ...piece) uint.Interval {
	s := uint.Interval{Min: pieces[0].below.at(pieces[0].lo), Max: pieces[0].above.at(pieces[0].lo)}
	for _, p := range pieces {
		s.Min = min(s.Min, p.below.at(p.lo), p.below.at(p.hi))
		s.Max = max(s.Max, p.above.at(p.lo), p.above.at(p.hi))
	}
	const grid = 1e12
	return uint.Interval{Min: math.Round(s.Min*grid) / grid, Max: math.Round(s.Max*grid) / grid}
}
