package uint

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/description"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/card"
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
	for i, f := range m.Features {
		s.Features = append(s.Features, f.stored(m.file.Network.Choices[i]))
	}
	s.Outputs = slice.Map(m.Outputs, func(o Output) description.Output { return description.Output(o) })
	s.Samples = slice.Map(m.Samples, func(x []float64) (row description.Numbers) {
		for i, v := range x {
			row = append(row, card.At(m.Features, i).storedValue(v))
		}
		return row
	})
	return s.Write(path)
}

func (f Feature) storedValue(v float64) any {
	if name, ok := f.Category(v); ok {
		return name
	}
	return v
}

func (f Feature) stored(inFile graph.Choices) description.Feature {
	s := description.Feature{Name: f.Name, Group: f.Group, Step: f.Step, Unit: f.Unit, Values: slice.Map(f.Values, f.storedValue), Whole: f.Whole, OneHot: f.OneHot}
	if inFile.Names != nil {
		return s // by name alone, so that it still fits once the model has learned other categories
	}
	s.Categories = f.Categories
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
	for i, f := range s.Features {
		if f.Observed != nil && len(f.Observed) != 2 {
			return nil, fmt.Errorf(`"observed" of the feature %q is not two numbers`, f.Name)
		}
		feature, err := storedFeature(f, m.file.Network.Choices[i])
		if err != nil {
			return nil, fmt.Errorf("the values of feature %d %q: %w", i, f.Name, err)
		}
		d.Features = append(d.Features, feature)
	}
	for _, o := range s.Outputs {
		d.Outputs = append(d.Outputs, Output(o))
	}
	for k, row := range s.Samples {
		x := make([]float64, len(row))
		for i, given := range row {
			var err error
			if x[i], err = card.At(d.Features, i).value(given, m.file.Network.Choices[i]); err != nil {
				return nil, fmt.Errorf("value %d of sample %d: %w", i, k, err)
			}
		}
		d.Samples = append(d.Samples, x)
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

func storedFeature(s description.Feature, inFile graph.Choices) (Feature, error) {
	f := Feature{Name: s.Name, Group: s.Group, Step: s.Step, Unit: s.Unit, Whole: s.Whole, OneHot: s.OneHot, Categories: s.Categories}
	for _, given := range s.Values {
		v, err := f.value(given, inFile)
		if err != nil {
			return f, err
		}
		f.Values = append(f.Values, v)
	}
	f.Min, f.Max = *cmp.Or(s.Min, &anything.Min), *cmp.Or(s.Max, &anything.Max)
	if observed := s.Observed.Values(); len(observed) == 2 {
		f.Observed = Interval{observed[0], observed[1]}
	}
	return f.declared(), nil
}
