package volume

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/round"
)

// A truth is what is known of an atom on a whole box.
type truth uint8

const (
	varying truth = iota
	always
	never
	tied // within rounding of zero all over, and the judge could not settle it
)

// A part is a box within a cell.
type part struct {
	query.Box
	cell *cell
	// net holds on the box, though it may have been made for a larger one. If it
	// is nil, the graph is specialised afresh.
	net    engine.Net
	truths []truth // by atom; nil if nothing is known
	// charged is the relative size of the box for which the net's allowance for a runtime's rounding was computed.
	charged float64
}

// within returns the part with a smaller box.
func (p part) within(b query.Box) part {
	p.Box = b
	return p
}

// A worker holds one goroutine's memory.
type worker struct {
	*Space
	ctx     context.Context
	relaxer engine.Relaxer
	buffer  []float64 // has an element for each free input
}

func (s *Space) newWorker(ctx context.Context) *worker {
	return &worker{s, ctx, s.bounder.Relaxer(ctx, s.graph), make([]float64, len(s.Free))}
}

// A view is what has been learnt about a part. It is valid until the worker bounds another.
type view struct {
	part
	shares
	bounds engine.Relaxation // unless there is an error
	err    error
	atoms  []odds
}

// boundWork is the least that bounding a part costs.
const boundWork = 15

// bound bounds a part. The view has the part with its narrowed net, which smaller boxes start from.
func (w *worker) bound(p part) (v view) {
	defer resource.CatchOutOfMemory(&v.err)
	defer resource.BudgetOf(w.ctx).Spend(boundWork)
	v = view{part: p, atoms: make([]odds, len(p.cell.atoms))}
	v.truths = make([]truth, len(v.atoms))
	copy(v.truths, p.truths)
	if v.err = w.relax(&v); v.err != nil {
		return v
	}
	for a := range v.atoms {
		if v.truths[a] == varying {
			v.truths[a] = w.truthOf(&v, a)
		}
		switch v.truths[a] {
		case always:
			v.atoms[a].yes = 1
		case never:
			v.atoms[a].no = 1
		case varying:
			v.atoms[a] = odds{w.positiveShare(&v, 2*a+1), w.positiveShare(&v, 2*a)}
		case tied:
		}
	}
	v.shares = v.cell.shares(v.atoms)
	return v
}

// relax bounds a view's rows, by narrowing its net if that is good enough.
func (w *worker) relax(v *view) (err error) {
	if v.net != nil {
		v.bounds, err = w.relaxer.Narrow(v.net, w.values(v.Box))
		v.net = v.bounds.Net
		if err != nil || !w.overcharged(v) {
			return err
		}
	}
	v.net, v.charged = nil, w.relativeSize(v.Box)
	v.bounds, err = w.relaxer.Relax(w.whole(v.Box), w.Free, v.cell.rows(), true)
	if !v.bounds.Curved {
		v.net = v.bounds.Net
	}
	return err
}

// overcharged reports whether v's net carries the rounding of a far larger box, and enough of it to matter.
func (w *worker) overcharged(v *view) bool {
	const smaller, minor = 8, 8
	if !w.rounded || smaller*w.relativeSize(v.Box) > v.charged {
		return false
	}
	b := &v.bounds
	for j, err := range b.Err {
		if v.truths[j/2] == varying && b.Lo[j] <= 0 && b.Hi[j] >= 0 && (minor*err > b.Hi[j]-b.Lo[j] || b.Neurons == 0) {
			return true
		}
	}
	return false
}

// relativeSize measures b by the sum of its sides, each as a share of the space's.
func (s *Space) relativeSize(b query.Box) (sum float64) {
	for v, i := range s.Free {
		sum += (b.Hi[v] - b.Lo[v]) / (s.Hi[i] - s.Lo[i])
	}
	return sum
}

// whyStuck says why halving a view's box would not help, if it would not.
func (w *worker) whyStuck(v *view) engine.Reason {
	switch {
	case errors.Is(v.err, resource.ErrOutOfMemory):
		return engine.Memory
	case v.err != nil || slices.Contains(v.truths, varying):
		return engine.Settled
	case w.rounded:
		return engine.Rounding
	}
	return engine.Tie
}

// onlyRoundingLeft reports whether all that a view leaves open is one slab that is about as thick as a runtime's rounding.
func (w *worker) onlyRoundingLeft(v *view) bool {
	a := slices.Index(v.truths, varying)
	if v.err != nil || slices.Contains(v.truths[a+1:], varying) {
		return false
	}
	n := v.bounds.Box
	thickness := -v.bounds.Const[2*a] - v.bounds.Const[2*a+1]
	for i := range n.Lo {
		if w.lattice(i).discrete() && n.Lo[i] < n.Hi[i] && v.bounds.Slopes.At(i, 2*a) != 0 {
			return false
		}
		thickness -= (v.bounds.Slopes.At(i, 2*a) + v.bounds.Slopes.At(i, 2*a+1)) * middle(n.Lo[i], n.Hi[i])
	}
	return v.bounds.Neurons == 0 || thickness <= 3*v.bounds.Err[2*a]
}

