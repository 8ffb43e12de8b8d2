package scheduler

import (
	"slices"

	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
)

// The functions here read one of the system's samples, which have a stage that
// waits for its parent, and runnable stages of several jobs.

// Picks asks for a state in which one of the given stages has the greatest score. The state
// equals x, except that those stages' work and tasks may grow by a factor of up to times.
func Picks(x []float64, stages []int, times float64) *query.Query {
	r := query.Region{Lo: x, Hi: slices.Clone(x)}
	for _, stage := range stages {
		r.Hi[stage*traits+workTrait] *= times
		r.Hi[stage*traits+tasksTrait] *= times
		r.Cases = append(r.Cases, logic.Leads(inputs, slots, stage))
	}
	return &query.Query{Inputs: inputs, Outputs: slots, Regions: []query.Region{r}}
}

// Blocked returns a stage of x that has an unfinished parent.
func Blocked(x []float64) int { return slices.Index(x[edgesAt:updatesAt], 1) % slots }

// Rival returns the stages of a job in x that could run, but does not hold the picked stage.
func Rival(x []float64, picked int) (stages []int) {
	jobOf := func(stage int) int { return slices.Index(x[ownersAt+stage*slots:][:slots], 1) }
	rival := 0
	for x[runnableAt+rival] == 0 || jobOf(rival) == jobOf(picked) {
		rival++
	}
	for stage := range slots {
		if jobOf(stage) == jobOf(rival) {
			stages = append(stages, stage)
		}
	}
	return stages
}
