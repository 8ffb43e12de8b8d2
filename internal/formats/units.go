package formats

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/graph"
)

// A .nnet file has two systems of units. A model is in one of them throughout: by default the raw
// one, which its users' data is in. Property files speak of the normalised one.

// InUnits returns a .nnet file in raw or in normalised units. Its numbers are decimals, read as float64.
func (f File) InUnits(normalised bool) (File, error) {
	g, err := f.NNet.Layers, error(nil)
	if !normalised {
		g, err = f.NNet.Raw()
	}
	if err != nil {
		return File{}, err
	}
	return File{Network: graph.Plain(g, graph.Float64), NNet: f.NNet, Normalised: normalised}, nil
}

// Header returns the limits that the file gives input i.
func (f File) Header(i int) (lo, hi float64) {
	if f.NNet == nil {
		return math.Inf(-1), math.Inf(1)
	}
	lo, hi = f.NNet.Limits(i)
	if f.Normalised {
		return f.Normalise(i, lo, hi)
	}
	return lo, hi
}

// Normalise converts an interval of input i from raw units.
func (f File) Normalise(i int, lo, hi float64) (float64, float64) {
	mean, scale := f.NNet.Units(i)
	lo, hi = (lo-mean)/scale, (hi-mean)/scale
	return min(lo, hi), max(lo, hi)
}

// Holds reports whether every value lies within the header, or next to it. Values has a list for each input.
func (f File) Holds(values func(i int) []float64) bool {
	for i := range f.NNet.Min {
		lo, hi := f.Header(i)
		room := 1e-6 * (hi - lo)
		if slices.ContainsFunc(values(i), func(v float64) bool { return v < lo-room || v > hi+room }) {
			return false
		}
	}
	return true
}

// ErrOtherUnits is wrapped by the error of CheckUnits.
var ErrOtherUnits = errors.New("the samples fit the .nnet header only in its other units")

// CheckUnits refuses samples that are plainly in the file's other units.
func (f File) CheckUnits(values func(i int) []float64) error {
	other := File{NNet: f.NNet, Normalised: !f.Normalised}
	if f.NNet == nil || f.Holds(values) || !other.Holds(values) {
		return nil
	}
	return fmt.Errorf(`%w, %s: convert them, or put "units": %[2]q in the description`, ErrOtherUnits, other.Units())
}

// The names of the units in a description.
const (
	Raw        = "raw"
	Normalised = "normalised"
)

// Units names the file's units. Only a .nnet file has any.
func (f File) Units() string {
	switch {
	case f.NNet == nil:
		return ""
	case f.Normalised:
		return Normalised
	}
	return Raw
}