func (w *worker) truthOf(v *view, a int) truth {
	b := &v.bounds
	least := func(j int) float64 { return max(v.bounds.Least[j], b.Lo[j]) }
	noise := 16.0
	fromRuntime := w.rounded && b.Err[2*a] > 0x1p-30*b.Size[2*a]+0x1p-100
	if fromRuntime {
		noise = 2
	}
	switch {
	case least(2*a) > 0:
		return never
	case least(2*a+1) > 0:
		return always
	case least(2*a) >= -noise*b.Slack[2*a] && least(2*a+1) >= -noise*b.Slack[2*a+1]:
		return w.judged(v.Box, v.cell.atoms[a], fromRuntime)
	case b.Jumps != nil && b.Neurons >= manyTrees:
		return w.searched(v.Box, v.cell.atoms[a])
	}
	return varying
}

const (
	// manyTrees is how many must be open for a search to pay, and searchWork limits it.
	manyTrees  = 100
	searchWork = 20 * resource.Moment
)

// searched asks the judge whether an atom is all over a box as it is in the middle. With
// many trees open, its search proves that on far larger boxes than their leaves' extremes do.
func (w *worker) searched(b query.Box, atom query.Atom) truth {
	whole, found := w.whole(b), never
	x := make([]float64, len(whole.Lo))
	for i := range x {
		x[i] = middle(whole.Lo[i], whole.Hi[i])
	}
	if (query.Case{atom}).SeemsMet(append(x, replay.Eval(w.graph, x)...)) {
		atom, found = atom.Not(), always
	}
	ctx, cancel := resource.LimitWork(w.ctx, searchWork)
	defer cancel()
	if w.ask(ctx, b, logic.Atoms(atom)).Status == engine.Unsat {
		return found
	}
	return varying
}

// judgeWork limits what is spent on one tie.
const judgeWork = 2 * resource.Second

// judged settles a tie by intervals, which are exact on whole numbers and at a ReLU's zero.
// If those fail it asks the judge, unless a runtime's rounding is to blame.
func (w *worker) judged(b query.Box, atom query.Atom, fromRuntime bool) truth {
	whole := w.whole(b)
	switch intervals := replay.Over(w.graph, whole.Lo, whole.Hi); {
	case intervals.Meets(query.Case{atom}):
		return always
	case intervals.Misses(query.Case{atom}):
		return never
	case fromRuntime:
		return tied
	}
	ctx, cancel := resource.LimitWork(w.ctx, judgeWork)
	defer cancel()
	switch {
	case w.ask(ctx, b, logic.Not(logic.Atoms(atom))).Status == engine.Unsat:
		return always
	case w.ask(ctx, b, logic.Atoms(atom)).Status == engine.Unsat:
		return never
	}
	return tied
}

// ask has the judge look for an input of b that meets f. What it cannot be asked stays a tie.
func (w *worker) ask(ctx context.Context, b query.Box, f *logic.Formula) engine.Answer {
	whole := w.whole(b)
	q, err := logic.Expand(ctx, logic.And(logic.Box(whole.Lo, whole.Hi), f), w.graph.Inputs(), w.graph.Outputs())
	if err == nil {
		var answer engine.Answer
		q.Legal = w.bad.Legal
		if answer, err = w.judge.Decide(ctx, w.graph, q); err == nil {
			return answer
		}
	}
	if ctx.Err() != nil {
		return engine.Answer{Reason: engine.Stopped}
	}
	return engine.Answer{Reason: engine.Tie}
}

// positiveShare bounds from below the share of the box on which row j is positive.
func (w *worker) positiveShare(v *view, j int) float64 {
	rises, least := w.buffer, v.bounds.Least[j]
	clear(rises)
	for i := range rises {
		slope, l := math.Abs(v.bounds.Slopes.At(i, j)), w.lattice(i)
		if l.values != nil || v.bounds.Box.Lo[i] == v.bounds.Box.Hi[i] {
			continue // listed values need not be evenly spaced, so the plane counts at its least over them
		}
		rises[i] = slope * (v.Hi[i] - v.Lo[i]) * (1 - 2*round.Unit)
		if l.whole {
			least = round.AddDown(least, -slope) // counting whole numbers in place of lengths loses up to one step
		}
	}
	return shareAbove(least, rises)
}
