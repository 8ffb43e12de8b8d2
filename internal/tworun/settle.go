package tworun

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/uintlab/uintlab/internal/explain"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/replay"
	"github.com/uintlab/uintlab/internal/restate"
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
	firstTurn   = 20 * time.Millisecond
	turns       = 3  // each eight times as long as the last, before the rest of the time is divided
	probes      = 16 // random lines in the first turn
	deepenNodes = 8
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
	slopes, rng := slopeSearch{Monotone: m, open: slices.Clone(m.Moves)}, rand.New(rand.NewPCG(1, 2))
	byPair, plainOpen := solve.Answer{Reason: solve.Stopped}, m.Tolerance == 0
	for turn := 0; turn <= turns && ctx.Err() == nil; turn++ {
		slopeTime, pairTime := m.turnTimes(ctx, turn)
		if answer := slopes.search(ctx, e, slopeTime); answer.Status != solve.Unknown {
			return answer, nil
		}
		if w := m.probeAtRandom(ctx, rng, probes<<turn); w != nil {
			return solve.Answer{Status: solve.Sat, Witness: w}, nil
		}
		if plainOpen {
			answer, _ := m.searchPair(ctx, e, m.plainly(), pairTime) // an error comes again below
			if answer.Witness != nil {
				if w := m.check(m.Pair.Split(answer.Witness.X)); w != nil {
					return solve.Answer{Status: solve.Sat, Witness: w}, nil
				}
			}
			plainOpen = answer.Status == solve.Unknown && answer.Reason == solve.Stopped
		}
		if plainOpen || byPair.Reason != solve.Stopped || m.Tolerance == 0 && len(slopes.open) > 0 && turn < turns {
			continue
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

// plainly asks for a counterexample with room to spare. Equal inputs are no
// candidates for it, and each of those takes exact arithmetic to rule out.
func (m *Monotone) plainly() *query.Query {
	const room = 1e-6
	return restate.Edit(m.Query, func(a *query.Atom) {
		if slices.ContainsFunc(a.Terms, func(t query.Term) bool { return t.Var >= m.Query.Inputs }) {
			a.Const += room
		}
	})
}

// turnTimes says how long the slopes and the pair are searched in a turn.
func (m *Monotone) turnTimes(ctx context.Context, turn int) (slopes, pair time.Duration) {
	length := firstTurn << (3 * turn)
	deadline, limited := ctx.Deadline()
	switch {
	case turn < turns && m.Tolerance == 0:
		return length, max(length/8, firstTurn)
	case turn < turns:
		return length, length
	case m.Tolerance == 0:
		return math.MaxInt64, math.MaxInt64
	case limited:
		return time.Until(deadline) / 3, math.MaxInt64
	}
	return length, math.MaxInt64
}

// probeAtRandom looks along the moves, through inputs all over the region.
func (m *Monotone) probeAtRandom(ctx context.Context, rng *rand.Rand, lines int) *solve.Witness {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(lines)*firstTurn/probes)
	defer cancel()
	for n := 0; n < lines && ctx.Err() == nil; n++ {
		hull := m.hulls[rng.IntN(len(m.hulls))]
		x := slices.Clone(hull.Lo)
		for i := range x {
			x[i] = min(x[i]+rng.Float64()*(hull.Hi[i]-x[i]), hull.Hi[i])
			if m.Within.Legal != nil && m.Within.Legal[i] != nil {
				at, _ := slices.BinarySearch(m.Within.Legal[i], x[i])
				x[i] = m.Within.Legal[i][min(at, len(m.Within.Legal[i])-1)]
			}
		}
		if w := m.probe(ctx, x, m.Moves[rng.IntN(len(m.Moves))]); w != nil {
			return w
		}
	}
	return nil
}

// deepen looks for a moment for a greater fall, which says more and is likelier to survive float32.
func (m *Monotone) deepen(ctx context.Context, e solve.Engine, w *solve.Witness) *solve.Witness {
	ctx, cancel := context.WithTimeout(ctx, 5*firstTurn)
	defer cancel()
	keepBetter := func(other *solve.Witness) {
		if other != nil && m.fall(other) >= m.fall(w) {
			w = other
		}
	}
	if !w.Float32 && m.Output != Class {
		if found, err := e.Minimize(ctx, m.Pair.Graph, m.Query, solve.Goal{Effort: deepenNodes}); err == nil && found.Witness != nil {
			keepBetter(m.check(m.Pair.Split(found.Witness.X)))
		}
	}
	first, second := m.Pair.Split(w.X)
	if move, single := m.onlyMove(first, second); single {
		keepBetter(m.probe(ctx, first, move))
	}
	return w
}
