package uint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/support/card"
	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// String says what is known of the runs, or nothing.
func (t *Trace) String() string {
	if t == nil {
		return "an incomplete result"
	}
	switch last, steps := len(t.Points), count(t.Steps, "step"); {
	case t.Induction > 0:
		return "proved for every step, by induction over " + count(t.Induction, "step")
	case t.Eventually && t.Steps > 0 && t.Tight:
		return "every run meets the condition within " + steps + ", and no fewer will do"
	case t.Eventually && t.Steps > 0:
		return "every run meets the condition within " + steps
	case t.Eventually && last > 0:
		return "a run misses the condition for " + count(last, "step")
	case last > 1 && t.Tight:
		return fmt.Sprintf("a run breaks the condition at step %d, and none does sooner", last)
	case last > 0 && t.Steps > 0:
		return fmt.Sprintf("a run breaks the condition at step %d, and none does before step %d", last, t.Steps+1)
	case last > 0:
		return fmt.Sprintf("a run breaks the condition at step %d", last)
	case t.Steps > 0:
		return "every run meets the condition for " + steps
	}
	return ""
}

// describeTrace says what is known of the runs, and gives a row to each step of the run that was found.
func (r *Result) describeTrace(c *card.Card) {
	const mostInText = 8
	t := r.Trace
	c.Add("steps", t.String())
	if len(t.Points) == 0 {
		return
	}
	if r.Verdict != Violated {
		c.Add("shown", "the slowest run found")
	}
	if len(t.Points) == 1 && r.Witness != nil {
		c.Add("hidden state", joined(slice.Map(t.State, func(v Variable) string { return v.Name + " = " + decimal.Exact(v.Values[0]) })))
		r.Model.describeWitness(c, "counterexample", nil, r.Witness, r.Region)
		return
	}
	c.Features = r.Model.changingFeatures(t.Points)
	c.Table, c.Layout = card.NewTable("step", "decision", "condition"), card.FoldedTable
	courses := CoursesOf(r.Model, c.Features, t)
	for _, course := range courses {
		if course.Picked {
			course.Name += " (picked)"
		}
		c.Table.Columns = append(c.Table.Columns, course.Name)
		c.Table.With(card.Witness, course.Name)
	}
	for step, p := range t.Points {
		row := []any{step + 1, p.Decision, map[bool]string{true: "met", false: "not met"}[t.Meets[step]]}
		for _, course := range courses {
			if row = append(row, nil); !math.IsNaN(course.Values[step]) {
				row[len(row)-1] = Feature{Categories: course.Categories}.cell(course.Values[step])
			}
		}
		c.Table.Add(row...)
	}
	c.Listed = []*card.Table{{Columns: c.Table.Columns[:min(len(c.Table.Columns), mostInText)], Rows: c.Table.Rows, Formats: c.Table.Formats}}
}

// CoursesOf is for UINT Lab's own packages. It returns what the table and the picture of a run show beside the decisions:
// the environment's own variables, the hidden state, the features that the environment picks, and the given ones.
func CoursesOf(info Info, features []int, t *Trace) []card.Course {
	var own, hidden, picked, others []card.Course
	picks := map[string]bool{}
	for _, v := range t.Picks {
		picks[v.Name] = true
	}
	for _, v := range t.State {
		hidden = append(hidden, card.Course{Name: v.Name, Values: v.Values, Picked: picks[v.Name], Hidden: true})
		delete(picks, v.Name)
	}
	for i, f := range info.Features {
		course := card.Course{Name: f.Name, Values: slice.Map(t.Points, func(p Point) float64 { return p.Input[i] }), Categories: f.Categories, Picked: picks[f.Name]}
		if delete(picks, f.Name); course.Picked {
			picked = append(picked, course)
		} else if slices.Contains(features, i) {
			others = append(others, course)
		}
	}
	for _, v := range t.Picks {
		if picks[v.Name] {
			own = append(own, card.Course{Name: v.Name, Values: slices.Concat([]float64{math.NaN()}, v.Values), Picked: true})
		}
	}
	return slices.Concat(own, hidden, picked, others)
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
