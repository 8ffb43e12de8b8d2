package volume

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/query"
)

// Kind is what is proved of a point or a unit.
type Kind uint8

// The kinds.
const (
	Undecided Kind = iota
	Safe           // no input of it is bad
	Unsafe         // every input is
	Mixed          // some are, and some are not
	Outside        // it does not meet the premise, or is never drawn
)

// Picture is a grid over one or two free inputs.
type Picture struct {
	Axes  []int    // positions in the space's Free
	Kinds [][]Kind // along the first axis, then the second

	// centres has the points at which each axis is drawn, and through has the values of the other inputs.
	centres [2][]float64
	through []float64
}

func newPicture(axes []int, size int) *Picture {
	p, rows := &Picture{Axes: axes}, 1
	if len(axes) == 2 {
		rows = size
	}
	for column := range slices.Chunk(make([]Kind, size*rows), rows) {
		p.Kinds = append(p.Kinds, column)
	}
	return p
}

// slice returns a picture of points, through an input or else the centre of the hull, that are all outside so far.
func (s *Space) slice(axes []int, through []float64, size int) *Picture {
	if len(axes) == 0 {
		return nil
	}
	p, hull := newPicture(axes, size), s.hull()
	values := s.values(hull)
	for v, i := range s.Free {
		at := middle(values.Lo[v], values.Hi[v])
		if through != nil {
			at = through[i]
		}
		p.through = append(p.through, min(s.lattice(v).place(at), math.Nextafter(hull.Hi[v], hull.Lo[v])))
	}
	for k, v := range axes {
		edges := grid(values.Lo[v], values.Hi[v], size)
		for i := range size {
			p.centres[k] = append(p.centres[k], s.lattice(v).place(middle(edges[i], edges[i+1])))
		}
	}
	p.each(hull, func(kind *Kind, _ []float64) { *kind = Outside })
	return p
}

// each visits the points in b. One on a face belongs to the box above it, so
// workers on different parts never share a point.
func (p *Picture) each(b query.Box, visit func(kind *Kind, x []float64)) {
	if p == nil {
		return
	}
	for v, x := range p.through {
		if !(b.Lo[v] <= x && x < b.Hi[v]) && !slices.Contains(p.Axes, v) {
			return
		}
	}
	from, to := [2]int{}, [2]int{1, 1}
	for k, v := range p.Axes {
		from[k], _ = slices.BinarySearch(p.centres[k], b.Lo[v])
		to[k], _ = slices.BinarySearch(p.centres[k], b.Hi[v])
	}
	x := slices.Clone(p.through)
	for i := from[0]; i < to[0]; i++ {
		for j := from[1]; j < to[1]; j++ {
			for k, v := range p.Axes {
				x[v] = p.centres[k][[...]int{i, j}[k]]
			}
			visit(&p.Kinds[i][j], x)
		}
	}
}

// mostPainted is how many atoms are still worth combining at each point of a box that is not decided as a whole.
const mostPainted = 64

// paint marks the points that a view decides, until ctx ends.
func (p *Picture) paint(ctx context.Context, s *Space, v *view) {
	whole := v.kind()
	if v.err != nil || v.open() == 1 || whole == Undecided && len(v.atoms) > mostPainted {
		return
	}
	atoms := slices.Clone(v.atoms)
	p.each(v.Box, func(kind *Kind, x []float64) {
		if *kind = cmp.Or(*kind, whole); *kind != Undecided || ctx.Err() != nil {
			return
		}
		for a, known := range v.truths {
			if known == varying {
				atoms[a] = odds{v.positiveAt(s, 2*a+1, x), v.positiveAt(s, 2*a, x)}
			}
		}
		*kind = v.cell.shares(atoms).kind()
	})
}

// positiveAt is 1 if row j is proved positive at x, and otherwise 0.
func (v *view) positiveAt(s *Space, j int, x []float64) float64 {
	value := v.bounds.Const[j]
	for i := range x {
		value += v.bounds.Slopes.At(i, j) * s.lattice(i).value(x[i])
	}
	if value > 0 {
		return 1
	}
	return 0
}

// kind returns the kind of the whole box, if it has one.
func (s shares) kind() Kind {
	switch {
	case s.safe == 1:
		return Safe
	case s.unsafe == 1:
		return Unsafe
	case s.outside == 1:
		return Outside
	}
	return Undecided
}
