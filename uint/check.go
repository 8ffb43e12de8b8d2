package uint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

// CheckResult is the answer of [Check].
type CheckResult struct {
	Run
	File string // the name of the file of properties
	// Verdict is Holds only if every property does. Otherwise it is the first of Violated, Unknown and Vacuous that any is.
	Verdict Verdict
	Checks  []Checked // in the file's order
}

// Checked is what became of a named property.
type Checked struct {
	Name, Note string
	Result     *Result
}

// Check verifies every property in a file, as `uintlab check` does. They share the time limit and the cores.
// The manual's page on keeping has the format:
//
//	{"uintlab": 1, "properties": [
//	  {"name": "a full queue is slow", "formula": {"when": "queue >= 30", "then": "latency > 5"}},
//	  {"name": "load never helps", "monotone": {"raise": "load"}}
//	]}
func Check(m *Model, path string, options ...Option) (*CheckResult, error) {
	return perform("Check", m, options, marginOptions, func(c *call) (*CheckResult, error) {
		listed, err := readProperties(c.ctx, m, path)
		if err != nil {
			return nil, err
		}
		r := &CheckResult{File: filepath.Base(path), Checks: make([]Checked, len(listed))}
		err = c.inTurns(len(listed), func(turn *call, i int, e engine.Engine) error {
			p, earlier := listed[i], r.Checks[i].Result
			turn.started = time.Now()
			outcome, err := turn.verify(p.claim, e, nil)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", path, p.entry.Place(), err)
			} else if earlier == nil || earlier.Verdict == Unknown || turn.ctx.Err() == nil {
				r.Checks[i] = Checked{p.entry.Name, p.entry.Note, &Result{turn.run(), outcome}}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		for _, v := range []Verdict{Holds, Vacuous, Unknown, Violated} {
			if r.count(v) > 0 {
				r.Verdict = v
			}
		}
		r.Run = c.run()
		return r, nil
	})
}

func (r *CheckResult) count(v Verdict) int {
	return slice.Count(r.Checks, func(p Checked) bool { return p.Result.Verdict == v })
}

// String counts the verdicts, lists every property, and gives each that does not hold in full.
func (r *CheckResult) String() string { return card.Text(r) }

// Summary is for UINT Lab's own packages.
func (r *CheckResult) Summary() card.Card {
	c := r.newCard(r, Settled, fmt.Sprintf("the properties in %s, with %d of %d proved", r.File, r.count(Holds), len(r.Checks)))
	c.Verdict, c.Answer.Verdict = r.Verdict.String(), r.Verdict.String()
	c.Table, c.Layout = card.NewTable("property", "verdict", "claim"), card.TableOnly
	c.Table.Shown = len(r.Checks)
	var lines, details []string
	for _, p := range r.Checks {
		own, name := p.Result.Summary(), words.OneLine(p.Name)
		own.Answer.Name = p.Name
		c.Answer.Properties = append(c.Answer.Properties, own.Answer)
		c.Table.Add(name, p.Result.Verdict, p.Result.Statement)
		lines = append(lines, fmt.Sprintf("  %s\t%s", p.Result.Verdict, name))
		if p.Result.Verdict != Holds {
			details = append(details, "", name+": "+strings.TrimSuffix(p.Result.String(), "\n"+strings.Join(own.Closing, "\n")))
		}
		if p.Result.Verdict == Unknown {
			c.AddDetail(name, p.Result.Why())
		}
	}
	if at := slices.IndexFunc(r.Checks, func(p Checked) bool { return p.Result.Verdict == Violated }); at >= 0 {
		first := r.Checks[at].Result.Summary()
		c.Subject, c.Features, c.Layout = first.Subject, first.Features, card.Both
		c.AddDetail("shown", "the counterexample to “"+words.OneLine(r.Checks[at].Name)+"”")
	}
	if details != nil {
		details = append(details, "")
	}
	c.Listed, c.Closing = []*card.Table{}, slices.Concat(lines, details, c.Closing) // a table would stop at a screen
	return c
}
