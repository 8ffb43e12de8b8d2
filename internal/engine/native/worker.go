package native

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/lp"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
	"github.com/uintlab/uintlab/internal/engine/native/sweep"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A worker holds one goroutine's memory.
type worker struct {
	*run
	compiler         specialise.Compiler
	scratch          reduced.Scratch
	solver, polisher lp.Solver
	table            sweep.Table
	bases            []*lp.Basis // by the level of a warm search
	rng              *rand.Rand
	stack            []*node
	stepCost         int // the work of the current step so far
}

// spareWorkers keeps that memory between searches, most of which take less time than allocating it would.
var spareWorkers = sync.Pool{New: func() any { return new(worker) }}

func startWorker(r *run, id int) *worker {
	w := spareWorkers.Get().(*worker)
	w.run, w.rng, w.scratch.Stop = r, rand.New(rand.NewPCG(1, uint64(id))), r.stopped
	w.compiler.Load(r.ctx, r.prepared)
	return w
}

func stopWorker(w *worker) {
	w.run, w.scratch.Stop, w.stack = nil, nil, nil
	spareWorkers.Put(w)
}

// dive searches depth first for a while, and returns the subproblems that are left.
func (w *worker) dive(start *node) []*node {
	w.stack = append(w.stack[:0], start)
	steps := 64
	if w.goal != nil {
		steps = 8
	}
	for ; steps > 0 && len(w.stack) > 0 && !w.stopped() && (len(w.stack) == 1 || w.idle.Load() == 0); steps-- {
		last := len(w.stack) - 1
		n := w.stack[last]
		w.stack[last], w.stack = nil, w.stack[:last]
		if w.step(n) != nil {
			w.giveUp(n, engine.Memory)
		}
		if n.job != nil {
			n.job.target.open.Add(-1)
		}
		if n.region.pending.Add(-1) < 0 {
			w.proved.Add(1)
		}
	}
	return w.stack
}

// Work is estimated from sizes alone, so that it is the same in every run.
// These rates were fitted to the times of nets with 5 to 300 neurons.
const (
	stepWork        = 15
	bytesPerWork    = 400  // of a net that is bounded once
	productsPerWork = 2000 // of a tableau
)

// step deals with one subproblem, and fails only if memory runs out.
// Its work is charged afterwards, so that the budget never cuts a step in half.
func (w *worker) step(n *node) (err error) {
	defer resource.CatchOutOfMemory(&err)
	w.stepCost = stepWork
	defer func() { w.budget.Spend(resource.Work(w.stepCost)) }()
	w.scratch.Reset()
	if n.job == nil {
		w.openRegion(n)
	} else if n.problems != nil {
		w.searchBatches(n)
	} else if n.bound <= w.cutoff() {
		w.visit(n)
		n.region.siege.searched.Add(int64(w.stepCost))
	}
	return nil
}

func (w *worker) push(n *node) {
	n.region.pending.Add(1)
	n.job.target.open.Add(1)
	w.stack = append(w.stack, n)
}

// manyNeurons is the size from which specialising a graph costs far more than a few evaluations of it.
const manyNeurons = 4096

// openRegion specialises the graph to a region, and makes a subproblem of each of its cases.
func (w *worker) openRegion(n *node) {
	given, r := w.query.Regions[n.region.index], n.region
	lo, hi := given.Lo, given.Hi
	if w.grids != nil {
		lo, hi = slices.Clone(lo), slices.Clone(hi)
		if !snapBox(w.grids, lo, hi) {
			return
		}
	}
	r.point, r.free = lo, query.Box{Lo: lo, Hi: hi}.Free()
	r.halved, _ = slices.BinarySearch(r.free, w.query.Inputs-w.query.Noise)
	for _, i := range r.free {
		n.lo, n.hi = append(n.lo, lo[i]), append(n.hi, hi[i])
		if w.grids != nil {
			r.legal = append(r.legal, w.grids[i])
		}
		if w.goal != nil && w.goal.Distance != nil {
			r.centre, r.weights = append(r.centre, w.goal.Distance.Centre[i]), append(r.weights, w.goal.Distance.Weights[i])
		}
	}
	if w.goal == nil && r.index == 0 && w.compiler.Neurons() > manyNeurons {
		w.tryUnguided(n)
	}
	// An error here is handled later: it recurs when the subproblems are visited.
	w.compiler.MostKinks = w.mostKinks(n)
	result, err := w.compiler.Compile(lo, hi, r.free)
	w.stepCost += w.compiler.Neurons()
	for c, atoms := range slices.Backward(given.Cases) {
		root := *n
		root.job = w.newJob(atoms, c)
		if err == nil && !w.stopped() {
			w.ask(&root, result)
			root.job.root, root.job.target.job = root.net, root.job
			r.siege.targets = append(r.siege.targets, root.job.target)
			if r.centre != nil {
				root.columns = everyColumn(root.net) // to be restricted to the ball
			}
		}
		w.push(&root)
	}
}

// ask gives n the net whose outputs are its job's rows.
func (w *worker) ask(n *node, result *specialise.Result) {
	n.net, n.columns, n.curved = result.Asking(&w.scratch, n.job.rows()), nil, result.Curved
	n.dual, n.unpaired = lp.Dual{}, true
	if w.goal == nil && w.without != stripHeads {
		n.net.StripHeads()
	}
}

func everyColumn(n *reduced.Net) []int32 { return reduced.Ascending(make([]int32, n.Out.Len())) }

// ball returns the free inputs that are near enough to be of interest, if the goal is a distance.
func (w *worker) ball(r *region) *reduced.Ball {
	if r.centre == nil {
		return nil
	}
	return &reduced.Ball{Centre: r.centre, Weights: r.weights, Radius: max(min(w.goal.Distance.Limit, w.cutoff(), round.Huge), 0)}
}

// compile gives n a net that is made afresh from the graph.
func (w *worker) compile(n *node) error {
	w.stepCost += w.compiler.Neurons()
	w.compiler.MostKinks = w.mostKinks(n)
	result, err := w.compiler.Compile(n.region.full(n.lo), n.region.full(n.hi), n.region.free)
	if err == nil {
		w.ask(n, result)
	}
	return err
}

// specialise gives n its own net. If it cannot, it deals with n and reports false.
func (w *worker) specialise(n *node) bool {
	var err error
	if n.net == nil {
		err = w.compile(n)
	} else if n.columns != nil {
		if ball := w.ball(n.region); ball != nil {
			// A net that holds only inside the ball cannot guide the attack, which also looks outside it.
			n.net, n.uncut = n.net.Within(ball), cmp.Or(n.uncut, n.job.root)
		}
		n.net, err = n.net.Restrict(&w.scratch, n.lo, n.hi, n.columns, n.cuts...)
		n.columns, n.cuts = nil, nil
	}
	switch {
	case err == nil:
		return true
	case errors.Is(err, reduced.ErrEmpty):
	case errors.Is(err, resource.ErrOutOfMemory):
		w.tryUnguided(n)
		w.giveUp(n, engine.Memory)
	case w.stopped():
		n.uncut = nil
		w.push(n)
	case errors.Is(err, specialise.ErrManyKinks):
		w.splitCrowded(n)
	default:
		w.splitUndefined(n)
	}
	return false
}
