package native

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/batch"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Where inputs are too many to halve and hundreds of neurons are unstable, one split hardly changes a net. The cases of
// a region then share one net, and a node is a stack of problems of package batch.

const (
	// halvable is the number of inputs up to which halving them does better than batches.
	halvable = 16
	// If the first neurons read no more than fewRead inputs each, a split clips the box and settles many more, but only in a net of its own.
	fewRead = 8
	// deepest is the number of literals at which a problem gets a net of its own, and the exact methods that go with that.
	deepest = 96
	// The first round of tightening comes after stepsFirst steps for each neuron. Each round gives a bound roundGrowth
	// times as many problems as the last, up to mostProblems.
	stepsFirst, roundGrowth, mostProblems = 4, 6, 1500
	// A round that narrows the bounds by fairNarrowing earns the next as much work as the search. Others earn in proportion.
	fairNarrowing = 0.03
	never         = 1 << 61
	// batchedProductsPerWork is higher than a tableau's rate, since these products run on the vector kernels.
	batchedProductsPerWork = 8000
)

// A shared is the net that the batches of a region work on, whose bounds are tightened in rounds as the search goes on.
type shared struct {
	searched, due atomic.Int64 // multiplications of the search: so far, and before the next round

	mu       sync.Mutex
	root     *batch.Root
	problems int // of each bound in the last round
}

// wantsBatches reports whether n is a whole case to decide that batches serve best.
func (w *worker) wantsBatches(n *node, first choice) bool {
	whole := w.goal == nil && n.depth == 0 && !n.net.HasDifferences() && len(n.net.Neurons) > 0
	return whole && (w.alwaysBatched || first.variable >= n.net.Inputs && suitsBatches(n))
}

func suitsBatches(n *node) bool {
	if n.region.halved <= halvable || n.region.legal != nil || tableauWork(n.net) <= roughTableau {
		return false
	}
	kinks := slice.Count(n.net.Neurons, func(neuron reduced.Neuron) bool { return batch.Splittable(&neuron) })
	return 4*kinks > 3*len(n.net.Neurons) && meanRead(n.net) > fewRead
}

// meanRead returns how many inputs a neuron reads on average, among those that read nothing else.
func meanRead(n *reduced.Net) float64 {
	neurons, weights := 0, 0
	for _, layer := range n.Layers {
		if layer.W.Rows <= n.Inputs {
			neurons += layer.Len()
			weights += slice.Count(layer.W.Data, func(weight float64) bool { return weight != 0 })
		}
	}
	return float64(weights) / float64(neurons)
}

// startBatches attacks v, and then searches it in batches.
func (w *worker) startBatches(v *view) {
	w.attackIfDue(v)
	duals := slices.Clone(v.duals)
	if v.share == 0 {
		duals[v.leader] = 1
	}
	v.problems = []*batch.Problem{batch.Whole(duals)}
	if v.shared = &v.region.shared; v.job.root == nil || len(v.job.root.Neurons) == 0 || &v.job.root.Neurons[0] != &v.net.Neurons[0] {
		v.shared = new(shared) // its variables are not those of the other cases
	}
	w.searchBatches(v.node)
}

// A batchSearch works depth first on the problems of one node.
type batchSearch struct {
	*worker
	*view
	ascent *batch.Ascent
	// handed are the problems that have become nodes of their own.
	handed []*node
	// charged is how many steps of the ascent have been paid for.
	charged int
}

// searchBatches closes n, or pushes what is left of it when the bounds are to be tightened or another worker is idle.
func (w *worker) searchBatches(n *node) {
	root := w.sharedRoot(n).Asking(n.net.Out)
	v := &view{node: n, objectives: len(n.job.objectives), intervals: n.net.Intervals(&w.scratch, n.net.Out), point: make([]float64, root.Inputs)}
	s := &batchSearch{worker: w, view: v, ascent: batch.NewAscent(&w.scratch, root, v.objectives)}
	s.ascent.Run(s.next, s.done)
	half := len(n.problems) / 2
	for _, problems := range [...][]*batch.Problem{n.problems[:half:half], n.problems[half:]} {
		if len(problems) > 0 {
			rest := *n
			rest.problems = problems
			w.push(&rest)
		}
	}
	for _, own := range s.handed {
		w.push(own)
	}
}

