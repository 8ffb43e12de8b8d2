package uint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/plan"
	"github.com/uintlab/uintlab/internal/plan/entries"
	"github.com/uintlab/uintlab/internal/support/slice"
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
}

func (p entryTable) String() string { return p.statement }

// table checks the entries, and returns them with their boxes within the limits.
func (p entryTable) table(c *call) (*entries.Table, error) {
	if p.flaw != "" {
		return nil, errors.New(p.flaw)
	}
	for k, e := range p.entries {
		if err := checkEntry(c, e); err != nil {
			return nil, fmt.Errorf("entry %d: %w", k, err)
		}
	}
	return entries.NewTable(&c.domain, p.entries)
}

// boundExcesses brackets all of a table's excesses at once, where the native engine's planes apply.
func boundExcesses(c *call, t *entries.Table) ([]entries.Excess, error) {
	// The planes are measured at an entry's corners, so those must be legal inputs.
	listed := t.Discrete && c.domain.Values != nil
	offGrid := func(e entries.Entry) bool { return c.checkWhole(e.Lo) != nil || c.checkWhole(e.Hi) != nil }
	if c.using() != Native || listed || len(c.graph.Integers()) > 0 && slices.ContainsFunc(t.Entries, offGrid) {
		return entries.Unknown(len(t.Entries)), nil
	}
	return entries.Bound(c.ctx, c.outputsOnly(), t.Entries, c.engines)
}

func checkEntry(c *call, e entries.Entry) error {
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
	t, err := p.table(c)
	if err != nil {
		return nil, err
	}
	return entriesProblem(c, t, slice.Span(0, len(t.Entries))), nil
}

// entriesProblem returns the problem of some entries alone.
func entriesProblem(c *call, t *entries.Table, positions []int) *problem {
	return &problem{graph: c.graph, query: t.Query(positions...)}
}

func (p entryTable) settle(c *call, e engine.Engine) (Outcome, error) {
	o := Outcome{Statement: p.statement, Verdict: Vacuous, Margin: engine.Nothing(), Table: &TableOutcome{}}
	t, err := p.table(c)
	if err != nil || len(t.Entries) == 0 {
		return o, err
	}
	o.Statement += t.Sources.String()
	excesses, err := boundExcesses(c, t)
	if err != nil {
		return o, err
	}
	reason, err := t.Decide(c.ctx, c.engines, excesses)
	if err != nil {
		return o, err
	}
	o.tabulate(t, excesses)
	worst, rivals := entries.Contenders(excesses)
	switch {
	case len(o.Table.Failures) > 0:
		o.Verdict = Violated
		if w := t.Witness(c.ctx, worst, excesses[worst].At); w != nil {
			c.show(&problem{graph: c.graph}, w, &o)
		} else {
			o.Witness = c.point(excesses[worst].At)
		}
		if slices.Equal(o.Witness.Input, excesses[worst].At) {
			o.WitnessMargin = new(negated(excesses[worst].Bracket))
		}
	case len(o.Table.Undecided) > 0:
		o.Verdict, o.Reason = Unknown, c.reason(reason)
		if o.Reason == Rounding {
			o.RoundingBound = plan.RoundingBound(c.ctx, c.graph, t.Query(o.Table.Undecided...))
		}
	default:
		o.Verdict = Holds
	}
	if o.Verdict == Holds && t.Discrete {
		if err := entriesProblem(c, t, slice.Span(0, len(t.Entries))).checkInhabited(c.ctx, e, &o); o.Verdict == Vacuous || err != nil {
			return o, err
		}
	}
	if o.Margin.Upper-o.Margin.Lower <= c.gap() {
		return o, nil
	}
	return o, c.measure(entriesProblem(c, t, rivals), e, nil, &o)
}

func (o *Outcome) tabulate(table *entries.Table, excesses []entries.Excess) {
	t := o.Table
	t.Excess = make([]Bracket, len(excesses))
	for i, e := range excesses {
		t.Excess[i], o.Margin = e.Bracket, Bracket{Lower: min(o.Margin.Lower, -e.Upper), Upper: min(o.Margin.Upper, -e.Lower)}
		if e.Lower > 0 {
			t.Failures = append(t.Failures, Failure{i, e.At, Interval{table.Entries[i].Min, table.Entries[i].Max}})
		} else if e.Upper > 0 {
			t.Undecided = append(t.Undecided, i)
		}
	}
}
