package native

import "github.com/uintlab/uintlab/internal/engine"

// mostFailures limits the boxes within one that are split for want of finite bounds.
const mostFailures = 500

// splitUndefined halves a box on which the network could not be bounded. That
// helps where a divisor only seemed to reach zero, and elsewhere may turn up a counterexample.
//
// Halves that both fail share what is left of the limit. Were it counted for the
// whole job, the verdict would hang on the order in which threads take the boxes.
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
