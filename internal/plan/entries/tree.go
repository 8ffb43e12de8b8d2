// Package entries bounds a network on many boxes or points at once.
//
// It walks down a tree of their hulls. Each hull's net is restricted from its
// parent's, so neighbours share the work, and on a hull that lies within one
// linear piece the net is a single plane that answers for all its members.
package entries

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/graph/rewrite"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// A tree is one walk over the members 0 to n-1.
type tree struct {
	ctx   context.Context
	graph *graph.Graph
	box   func(member int32) (lo, hi []float64)
	// rows are what each net is asked; signs says that only their signs matter.
	rows  []query.Linear
	signs bool
	// mostFree is how many inputs a hull may free, and still be worth specialising to.
	mostFree int
	// visit learns what it can from a hull, and returns the members that need a smaller one.
	visit func(h *hull, members []int32) []int32

	rounded  bool
	progress func(done int)
	spare    chan engine.Relaxer // one for each goroutine that is idle
	workers  sync.WaitGroup
	mu       sync.Mutex
	done     int
	err      error
}

// A hull has the planes under the rows, on the least box around some members.
type hull struct {
	engine.Relaxation
	relaxer engine.Relaxer
	free    []int // the inputs that the box does not fix
	// relaxedAt is the width of the box that the net was first made for. If that was a
	// wider box, the net carries more of a runtime's rounding than it need, and is stale.
	relaxedAt float64
	stale     bool
}

// A runtime's rounding grows with the box, so a hull is compiled afresh once it is this many times narrower.
const recompileAt = 16

func width(lo, hi []float64) (sum float64) {
	for i := range lo {
		sum += hi[i] - lo[i]
	}
	return sum
}

func (t *tree) walk(n int, pool engine.Pool) error {
	t.graph, t.progress = rewrite.ShareDivisors(t.graph), func(done int) { pool.Progress(done, n) }
	t.rounded = t.graph.Rounded()
	t.spare = make(chan engine.Relaxer, pool.Threads)
	for range pool.Threads {
		t.spare <- pool.Bounder.Relaxer(t.ctx, t.graph)
	}
	t.hand(<-t.spare, nil, slice.Span(int32(0), n))
	t.workers.Wait()
	return t.err
}

// hand starts a goroutine on a subtree.
func (t *tree) hand(w engine.Relaxer, parent *hull, members []int32) {
	t.workers.Go(func() {
		err := engine.Guard(func() error {
			t.descend(w, parent, members)
			return nil
		})
		// What was learnt before memory ran out stands, and the rest is left open.
		if err != nil && !errors.Is(err, resource.ErrOutOfMemory) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.err = err
		}
		t.spare <- w
	})
}

func (t *tree) descend(w engine.Relaxer, parent *hull, members []int32) {
	if len(members) == 0 || t.ctx.Err() != nil {
		return
	}
	left := members
	h := t.enclose(w, parent, members)
	if h != nil {
		left = t.visit(h, members)
	}
	below, above := t.divide(left)
	t.finished(len(members) - len(below) - len(above))
	select {
	case idle := <-t.spare:
		t.hand(idle, h, above)
	default:
		defer t.descend(w, h, above)
	}
	t.descend(w, h, below)
}

func (t *tree) finished(members int) {
	if members > 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.done += members
		t.progress(t.done)
	}
}

// enclose returns the members' hull, or nil if it has no net that is worth having.
func (t *tree) enclose(w engine.Relaxer, parent *hull, members []int32) *hull {
	lo, hi := t.box(members[0])
	lo, hi = slices.Clone(lo), slices.Clone(hi)
	for _, m := range members[1:] {
		from, to := t.box(m)
		for i := range lo {
			lo[i], hi[i] = min(lo[i], from[i]), max(hi[i], to[i])
		}
	}
	h, err := &hull{relaxer: w}, error(nil)
	if parent == nil || t.rounded && (parent.Neurons == 0 || !t.signs && recompileAt*width(lo, hi) < parent.relaxedAt) {
		box := query.Box{Lo: lo, Hi: hi}
		h.free, h.relaxedAt = box.Free(), width(lo, hi)
		if len(h.free) > t.mostFree {
			return nil
		}
		h.Relaxation, err = w.Relax(box, h.free, t.rows, t.signs)
	} else {
		h.free, h.relaxedAt, h.stale = parent.free, parent.relaxedAt, t.rounded
		for v, i := range h.free {
			lo[v], hi[v] = lo[i], hi[i]
		}
		h.Relaxation, err = w.Narrow(parent.Net, query.Box{Lo: lo[:len(h.free)], Hi: hi[:len(h.free)]})
	}
	if err != nil {
		return nil
	}
	return h
}

// divide parts members along the input in which their centres differ most.
// It returns nothing if they all have one centre.
func (t *tree) divide(members []int32) (below, above []int32) {
	if len(members) < 2 {
		return nil, nil
	}
	first, _ := t.box(members[0])
	least, greatest := slices.Repeat([]float64{math.Inf(1)}, len(first)), slices.Repeat([]float64{math.Inf(-1)}, len(first))
	for _, m := range members {
		lo, hi := t.box(m)
		for i := range lo {
			centre := lo[i]/2 + hi[i]/2
			least[i], greatest[i] = min(least[i], centre), max(greatest[i], centre)
		}
	}
	input := 0
	for i := range least {
		if greatest[i]-least[i] > greatest[input]-least[input] {
			input = i
		}
	}
	at, count := max(least[input]/2+greatest[input]/2, math.Nextafter(least[input], math.Inf(1))), 0
	for k, m := range members {
		if lo, hi := t.box(m); lo[input]/2+hi[input]/2 < at {
			members[k], members[count] = members[count], m
			count++
		}
	}
	if count == len(members) {
		return nil, nil
	}
	return members[:count], members[count:]
}

// span returns the least and the greatest value on a box of the plane under row j.
func (h *hull) span(j int, lo, hi []float64) (least, greatest float64) {
	least, greatest = h.Const[j], h.Const[j]
	for v, i := range h.free {
		slope := h.Slopes.At(v, j)
		low, high := slope*lo[i], slope*hi[i]
		if slope < 0 {
			low, high = high, low
		}
		least, greatest = least+low, greatest+high
	}
	return least, greatest
}

// peak returns the corner of a box at which the plane under row j is greatest.
func (h *hull) peak(j int, lo, hi []float64) []float64 {
	x := slices.Clone(hi)
	for v, i := range h.free {
		if h.Slopes.At(v, j) < 0 {
			x[i] = lo[i]
		}
	}
	return x
}
