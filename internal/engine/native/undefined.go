package native

import "github.com/uintlab/uintlab/internal/engine"

// mostFailures limits how often a box and its parts are split because they have no finite bounds.
const mostFailures = 500

// splitUndefined halves a box on which the network could not be bounded. That helps where a divisor only seemed to reach zero,
// and elsewhere may turn up a counterexample.
//
// If both halves fail too, they share what is left of mostFailures. A count for the whole job would make the verdict depend on
// the order in which threads take the boxes.
func (w *worker) splitUndefined(n *node) {
	w.tryUnguided(n)
	n.uncut = nil
	n.failures++
	for turn := range n.lo {
		i := (n.depth + turn) % len(n.lo)
		below, above, ok := halves(n, i)
		if !ok || n.depth >= 12+8*len(n.lo) || n.failures >= mostFailures {
			continue
		}
		lower, upper := n.withInput(i, n.lo[i], below), n.withInput(i, above, n.hi[i])
		if lowerErr, upperErr := w.compile(lower), w.compile(upper); lowerErr != nil && upperErr != nil {
			lower.failures = (n.failures + mostFailures) / 2
			upper.failures = lower.failures
		}
		w.push(lower)
		w.push(upper)
		return
	}
	w.giveUp(n, engine.Undefined)
}
