package tworun

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/logic"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/solve"
	"github.com/uintlab/uintlab/internal/specialise"
)

// Finding is what became of a claim. Its witness is an input of the pair.
type Finding struct {
	solve.Answer
	// MostFall bounds from above how far the output can fall. It is +Inf if nothing is known.
	MostFall float64
}

// Margin brackets the tolerance less the greatest fall of an output. Two equal inputs do not fall at all.
func (m *Monotone) Margin(f Finding) (lower, upper float64) {
	lower, upper = explain.AddDown(m.Tolerance, -f.MostFall), m.Tolerance
	if f.Status == solve.Unsat {
		lower = max(lower, 0)
	} else if w := f.Witness; w != nil {
		upper = min(0, replay.Upper(m.Pair.Graph, w.X, query.Objective{m.slack()}))
	}
	return lower, upper
}

const (
	firstTurn  = 20 * time.Millisecond
	turns      = 3   // each eight times as long as the last, before the rest of the time is divided
	firstLines = 128 // that are climbed in the first turn
)

// Settle decides the claim, by the cheapest argument that works.
//
// Two equal inputs always tie, so a search of the pair refutes well, but mostly
// proves only claims with some tolerance. Slopes prove the others. It cannot be
// told beforehand which is faster, so they take turns.
func (m *Monotone) Settle(ctx context.Context, e solve.Engine) (Finding, error) {
	if len(m.hulls) == 0 || m.signsSuffice() {
		return Finding{Answer: solve.Answer{Status: solve.Unsat}}, nil
	}
	f := Finding{MostFall: math.Inf(1)}
	if l, whole := m.wholeLine(ctx); whole {
		if f.Witness, f.MostFall = l.refute(ctx), l.mostFall(); f.Witness != nil {
			f.Status = solve.Sat
			return f, nil
		} else if f.MostFall <= m.Tolerance {
			f.Status = solve.Unsat
			return f, nil
		}
	}
	var err error
	if f.Answer, err = m.takeTurns(ctx, e); f.Witness != nil {
		f.Witness = m.deepen(ctx, e, f.Witness)
	}
	return f, err
}

// wholeLine returns the region as a line, if it is one.
func (m *Monotone) wholeLine(ctx context.Context) (line, bool) {
	free := specialise.Free(m.hulls[0].Lo, m.hulls[0].Hi)
	at := slices.IndexFunc(m.Moves, func(move Move) bool { return slices.Equal(free, []int{move.Input}) })
	if len(m.hulls) > 1 || at < 0 {
		return line{}, false
	}
	return m.lineThrough(ctx, m.hulls[0].Lo, m.Moves[at]), true
}

func (m *Monotone) takeTurns(ctx context.Context, e solve.Engine) (solve.Answer, error) {
	slopes, climb := slopeSearch{Monotone: m, open: slices.Clone(m.Moves)}, newClimber(m)
	byPair := solve.Answer{Reason: solve.Stopped}
	for turn := 0; turn <= turns && ctx.Err() == nil; turn++ {
		slopeTime, pairTime := m.turnTimes(ctx, turn)
		if answer := slopes.search(ctx, e, slopeTime); answer.Status != solve.Unknown {
			return answer, nil
		}
		if w := climb.search(ctx, firstLines<<(2*turn), firstTurn<<(3*turn)/2); w != nil {
			return solve.Answer{Status: solve.Sat, Witness: w}, nil
		}
		if w := m.searchApart(ctx, e, turn); w != nil {
			return solve.Answer{Status: solve.Sat, Witness: w}, nil
		}
		if byPair.Reason != solve.Stopped || m.Tolerance == 0 && len(slopes.open) > 0 && turn < turns {
			continue // more time would not help it, or it is likely to tie
		}
		var err error
		if byPair, err = m.searchPair(ctx, e, m.Query, pairTime); err != nil || byPair.Status != solve.Unknown {
			return byPair, err
		}
	}
	if slopes.tied {
		byPair.Reason = solve.Tie
	} else if ctx.Err() != nil {
		byPair.Reason = solve.Stopped
	}
	return byPair, nil
}

func (m *Monotone) searchPair(ctx context.Context, e solve.Engine, q *query.Query, limit time.Duration) (solve.Answer, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	answer, err := e.Decide(ctx, m.Pair.Graph, q)
	if answer.Status == solve.Unknown && ctx.Err() != nil {
		answer.Reason = solve.Stopped // even a tie, whose judge was cut short
	}
	return answer, err
}

// searchApart looks for a counterexample among pairs that are well apart. A descent
// would otherwise end at two equal inputs, which take exact arithmetic to rule out.
func (m *Monotone) searchApart(ctx context.Context, e solve.Engine, turn int) *solve.Witness {
	limit := firstTurn << (2 * turn)
	for _, share := range []float64{1.0 / 4, 1.0 / 32} {
		gap, q := query.Atom{Linear: logic.Const(share)}, *m.Query
		for _, move := range m.Moves {
			if width := m.hulls[0].Hi[move.Input] - m.hulls[0].Lo[move.Input]; width > 1e-100 {
				gap.Linear = logic.Sum(gap.Linear, logic.Scale(difference(m.Pair.First[move.Input], m.Pair.Second[move.Input]), move.Direction/width))
			}
		}
		q.Regions = slices.Clone(q.Regions)
		for r, region := range q.Regions {
			q.Regions[r].Cases = nil
			for _, c := range region.Cases {
				q.Regions[r].Cases = append(q.Regions[r].Cases, append(slices.Clip(c), gap))
			}
		}
		if answer, _ := m.searchPair(ctx, e, &q, limit); answer.Witness != nil { // an error comes again with the whole query
			return answer.Witness
		}
	}
	return nil
}

// turnTimes says how long the slopes and the pair are searched in a turn.
func (m *Monotone) turnTimes(ctx context.Context, turn int) (slopes, pair time.Duration) {
	length := firstTurn << (3 * turn)
	deadline, limited := ctx.Deadline()
	switch {
	case turn < turns:
		return length, length
	case m.Tolerance == 0:
		return math.MaxInt64, math.MaxInt64
	case limited:
		return time.Until(deadline) / 3, math.MaxInt64
	}
	return length, math.MaxInt64
}

// deepen looks for a moment for a greater fall, which says more and is likelier to survive float32.
func (m *Monotone) deepen(ctx context.Context, e solve.Engine, w *solve.Witness) *solve.Witness {
	ctx, cancel := context.WithTimeout(ctx, 10*firstTurn)
	defer cancel()
	keepBetter := func(other *solve.Witness) {
		if other != nil && m.fall(other) >= m.fall(w) {
			w = other
		}
	}
	if !w.Float32 {
		keepBetter(m.searchApart(ctx, e, 1))
	}
	first, second := m.Pair.Split(w.X)
	if move, single := m.onlyMove(first, second); single {
		keepBetter(m.probe(ctx, first, move))
	}
	return w
}
