package replay

import (
	"context"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Replayer checks inputs. Exact arithmetic can take seconds on a large network, so
// the zero value gives it up after a fixed amount of work. What only that could
// settle is then in doubt.
type Replayer struct {
	done    <-chan struct{}
	patient bool
	hasty   bool
}

// Hasty returns a replayer that encloses a runtime's rounding by plain intervals only.
func (r Replayer) Hasty() Replayer {
	r.hasty = true
	return r
}

// Until returns a replayer that gives exact arithmetic up only when ctx ends.
func Until(ctx context.Context) Replayer { return Replayer{done: ctx.Done(), patient: true} }

// patience is the work, in about nanoseconds, after which the zero Replayer gives up.
// It is counted and not timed, so that every run has the same result.
const patience = 200_000_000

func (r Replayer) rationals() rationals {
	if r.patient {
		return rationals{done: r.done}
	}
	return rationals{left: new(patience)}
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
