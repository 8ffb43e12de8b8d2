// Package forest is the engine for graphs that have decision trees: branch and bound over the cells that their thresholds make.
//
// A graph is seen as its trees, a front that computes their features, and a back that reads their values. Where each feature
// depends on one input, as behind a scaler or an encoder, the front only moves the thresholds. Planes under the back, which may
// hold sums, heads and whole networks, make each comparison a sum of trees, and package dual bounds those. A piece that its
// bounds leave open has constant trees, and goes to an inner engine. So do trees whose features mix the inputs.
package forest

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/engine/rounding"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Engine implements engine.Engine, for queries that have no Also. Each search has one thread.
type Engine struct {
	Inner   engine.Engine
	Bounder engine.Bounder
}

const (
	// firstBudget is the subproblems of a first look, which keeps a hard job from hiding an easy witness.
	firstBudget = 32
	endless     = math.MaxInt
	// mostDoubts is how many pieces of a job may hang on rounding, before only clear witnesses are looked for.
	mostDoubts = 16
)

// takes reports whether the query has trees to search, in finite boxes. The inner engine says what is wrong with any other.
func takes(g *graph.Graph, q *query.Query) bool {
	return g.HasForest() && q.Inputs == g.Inputs() && q.Outputs == g.Outputs() && !slices.ContainsFunc(q.Regions, func(r query.Region) bool {
		for i, lo := range r.Lo {
			if !(r.Hi[i]-lo < inf) && (q.Legal == nil || q.Legal[i] == nil) {
				return !r.Empty()
			}
		}
		return len(r.Lo) != q.Inputs
	})
}

// A decision is a job that is being decided.
type decision struct {
	*job
	witness *engine.Witness
	doubts  int
	reason  engine.Reason
	err     error
}

// Decide implements engine.Engine.
func (e Engine) Decide(ctx context.Context, g *graph.Graph, q *query.Query) (engine.Answer, error) {
	if !takes(g, q) {
		return e.Inner.Decide(ctx, g, q)
	}
	answer, err := e.decide(ctx, g, q)
	if err == nil && answer.Reason == engine.Rounding {
		limited, cancel := resource.LimitWork(ctx, resource.Second)
		defer cancel()
		exact, _ := e.decide(limited, g.Real(), rounding.Exactly(q)) // an error leaves it unknown
		answer.Real = exact.Status
	}
	return answer, err
}

func (e Engine) decide(ctx context.Context, g *graph.Graph, q *query.Query) (answer engine.Answer, _ error) {
	jobs := e.jobsOf(ctx, g, q, nil)
	for budget := firstBudget; len(jobs) > 0 && ctx.Err() == nil; budget *= 16 {
		if len(jobs) == 1 {
			budget = endless
		}
		open := jobs[:0]
		for _, j := range jobs {
			d := decision{job: j}
			end := d.decide(ctx, budget, &answer.Nodes)
			if d.err != nil {
				return engine.Answer{}, d.err
			} else if d.witness != nil {
				return engine.Answer{Status: engine.Sat, Witness: d.witness, Nodes: answer.Nodes}, nil
			} else if end == cutShort {
				open = append(open, j)
			} else {
				answer.Reason = cmp.Or(answer.Reason, d.reason)
			}
		}
		if jobs = open; budget == endless {
			break
		}
	}
	if ctx.Err() != nil {
		answer.Reason = engine.Stopped
	} else if answer.Reason == engine.Settled {
		answer.Status, answer.Proved = engine.Unsat, len(q.Regions)
	}
	return answer, nil
}

func (d *decision) decide(ctx context.Context, budget int, nodes *int) ending {
	// Intervals know that a sum of values that are not negative is not negative, however it rounds.
	if ctx.Err() != nil || replay.Over(d.part.Graph, d.region.Lo, d.region.Hi).Misses(d.atoms) {
		return exhausted
	}
	for p := (probe{level: inf, budget: budget, settle: d.settle}); ; p.surely = true {
		s, end := d.run(ctx, p)
		if *nodes += s.nodes; end != satisfied || d.witness != nil || d.err != nil || p.surely {
			return end
		}
	}
}

// settle decides the job on one piece.
func (d *decision) settle(s *search, p piece) (stop bool) {
	r, replayer := s.restOn(p), replay.Until(s.ctx)
	if r.constant == engine.Unsat {
		return false
	}
	x := make([]float64, s.Inputs())
	for i := range x {
		x[i] = s.axes[i].near(d.region.Lo[i]/2+d.region.Hi[i]/2, r.inner.Lo[i], r.inner.Hi[i])
	}
	if d.witness = d.named(replayer.Prefer32(d.graph, d.query, 0, 0, x)); d.witness != nil {
		return true
	}
	reason := engine.Tie
	if d.graph.Rounded() || r.constant == engine.Unknown {
		reason = engine.Rounding
	}
	// Only the outer box proves anything, but on its faces the trees may have other values.
	for k, box := range []query.Box{r.outer, r.inner} {
		var answer engine.Answer
		if answer, d.err = r.Decide(s.ctx, r.graph, within(d.query, box, r.atoms)); d.err != nil || k == 0 && answer.Status == engine.Unsat {
			return d.err != nil
		}
		if w := answer.Witness; w != nil && r.constant == engine.Sat {
			if d.witness = d.named(replayer.Prefer32(d.graph, d.query, 0, 0, w.X)); d.witness != nil {
				return true
			}
		} else if reason = cmp.Or(answer.Reason, reason); answer.Reason != engine.Rounding && answer.Reason != engine.Tie || r.constant != engine.Sat {
			break
		}
	}
	d.reason, d.doubts = cmp.Or(d.reason, reason), d.doubts+1
	return reason == engine.Undefined || d.doubts == mostDoubts
}
