package models

import (
	"fmt"
	"strings"

	"github.com/uintlab/uintlab/internal/support/card"
)

func init() { card.Of = summarise }

func summarise(v any) (card.Summary, bool) {
	if known, ok := v.(interface{ summary() card.Summary }); ok {
		return known.summary(), true
	}
	return card.Summary{}, false
}

func (c Card) summary() card.Summary {
	s := card.Summary{
		Headline: "Quality in UINT Lab's simulator",
		Facts:    [][2]string{{"task", c.Task}, {"method", c.Method}, {c.Baseline + " wins on", strings.Join(c.losses(), "; ")}},
		Columns:  []string{"measure", "learned", c.Baseline, c.Trivial},
		Source:   c.whose(),
	}
	for _, score := range c.Scores {
		s.Rows = append(s.Rows, []any{score.Measure, score.Learned, score.Baseline, score.Trivial})
	}
	return s
}

func (r *Repaired) summary() card.Summary {
	s := card.Summary{
		Headline: fmt.Sprintf("Repair of the property that %s", r.Result.Statement),
		Facts:    [][2]string{{"verdict", r.Result.Verdict.String()}, {"examples added", fmt.Sprint(len(r.Added.X))}},
		Columns:  []string{"round", "verdict", "counterexamples", "loss"},
		Source:   fmt.Sprintf("%s, %s", r.Model.Name, r.Model.Origin),
	}
	for n, round := range r.Rounds {
		s.Rows = append(s.Rows, []any{n, round.Verdict, round.Counterexamples, round.Loss})
	}
	return s
}
