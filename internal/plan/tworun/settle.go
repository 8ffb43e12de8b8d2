package tworun

import (
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// Finding is what became of a claim. Its witness is an input of the pair.
type Finding struct {
	engine.Answer
	// MostFall bounds from above how far the output can fall. It is +Inf if nothing is known.
	MostFall float64
}

const (
	firstTurn  = 20 * resource.Moment // each turn allows eight times as much as the last
	shortTurns = 3                    // in which every method gets about the same
	firstLines = 128                  // that are climbed in the first turn
)

// Settle decides the claim, by the cheapest argument that works.
//
// Two equal inputs always tie, so a search of the pair refutes well, but mostly
// proves only claims with some tolerance. Slopes prove the others. It cannot be
// told beforehand which is faster, so they take turns.
func (m *Monotone) Settle(ctx context.Context, e engine.Engine) (Finding, error) {
	if len(m.hulls) == 0 || m.signsSuffice(ctx) {
		return Finding{Answer: engine.Answer{Status: engine.Unsat}}, nil
	}
	if m.Graph.HasForest() {
		return m.settleTrees(ctx, e)
	}
	f := Finding{MostFall: math.Inf(1)}
	if l, whole := m.wholeLine(ctx); whole {
		f.Witness, f.MostFall = l.refute(ctx), l.mostFall()
		if f.Witness != nil {
			f.Status = engine.Sat
			return f, nil
		} else if f.MostFall <= m.Tolerance {
			f.Status = engine.Unsat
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
	free := m.hulls[0].Free()
	at := slices.IndexFunc(m.Moves, func(move Move) bool { return slices.Equal(free, []int{move.Input}) })
	if len(m.hulls) > 1 || at < 0 {
		return line{}, false
	}
	return m.lineThrough(ctx, m.hulls[0].Lo, m.Moves[at]), true
}

func (m *Monotone) takeTurns(ctx context.Context, e engine.Engine) (engine.Answer, error) {
	slopes, climb := slopeSearch{Monotone: m, open: slices.Clone(m.Moves)}, newClimber(m)
	byPair := engine.Answer{Reason: engine.Stopped}
	for turn := 0; ctx.Err() == nil; turn++ {
		if answer := slopes.search(ctx, e, m.slopeWork(turn, byPair.Reason)); answer.Status != engine.Unknown {
			return answer, nil
		}
		if w := m.falsify(ctx, e, climb, turn); w != nil {
			return engine.Answer{Status: engine.Sat, Witness: w}, nil
		}
		// With no tolerance the pair is likely to tie, so it waits for the slopes.
		if byPair.Reason == engine.Stopped && (m.hasRoom() || len(slopes.open) == 0) {
			var err error
			byPair, err = engine.Attempt(ctx, e, m.Pair.Graph, m.Query, pairWork(turn, len(slopes.open)))
			if err != nil || byPair.Status != engine.Unknown {
				return byPair, err
			}
		}
		if turn >= shortTurns && len(slopes.open) == 0 {
			break // every method has had all that it can use
		}
	}
	if ctx.Err() != nil {
		byPair.Reason = engine.Stopped
	} else if slopes.tied {
		byPair.Reason = engine.Tie
	}
	return byPair, nil
}

// slopeWork is what the slopes get in a turn, given why the pair is still open.
func (m *Monotone) slopeWork(turn int, byPair engine.Reason) resource.Work {
	if turn >= shortTurns && (!m.hasRoom() || byPair != engine.Stopped) {
		return resource.Endless
	}
	return firstTurn << (3 * turn)
}

// pairWork is what the pair gets in a turn, while so many slopes are open.
func pairWork(turn, slopes int) resource.Work {
	switch {
	case turn < shortTurns:
		return firstTurn << (3 * turn)
	case slopes == 0:
		return resource.Endless
	}
	return 4 * firstTurn << (3 * turn)
}

// falsify looks for a counterexample by heuristics. They get only the first turns, since they succeed early or not at all.
func (m *Monotone) falsify(ctx context.Context, e engine.Engine, climb *climber, turn int) *engine.Witness {
	if turn > shortTurns {
		return nil
	}
	if w := climb.search(ctx, firstLines<<(2*turn), firstTurn<<(3*turn)/2); w != nil {
		return w
	}
	return m.searchApart(ctx, e, turn)
}

// searchApart looks for a counterexample among pairs that are well apart. A descent
// would otherwise end at two equal inputs, which take exact arithmetic to rule out.
func (m *Monotone) searchApart(ctx context.Context, e engine.Engine, turn int) *engine.Witness {
	limit := firstTurn << (2 * turn)
	for _, share := range []float64{1.0 / 4, 1.0 / 32} {
		gap, q := m.apartBy(share), *m.Query
		q.Regions = slices.Clone(q.Regions)
		for r, region := range q.Regions {
			q.Regions[r].Cases = nil
			for _, c := range region.Cases {
				q.Regions[r].Cases = append(q.Regions[r].Cases, append(slices.Clip(c), gap))
			}
		}
		if answer, _ := engine.Attempt(ctx, e, m.Pair.Graph, &q, limit); answer.Witness != nil { // an error comes again with the whole query
			return answer.Witness
		}
	}
	return nil
}

// apartBy is met by the pairs whose moves add up to a share of their ranges.
func (m *Monotone) apartBy(share float64) query.Atom {
	terms := []query.Linear{logic.Const(share)}
	for _, move := range m.Moves {
		if width := m.hulls[0].Hi[move.Input] - m.hulls[0].Lo[move.Input]; width > 1e-100 {
			terms = append(terms, logic.Scale(difference(m.Pair.First[move.Input], m.Pair.Second[move.Input]), move.Direction/width))
		}
	}
	return query.Atom{Linear: logic.Sum(terms...)}
}

// deepen spends a small budget on finding a greater fall, which tells the user more and is likelier to replay in float32.
func (m *Monotone) deepen(ctx context.Context, e engine.Engine, w *engine.Witness) *engine.Witness {
	ctx, cancel := resource.LimitWork(ctx, 10*firstTurn)
	defer cancel()
	keepBetter := func(other *engine.Witness) {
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
