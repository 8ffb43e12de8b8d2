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
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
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
	spare    chan *worker // those that are idle
	workers  sync.WaitGroup
	mu       sync.Mutex
	done     int
	err      error
}

// A worker holds one goroutine's memory.
type worker struct {
	compiler specialise.Compiler
	scratch  reduced.Scratch
}

// A hull is the net on the least box around some members.
type hull struct {
	*reduced.Net
	free    []int // the graph's input for each of the net's
	scratch *reduced.Scratch
	planes  reduced.Planes // under the rows
	// stale is set if the net was charged a runtime's rounding on a wider box, which was charged wide.
	stale   bool
	charged float64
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
	t.graph, t.progress = specialise.Prepare(t.graph), func(done int) { pool.Progress(done, n) }
	t.rounded = t.graph.Rounded()
	t.spare = make(chan *worker, pool.Threads)
	for range pool.Threads {
		w := new(worker)
		w.compiler.Load(t.ctx, t.graph)
		w.scratch.Stop = func() bool { return t.ctx.Err() != nil }
		t.spare <- w
	}
	members := make([]int32, n)
	for i := range members {
		members[i] = int32(i)
	}
	t.hand(<-t.spare, nil, members)
	t.workers.Wait()
	return t.err
}

// hand gives a subtree to an idle worker.
func (t *tree) hand(w *worker, parent *hull, members []int32) {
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

func (t *tree) descend(w *worker, parent *hull, members []int32) {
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
func (t *tree) enclose(w *worker, parent *hull, members []int32) *hull {
	lo, hi := t.box(members[0])
	lo, hi = slices.Clone(lo), slices.Clone(hi)
	for _, m := range members[1:] {
		from, to := t.box(m)
		for i := range lo {
			lo[i], hi[i] = min(lo[i], from[i]), max(hi[i], to[i])
		}
	}
	w.scratch.Reset()
	var h *hull
	if parent == nil || t.rounded && (len(parent.Neurons) == 0 || !t.signs && recompileAt*width(lo, hi) < parent.charged) {
		h = t.compile(w, lo, hi)
	} else if h = parent.restrict(&w.scratch, lo, hi); h != nil {
		h.stale, h.charged = t.rounded, parent.charged
	}
	if h != nil {
		h.scratch = &w.scratch
		h.planes = h.Under(h.scratch, h.Out, h.Intervals(h.scratch, h.Out).Slack)
	}
	return h
}

func (t *tree) compile(w *worker, lo, hi []float64) *hull {
	free := query.Box{Lo: lo, Hi: hi}.Free()
	if len(free) > t.mostFree {
		return nil
	}
	result, err := w.compiler.Compile(lo, hi, free)
	if err != nil {
		return nil
	}
	asked := result.Asking(&w.scratch, t.rows)
	if t.signs {
		asked.StripHeads()
	}
	return &hull{Net: asked, free: free, charged: width(lo, hi)}
}

func (h *hull) restrict(s *reduced.Scratch, lo, hi []float64) *hull {
	for v, i := range h.free {
		lo[v], hi[v] = lo[i], hi[i]
	}
	columns := s.Indices.Take(h.Out.Len())
	for j := range columns {
		columns[j] = int32(j)
	}
	smaller, err := h.Restrict(s, lo[:len(h.free)], hi[:len(h.free)], columns)
	if err != nil {
		return nil
	}
	return &hull{Net: smaller, free: h.free}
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
	least, greatest = h.planes.Const[j], h.planes.Const[j]
	for v, i := range h.free {
		slope := h.planes.Weights.At(v, j)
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
		if h.planes.Weights.At(v, j) < 0 {
			x[i] = lo[i]
		}
	}
	return x
}
