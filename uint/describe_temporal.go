package uint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// String says what is proved, or nothing.
func (t *Trace) String() string {
	switch {
	case t == nil:
		return "an incomplete result"
	case t.Induction > 0:
		return fmt.Sprintf("proved for every step, by induction over %s", count(t.Induction, "step"))
	case t.Steps == 0:
		return ""
	case t.Tight:
		return fmt.Sprintf("proved for k = %d, and no better k exists", t.Steps)
	}
	return fmt.Sprintf("proved for k = %d", t.Steps)
}

// describeTrace says what is proved of the runs, and gives a row to each step of the run that was found.
func (r *Result) describeTrace(c *card.Card) {
	t := r.Trace
	c.Add("steps", t.String())
	if len(t.Points) == 0 {
		return
	}
	if r.Verdict != Violated {
		c.Add("shown", "the slowest run found")
	}
	if len(t.Points) == 1 && r.Witness != nil {
		r.Model.describeWitness(c, "counterexample", nil, r.Witness, r.Region)
		return
	}
	c.Features = r.Model.changingFeatures(t.Points)
	c.Table, c.Layout = card.NewTable("step", "decision", "condition"), card.FoldedTable
	c.Table.Phrase = "step %[1]s\t%[2]s\t%[3]s"
	for _, i := range c.Features {
		c.Table.Columns = append(c.Table.Columns, r.Model.Features[i].Name)
		c.Table.With(card.Witness, r.Model.Features[i].Name)
	}
	for step, p := range t.Points {
		row := []any{step + 1, p.Decision, map[bool]string{true: "met", false: "not met"}[t.Meets[step]]}
		for _, i := range c.Features {
			row = append(row, r.Model.Features[i].cell(p.Input[i]))
		}
		c.Table.Add(row...)
	}
}

// changingFeatures returns the features that change during a run, without those that only
// repeat a newer one of their group a step later.
func (info Info) changingFeatures(run []Point) (features []int) {
	series, states := make([][]float64, len(info.Features)), slice.Map(run, func(p Point) []float64 { return p.Input })
	for i := range series {
		series[i] = column(states, i)
	}
	for i, f := range info.Features {
		tells := slices.Min(series[i]) != slices.Max(series[i])
		for k := 0; tells && f.Group != "" && k < len(series); k++ {
			other := &info.Features[k]
			newer := cmp.Or(cmp.Compare(other.Step, f.Step), cmp.Compare(k, i)) > 0
			tells = !newer || other.Group != f.Group || !slices.Equal(series[i][1:], series[k][:len(run)-1])
		}
		if tells {
			features = append(features, i)
		}
	}
	return features
}
