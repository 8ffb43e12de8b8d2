package volume

import (
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/round"
)

// loosest returns the free input that is most to blame for what the view leaves open.
func (w *worker) loosest(v *view) int {
	scores := w.buffer
	clear(scores)
	if v.err == nil {
		scores = w.relaxer.Blame(&v.bounds, w.gaps(v), func(row int) bool { return v.truths[row/2] == varying })
	}
	best := 0
	for i, input := range w.Free {
		// Failing any other reason, the widest side is cut.
		scores[i] += round.Tiny * (v.Hi[i] - v.Lo[i]) / (w.Hi[input] - w.Lo[input])
		if w.lattice(i).discrete() && v.Hi[i]-v.Lo[i] == 1 {
			scores[i] = -1
		}
		if scores[i] > scores[best] {
			best = i
		}
	}
	return best
}

// threshold returns where the trees are best split along a free input, if they test it.
func (w *worker) threshold(v *view, input int) (at engine.Jump, ok bool) {
	if v.err != nil || v.bounds.Jumps == nil || !v.bounds.Jumps[input].Found() {
		return at, false
	}
	at = v.bounds.Jumps[input]
	if l := w.lattice(input); l.discrete() {
		between := l.above(at.Before)
		return engine.Jump{Before: between, After: between}, v.Lo[input] < between && between < v.Hi[input]
	}
	return at, true
}

// gaps returns how much of each free input's width the measuring itself loses, even where the planes are exact.
func (w *worker) gaps(v *view) []float64 {
	// One pair of planes is measured exactly, but where two pairs cross, the overlap of their parts is not known.
	share := 1e-3
	if first := slices.Index(v.truths, varying); slices.Contains(v.truths[first+1:], varying) {
		share = 0.1
	}
	for i, lo := range v.bounds.Box.Lo {
		width := v.bounds.Box.Hi[i] - lo
		w.buffer[i] = share * width
		if w.lattice(i).values != nil {
			w.buffer[i] = width
		} else if w.lattice(i).whole {
			w.buffer[i] += min(width, 1)
		}
	}
	return w.buffer
}
