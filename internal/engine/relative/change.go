package relative

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/support/round"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// narrower is how many times narrower than an input's range its difference must be, to be worth taking its place.
const narrower = 2

// A tether keeps an input from lo to hi above its anchor, which has no tether itself.
type tether struct {
	anchor int
	lo, hi float64
}

// A change is a query in which each tethered input stands for its difference from its anchor.
// An input meets the old query exactly if its image meets the new one, in the same region and case.
type change struct {
	tethers  map[int]tether // by input
	original *query.Query
	graph    *graph.Graph
	query    *query.Query
}

// changeOf returns nil if no two inputs must stay close.
func changeOf(g *graph.Graph, q *query.Query) (*change, error) {
	c := &change{tethers: tethersOf(g, q), original: q}
	if len(c.tethers) == 0 {
		return nil, nil
	}
	changed := *q
	changed.Regions = slice.Map(q.Regions, c.region)
	c.query = &changed

	b := graph.NewBuilder(q.Inputs)
	read, moved := slice.Span(int32(0), q.Inputs), slices.Sorted(maps.Keys(c.tethers))
	for k, i := range moved {
		read[i] = int32(q.Inputs + k)
	}
	anchors := slice.Map(moved, func(i int) int { return c.tethers[i].anchor })
	sums := b.Binary(graph.Add, b.Elements(b.Input(), anchors), b.Elements(b.Input(), moved))
	var err error
	c.graph, err = b.Finish(b.Inline(g, b.Gather(read, b.Input(), sums)))
	return c, err
}

// tethersOf finds the continuous inputs that every case keeps close to an earlier one.
func tethersOf(g *graph.Graph, q *query.Query) map[int]tether {
	if len(q.Also) > 0 {
		return nil
	}
	common := query.CommonLinks(q.Inputs, q.Regions...)
	if len(common) < 2 {
		return nil
	}
	spans := map[[2]int]tether{}
	for l := range common {
		pair := [2]int{min(l.Low, l.High), max(l.Low, l.High)}
		t, known := spans[pair]
		if !known {
			t = tether{pair[0], math.Inf(-1), math.Inf(1)}
		}
		if l.Low < l.High {
			t.lo = max(t.lo, l.Gap)
		} else {
			t.hi = min(t.hi, -l.Gap)
		}
		spans[pair] = t
	}
	tethers, hull := map[int]tether{}, q.Hull()
	for _, pair := range slices.SortedFunc(maps.Keys(spans), func(a, b [2]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) }) {
		t, i := spans[pair], pair[1]
		_, taken := tethers[i]
		_, anchorMoves := tethers[t.anchor]
		discrete := q.Legal != nil && q.Legal[i] != nil || slices.Contains(g.Integers(), int32(i))
		if width := hull.Hi[i] - hull.Lo[i]; !taken && !anchorMoves && !discrete && t.anchor != i && narrower*(t.hi-t.lo) < width {
			tethers[i] = t
		}
	}
	return tethers
}

func (c *change) region(old query.Region) query.Region {
	box := old.Box().Clone()
	var faces query.Case
	for _, i := range slices.Sorted(maps.Keys(c.tethers)) {
		t := c.tethers[i]
		box.Lo[i] = max(t.lo, round.AddDown(old.Lo[i], -old.Hi[t.anchor]))
		box.Hi[i] = min(t.hi, round.AddUp(old.Hi[i], -old.Lo[t.anchor]))
		if round.AddDown(old.Lo[t.anchor], box.Lo[i]) < old.Lo[i] {
			faces = append(faces, query.Atom{Linear: c.linear(query.Scaled(i, -1, old.Lo[i]))})
		}
		if round.AddUp(old.Hi[t.anchor], box.Hi[i]) > old.Hi[i] {
			faces = append(faces, query.Atom{Linear: c.linear(query.Scaled(i, 1, -old.Hi[i]))})
		}
	}
	r := query.Region{Lo: box.Lo, Hi: box.Hi}
	for _, atoms := range old.Cases {
		changed := slice.Map(atoms, func(atom query.Atom) query.Atom {
			return query.Atom{Linear: c.linear(atom.Linear), Strict: atom.Strict}
		})
		r.Cases = append(r.Cases, append(slices.DeleteFunc(changed, func(atom query.Atom) bool { return holdsOn(box, atom) }), faces...))
	}
	return r
}

// holdsOn reports whether an atom is a bound on one input that the box already sets.
func holdsOn(box query.Box, atom query.Atom) bool {
	if len(atom.Terms) != 1 || atom.Strict || atom.Slack != 0 || atom.Reads(len(box.Lo)) {
		return false
	}
	t := atom.Terms[0]
	return t.Coef == 1 && box.Hi[t.Var] <= -atom.Const || t.Coef == -1 && box.Lo[t.Var] >= atom.Const
}

// linear restates f. An anchor may then have two terms, since adding their coefficients would round.
func (c *change) linear(f query.Linear) query.Linear {
	terms := slices.Clone(f.Terms)
	for _, term := range f.Terms {
		if t, tethered := c.tethers[term.Var]; tethered {
			if at := slices.Index(terms, query.Term{Var: t.anchor, Coef: -term.Coef}); at >= 0 {
				terms = slices.Delete(terms, at, at+1)
			} else {
				terms = append(terms, query.Term{Var: t.anchor, Coef: term.Coef})
			}
		}
	}
	f.Terms = terms
	return f
}

// restored returns w in the old inputs, with its differences scaled. It is only a candidate. Nil gives nil.
func (c *change) restored(w *engine.Witness, share float64) *engine.Witness {
	if w == nil {
		return nil
	}
	x, region := slices.Clone(w.X), c.original.Regions[w.Region]
	for i, t := range c.tethers {
		middle := t.lo/2 + t.hi/2
		if share != 1 {
			x[i] = middle + share*(x[i]-middle)
		}
		x[i] = min(max(x[t.anchor]+x[i], region.Lo[i]), region.Hi[i])
	}
	return &engine.Witness{X: x, Region: w.Region, Case: w.Case}
}
