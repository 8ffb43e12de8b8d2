// Package native is the native engine: branch and bound over reduced networks, with a gradient attack for counterexamples.
//
// Each subproblem is a smaller network than its parent, since the neurons that have become stable are multiplied out. It is
// bounded, attacked, and split at an input or a neuron, whichever is expected to gain more. To decide a query, the engine
// minimises its margin with the cutoff fixed at zero.
package native

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
)

// Engine implements engine.Engine. Its zero value uses every core and leaves ties unknown.
type Engine struct {
	Threads int
	// Judge is an exact engine for ties that floating point cannot settle.
	Judge engine.Engine

	// Only tests set these: without turns one pass off, effort limits Decide as Goal.Effort limits Minimize,
	// alwaysWarm keeps even a small tableau, alwaysBatched searches even a small net in batches, and crowd replaces that constant.
	without                   pass
	effort, crowd             int
	alwaysWarm, alwaysBatched bool
}

// A pass is a rewrite that saves work and must change no answer.
type pass uint8

const (
	dropSoftmax pass = iota + 1
	shareDivisors
	stripHeads
	sweepFamilies
	sweepLines
	pairTwins
	warmStarts
)

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	r, err := e.search(ctx, g, q, nil)
	if err != nil {
		return engine.Answer{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := engine.Answer{Witness: r.witness, Proved: int(r.proved.Load()), Nodes: int(r.nodes.Load())}
	switch reason := r.reason(); {
	case r.witness != nil:
		answer.Status = engine.Sat
	case r.near != nil:
		answer.Reason, answer.Near = engine.Rounding, r.near
	case reason == engine.Settled:
		answer.Status = engine.Unsat
	case reason == engine.Tie && e.Judge != nil:
		answer = r.judged(answer)
	default:
		answer.Reason = reason
	}
	return answer, nil
}

// Minimize implements engine.Engine.
func (e Engine) Minimize(ctx context.Context, g *graph.Graph, q *query.Query, goal engine.Goal) (engine.Optimum, error) {
	if goal.Gap <= 0 {
		goal.Gap = 1e-7
	}
	e.effort = goal.Effort
	r, err := e.search(ctx, g, q, &goal)
	if err != nil {
		return engine.Optimum{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	optimum := engine.Optimum{Bracket: engine.Bracket{Lower: r.lower(), Upper: r.upper}, Witness: r.witness, Near: r.near, Nodes: int(r.nodes.Load())}
	if optimum.Lower < r.cutoff() {
		optimum.Reason = r.reason()
	}
	return optimum, nil
}

func (e Engine) search(ctx context.Context, g *graph.Graph, q *query.Query, goal *engine.Goal) (*run, error) {
	if err := check(g, q); err != nil {
		return nil, err
	}
	threads := runtime.GOMAXPROCS(0)
	if e.Threads > 0 {
		threads = min(e.Threads, 4*threads)
	}
	r := e.newRun(ctx, g, q, goal)
	r.work(threads)
	r.mu.Lock()
	defer r.mu.Unlock()
	return r, r.err
}

// check refuses a query that does not fit the graph, or has no finite box.
func check(g *graph.Graph, q *query.Query) error {
	if q.Inputs != g.Inputs() || q.Outputs != g.Outputs() || q.Legal != nil && len(q.Legal) != q.Inputs {
		return fmt.Errorf("the query has %d inputs and %d outputs, but the network has %d and %d",
			q.Inputs, q.Outputs, g.Inputs(), g.Outputs())
	}
	for _, region := range q.Regions {
		if len(region.Lo) != q.Inputs || len(region.Hi) != q.Inputs {
			return errors.New("a region of the query has the wrong number of inputs")
		}
		for i, lo := range region.Lo {
			if width := region.Hi[i] - lo; !(width < math.Inf(1)) && (q.Legal == nil || q.Legal[i] == nil) && !region.Empty() {
				return fmt.Errorf("input %d ranges over [%v, %v]; the native engine needs finite bounds on every input", i, lo, region.Hi[i])
			}
		}
	}
	return nil
}
