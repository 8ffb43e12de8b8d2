package replay

import (
	"context"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Replayer checks inputs. Exact arithmetic can take seconds on a large network, so the zero value gives it up after a fixed
// work budget. Whatever needed it then stays undecided.
type Replayer struct {
	done          <-chan struct{}
	unlimited     bool
	intervalsOnly bool
}

// IntervalsOnly returns a replayer that encloses a runtime's rounding by intervals, and never by the slower affine values.
func (r Replayer) IntervalsOnly() Replayer {
	r.intervalsOnly = true
	return r
}

// Until returns a replayer that gives exact arithmetic up only when ctx ends.
func Until(ctx context.Context) Replayer { return Replayer{done: ctx.Done(), unlimited: true} }

// workBudget is the work, roughly in nanoseconds, after which the zero Replayer gives up. It is counted and not timed, so that
// every run has the same result.
const workBudget = 200_000_000

func (r Replayer) rationals() rationals {
	if r.unlimited {
		return rationals{done: r.done}
	}
	return rationals{left: new(workBudget)}
}

// Check is [Replayer.Check] for a caller that has no context.
func Check(g *graph.Graph, q *query.Query, region, c int, x []float64) *engine.Witness {
	return Replayer{}.Check(g, q, region, c, x)
}

// Upper is [Replayer.Upper] for a caller that has no context.
func Upper(g *graph.Graph, x []float64, objective query.Objective) float64 {
	return Replayer{}.Upper(g, x, objective)
}

// Enclose is [Replayer.Enclose] for a caller that has no context.
func Enclose(g *graph.Graph, x []float64) (lo, hi []float64, ok bool) {
	return Replayer{}.Enclose(g, x)
}

// Any returns the witness of the first case of q that x meets, or nil.
func (r Replayer) Any(g *graph.Graph, q *query.Query, x []float64) *engine.Witness {
	for k, region := range q.Regions {
		for c := range region.Cases {
			if w := r.Check(g, q, k, c, x); w != nil {
				return w
			}
		}
	}
	return nil
}
