package uint

import (
	"cmp"
	"fmt"

	"github.com/uintlab/uintlab/internal/support/decimal"
)

func (c *Curve) describe(p *page, first *Point) {
	p.add("before the change: %s", first.Decision)
	if c.Pieces > 0 {
		p.add("along %s, %d of %s slope the wrong way", c.Feature, len(c.Falling), count(c.Pieces, "linear piece"))
	}
}

// String says what is proved, or nothing.
func (t *Trace) String() (text string) {
	defer orIncomplete(&text)
	switch {
	case t.Induction > 0:
		return fmt.Sprintf("proved for every step, by induction over %s", count(t.Induction, "step"))
	case t.Steps == 0:
		return ""
	case t.Tight:
		return fmt.Sprintf("proved for k = %d, and no better k exists", t.Steps)
	}
	return fmt.Sprintf("proved for k = %d", t.Steps)
}

func (t *Trace) describe(p *page) {
	if proved := t.String(); proved != "" {
		p.add("%s", proved)
	}
	p.rows(len(t.Points), func(i int) string {
		return fmt.Sprintf("step %d\t%s\t%s", i+1, t.Points[i].Decision, map[bool]string{true: "met", false: "not met"}[t.Meets[i]])
	})
}

// describe says how many entries fail, and lists the first.
func (t *TableOutcome) describe(p *page) {
	if len(t.Undecided) > 0 {
		p.add("undecided entries: %d of %d", len(t.Undecided), len(t.Excess))
	}
	if len(t.Failures) > 0 {
		p.add("failing entries: %d of %d", len(t.Failures), len(t.Excess))
	}
	p.rows(len(t.Failures), func(k int) string {
		f := t.Failures[k]
		return fmt.Sprintf("entry %d\tleaves %s\tby at least %s", f.Entry, f.Range, decimal.Down(t.Excess[f.Entry].Lower, decimal.Digits))
	})
}

// String gives both worst errors, and where they are.
func (r *WorstErrorResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("worst error of an index of %s", count(len(r.Errors), "key"))
	p.add("on the keys:\t%s\tat key %d", r.OnKeys.Error, r.OnKeys.Key)
	p.add("anywhere:\t%s\tat or after key %d", r.Anywhere.Error, r.Anywhere.Key)
	return p.end(r.Run, r.Reason)
}

// String gives the chance, and the verdict on any threshold.
func (r *ProbabilityResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	if r.Verdict == Vacuous {
		p.add("vacuous: %s", r.Statement)
		p.add("its premise has no chance of being met, so this says nothing about the model")
		return p.end(r.Run, r.Reason)
	}
	p.add("probability %s that %s", r.Holds.percent(), r.Statement)
	if r.Threshold < 1 {
		p.add("at least %s: %s", stated(r.Threshold), r.Verdict)
	}
	p.add("inputs: %s", cmp.Or(r.Distribution, "not read"))
	return p.end(r.Run, r.Reason)
}

// String gives the share, and the number of units of each kind.
func (r *UnitsResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("share %s on which %s", r.Share.percent(), r.Statement)
	p.add("units: %d safe, %d unsafe, %d mixed, %d undecided", r.Count(Safe), r.Count(Unsafe), r.Count(Mixed), r.Count(Undecided))
	return p.end(r.Run, r.Reason)
}

// String gives both rates.
func (r *RatesResult) String() (text string) {
	defer orIncomplete(&text)
	var p page
	p.add("a filter that accepts where %s", r.Statement)
	if n := r.FalseNegatives; n.Total > 0 {
		p.add("false negatives:\t%s\t%d of %s", n.Share.percent(), len(n.Wrong), count(n.Total, "key"))
	}
	if n := r.FalsePositives; n.Total > 0 {
		p.add("false positives:\t%s\t%d of %s", n.Share.percent(), len(n.Wrong), count(n.Total, "non-key"))
	}
	return p.end(r.Run, r.Reason)
}
