package native

import "cmp"

// Bounding a net takes time cubic in its neurons, and halving every input about halves the unstable ReLUs. So with up to three
// inputs, a box with very many is halved before its net is finished.
const (
	fewestInputs = 3
	crowd        = 1024
)

// mostKinks returns the number of neurons at which n's box is halved unseen, or 0 for none. It grows with the depth, since
// many ReLUs may share one kink.
func (w *worker) mostKinks(n *node) int {
	inputs := len(n.lo)
	if inputs > fewestInputs || inputs == 0 || n.region.halved < inputs || n.region.legal != nil {
		return 0
	}
	if n.depth == 0 && len(w.query.Regions) > 1 && w.crowd == 0 {
		return 4 * crowd // such a query has been cut up already, and a region's first net mostly proves it
	}
	return cmp.Or(w.crowd, crowd) << min(n.depth/(2*inputs), 16)
}

// splitCrowded halves the inputs in turn.
func (w *worker) splitCrowded(n *node) {
	i := n.depth % len(n.lo)
	middle := n.lo[i]/2 + n.hi[i]/2
	w.push(n.withInput(i, middle, n.hi[i]))
	w.push(n.withInput(i, n.lo[i], middle))
}
