package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/engine/replay"
	"github.com/uintlab/uintlab/internal/plan/entries"
	"github.com/uintlab/uintlab/internal/query"
)

// Entry is one rule of a table: on the box of inputs from Lo to Hi, the output
// at position Output stays in Range. One end of Range may be infinite.
type Entry struct {
	Lo, Hi []float64
	Output int
	Range  Interval
}

// TableOutcome is what became of each entry of [Entries] or [ErrorBound].
type TableOutcome struct {
	// Excess has, for each entry, the farthest that the output gets past an end
	// of its range. That is positive exactly if the entry fails.
	Excess    []Bracket
	Failures  []Failure // every entry that is proved to fail, in order
	Undecided []int     // the positions of those that were left open
}

// Failure is an entry that fails.
type Failure struct {
	Entry int       // its position in the table
	Input []float64 // in its box, and replayed to an output outside the Range
	Range Interval
}

// Entries is the property that every entry of a table holds. [Verify] reports all
// that fail in the outcome's Table, and its witness is the worst that it found.
func Entries(list []Entry) Property {
	p, ends := entryTable{entries: make([]entries.Entry, len(list))}, make([][]float64, 0, 2*len(list))
	for _, e := range list {
		ends = append(ends, e.Lo, e.Hi)
	}
	ends = cloneRows(ends)
	for i, e := range list {
		p.entries[i] = entries.Entry{Lo: ends[2*i], Hi: ends[2*i+1], Output: e.Output, Min: e.Range.Min, Max: e.Range.Max}
	}
	p.statement = fmt.Sprintf("the output is in range for each of %d entries", len(list))
	if len(list) == 1 {
		p.statement = "the output is in range for the one entry"
	}
	return p
}

type entryTable struct {
	statement string
	entries   []entries.Entry
	flaw      string // why the table could not be made
	discrete  bool   // some entry frees a discrete feature
}

func (p entryTable) String() string { return p.statement }

// limited checks the table, and returns it with its boxes within the limits. A value that an entry fixes counts as within them.
func (p entryTable) limited(c *call) (entryTable, error) {
	if p.flaw != "" {
		return p, errors.New(p.flaw)
	}
	limits, cut := c.limits(nil), newExtent(c.model.Info)
	g, entries := grids{c.legal(nil), c.whole}, slices.Clone(p.entries)
	for k, e := range entries {
		if err := c.checkEntry(e); err != nil {
			return p, fmt.Errorf("entry %d: %w", k, err)
		}
		inside := true
		for i, lo := range e.Lo {
			free := lo != e.Hi[i]
			p.discrete = p.discrete || free && (c.whole(i) || g.legal != nil && g.legal[i] != nil)
			inside = inside && (!free || lo >= limits.Lo[i] && e.Hi[i] <= limits.Hi[i])
		}
		if inside {
			continue
		}
		q := &query.Query{Regions: []query.Region{query.Box{Lo: e.Lo, Hi: e.Hi}.Region()}}
		if cut.cut(q, limits.Around(e.Lo, query.Box{Lo: e.Lo, Hi: e.Hi}.Free())); q.Regions[0].Empty() {
			return p, fmt.Errorf("entry %d lies outside the limits of %s", k, c.model.Name)
		}
		entries[k].Lo, entries[k].Hi = q.Regions[0].Lo, q.Regions[0].Hi
	}
	p.entries, p.statement = entries, p.statement+cut.String()
	return p, nil
}

func (c *call) checkEntry(e entries.Entry) error {
	m := c.model
	if err := cmp.Or(m.checkRow(e.Lo), m.checkRow(e.Hi)); err != nil {
		return err
	}
	for i, lo := range e.Lo {
		if lo > e.Hi[i] {
			return fmt.Errorf("%s runs backwards, from %v to %v", m.Features[i].Name, lo, e.Hi[i])
		}
	}
	if slices.Equal(e.Lo, e.Hi) {
		if err := c.checkWhole(e.Lo); err != nil {
			return err // or a key that cannot be looked up would pass
		}
	}
	switch {
	case e.Output < 0 || e.Output >= len(m.Outputs):
		return fmt.Errorf("there is no output %d: %s has %d", e.Output, m.Name, len(m.Outputs))
	case !(e.Min <= e.Max) || notFinite(e.Min) && notFinite(e.Max):
		return fmt.Errorf("[%v, %v] is no range for an output", e.Min, e.Max)
	}
	return nil
}

func (p entryTable) plan(c *call) (*problem, error) {
	p, err := p.limited(c)
	if err != nil {
		return nil, err
	}
	return p.about(c, firstN(len(p.entries))...), nil
}

// about returns the problem of some entries alone.
func (p entryTable) about(c *call, positions ...int) *problem {
	some := make([]entries.Entry, len(positions))
	for k, i := range positions {
		some[k] = p.entries[i]
	}
	q := entries.Query(c.graph, some...)
	if !p.discrete {
		return &problem{graph: c.graph, query: q}
	}
	q.Legal = c.legal(nil)
	for _, e := range some {
		for i, values := range q.Legal {
			if at, legal := slices.BinarySearch(values, e.Lo[i]); values != nil && !legal && e.Lo[i] == e.Hi[i] {
				q.Legal[i] = slices.Insert(values, at, e.Lo[i])
			}
		}
	}
	for _, set := range c.oneHotSets() {
		either := c.model.categories(set, nil, q.Inputs, func(i int) int { return i })
		for _, e := range some {
			if !slices.ContainsFunc(set.Indices, func(i int) bool { return e.Lo[i] != e.Hi[i] }) &&
				!slices.ContainsFunc(either, func(r query.Region) bool { return r.Contains(e.Lo) }) {
				either = append(either, query.Unbounded(q.Inputs).Around(e.Lo, slices.DeleteFunc(firstN(q.Inputs), func(i int) bool { return slices.Contains(set.Indices, i) })).Region())
			}
		}
		q.Also = append(q.Also, either)
	}
	return &problem{graph: c.graph, query: q}
}

