package models

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/uint"
)

// Claim is a ready-made property: what Figure 2 of NN4SysBench asks of a model's task.
// A model may well break it.
type Claim struct {
	Name     string // the benchmark's kind of property (reach, mono, prob or temp), then its subject
	Words    string
	Property uint.Property
	// Share is zero if the property must hold everywhere. Otherwise it need only
	// hold on this share of its region, or of its entries if it is a table.
	Share float64
}

// String gives the claim's name and words.
func (c Claim) String() string { return c.Name + ": " + c.Words }

// Claims returns the ready-made properties of the shipped model whose features m has.
func Claims(m *uint.Model) ([]Claim, error) {
	s, err := systemOf(m)
	if err != nil {
		return nil, err
	}
	return s.claims(m, s.System)
}

// Check verifies each of m's [Claims] in turn, with the given options, as one row of a table.
// The options must suit both [uint.Verify] and, for a claim about a share, [uint.Probability].
func Check(m *uint.Model, options ...uint.Option) (*uint.Sweep, error) {
	claims, err := Claims(m)
	if err != nil {
		return nil, err
	}
	s := &uint.Sweep{Title: "NN4SysBench's properties", RowHeading: "claim", ColumnLabels: []string{"verdict"}}
	for row, c := range claims {
		r, err := c.verify(m, options)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		r.Elapsed += s.Elapsed
		s.Run, s.RowLabels, s.Cells = r.Run, append(s.RowLabels, c.String()), append(s.Cells, uint.Cell{Row: row, Outcome: r.Outcome})
	}
	return s, nil
}

func (c Claim) verify(m *uint.Model, options []uint.Option) (*uint.Result, error) {
	r, err := uint.Verify(m, c.Property, options...)
	if err != nil || c.Share == 0 || r.Verdict == uint.Holds || r.Verdict == uint.Vacuous {
		return r, err
	}
	// One counterexample does not refute a share, so its witness and margin are dropped.
	o := uint.Outcome{
		Statement: fmt.Sprintf("on a share of at least %v, %s", c.Share, r.Statement),
		Margin:    uint.Bracket{Lower: math.Inf(-1), Upper: math.Inf(1)},
	}
	if t := r.Table; t != nil {
		switch needed := c.Share * float64(len(t.Excess)); {
		case float64(len(t.Excess)-len(t.Failures)) < needed:
			o.Verdict = uint.Violated
		case float64(len(t.Excess)-len(t.Failures)-len(t.Undecided)) >= needed:
			o.Verdict = uint.Holds
		default:
			o.Reason = cmp.Or(r.Reason, uint.TimedOut)
		}
		return &uint.Result{Run: r.Run, Outcome: o}, nil
	}
	chance, err := uint.Probability(m, c.Property, append(slices.Clip(options), uint.Threshold(c.Share))...)
	if err != nil {
		return nil, err
	}
	o.Verdict, o.Reason, r.Elapsed = chance.Verdict, chance.Reason, r.Elapsed+chance.Elapsed
	return &uint.Result{Run: r.Run, Outcome: o}, nil
}
