package entries

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/domain"
)

// Table is a list of entries within the limits of a domain.
type Table struct {
	Entries  []Entry
	Sources  domain.Sources // of the bounds that the limits cut
	Discrete bool           // some entry frees a discrete input

	domain *domain.Domain
}

// NewTable cuts the entries' boxes to the limits. A value that an entry fixes counts as within them.
func NewTable(d *domain.Domain, entries []Entry) (*Table, error) {
	t, limits := &Table{Entries: entries, Sources: d.Sources(), domain: d}, d.Limits(nil)
	for k, e := range entries {
		inside := true
		for i, lo := range e.Lo {
			free := lo != e.Hi[i]
			t.Discrete = t.Discrete || free && (d.Whole(i) || d.ValuesOf(i) != nil)
			inside = inside && (!free || lo >= limits.Lo[i] && e.Hi[i] <= limits.Hi[i])
		}
		if inside {
			continue
		}
		box := query.Box{Lo: e.Lo, Hi: e.Hi}
		box = t.Sources.Cut(box, limits.Around(e.Lo, box.Free()))
		if box.Empty(nil) {
			return nil, fmt.Errorf("entry %d lies outside the limits of %s", k, d.Model)
		}
		if &t.Entries[0] == &entries[0] { // the caller's stay as they are
			t.Entries = slices.Clone(entries)
		}
		t.Entries[k].Lo, t.Entries[k].Hi = box.Lo, box.Hi
	}
	return t, nil
}

// Query is met by the inputs at which one of the given entries fails. Its margin is minus their greatest excess.
func (t *Table) Query(positions ...int) *query.Query {
	g := t.domain.Graph
	q := &query.Query{Inputs: g.Inputs(), Outputs: g.Outputs(), Regions: make([]query.Region, len(positions))}
	for k, i := range positions {
		e, r := &t.Entries[i], &q.Regions[k]
		r.Lo, r.Hi = e.Lo, e.Hi
		if !math.IsInf(e.Min, 0) {
			r.Cases = append(r.Cases, query.Case{{Linear: query.Scaled(q.Inputs+e.Output, 1, -e.Min), Strict: true}})
		}
		if !math.IsInf(e.Max, 0) {
			r.Cases = append(r.Cases, query.Case{{Linear: query.Scaled(q.Inputs+e.Output, -1, e.Max), Strict: true}})
		}
	}
	if t.Discrete {
		t.addLegalValues(q)
	}
	return q
}

// addLegalValues keeps q to the legal values and one-hot sets, and to the values that its regions fix.
func (t *Table) addLegalValues(q *query.Query) {
	q.Legal, q.Also = t.domain.Legal(nil), t.domain.OneHotChoices(nil)
	for _, r := range q.Regions {
		for i, values := range q.Legal {
			if at, legal := slices.BinarySearch(values, r.Lo[i]); values != nil && !legal && r.Lo[i] == r.Hi[i] {
				q.Legal[i] = slices.Insert(values, at, r.Lo[i])
			}
		}
		for k, set := range t.domain.OneHot {
			fixed := !slices.ContainsFunc(set.Indices, func(i int) bool { return r.Lo[i] != r.Hi[i] })
			if fixed && !slices.ContainsFunc(q.Also[k], func(category query.Region) bool { return category.Contains(r.Lo) }) {
				own := query.Unbounded(q.Inputs)
				for _, i := range set.Indices {
					own.Lo[i], own.Hi[i] = r.Lo[i], r.Lo[i]
				}
				q.Also[k] = append(q.Also[k], own.Region())
			}
		}
	}
}

// Decide settles the sign of each excess. The reason is why any is still open.
func (t *Table) Decide(ctx context.Context, pool engine.Pool, excesses []Excess) (engine.Reason, error) {
	if err := t.confirm(ctx, pool, excesses); err != nil {
		return engine.Settled, err
	}
	var open []int
	for i, e := range excesses {
		if e.Lower <= 0 && e.Upper > 0 {
			open = append(open, i)
		}
	}
	reasons := slices.Repeat([]engine.Reason{engine.Stopped}, len(open))
	err := pool.Counting(ctx, len(open), func(k int, e engine.Engine) error {
		if ctx.Err() != nil {
			return nil
		}
		g, q, excess := t.domain.Graph, t.Query(open[k]), &excesses[open[k]]
		answer, err := e.Decide(ctx, g, q)
		reasons[k] = answer.Reason
		if w := answer.Witness; answer.Status == engine.Sat {
			reached := -replay.Until(ctx).Upper(g, w.X, query.Objective{q.Regions[0].Cases[w.Case][0].Linear})
			excess.Lower, excess.At = max(reached, math.SmallestNonzeroFloat64), w.X
		} else if answer.Status == engine.Unsat {
			excess.Upper = 0
		}
		return err
	})
	return cmp.Or(reasons...), err
}

// confirm replays the input of each entry that the planes show to fail. An entry whose input does not replay is open again.
func (t *Table) confirm(ctx context.Context, pool engine.Pool, excesses []Excess) error {
	worst, _ := Contenders(excesses)
	return pool.Each(len(excesses), func(i int, _ engine.Engine) error {
		if e := &excesses[i]; e.Lower > 0 && (ctx.Err() != nil && i != worst || replay.Until(ctx).Any(t.domain.Graph, t.Query(i), e.At) == nil) {
			e.Lower, e.At = math.Inf(-1), nil
		}
		return nil
	})
}

// Witness returns an input at or near x that breaks an entry, in float32 if it can. It is nil if ctx has ended.
func (t *Table) Witness(ctx context.Context, entry int, x []float64) *engine.Witness {
	q := t.Query(entry)
	for side := range q.Regions[0].Cases {
		if w := replay.Until(ctx).Prefer32(t.domain.Graph, q, 0, side, x); w != nil {
			return w
		}
	}
	return nil
}

// Worst narrows the greatest of the excesses, or zero if that is greater, and returns it with its entry.
func (t *Table) Worst(ctx context.Context, e engine.Engine, excesses []Excess, gap float64) (Excess, int, engine.Reason, error) {
	entry, rivals := Contenders(excesses)
	worst := Excess{Bracket: engine.Bracket{Lower: max(0, excesses[entry].Lower)}, At: excesses[entry].At}
	for _, i := range rivals {
		worst.Upper = max(worst.Upper, excesses[i].Upper)
	}
	if worst.Upper-worst.Lower <= gap*max(1, worst.Lower) {
		return worst, entry, engine.Settled, nil
	} else if ctx.Err() != nil {
		return worst, entry, engine.Stopped, nil // the query of a million rivals takes a second to state
	}
	found, err := e.Minimize(ctx, t.domain.Graph, t.Query(rivals...), engine.Goal{Gap: gap})
	worst.Upper = min(worst.Upper, max(0, -found.Lower))
	if found.Witness != nil && -found.Upper > worst.Lower {
		worst.Lower, worst.At, entry = -found.Upper, found.Witness.X, rivals[found.Witness.Region]
	}
	return worst, entry, found.Reason, err
}
