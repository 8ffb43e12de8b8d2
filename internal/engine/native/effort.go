package native

import "github.com/uintlab/uintlab/internal/support/resource"

// The work of a step is reckoned from sizes alone, so that it is the same in every run.
// These rates were fitted to the times of nets from 5 to 300 neurons.
const (
	stepWork        = 15
	bytesPerWork    = 400  // of a net that is bounded once
	productsPerWork = 2000 // of a tableau
)

// pay spends the work of a step once it is over, so that a limit never wastes half of one.
func (w *worker) pay() {
	w.budget.Spend(resource.Work(stepWork + w.owed))
	w.owed = 0
}