func (s *batchSearch) next() *batch.Problem {
	for len(s.problems) > 0 && !s.pausing() {
		last := len(s.problems) - 1
		p := s.problems[last]
		s.problems[last], s.problems = nil, s.problems[:last]
		if !s.ascent.Excludes(p.Literals) {
			return p
		}
	}
	return nil
}

// pausing reports whether the problems should go back to the stack. Each search takes some steps first.
func (s *batchSearch) pausing() bool {
	const worthSharing = 16
	return s.stopped() || s.ascent.Steps > 0 && (s.shared.searched.Load() > s.shared.due.Load() || s.spent() || s.handed != nil ||
		s.idle.Load() > 0 && len(s.problems) >= worthSharing)
}

func (s *batchSearch) done(p *batch.Problem, lane int) {
	s.charge()
	if p.Estimate > 0 {
		proof := s.ascent.Certify(lane)
		if beyond(s.view, p.Duals, proof, 0) {
			return
		}
		p.FellShort(proof.Least)
		s.errors = proof.Errors
	}
	s.ascent.Corner(s.point, lane)
	s.attackIfDue(s.view)
	s.swarmIfDue(s.view)
	if k := s.ascent.Costliest(lane); k >= 0 && p.Depth < deepest {
		parts := p.Split(k)
		s.problems = append(s.problems, parts[:]...)
		return
	}
	own := s.child()
	for _, cut := range p.Literals.Cuts() {
		own = own.withCut(cut)
	}
	own.net, own.columns, own.problems = s.ascent.Net, everyColumn(s.net), nil
	s.handed = append(s.handed, own)
}

func (s *batchSearch) charge() {
	products := int64(s.ascent.Steps-s.charged) * int64(s.ascent.Products())
	s.charged = s.ascent.Steps
	s.nodes.Add(1)
	s.shared.searched.Add(products)
	s.region.siege.searched.Add(products / batchedProductsPerWork)
	s.budget.Spend(resource.Work(products / batchedProductsPerWork))
}

// sharedRoot returns n's shared net, after a round of tightening if the search has paid for one. Other workers
// wait for that, so it takes every thread.
func (w *worker) sharedRoot(n *node) *batch.Root {
	s := n.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == nil {
		s.root = batch.NewRoot(n.net)
		s.due.Store(stepsFirst * int64(len(n.net.Neurons)) * int64(s.root.Products()))
	}
	if s.searched.Load() <= s.due.Load() && (!w.alwaysBatched || s.problems != 0) {
		return s.root
	}
	s.problems = max(1, s.problems*roundGrowth)
	root, products := s.root.Tighten(s.problems, w.everyThread)
	w.budget.Spend(resource.Work(products / batchedProductsPerWork))
	price := min(float64(products)*roundGrowth*fairNarrowing/root.Narrowing(s.root), never)
	if !(price > 0) || s.problems*roundGrowth > mostProblems {
		price = never
	}
	s.root = root
	s.due.Store(s.searched.Load() + int64(price))
	return root
}

// everyThread runs work on as many goroutines as the search has. A fault in one is raised again in the worker's own.
func (w *worker) everyThread(work func(*reduced.Scratch)) {
	var others sync.WaitGroup
	faults := make([]error, len(w.busy))
	for id := range faults {
		others.Go(func() {
			faults[id] = engine.Guard(func() error {
				work(&reduced.Scratch{Stop: w.stopped})
				return nil
			})
		})
	}
	others.Wait()
	if fault := cmp.Or(faults...); fault != nil && !errors.Is(fault, resource.ErrOutOfMemory) {
		w.fail(fault)
	}
}
