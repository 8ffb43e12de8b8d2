package entries

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
)

// Entry asks that on the box [Lo, Hi] an output stays from Min to Max, which may be infinite.
type Entry struct {
	Lo, Hi   []float64
	Output   int
	Min, Max float64
}

// Excess brackets the farthest that an entry's output gets past an end of its
// range. The entry fails exactly if that is positive.
type Excess struct {
	engine.Bracket
	// At is an input that reaches Lower. It may be nil if the entry is not the
	// worst, and not proved to fail.
	At []float64
}

// Unknown returns n excesses of which nothing is known.
func Unknown(n int) []Excess {
	return slices.Repeat([]Excess{{Bracket: engine.Anything()}}, n)
}

// Contenders returns the entry with the greatest lower bound, and those whose excess may be greater.
func Contenders(excesses []Excess) (worst int, rivals []int) {
	for i, e := range excesses {
		if e.Lower > excesses[worst].Lower {
			worst = i
		}
	}
	for i, e := range excesses {
		if i == worst || e.Upper > excesses[worst].Lower {
			rivals = append(rivals, i)
		}
	}
	return worst, rivals
}

// excessBounds is what the workers on one table share.
type excessBounds struct {
	entries  []Entry
	excesses []Excess
	// column gives the row of each output that is asked about. The next row is its negative.
	column    map[int]int
	worstBits atomic.Uint64
}

// Bound brackets the excess of every entry, as tightly as planes can without cutting any entry's box.
// It stops refining an entry once its sign is clear and it cannot be the worst.
func Bound(ctx context.Context, g *graph.Graph, entries []Entry, pool engine.Pool) ([]Excess, error) {
	b := &excessBounds{entries: entries, excesses: Unknown(len(entries)), column: map[int]int{}}
	b.worstBits.Store(math.Float64bits(math.Inf(-1)))
	t := &tree{ctx: ctx, graph: g, visit: b.visit}
	t.box = func(m int32) (lo, hi []float64) { return entries[m].Lo, entries[m].Hi }
	widest := 0
	for _, e := range entries {
		if _, seen := b.column[e.Output]; !seen {
			b.column[e.Output] = len(t.rows)
			t.rows = append(t.rows, query.Scaled(g.Inputs()+e.Output, 1, 0), query.Scaled(g.Inputs()+e.Output, -1, 0))
		}
		if widest < g.Inputs() {
			widest = max(widest, len(query.Box{Lo: e.Lo, Hi: e.Hi}.Free()))
		}
	}
	// A hull that frees many more inputs than its members do decides none of them.
	t.mostFree = widest + 3
	return b.excesses, t.walk(len(entries), pool)
}

func (b *excessBounds) visit(h *hull, members []int32) []int32 {
	left, output, up := members[:0], -1, 0
	worst := math.Float64frombits(b.worstBits.Load())
	for _, m := range members {
		entry, e := &b.entries[m], &b.excesses[m]
		if entry.Output != output {
			output, up = entry.Output, b.column[entry.Output]
		}
		// The plane under the output's negative is, negated, one over the output.
		low, reached := h.span(up, entry.Lo, entry.Hi)
		negatedHigh, negatedReached := h.span(up+1, entry.Lo, entry.Hi)
		if upper := max(round.AddUp(-negatedHigh, -entry.Max), round.AddUp(entry.Min, -low)); upper < e.Upper {
			e.Upper = upper
		}
		for side, lower := range [...]float64{round.AddDown(reached, -entry.Max), round.AddDown(entry.Min, negatedReached)} {
			if lower > e.Lower {
				e.Lower, e.At = lower, nil
				if lower > 0 || lower >= worst {
					e.At, worst = h.peak(up+side, entry.Lo, entry.Hi), max(worst, lower)
				}
			}
		}
		if (h.Neurons > 0 || h.stale) && !(e.Upper < worst && 16*(e.Upper-e.Lower) < math.Abs(e.Upper)) {
			left = append(left, m)
		}
	}
	for old := b.worstBits.Load(); worst > math.Float64frombits(old); old = b.worstBits.Load() {
		b.worstBits.CompareAndSwap(old, math.Float64bits(worst))
	}
	return left
}
