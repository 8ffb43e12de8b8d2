package volume

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/resource"
)

// unitEffort is how many parts of one unit are bounded before the judge is asked.
const unitEffort = 400

// Grid says how to cut a space into equal units.
type Grid struct {
	Axes []int // one or two positions in Free
	Size int   // units along each
	Pool engine.Pool
	// JudgeAll leaves every unit to the judge, as one query each.
	JudgeAll bool
	// Progress is told the share of the units that is done, from any goroutine.
	Progress func(float64)
}

// A block is the units from one corner up to, but without, another.
type block struct{ from, to [2]int }

// A census is what the workers of one count share.
type census struct {
	Grid
	*Picture
	edges   [2][]float64
	bad     *logic.Formula
	premise *logic.Formula // set if some units may hold no legal input
	done    atomic.Int64
	reason  atomic.Int32
}

// Count finds the kind of each closed unit of a grid. The reason is why any is undecided.
func (s *Space) Count(ctx context.Context, g Grid) (*Picture, engine.Reason, error) {
	c := &census{Grid: g, Picture: newPicture(g.Axes, g.Size)}
	if s.Discrete() {
		c.JudgeAll, c.premise = true, logic.Of(s.premise)
	}
	root, err := c.prepare(s)
	if err != nil {
		return nil, 0, err
	}
	blocks := []block{{to: [2]int{len(c.Kinds), len(c.Kinds[0])}}}
	for len(blocks) < 8*g.Pool.Threads && !slices.ContainsFunc(blocks, block.single) {
		var halves []block
		for _, b := range blocks {
			halves = append(halves, b.halves()...)
		}
		blocks = halves
	}
	err = g.Pool.Each(len(blocks), func(i int, _ engine.Engine) error {
		c.descend(s.newWorker(ctx), root, blocks[i])
		return nil
	})
	if errors.Is(err, resource.ErrOutOfMemory) {
		return c.Picture, engine.Memory, nil
	}
	return c.Picture, engine.Reason(c.reason.Load()), err
}

// prepare returns the part that is the whole space.
func (c *census) prepare(s *Space) (part, error) {
	bad, hull := inhabited(s.bad), s.hull()
	if _, _, cut := s.face(hull, inhabited(s.premise)); c.premise == nil && (cut || len(s.reaching(hull, inhabited(s.premise))) == 0) {
		return part{}, errors.New("units are counted in one box, and the property has several")
	}
	var (
		cases    []query.Case
		formulas []*logic.Formula
	)
	for _, r := range bad {
		// A smaller box stands for bounds on the inputs, which may pass through a unit.
		var faces query.Case
		for _, i := range s.Free {
			if r.Lo[i] > s.Lo[i] {
				faces = append(faces, query.Atom{Linear: query.Scaled(i, -1, r.Lo[i])})
			}
			if r.Hi[i] < s.Hi[i] {
				faces = append(faces, query.Atom{Linear: query.Scaled(i, 1, -r.Hi[i])})
			}
		}
		for _, atoms := range r.Cases {
			atoms = slices.Concat(faces, atoms)
			cases, formulas = append(cases, atoms), append(formulas, logic.Atoms(atoms...))
		}
	}
	c.bad = logic.Or(formulas...)
	for k, v := range c.Grid.Axes {
		c.edges[k] = grid(hull.Lo[v], hull.Hi[v], c.Size)
	}
	everything := &query.Region{Cases: []query.Case{nil}}
	return part{Box: hull, cell: newCell(hull, []*query.Region{everything}, []*query.Region{{Cases: cases}})}, nil
}

func (b block) single() bool { return b.to[0]-b.from[0] == 1 && b.to[1]-b.from[1] == 1 }

func (b block) halves() []block {
	k := 0
	if b.to[1]-b.from[1] > b.to[0]-b.from[0] {
		k = 1
	}
	below, above := b, b
	below.to[k] = (b.from[k] + b.to[k]) / 2
	above.from[k] = below.to[k]
	return []block{below, above}
}

// descend settles the units of a block, which lies within the parent.
func (c *census) descend(w *worker, parent part, b block) {
	if w.ctx.Err() != nil {
		c.reason.Store(int32(engine.Stopped))
		return
	}
	p := parent.within(parent.Clone())
	for k, v := range c.Grid.Axes {
		p.Lo[v], p.Hi[v] = c.edges[k][b.from[k]], c.edges[k][b.to[k]]
	}
	if b.single() {
		c.mark(b, c.settle(w, p))
		return
	}
	if !c.JudgeAll {
		v := w.bound(p)
		if p = v.part; v.kind() != Undecided {
			c.mark(b, v.kind())
			return
		}
	}
	for _, half := range b.halves() {
		c.descend(w, p, half)
	}
}

func (c *census) mark(b block, kind Kind) {
	for _, column := range c.Kinds[b.from[0]:b.to[0]] {
		for j := b.from[1]; j < b.to[1]; j++ {
			column[j] = kind
		}
	}
	done := c.done.Add(int64((b.to[0] - b.from[0]) * (b.to[1] - b.from[1])))
	c.Progress(float64(done) / float64(len(c.Kinds)*len(c.Kinds[0])))
}

// settle halves a unit, breadth first, until it has seen both kinds of input or all of it.
func (c *census) settle(w *worker, unit part) Kind {
	var safe, unsafe bool
	open := []part{unit}
	for bounded := 0; !c.JudgeAll && bounded < unitEffort && len(open) > 0 && w.ctx.Err() == nil; bounded++ {
		v := w.bound(open[0])
		if safe, unsafe = safe || v.safe > 0, unsafe || v.unsafe > 0; safe && unsafe {
			return Mixed
		}
		if v.kind() == Undecided {
			if v.err != nil || w.whyStuck(&v) != engine.Settled {
				break
			}
			i := w.loosest(&v)
			halves := halve(v.Box, i, middle(v.Lo[i], v.Hi[i]))
			open = append(open, v.within(halves[0]), v.within(halves[1]))
		}
		open = open[1:]
	}
	switch {
	case len(open) > 0:
		return c.judge(w, unit.Box)
	case safe:
		return Safe
	}
	return Unsafe
}

// judge asks whether the unit has a bad input, and whether it has a good one.
func (c *census) judge(w *worker, unit query.Box) Kind {
	bad, fine := w.ask(w.ctx, unit, c.bad), logic.Not(c.bad)
	if c.premise != nil {
		if fine = logic.And(c.premise, fine); bad.Status == engine.Unsat && w.ask(w.ctx, unit, c.premise).Status == engine.Unsat {
			return Outside
		}
	}
	if bad.Status == engine.Unsat {
		return Safe
	}
	good := w.ask(w.ctx, unit, fine)
	switch {
	case good.Status == engine.Unsat:
		return Unsafe
	case good.Status == engine.Sat && bad.Status == engine.Sat:
		return Mixed
	}
	c.reason.Store(int32(cmp.Or(bad.Reason, good.Reason)))
	return Undecided
}
