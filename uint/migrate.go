package uint

import (
	"math"
	"slices"
)

// migrate brings a description of format 1 to the current one. That format did not tell
// an observed range from a limit, and for a .nnet file it was in normalised units.
func (s *storedDescription) migrate(f file) {
	if s.Version != 1 {
		return
	}
	// SaveDescription wrote a name and a rule into every file, and the samples' range as a feature's own.
	if s.Name != "" && s.Rule != "" && len(s.Samples) > 1 {
		for i := range s.Features {
			if seen := s.column(i); s.Features[i].spans(Interval{slices.Min(seen), slices.Max(seen)}) {
				s.Features[i].Min, s.Features[i].Max = nil, nil
				if slices.Max(seen) == 0 && slices.Min(seen) == 0 {
					s.Features[i].Values = nil
				}
			}
		}
	}
	if f.nnet != nil && s.Units == "" {
		f.normalised = true
		s.Units = unitsName(s.wasNormalised(f))
	}
}

func (s storedFeature) spans(i Interval) bool {
	return s.Min != nil && s.Max != nil && *s.Min == i.Min && *s.Max == i.Max && (s.Values == nil || i == Interval{})
}

// column returns the samples' values of feature i. One that is missing is NaN.
func (s *storedDescription) column(i int) (values []float64) {
	for _, row := range s.Samples {
		if values = append(values, math.NaN()); i < len(row) {
			values[len(values)-1] = valueOr(row[i], math.NaN())
		}
	}
	return values
}

// wasNormalised reports whether the description has numbers, and those of its features fit the normalised header.
// Ranges that merely repeat that header are dropped, as they were saved beside samples in either units.
func (s *storedDescription) wasNormalised(f file) bool {
	numbers := len(s.Samples) > 0 || s.Tolerance > 0 || s.Data != ""
	for i := range min(len(s.Features), len(f.nnet.Min)) {
		feature := &s.Features[i]
		if numbers = numbers || feature.Min != nil || feature.Max != nil || feature.Values != nil; feature.spans(f.header(i)) {
			feature.Min, feature.Max = nil, nil
		}
	}
	return numbers && f.holds(func(i int) []float64 {
		if i >= len(s.Features) {
			return s.column(i)
		}
		return slices.Concat(s.column(i), numbersAt(append([]*float64{s.Features[i].Min, s.Features[i].Max}, s.Features[i].Values...)))
	})
}
