package native

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/simd"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

const (
	swarmPoints = 16
	swarmSteps  = 80
	// The steps shrink from firstStride of the box's width to lastStride.
	firstStride, lastStride = 0.15, 0.002
	// swarmWork is the work of a swarm, as a multiple of bounding its net once.
	swarmWork = 12
	// fewInputs is the number up to which the search's own candidates cover a region nearly as well as an attack.
	fewInputs = 8
)

// A siege shares the thorough attacks on a region among its cases, so that a hard proof starves no other case.
type siege struct {
	searched atomic.Int64 // the work of the region's subproblems so far

	mu      sync.Mutex
	targets []*target
	rounds  int64
	due     int64 // the work of the search that has paid for those rounds
}

// A target is one case under attack.
type target struct {
	job  *job
	open atomic.Int64 // its subproblems
	// rank orders the targets. It grows, with each attack, by how far that fell short.
	rank float64
}

// next returns a target, if the search has done enough work to pay for its attack. The price rises with each
// round, so a long proof loses ever less to attacks.
func (s *siege) next() (_ *target, work int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.targets) == 0 {
		return nil, 0
	}
	net := s.targets[0].job.root
	work = int64(swarmWork * (1 + net.Bytes()/bytesPerWork))
	price := work * (2 + s.rounds/8)
	if net.Inputs <= fewInputs {
		price *= 20
	}
	if s.searched.Load() < s.due+price {
		return nil, 0
	}
	s.rounds, s.due = s.rounds+1, s.due+price
	s.targets = slices.DeleteFunc(s.targets, func(t *target) bool { return t.open.Load() == 0 })
	if len(s.targets) == 0 {
		return nil, 0
	}
	return slices.MinFunc(s.targets, func(a, b *target) int { return cmp.Compare(a.rank, b.rank) }), work
}

// swarmIfDue attacks one case of v's region from many random starts.
func (w *worker) swarmIfDue(v *view) {
	t, work := v.region.siege.next()
	if t == nil || len(t.job.root.Neurons) == 0 || w.stopped() {
		return
	}
	w.budget.Spend(resource.Work(work))
	all := w.wholeRegion(v.region, t.job)
	best, excess := swarm(&w.scratch, all.net, w.rng, w.plan(all, all.net, nil).Limits, all.objectives)
	w.try(all, best)
	w.polishIfDue(all)
	v.region.siege.mu.Lock()
	defer v.region.siege.mu.Unlock()
	t.rank += math.Abs(excess)
}

// swarm runs Adam from random points of a net's box, all in the same matrix products, and returns the best point that it met, with its greatest excess.
//
// Its loss is the sum of the amounts by which the outputs exceed their limits. Following only the worst of them
// zigzags in a conjunction, where mending one comparison breaks another.
func swarm(s *reduced.Scratch, n *reduced.Net, rng *rand.Rand, limits []float64, objectives int) (best []float64, least float64) {
	t, grad := n.NewTrace(s, swarmPoints), s.Matrix(n.Vars(), swarmPoints)
	for p := range swarmPoints {
		for i := range n.Inputs {
			t.Vars.Row(p)[i] = n.Lo[i] + rng.Float64()*(n.Hi[i]-n.Lo[i])
		}
	}
	n.Eval(t)
	units, weights := unitsOf(s, t.Out, objectives), s.Matrix(len(limits), swarmPoints)
	mean, square := s.Matrix(n.Inputs, swarmPoints), s.Matrix(n.Inputs, swarmPoints)
	best, least = slices.Clone(t.Vars.Row(0)[:n.Inputs]), math.Inf(1)
	stride, decay := firstStride, math.Pow(lastStride/firstStride, 1.0/swarmSteps)
	for step := 1; ; step++ {
		clear(weights.Data)
		for p := range swarmPoints {
			if excess := weigh(weights.ColRange(p, p+1), t.Out.Row(p), limits, units); excess < least {
				least = excess
				copy(best, t.Vars.Row(p))
			}
		}
		if step > swarmSteps || s.Stopped() {
			return best, least
		}
		n.Gradient(t, weights, grad)
		fresh := 1 / float64(step)
		for i := range n.Inputs {
			lo, hi, m, v := n.Lo[i], n.Hi[i], mean.Row(i), square.Row(i)
			for p, slope := range grad.Row(i) {
				m[p] += max(fresh, 0.3) * (slope - m[p])
				v[p] += max(fresh, 0.05) * (slope*slope - v[p])
				if x := &t.Vars.Row(p)[i]; v[p] > 0 && v[p] <= round.Huge {
					*x = min(max(*x-stride*(hi-lo)*m[p]/math.Sqrt(v[p]), lo), hi)
				}
			}
		}
		stride *= decay
		n.Eval(t)
	}
}

// unitsOf returns the weight of each output in the loss. A constraint is scaled to vary as much as the objectives do.
func unitsOf(s *reduced.Scratch, out simd.Matrix, objectives int) []float64 {
	units, usual := ones(s, out.Cols), 0.0
	for j := range units {
		if width := spread(out.T(), j); j < objectives {
			usual = max(usual, width)
		} else if width > 0 && usual > 0 {
			units[j] = usual / width
		}
	}
	return units
}

// weigh sets the weights of the outputs that exceed their limits, or else of the one that is nearest to it. It returns the greatest excess.
func weigh(weights simd.Matrix, out, limits, units []float64) float64 {
	worst, greatest := 0, math.Inf(-1)
	for j, y := range out {
		excess := (y - limits[j]) * units[j]
		if excess > 0 {
			weights.Row(j)[0] = units[j]
		}
		if !(excess <= greatest) {
			worst, greatest = j, excess
		}
	}
	weights.Row(worst)[0] = units[worst]
	return greatest
}
