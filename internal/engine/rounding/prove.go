package rounding

import (
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
)

// mostCuts limits how often one question's box is split by cutBySize.
const mostCuts = 64

// prove tries to prove a question that holds in real arithmetic, and that the bounds left open near an input.
func (a question) prove(near *engine.Witness, cuts *int) (engine.Answer, error) {
	input, at, ok := a.cutBySize(near)
	*cuts--
	if !ok || *cuts < 0 {
		return a.proveExplicitly()
	}
	for side := range 2 {
		region := a.query.Regions[0]
		region.Lo, region.Hi = slices.Clone(region.Lo), slices.Clone(region.Hi)
		[][]float64{region.Hi, region.Lo}[side][input] = at
		part, _ := a.about(region).withoutMisses()
		answer, err := a.Bounds.Decide(a.ctx, a.graph, part.query)
		if err == nil && tooClose(a.graph, answer.Reason) {
			answer, err = part.prove(answer.Near, cuts)
		}
		if err != nil || answer.Status != engine.Unsat {
			return answer, err
		}
	}
	return engine.Answer{Status: engine.Unsat}, nil
}

// cutBySize looks for an input at one end of whose range the rounding error is much greater than at near, if near itself is
// provably safe. A box is charged its greatest error everywhere, so splitting that end off helps.
func (a question) cutBySize(near *engine.Witness) (input int, at float64, ok bool) {
	const mostTried, greater = 256, 8
	replayer, region := replay.Until(a.ctx).IntervalsOnly(), a.query.Regions[0]
	if near == nil {
		return 0, 0, false
	}
	if status, _ := replayer.Decide(a.graph, a.query, 0, near.X); status != engine.Unsat {
		return 0, 0, false
	}
	rounding := func(x []float64) (sum float64) {
		lo, hi, _ := replayer.Enclose(a.graph, x)
		for j := range lo {
			sum += hi[j] - lo[j]
		}
		return sum
	}
	most, tried := greater*rounding(near.X), 0
	for i, v := range near.X {
		for _, end := range []float64{region.Lo[i], region.Hi[i]} {
			if math.Abs(end) <= greater*math.Abs(v) || tried >= mostTried {
				continue
			}
			far := slices.Clone(near.X)
			far[i], tried = end, tried+1
			if r := rounding(far); r > most {
				most, input, at, ok = r, i, v+(end-v)/64, true
			}
		}
	}
	return input, at, ok
}

// proveExplicitly decides the question with its rounding errors as inputs. An input that meets that
// is only a guide, since a runtime need not make those errors.
func (a question) proveExplicitly() (engine.Answer, error) {
	x, ok := a.explicit()
	if !ok {
		return engine.Answer{}, nil
	}
	answer, err := a.Real.Decide(a.ctx, x.graph, x.query)
	if err != nil || answer.Status == engine.Unsat {
		return answer, err
	}
	if answer.Witness != nil {
		if w := Hunt(a.ctx, a.graph, a.query, answer.Witness.X[:a.query.Inputs]); w != nil {
			return sat(w), nil
		}
	}
	return engine.Answer{}, nil
}
