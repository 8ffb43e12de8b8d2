package uint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/plan/tworun"
	"github.com/uintlab/uintlab/internal/query"
	"github.com/uintlab/uintlab/internal/query/logic"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Agrees is the property that another model, such as a retrained or pruned version, decides as the
// call's model does at every input that meets all the conditions. If the model or the call has a
// [Tolerance], the outputs must stay that close instead. The description of the call's model serves both.
//
// Two classifiers may be of different kinds, such as a network and a tree. Their classes are matched by name; labels that
// count from 0 also match the positions of a model that has no label.
//
// In a violation the outcome's Witness is what the call's model makes of an input, and its Other what the other model does.
// [Probability] gives the share of the inputs on which they agree, with a map, and [GreatestChange] their greatest difference.
func Agrees(other *Model, within ...Condition) Property {
	if len(within) == 1 {
		return agreement{other, within[0]}
	}
	return agreement{other, And(within...)}
}

type agreement struct {
	other  *Model
	within Condition
}

func (p agreement) String() string {
	name := "the other model"
	if p.other != nil {
		name = p.other.Name
	}
	return name + " decides alike" + where(p.within)
}

// beside returns the call on another model of the same inputs, under the description of c's.
// A classifier of another kind, which has other outputs, keeps its own description of those.
func beside(c *call, other *Model) (*call, error) {
	m := c.model
	if err := other.checkFields(); err != nil {
		return nil, err
	}
	alike := len(other.Outputs) == len(m.Outputs)
	if len(other.Features) != len(m.Features) || !alike && (c.rule.banded || other.Classes == nil || other.Rule == WithinTolerance) {
		return nil, fmt.Errorf("%s has %s and %s, but %s has %d and %d", m.Name, count(len(m.Features), "feature"),
			count(len(m.Outputs), "output"), other.Name, len(other.Features), len(other.Outputs))
	}
	if err := inOneOrder(m, other, (*Model).featureNames, "feature", "inputs"); err != nil {
		return nil, err
	} else if err := inOneOrder(m, other, (*Model).outputNames, "output", "outputs"); err != nil && alike {
		return nil, err
	}
	d := m.meaning()
	d.Name = other.Name
	if !alike {
		d.Outputs, d.Rule, d.Decider, d.Threshold = slices.Clone(other.Outputs), other.stated, other.Decider, other.Threshold
	} else if at := slices.Index(tensorNames(m.OutputTensors), d.Decider); at >= 0 && !slices.Contains(tensorNames(other.OutputTensors), d.Decider) &&
		at < len(other.OutputTensors) && slices.Equal(other.OutputTensors[at].Indices, m.OutputTensors[at].Indices) {
		d.Decider = other.OutputTensors[at].Name
	}
	described, err := other.Describe(d)
	if err != nil {
		return nil, fmt.Errorf("the description of %s does not fit %s: %w", m.Name, other.Name, err)
	}
	if other.stated != Automatic && other.Rule != described.Rule || other.Decider != "" && other.Decider != described.Decider ||
		other.Rule == AboveThreshold && described.Rule == AboveThreshold && other.Threshold != described.Threshold {
		return nil, fmt.Errorf("%s decides by %s, but %s by %s: describe both with one rule, threshold and deciding output", m.Name, m.RuleText(), other.Name, other.RuleText())
	}
	for i, f := range described.Features {
		if !slices.Equal(f.Categories, m.Features[i].Categories) || !slices.Equal(f.Values, m.Features[i].Values) {
			return nil, fmt.Errorf("the files of %s and %s give %s different categories, so they cannot be given the same inputs", m.Name, other.Name, f.Name)
		}
	}
	own := *c
	if err := own.use(described, c.exact); err != nil {
		return nil, err
	}
	a, b := c.domain.Limits(nil), own.domain.Limits(nil)
	if !slices.Equal(a.Lo, b.Lo) || !slices.Equal(a.Hi, b.Hi) || !slices.Equal(c.graph.Integers(), own.graph.Integers()) || m.file.Normalised != other.file.Normalised {
		return nil, fmt.Errorf("the files of %s and %s give their inputs different types, limits or units, so they cannot be given the same ones", m.Name, other.Name)
	}
	return &own, nil
}

