package uint

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/description"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// SaveDescription writes m's description as JSON. [Load] reads it if it has the
// network's file name, with .json for its ending. The nodes of a frozen graph that
// an older description at path names are kept.
func (m *Model) SaveDescription(path string) error {
	if err := m.check(); err != nil {
		return err
	}
	s := description.File{Name: m.Name, InputShapes: m.file.Shapes, Units: m.file.Units(), Decider: m.Decider, Tolerance: m.Tolerance, Threshold: m.Threshold}
	if m.stated != Automatic {
		s.Rule = m.stated.String()
	}
	s.Features = slice.Map(m.Features, Feature.stored)
	s.Outputs = slice.Map(m.Outputs, func(o Output) description.Output { return description.Output(o) })
	s.Samples = slice.Map(m.Samples, func(x []float64) description.Numbers { return description.NumbersOf(x...) })
	return s.Write(path)
}

func (f Feature) stored() description.Feature {
	s := description.Feature{Name: f.Name, Group: f.Group, Step: f.Step, Unit: f.Unit, Values: description.NumbersOf(f.Values...), Whole: f.Whole, OneHot: f.OneHot}
	if !notFinite(f.limits().Min) {
		s.Min = &f.Min
	}
	if !notFinite(f.limits().Max) {
		s.Max = &f.Max
	}
	if f.Observed != (Interval{}) {
		s.Observed = description.NumbersOf(f.Observed.Min, f.Observed.Max)
	}
	return s
}

// describedBy returns m described by s. A data file is looked for from the given folder.
func (m *Model) describedBy(s *description.File, folder string) (*Model, error) {
	d := Description{Name: s.Name, Decider: s.Decider, Tolerance: s.Tolerance, Threshold: s.Threshold}
	if s.Units != "" && !strings.EqualFold(s.Units, m.file.Units()) {
		return nil, fmt.Errorf(`"units" is %q; only a .nnet model has any, and they are raw or normalised`, s.Units)
	}
	for s.Rule != "" && !strings.EqualFold(s.Rule, d.Rule.String()) {
		if d.Rule++; d.Rule > AboveThreshold {
			return nil, fmt.Errorf("the rule is %q, and must be argmax, argmin, tolerance or threshold", s.Rule)
		}
	}
	for _, f := range s.Features {
		if f.Observed != nil && len(f.Observed) != 2 {
			return nil, fmt.Errorf(`"observed" of the feature %q is not two numbers`, f.Name)
		}
		d.Features = append(d.Features, storedFeature(f))
	}
	for _, o := range s.Outputs {
		d.Outputs = append(d.Outputs, Output(o))
	}
	for _, row := range s.Samples {
		d.Samples = append(d.Samples, row.Values())
	}
	if s.Data != "" && s.Samples != nil {
		return nil, errors.New(`give "samples" or "data", not both`)
	}
	m, err := m.Describe(d)
	if err != nil || s.Data == "" {
		return m, err
	}
	if filepath.IsAbs(s.Data) {
		return m.WithData(s.Data)
	}
	return m.WithData(filepath.Join(folder, s.Data))
}

func storedFeature(s description.Feature) Feature {
	f := Feature{Name: s.Name, Group: s.Group, Step: s.Step, Unit: s.Unit, Values: s.Values.Values(), Whole: s.Whole, OneHot: s.OneHot}
	f.Min, f.Max = *cmp.Or(s.Min, &anything.Min), *cmp.Or(s.Max, &anything.Max)
	if observed := s.Observed.Values(); len(observed) == 2 {
		f.Observed = Interval{observed[0], observed[1]}
	}
	return f.declared()
}
