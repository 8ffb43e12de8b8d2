package uint

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan/entries"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Rate is how often a filter is wrong about a list of inputs.
type Rate struct {
	Share     Bracket     // from 0 to 1 if the list is empty
	Total     int         // the length of the list
	Wrong     []int       // the positions in it that are proved to get the wrong answer
	Inputs    [][]float64 // the inputs at those positions
	Undecided int
}

// RatesResult is the answer of [FilterRates].
type RatesResult struct {
	Run
	Statement      string // the condition for membership
	FalseNegatives Rate   // of the keys
	FalsePositives Rate   // of the non-keys
	Reason         Reason // why any input is undecided
}

// FilterRates finds the keys that a learned filter turns away, and the non-keys
// that it lets in. It accepts an input that meets the condition member;
// one that is within a runtime's rounding of the border is undecided. Either list may be empty.
func FilterRates(m *Model, member Condition, keys, nonKeys [][]float64, options ...Option) (*RatesResult, error) {
	return perform("FilterRates", m, options, nil, func(c *call) (*RatesResult, error) {
		if len(keys)+len(nonKeys) == 0 {
			return nil, errors.New("FilterRates was given no keys and no non-keys")
		}
		if err := c.checkInputs("key", keys); err != nil {
			return nil, err
		}
		if err := c.checkInputs("non-key", nonKeys); err != nil {
			return nil, err
		}
		f, err := member.formula(c)
		if err != nil {
			return nil, err
		}
		answers, err := entries.Meets(c.ctx, c.graph, f, slices.Concat(keys, nonKeys), c.engines)
		reason, err := c.cutShort(cmp.Or(err, c.ctx.Err()))
		if err != nil {
			return nil, err
		}
		r := &RatesResult{
			Statement:      member.String(),
			FalseNegatives: rateOf(keys, answers, engine.Unsat),
			FalsePositives: rateOf(nonKeys, answers[len(keys):], engine.Sat),
		}
		if at := slices.Index(answers, engine.Unknown); at >= 0 {
			if r.Reason = cmp.Or(reason, Rounding); slices.ContainsFunc(c.point(slices.Concat(keys, nonKeys)[at]).Output, notFinite) || !c.graph.Rounded() {
				r.Reason = cmp.Or(reason, Undefined)
			}
		}
		r.Run = c.run()
		return r, nil
	})
}

func rateOf(inputs [][]float64, answers []engine.Status, wrong engine.Status) Rate {
	r := Rate{Total: len(inputs), Undecided: slice.Count(answers[:len(inputs)], func(s engine.Status) bool { return s == engine.Unknown })}
	for i, x := range inputs {
		if answers[i] == wrong {
			r.Wrong, r.Inputs = append(r.Wrong, i), append(r.Inputs, slices.Clone(x))
		}
	}
	r.Share = shareOf(len(r.Wrong), len(r.Wrong)+r.Undecided, r.Total)
	return r
}

// shareOf encloses the shares of a total from least to most.
func shareOf(least, most, total int) Bracket {
	if total == 0 {
		return Bracket{Lower: 0, Upper: 1}
	}
	b := Bracket{Lower: float64(least) / float64(total), Upper: float64(most) / float64(total)}
	if math.FMA(b.Lower, float64(total), -float64(least)) > 0 {
		b.Lower = math.Nextafter(b.Lower, 0)
	}
	if math.FMA(b.Upper, float64(total), -float64(most)) < 0 {
		b.Upper = math.Nextafter(b.Upper, 1)
	}
	return b
}
