package batch

import (
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/graph"
)

// The sides that a neuron may be held to.
const (
	unsplit = iota
	below
	above
)

// A fan is the lines through the point (z, y) whose slopes run from least, at α = 0, to least + span, at α = 1.
type fan struct{ z, y, least, span float64 }

// An envelope has a fan of lines under a neuron, and one over it.
//
// Both include the level line at the neuron's bound, where they can. A bound that branching has proved is tighter than
// the earlier neurons' relaxations imply, and that line is how the later ones gain by it.
type envelope struct {
	fans  [2]fan
	crown float64 // the α of CROWN's line under it
	gap   float64 // the height between its tightest lines
}

// Splittable reports whether a neuron is a rising, convex kink.
func Splittable(neuron *reduced.Neuron) bool {
	return neuron.Fn.Kind == graph.Relu && neuron.Twin == nil && 0 <= neuron.Fn.Param && neuron.Fn.Param < 1
}

func sidesOf(neuron reduced.Neuron) [3]envelope {
	if lines := neuron.Lines; !Splittable(&neuron) {
		fans := [2]fan{{y: lines.Low, least: lines.LowSlope}, {y: lines.High, least: lines.HighSlope}}
		return [3]envelope{unsplit: {fans: fans, gap: neuron.Gap()}}
	}
	lo, hi, leak := neuron.Lo, neuron.Hi, neuron.Fn.Param
	return [3]envelope{unsplit: kink(lo, hi, leak), below: kink(lo, min(hi, 0), leak), above: kink(max(lo, 0), hi, leak)}
}

func kink(lo, hi, leak float64) envelope {
	switch {
	case hi <= 0:
		return straight(lo, hi, leak)
	case lo >= 0:
		return straight(lo, hi, 1)
	}
	chord := (hi - leak*lo) / (hi - lo)
	e := envelope{fans: [2]fan{{least: leak, span: 1 - leak}, {z: hi, y: hi, span: chord}}, gap: (1 - chord) * hi}
	if hi >= -lo {
		e.crown = 1
	}
	return e
}

func straight(lo, hi, slope float64) envelope {
	return envelope{fans: [2]fan{{z: lo, y: slope * lo, span: slope}, {z: hi, y: slope * hi, span: slope}}, crown: 1}
}
