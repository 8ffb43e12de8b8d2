package replay

import (
	"context"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/solve"
)

// Replayer checks inputs. Its zero value takes as long as exact arithmetic needs,
// which on a large network is seconds.
type Replayer struct{ done <-chan struct{} }

// Until returns a replayer that gives exact arithmetic up when ctx ends.
// What only that could settle is then in doubt.
func Until(ctx context.Context) Replayer { return Replayer{ctx.Done()} }

// Check is [Replayer.Check] with no time limit.
func Check(g *graph.Graph, q *query.Query, region, c int, x []float64) *solve.Witness {
	return Replayer{}.Check(g, q, region, c, x)
}

// Prefer32 is [Replayer.Prefer32] with no time limit.
func Prefer32(g *graph.Graph, q *query.Query, region, c int, x []float64) *solve.Witness {
	return Replayer{}.Prefer32(g, q, region, c, x)
}

// Upper is [Replayer.Upper] with no time limit.
func Upper(g *graph.Graph, x []float64, objective query.Objective) float64 {
	return Replayer{}.Upper(g, x, objective)
}
