package description

import (
	"cmp"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats"
)

// migrate brings a description of format 1 to the current one. That format did not tell
// an observed range from a limit, and for a .nnet file it was in normalised units.
func (s *File) migrate(f formats.File) {
	if s.Version != 1 {
		return
	}
	// SaveDescription wrote a name and a rule into every file, and the samples' range as a feature's own.
	if s.Name != "" && s.Rule != "" && len(s.Samples) > 1 {
		for i := range s.Features {
			if seen := s.column(i); s.Features[i].spans(slices.Min(seen), slices.Max(seen)) {
				s.Features[i].Min, s.Features[i].Max = nil, nil
				if slices.Max(seen) == 0 && slices.Min(seen) == 0 {
					s.Features[i].Values = nil
				}
			}
		}
	}
	if f.NNet != nil && s.Units == "" {
		f.Normalised, s.Units = true, formats.Raw
		if s.wasNormalised(f) {
			s.Units = formats.Normalised
		}
	}
}

func (s Feature) spans(lo, hi float64) bool {
	return s.Min != nil && s.Max != nil && *s.Min == lo && *s.Max == hi && (s.Values == nil || lo == 0 && hi == 0)
}

// column returns the samples' values of feature i. One that is missing is NaN.
func (s *File) column(i int) []float64 {
	column := make(Numbers, len(s.Samples))
	for k, row := range s.Samples {
		if i < len(row) {
			column[k] = row[i]
		}
	}
	return column.Values()
}

// wasNormalised reports whether the description has numbers, and those of its features fit the normalised header.
// Ranges that merely repeat that header are dropped, as they were saved beside samples in either units.
func (s *File) wasNormalised(f formats.File) bool {
	numbers := len(s.Samples) > 0 || s.Tolerance > 0 || s.Data != ""
	for i := range min(len(s.Features), len(f.NNet.Min)) {
		feature := &s.Features[i]
		numbers = numbers || feature.Min != nil || feature.Max != nil || feature.Values != nil
		if feature.spans(f.Header(i)) {
			feature.Min, feature.Max = nil, nil
		}
	}
	return numbers && f.Holds(func(i int) []float64 {
		if i >= len(s.Features) {
			return s.column(i)
		}
		return slices.Concat(s.column(i), s.Features[i].Values.Values(),
			[]float64{*cmp.Or(s.Features[i].Min, new(math.NaN())), *cmp.Or(s.Features[i].Max, new(math.NaN()))})
	})
}
