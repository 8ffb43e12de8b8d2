package rounding

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// find looks for an input that meets the question in every run. It starts from
// a witness in real arithmetic and from an input that came near, either of which may be nil.
func (a question) find(exact, near *engine.Witness) (*engine.Witness, error) {
	var starts [][]float64
	for _, w := range []*engine.Witness{exact, near} {
		if w == nil {
			continue
		}
		if sure := replay.Until(a.ctx).Prefer32(a.graph, a.query, 0, w.Case, w.X); sure != nil {
			return sure, nil
		}
		starts = append(starts, w.X)
	}
	if exact != nil {
		if w, err := a.findWithRoom(exact); w != nil || err != nil {
			return w, err
		}
	}
	return Hunt(a.ctx, a.graph, a.query, starts...), nil
}

// findWithRoom asks real arithmetic for an input that meets the question with the rounding to spare.
func (a question) findWithRoom(w *engine.Witness) (*engine.Witness, error) {
	room := make([]float64, a.query.Outputs)
	for times := 1.0; times <= 16 && a.widen(room, w.X, times); times *= 4 {
		answer, err := a.Real.Decide(a.ctx, a.real, tightened(a.query, room))
		w = answer.Witness
		if w == nil {
			return nil, err
		}
		if sure := replay.Until(a.ctx).Prefer32(a.graph, a.query, 0, w.Case, w.X); sure != nil {
			return sure, nil
		}
	}
	return nil, nil
}

// widen raises room to a multiple of each output's rounding error at x, and reports whether that error is known.
func (a question) widen(room, x []float64, times float64) bool {
	measure := func(x []float64) (known, exact bool) {
		lo, hi, known := replay.Until(a.ctx).Enclose(a.graph, x)
		for j, y := range replay.Eval(a.real, x)[:len(lo)] {
			room[j], exact = max(room[j], 1.2*times*max(hi[j]-y, y-lo[j])), exact || lo[j] == hi[j]
		}
		return known, exact
	}
	known, exact := measure(x)
	if exact { // a round input may have no error where its neighbours do
		beside := slices.Clone(x)
		for i := range beside {
			if _, whole := slices.BinarySearch(a.graph.Integers(), int32(i)); !whole {
				beside[i] *= 1 - 1e-5/3
			}
		}
		measure(beside)
	}
	return known
}

// A randomSearch evaluates the graph in its own floating-point types at many inputs. It finds what real arithmetic cannot see:
// inputs that round to the same number, saturated functions, and the far side of a jump.
type randomSearch struct {
	question
	region query.Region
	rng    *rand.Rand
	// slowReplays counts down the replays that may use affine values. It goes on below zero for those that use intervals only.
	slowReplays int
}

const (
	searchWork = 30 * resource.Moment
	mostTries  = 4096
	// mostQuickReplays is how many inputs may fail a replay by intervals, each of which costs many evaluations.
	mostQuickReplays = 256
	// searchSteps is how many inputs are tried around each start.
	searchSteps = 128
)

// Hunt looks for an input of q's first region that meets it in every run of g: around the starts, and then anywhere.
func Hunt(ctx context.Context, g *graph.Graph, q *query.Query, starts ...[]float64) *engine.Witness {
	s := randomSearch{question{ctx: ctx, graph: g, query: q}, q.Regions[0], rand.New(rand.NewPCG(1, 2)), 4}
	work := replay.EvalWork(g)
	var x []float64
	least := math.Inf(1)
	for try := range int(min(max(searchWork/work, 32), mostTries)) {
		next, round := []float64(nil), try/searchSteps
		switch {
		case try%searchSteps == 0 && round%2 == 0 && len(starts) > 0:
			next, least = slices.Clone(starts[round/2%len(starts)]), math.Inf(1)
		case try%searchSteps == 0:
			next, least = s.anywhere(), math.Inf(1)
		case try%4 == 1 || x == nil:
			next = s.anywhere()
		default:
			next = s.around(x)
		}
		resource.BudgetOf(ctx).Spend(work)
		if ctx.Err() != nil || s.slowReplays < -mostQuickReplays {
			return nil
		}
		miss, w := s.try(next)
		if w != nil {
			return w
		} else if miss <= least && miss < math.Inf(1) {
			x, least = next, miss
		}
	}
	return nil
}

// anywhere draws an input of the region, with half of its values on the faces.
func (s *randomSearch) anywhere() []float64 {
	x := make([]float64, len(s.region.Lo))
	for i, lo := range s.region.Lo {
		x[i] = lo + (2*s.rng.Float64()-0.5)*(s.region.Hi[i]-lo)
	}
	return x
}

// around moves x by a step of random scale. One kind of step moves all inputs equally, because constraints are often about
// their differences.
func (s *randomSearch) around(x []float64) []float64 {
	x = slices.Clone(x)
	step, kind := math.Exp2(-24*s.rng.Float64()), s.rng.IntN(3)
	alike, one := step*s.rng.NormFloat64(), s.rng.IntN(len(x))
	for i := range x {
		switch width := s.region.Hi[i] - s.region.Lo[i]; {
		case kind == 0:
			x[i] += alike * (s.region.Hi[one] - s.region.Lo[one])
		case kind == 1 || i == one:
			x[i] += step * s.rng.NormFloat64() * width
		}
	}
	return x
}

// try makes x legal, and returns by how much it misses the nearest case, or a witness.
func (s *randomSearch) try(x []float64) (miss float64, _ *engine.Witness) {
	s.snap(x)
	values, miss := slices.Concat(x, replay.Eval(s.graph, x)), math.Inf(1)
	for c, atoms := range s.region.Cases {
		worst := math.Inf(-1)
		for _, atom := range atoms {
			if atom.Reads(len(x)) {
				worst = max(worst, atom.At(values))
			} else if !(query.Case{atom}).SeemsMet(values) {
				worst = math.Inf(1)
			}
		}
		if worst < miss {
			miss = worst
		}
		if !atoms.SeemsMet(values) {
			continue
		}
		replayer := replay.Until(s.ctx)
		s.slowReplays--
		if s.slowReplays < 0 {
			replayer = replayer.IntervalsOnly()
		}
		if w := replayer.Prefer32(s.graph, s.query, 0, c, x); w != nil {
			return miss, w
		}
	}
	return miss, nil
}

func (s *randomSearch) snap(x []float64) {
	for i, v := range x {
		x[i] = min(max(v, s.region.Lo[i]), s.region.Hi[i])
	}
	for _, i := range s.graph.Integers() {
		x[i] = min(max(math.Round(x[i]), math.Ceil(s.region.Lo[i])), math.Floor(s.region.Hi[i]))
	}
	for i, legal := range s.query.Legal {
		if at, _ := slices.BinarySearch(legal, x[i]); len(legal) > 0 {
			if at == len(legal) || at > 0 && legal[at] > s.region.Hi[i] {
				at--
			}
			x[i] = legal[at]
		}
	}
}
