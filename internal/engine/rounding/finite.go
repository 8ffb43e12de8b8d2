package rounding

import (
	"iter"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/support/resource"
)

const (
	// fewInputs is how many are replayed before anything else is tried.
	fewInputs = 64
	// mostReplayed limits the work of replaying every input as a last resort.
	mostReplayed = 2 * resource.Second
)

// listed yields every input of the region, if there are at most so many. It reuses one slice.
func (a question) listed(most resource.Work) (iter.Seq[[]float64], bool) {
	region, count := a.query.Regions[0], 1.0
	choices := make([][]float64, a.query.Inputs)
	for i, lo := range region.Lo {
		hi := region.Hi[i]
		switch _, whole := slices.BinarySearch(a.graph.Integers(), int32(i)); {
		case a.query.Legal != nil && a.query.Legal[i] != nil:
			choices[i] = slices.DeleteFunc(slices.Clone(a.query.Legal[i]), func(v float64) bool { return v < lo || v > hi })
		case lo == hi:
			choices[i] = region.Lo[i : i+1]
		case !whole || hi-lo > float64(most) || max(-lo, hi) >= 1<<53:
			return nil, false
		default:
			for v := math.Ceil(lo); v <= hi; v++ {
				choices[i] = append(choices[i], v)
			}
		}
		count *= float64(len(choices[i]))
		if count > float64(most) {
			return nil, false
		}
	}
	return func(yield func([]float64) bool) {
		x := make([]float64, len(choices))
		for k := range int(count) {
			for i, values := range choices {
				x[i], k = values[k%len(values)], k/len(values)
			}
			if !yield(x) {
				return
			}
		}
	}, true
}

// replayAll decides the question input by input.
func (a question) replayAll(inputs iter.Seq[[]float64]) (engine.Answer, error) {
	answer, replayer, work := engine.Answer{Status: engine.Unsat, Real: engine.Unsat}, replay.Until(a.ctx), 4*replay.EvalWork(a.graph)
	for x := range inputs {
		resource.BudgetOf(a.ctx).Spend(work)
		if a.ctx.Err() != nil {
			return engine.Answer{Reason: engine.Stopped}, nil
		}
		switch status, w := replayer.Decide(a.graph, a.query, 0, x); status {
		case engine.Unsat:
		case engine.Sat:
			return sat(w), nil
		case engine.Unknown:
			answer.Status, answer.Reason = engine.Unknown, max(answer.Reason, engine.Rounding)
			if _, _, defined := replayer.Enclose(a.graph, x); !defined {
				return engine.Answer{Reason: engine.Undefined}, nil
			}
			if answer.Real == engine.Unsat {
				answer.Real, _ = replayer.Decide(a.real, Exactly(a.query), 0, x)
			}
		}
	}
	return answer, nil
}