// inOneOrder refuses a name that stands at different places in the two models.
func inOneOrder(m, other *Model, names func(*Model) []string, kind, side string) error {
	own := names(m)
	for i, name := range names(other) {
		if at := slices.Index(own, name); at >= 0 && at != i {
			return fmt.Errorf("%s is %s %d of %s, but %s %d of %s: export both with their %s in one order", name, kind, at, m.Name, kind, i, other.Name, side)
		}
	}
	return nil
}

// namedAlike refuses a feature that both models name, but differently: only the user knows whether it is the same.
func namedAlike(m, other *Model) error {
	for i, f := range m.Features {
		name, unnamed := other.Features[i].Name, defaultName("x", i)
		if f.Name != unnamed && name != unnamed && !strings.EqualFold(f.Name, name) {
			return fmt.Errorf("feature %d is %s in %s, but %s in %s: if they are the same, describe both with one name", i, f.Name, m.Name, name, other.Name)
		}
	}
	return nil
}

// labelsPositions reports whether r's labels are the positions of the classes of a rule that has no labels.
func (r *rule) labelsPositions(other *rule) bool {
	return r.label != nil && other.label == nil &&
		slices.Equal(r.label.Values, slice.Map(slice.Span(0, len(other.classes)), func(k int) float64 { return float64(k) }))
}

func (p agreement) runs(c *call) (*comparison, error) {
	other, err := beside(c, p.other)
	if err == nil {
		err = namedAlike(c.model, p.other)
	}
	if err != nil {
		return nil, err
	}
	region, err := c.within(p.within)
	if err != nil {
		return nil, err
	}
	r := &comparison{other: other, when: where(p.within) + p.within.around() + region.String()}
	r.points = func(x []float64) (_, _ *Point) { return c.point(x), other.point(x) }
	outputs, err := r.watch(c, "")
	if err != nil {
		return nil, err
	}
	others, err := (&comparison{}).watch(other, "")
	if err != nil {
		return nil, err
	}
	if r.Classes != nil {
		r.Classes = slice.Map(c.rule.classes, func(class string) int { return slices.Index(other.rule.classes, class) })
		if slices.Contains(r.Classes, -1) && (c.rule.labelsPositions(&other.rule) || other.rule.labelsPositions(&c.rule)) {
			r.Classes = slice.Span(0, len(outputs))
		} else if slices.Contains(r.Classes, -1) && other.rule.classes != nil {
			return nil, fmt.Errorf("%s has the classes %s, but %s has %s: give the outputs of a model with no label the names of the other's classes",
				c.model.Name, list(c.rule.classes), other.model.Name, list(other.rule.classes))
		}
	}
	if len(others) != len(outputs) || slices.Contains(r.Classes, -1) || r.Classes == nil && !slices.Equal(others, outputs) {
		return nil, fmt.Errorf("%s decides by %s, but %s by %s", c.model.Name, c.model.RuleText(), other.model.Name, other.model.RuleText())
	}
	all := slice.Span(int32(0), c.graph.Inputs())
	if r.Graph, err = tworun.SideBySide(len(all), []*graph.Graph{c.graph, other.graph}, [][]int32{all, all}); err != nil {
		return nil, err
	}
	r.First, r.Second = c.rule.variables(outputs), slice.Map(c.rule.variables(others), func(v int) int { return v + c.graph.Outputs() })
	both := *region.Query
	both.Outputs, region.Query = r.Graph.Outputs(), &both
	r.Meeting = func(f *logic.Formula) (*query.Query, error) { return region.Meeting(c.ctx, f, p.within.centre()) }
	return r, nil
}

func (p agreement) plan(c *call) (*problem, error) {
	r, err := p.runs(c)
	if err = cmp.Or(err, c.rule.undecided); err != nil {
		return nil, err
	}
	asked, err := r.problem(c.rule.tolerance)
	if err != nil {
		return nil, err
	}
	asked.other, asked.statement = r.other, p.other.Name+" decides alike"+r.when
	if r.Classes == nil {
		asked.statement = fmt.Sprintf("%s of %s differs by at most %s%s", r.what, p.other.Name, stated(c.rule.tolerance), r.when)
	}
	return asked, nil
}
