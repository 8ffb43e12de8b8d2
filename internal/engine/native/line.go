package native

import "github.com/uintlab/uintlab/internal/engine"

const (
	// mostSweptNeurons keeps a sweep's table within the cache. A larger net is split first.
	mostSweptNeurons = 256
	// knotsPerNeuron ends a sweep of a net that folds the line again and again. Most have fewer knots than neurons.
	knotsPerNeuron = 2
)

// closedBySweep follows a net of one input through its linear pieces. That relaxes nothing, and costs less than one
// split. What it leaves open has a counterexample or a near tie, so the subproblem's parts are not swept again.
func (w *worker) closedBySweep(v *view) bool {
	neurons := len(v.net.Neurons)
	if v.net.Inputs != 1 || neurons == 0 || neurons > mostSweptNeurons || v.swept || v.uncut != nil || w.goal != nil || w.without == sweepLines {
		return false
	}
	line, err := w.table.Trace(&w.scratch, v.net, v.lo[0], v.hi[0], 16+knotsPerNeuron*neurons)
	v.swept = err == nil
	return v.swept && aboveZero(line)
}

// aboveZero reports whether each piece has an output that is positive all along it.
func aboveZero(line engine.Polyline) bool {
	for k := 1; k < len(line.Knots); k++ {
		left, right, positive := line.Outputs.Row(k-1), line.Outputs.Row(k), false
		for j, err := range line.Err {
			positive = positive || left[j] > err && right[j] > err
		}
		if !positive {
			return false
		}
	}
	return true
}
