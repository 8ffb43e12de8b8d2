package rounding

import (
	"iter"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/effort"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
)

const (
	// fewInputs is how many are replayed before anything else is tried.
	fewInputs = 64
	// mostReplayed is the work of evaluating the most inputs that are replayed as a last resort.
	mostReplayed = 2 * effort.Second
)

// listed yields every input of the region, if there are at most so many. It reuses one slice.
func (a question) listed(most effort.Work) (iter.Seq[[]float64], bool) {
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
		if count *= float64(len(choices[i])); count > float64(most) {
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
func (a question) replayAll(inputs iter.Seq[[]float64]) (solve.Answer, error) {
	answer, replayer, work := solve.Answer{Status: solve.Unsat, Real: solve.Unsat}, replay.Until(a.ctx), 4*replay.EvalWork(a.graph)
	for x := range inputs {
		if effort.Of(a.ctx).Spend(work); a.ctx.Err() != nil {
			return solve.Answer{Reason: solve.Stopped}, nil
		}
		switch status, w := replayer.Decide(a.graph, a.query, 0, x); status {
		case solve.Sat:
			return sat(w), nil
		case solve.Unknown:
			answer.Status, answer.Reason = solve.Unknown, max(answer.Reason, solve.Rounding)
			if _, _, defined := replayer.Enclose(a.graph, x); !defined {
				return solve.Answer{Reason: solve.Undefined}, nil
			}
			if answer.Real == solve.Unsat {
				answer.Real, _ = replayer.Decide(a.real, exactly(a.query), 0, x)
			}
		}
	}
	return answer, nil
}