// bound brackets the excesses all together, where the native engine's planes apply.
func (p entryTable) bound(c *call) ([]entries.Excess, error) {
	// The planes are measured at an entry's corners, so those must be inputs.
	listed := p.discrete && c.legal(nil) != nil
	offGrid := func(e entries.Entry) bool { return c.checkWhole(e.Lo) != nil || c.checkWhole(e.Hi) != nil }
	if c.using() != Native || listed || len(c.graph.Integers()) > 0 && slices.ContainsFunc(p.entries, offGrid) {
		return entries.Unknown(len(p.entries)), nil
	}
	return entries.Bound(c.ctx, c.outputsOnly(), p.entries, c.engines)
}

func (p entryTable) settle(c *call, e engine.Engine) (Outcome, error) {
	p, err := p.limited(c)
	o := Outcome{Statement: p.statement, Verdict: Vacuous, Margin: Bracket{math.Inf(1), math.Inf(1)}, Table: &TableOutcome{}}
	if err != nil || len(p.entries) == 0 {
		return o, err
	}
	excesses, err := p.bound(c)
	if err != nil {
		return o, err
	}
	if err := p.confirm(c, excesses); err != nil {
		return o, err
	}
	reason, err := p.decide(c, excesses)
	if err != nil {
		return o, err
	}
	p.tabulate(excesses, &o)
	worst, rivals := entries.Contenders(excesses)
	switch {
	case len(o.Table.Failures) > 0:
		o.Verdict = Violated
		p.show(c, worst, excesses[worst].At, &o)
	case len(o.Table.Undecided) > 0:
		if o.Verdict, o.Reason = Unknown, c.reason(reason); o.Reason == Rounding {
			open := p.about(c, o.Table.Undecided...)
			o.RoundingBound = c.roundingBound(open.graph, open.query)
		}
	default:
		o.Verdict = Holds
	}
	if o.Verdict == Holds && p.discrete {
		if err := p.about(c, firstN(len(p.entries))...).checkInhabited(c.ctx, e, &o); o.Verdict == Vacuous || err != nil {
			return o, err
		}
	}
	if o.Margin.Upper-o.Margin.Lower <= c.gap() {
		return o, nil
	}
	return o, c.measure(p.about(c, rivals...), e, nil, &o)
}

// confirm replays the input of each entry that the planes show to fail. An entry whose input does not replay is open again.
func (p entryTable) confirm(c *call, excesses []entries.Excess) error {
	worst, _ := entries.Contenders(excesses)
	return c.engines.Each(len(excesses), func(i int, _ engine.Engine) error {
		if e := &excesses[i]; e.Lower > 0 && (c.ctx.Err() != nil && i != worst || !p.brokenAt(c, i, e.At)) {
			e.Lower, e.At = math.Inf(-1), nil
		}
		return nil
	})
}

func (p entryTable) brokenAt(c *call, entry int, x []float64) bool {
	asked := p.about(c, entry)
	for side := range asked.query.Regions[0].Cases {
		if replay.Until(c.ctx).Check(asked.graph, asked.query, 0, side, x) != nil {
			return true
		}
	}
	return false
}

// decide asks the engine about each entry whose excess may have either sign. The reason is why any is still open.
func (p entryTable) decide(c *call, excesses []entries.Excess) (engine.Reason, error) {
	var open []int
	for i, e := range excesses {
		if e.Lower <= 0 && e.Upper > 0 {
			open = append(open, i)
		}
	}
	reasons := slices.Repeat([]engine.Reason{engine.Stopped}, len(open))
	err := c.engines.Counting(c.ctx, len(open), func(k int, e engine.Engine) error {
		if c.ctx.Err() != nil {
			return nil
		}
		asked, excess := p.about(c, open[k]), &excesses[open[k]]
		answer, err := e.Decide(c.ctx, asked.graph, asked.query)
		switch reasons[k] = answer.Reason; answer.Status {
		case engine.Unsat:
			excess.Upper = 0
		case engine.Sat:
			w := answer.Witness
			atom := asked.query.Regions[0].Cases[w.Case][0]
			excess.Lower, excess.At = max(-replay.Until(c.ctx).Upper(asked.graph, w.X, query.Objective{atom.Linear}), math.SmallestNonzeroFloat64), w.X
		}
		return err
	})
	return cmp.Or(reasons...), err
}

func (p entryTable) tabulate(excesses []entries.Excess, o *Outcome) {
	t := o.Table
	t.Excess = make([]Bracket, len(excesses))
	for i, e := range excesses {
		t.Excess[i], o.Margin = Bracket{e.Lower, e.Upper}, Bracket{min(o.Margin.Lower, -e.Upper), min(o.Margin.Upper, -e.Lower)}
		if e.Lower > 0 {
			t.Failures = append(t.Failures, Failure{i, e.At, Interval{p.entries[i].Min, p.entries[i].Max}})
		} else if e.Upper > 0 {
			t.Undecided = append(t.Undecided, i)
		}
	}
}

// show makes x, which has been replayed and breaks the entry, the outcome's witness. It prefers an input nearby that fits float32.
func (p entryTable) show(c *call, entry int, x []float64, o *Outcome) {
	asked := p.about(c, entry)
	for side := range asked.query.Regions[0].Cases {
		if w := replay.Until(c.ctx).Prefer32(asked.graph, asked.query, 0, side, x); w != nil {
			c.show(asked, w, o)
			return
		}
	}
	o.Witness = c.point(x)
}
