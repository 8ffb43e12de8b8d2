package volume

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/native/reduced"
	"github.com/uintlab/uintlab/internal/engine/native/specialise"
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
	box
	cell *cell
	// net holds on the box, though it may have been made for a larger one. If it
	// is nil, the graph is specialised afresh.
	net    *reduced.Net
	truths []truth // by atom; nil if nothing is known
	// charged is the girth of the box on which net was charged a runtime's rounding.
	charged float64
}

// within returns the part with a smaller box.
func (p part) within(b box) part {
	p.box = b
	return p
}

// A worker holds one goroutine's memory.
type worker struct {
	*Space
	ctx      context.Context
	compiler specialise.Compiler
	scratch  reduced.Scratch
}

func (s *Space) newWorker(ctx context.Context) *worker {
	w := &worker{Space: s, ctx: ctx}
	w.compiler.Load(ctx, s.graph)
	w.scratch.Stop = func() bool { return ctx.Err() != nil }
	return w
}

// A view is what has been learnt about a part. It lasts until the worker looks at another.
type view struct {
	part
	shares
	bounded *reduced.Net // the part's own net; nil if err is not
	err     error
	planes  reduced.Planes
	atoms   []odds
}

// lookWork is the least that bounding a part costs.
const lookWork = 15

// look bounds a part. The part in the view is the one to hand on to smaller boxes.
func (w *worker) look(p part) (v view) {
	defer resource.CatchOutOfMemory(&v.err)
	defer resource.BudgetOf(w.ctx).Spend(lookWork)
	w.scratch.Reset()
	v = view{part: p, atoms: make([]odds, len(p.cell.atoms))}
	v.truths = make([]truth, len(v.atoms))
	copy(v.truths, p.truths)
	if v.err = w.specialise(&v); v.err != nil {
		return v
	}
	intervals := v.bounded.Intervals(&w.scratch, v.bounded.Out)
	v.planes = v.bounded.Under(&w.scratch, v.bounded.Out, intervals.Slack)
	for a := range v.atoms {
		if v.truths[a] == varying {
			v.truths[a] = w.truthOf(&v, a, intervals)
		}
		switch v.truths[a] {
		case always:
			v.atoms[a].yes = 1
		case never:
			v.atoms[a].no = 1
		case varying:
			v.atoms[a] = odds{w.positiveShare(&v, 2*a+1), w.positiveShare(&v, 2*a)}
		}
	}
	v.shares = v.cell.shares(v.atoms)
	return v
}

func (w *worker) specialise(v *view) (err error) {
	if v.net != nil {
		columns := w.scratch.Indices.Take(v.net.Out.Len())
		for j := range columns {
			columns[j] = int32(j)
		}
		values := w.values(v.box)
		v.bounded, err = v.net.Restrict(&w.scratch, values.lo, values.hi, columns)
		if v.net = v.bounded; err != nil || !w.overcharged(v) {
			return err
		}
	}
	v.net, v.charged = nil, w.girth(v.box)
	lo, hi := w.whole(v.box)
	result, err := w.compiler.Compile(lo, hi, w.Free)
	if err != nil {
		return err
	}
	v.bounded = result.Asking(&w.scratch, v.cell.rows())
	v.bounded.StripHeads()
	if !result.Curved {
		v.net = v.bounded
	}
	return nil
}

// overcharged reports whether v's net carries the rounding of a far larger box, and enough of it to matter.
func (w *worker) overcharged(v *view) bool {
	const smaller, minor = 8, 8
	if !w.rounded || smaller*w.girth(v.box) > v.charged {
		return false
	}
	b := v.bounded.Intervals(&w.scratch, v.bounded.Out)
	for j, err := range v.bounded.Out.Err {
		if v.truths[j/2] == varying && b.Lo[j] <= 0 && b.Hi[j] >= 0 && (minor*err > b.Hi[j]-b.Lo[j] || len(v.bounded.Neurons) == 0) {
			return true
		}
	}
	return false
}

// girth sums the shares of the space's sides that b spans.
func (s *Space) girth(b box) (sum float64) {
	for v, i := range s.Free {
		sum += (b.hi[v] - b.lo[v]) / (s.Hi[i] - s.Lo[i])
	}
	return sum
}

// hopeless says why halving a view's box would not help, if it would not.
func (w *worker) hopeless(v *view) engine.Reason {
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

// blurred reports whether all that a view leaves open is one slab that is about as thick as a runtime's rounding.
func (w *worker) blurred(v *view) bool {
	a := slices.Index(v.truths, varying)
	if v.err != nil || slices.Contains(v.truths[a+1:], varying) {
		return false
	}
	n := v.bounded
	thickness := -v.planes.Const[2*a] - v.planes.Const[2*a+1]
	for i := range n.Inputs {
		if w.lattice(i).discrete() && n.Lo[i] < n.Hi[i] && v.planes.Weights.At(i, 2*a) != 0 {
			return false
		}
		thickness -= (v.planes.Weights.At(i, 2*a) + v.planes.Weights.At(i, 2*a+1)) * middle(n.Lo[i], n.Hi[i])
	}
	return len(n.Neurons) == 0 || thickness <= 3*n.Out.Err[2*a]
}

func (w *worker) truthOf(v *view, a int, b reduced.Bounds) truth {
	least := func(j int) float64 { return max(v.planes.Least[j], b.Lo[j]) }
	noise := 16.0
	blurry := w.rounded && v.bounded.Out.Err[2*a] > 0x1p-30*b.Size[2*a]+0x1p-100
	if blurry {
		noise = 2
	}
	switch {
	case least(2*a) > 0:
		return never
	case least(2*a+1) > 0:
		return always
	case least(2*a) >= -noise*b.Slack[2*a] && least(2*a+1) >= -noise*b.Slack[2*a+1]:
		return w.judged(v.box, v.cell.atoms[a], blurry)
	}
	return varying
}

// judgeWork limits what is spent on one tie.
const judgeWork = 2 * resource.Second

// judged settles a tie by intervals, which are exact on whole numbers and at a ReLU's zero.
// If those fail it asks the judge, unless a runtime's rounding is to blame.
func (w *worker) judged(b box, atom query.Atom, blurry bool) truth {
	lo, hi := w.whole(b)
	switch intervals := replay.Over(w.graph, lo, hi); {
	case intervals.Meets(query.Case{atom}):
		return always
	case intervals.Misses(query.Case{atom}):
		return never
	case blurry:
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
func (w *worker) ask(ctx context.Context, b box, f *logic.Formula) engine.Answer {
	q, err := logic.Expand(ctx, logic.And(logic.Box(w.whole(b)), f), w.graph.Inputs(), w.graph.Outputs())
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
	rises, least := w.scratch.Floats.Take(len(v.lo)), v.planes.Least[j]
	for i := range rises {
		slope, l := math.Abs(v.planes.Weights.At(i, j)), w.lattice(i)
		if l.values != nil || v.bounded.Lo[i] == v.bounded.Hi[i] {
			continue // listed values may lie anyhow, so the share must hold at the worst
		}
		if rises[i] = slope * (v.hi[i] - v.lo[i]) * (1 - 2*reduced.Unit); l.whole {
			least = round.AddDown(least, -slope) // a whole number lags its place in the stretches by up to one
		}
	}
	return shareAbove(least, rises)
}
