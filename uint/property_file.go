package uint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/properties"
	"github.com/uintlab/uintlab/internal/support/progress"
)

// ReadProperties returns the properties in a file by their names, for calls such as [Verify] and [Probability].
// [Check] verifies them all. The model gives the samples and the categories that the file speaks of.
func ReadProperties(m *Model, path string) (map[string]Property, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	listed, err := readProperties(progress.Context(), m, path)
	if err != nil {
		return nil, err
	}
	named := map[string]Property{}
	for _, p := range listed {
		named[p.entry.Name] = p.claim
	}
	return named, nil
}

// A listedProperty is an entry of a file, with what it claims.
type listedProperty struct {
	entry properties.Property
	claim Property
}

func readProperties(ctx context.Context, m *Model, path string) (listed []listedProperty, err error) {
	entries, err := properties.Read(path)
	if err != nil {
		return nil, err
	}
	r := &propertyReader{ctx: ctx, model: m, folder: filepath.Dir(path)}
	for _, entry := range entries {
		if listed = append(listed, listedProperty{entry, r.property(entry)}); r.err != nil {
			return nil, fmt.Errorf("%s: %s: %w", path, entry.Place(), r.err)
		}
	}
	return listed, nil
}

// A propertyReader turns the entries of a file into properties. It keeps its first error.
type propertyReader struct {
	ctx    context.Context
	model  *Model
	folder string
	err    error
}

func (r *propertyReader) fail(err error) { r.err = cmp.Or(r.err, err) }

func (r *propertyReader) property(entry properties.Property) Property {
	switch {
	case entry.Formula != nil:
		return Implies(r.region(entry.Formula.Region), Where(entry.Formula.Then))
	case entry.Perturbation != nil:
		p := entry.Perturbation
		return r.tolerating(Perturbation(r.input(p.Around), p.Epsilon, p.Features...), p.Tolerance)
	case entry.Missing != nil:
		p := entry.Missing
		return r.tolerating(Missing(r.input(p.Around), p.Features...), p.Tolerance)
	case entry.Monotone != nil:
		p := entry.Monotone
		return Monotone{Raise: p.Raise, Lower: p.Lower, Output: p.Output, Tolerance: p.Tolerance, Within: r.region(p.Region)}
	case entry.Robust != nil:
		p := entry.Robust
		return Robust{Vary: p.Vary, Epsilon: p.Epsilon, Output: p.Output, Change: p.Change, Within: r.region(p.Region)}
	case entry.TwoRuns != nil:
		p := entry.TwoRuns
		return TwoRuns{Vary: p.Vary, Given: p.Given, Then: p.Then, Within: r.region(p.Region)}
	case entry.Agrees != nil:
		p := entry.Agrees
		other, err := Load(r.path(p.Model), Context(r.ctx))
		r.fail(err)
		return r.tolerating(Agrees(other, r.region(p.Region)), p.Tolerance)
	case entry.Always != nil:
		return r.temporal(Always, entry.Always)
	case entry.Eventually != nil:
		return r.temporal(Eventually, entry.Eventually)
	}
	return Spec(r.path(entry.Spec.File))
}

func (r *propertyReader) path(given string) string {
	if filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(r.folder, given)
}

func (r *propertyReader) region(given properties.Region) Condition {
	var parts []Condition
	if near := given.Near; near != nil {
		parts = append(parts, Near(r.input(near.Around), near.Epsilon, near.Features...))
	}
	if given.When != nil {
		parts = append(parts, Where(*given.When))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return And(parts...)
}

func (r *propertyReader) input(given properties.Around) []float64 {
	m := r.model
	switch {
	case (given.Sample == nil) == (given.Input == nil):
		r.fail(errors.New(`give either "sample" or "input"`))
	case given.Features != nil && len(given.Features) == 0:
		r.fail(errors.New(`"features" is empty: name some, or leave it out for all`))
	case given.Input != nil:
		x, err := m.Input(given.Input...)
		r.fail(err)
		return x
	case m.Sample(*given.Sample) == nil:
		r.fail(fmt.Errorf("there is no sample %d: %s has %s, which count from 0 and come from its description or its data", *given.Sample, m.Name, count(len(m.Samples), "sample")))
	default:
		return m.Sample(*given.Sample)
	}
	return nil
}

func (r *propertyReader) temporal(over func(Condition, Step, Condition, int) Property, p *properties.Temporal) Property {
	k := Forever
	if steps, _ := p.Steps.(float64); steps >= 1 && steps < Forever && !fractional(steps) {
		k = int(steps)
	} else if p.Steps != "forever" {
		r.fail(fmt.Errorf(`"steps" is %.20s, and must be a whole number from 1, or "forever"`, fmt.Sprint(p.Steps)))
	}
	intervals := func(ends map[string][2]float64) map[string]Interval {
		named := map[string]Interval{}
		for name, end := range ends {
			named[name] = Interval{end[0], end[1]}
		}
		return named
	}
	s := p.Step
	step := Step{Shift: s.Shift, Keep: s.Keep, Carry: s.Carry, Choose: intervals(s.Choose), Set: s.Set, State: intervals(s.State), Whole: s.Whole}
	return over(r.region(p.Region), step, Where(p.Then), k)
}

func (r *propertyReader) tolerating(p Property, tolerance *float64) Property {
	if tolerance == nil {
		return p
	} else if !(*tolerance > 0) || notFinite(*tolerance) {
		r.fail(fmt.Errorf(`"tolerance" is %v, and must be a finite number over zero`, *tolerance))
	}
	return tolerant{p, *tolerance}
}

// A tolerant property has a [Tolerance] of its own, in place of the call's. It is one of those that take a single query.
type tolerant struct {
	Property
	tolerance float64
}

func (p tolerant) plan(c *call) (*problem, error) {
	c.settings = append(slices.Clip(c.settings), Tolerance(p.tolerance))
	if err := c.use(c.model, c.exact); err != nil {
		return nil, err
	}
	return p.Property.plan(c)
}
