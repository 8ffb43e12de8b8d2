package uint

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/nnet"
	"github.com/uintlab/uintlab/internal/graph"
)

// A .nnet file has two systems of units. A model is in one of them throughout: by default the raw
// one, which its users' data is in. Property files speak of the normalised one.

// nnetFile returns the network in raw or in normalised units. Its numbers are decimals, read as float64.
func nnetFile(n *nnet.Network, normalised bool) (file, error) {
	g, err := n.Layers, error(nil)
	if !normalised {
		g, err = n.Raw()
	}
	if err != nil {
		return file{}, err
	}
	return file{network: graph.Plain(g, graph.Float64), nnet: n, normalised: normalised}, nil
}

// header returns the limits that the file gives feature i.
func (f file) header(i int) Interval {
	if f.nnet == nil {
		return anything
	}
	lo, hi := f.nnet.Limits(i)
	if f.normalised {
		return f.normalise(i, Interval{lo, hi})
	}
	return Interval{lo, hi}
}

func (f file) normalise(i int, raw Interval) Interval {
	mean, scale := f.nnet.Units(i)
	lo, hi := (raw.Min-mean)/scale, (raw.Max-mean)/scale
	return Interval{min(lo, hi), max(lo, hi)}
}

// inNormalisedUnits returns m with its limits in the units of property files. Whole numbers are not whole there.
func (m *Model) inNormalisedUnits() (*Model, error) {
	if m.nnet == nil || m.normalised {
		return m, nil
	}
	d := Description{Name: m.Name, Features: m.Description().Features, Outputs: m.Outputs}
	for i := range d.Features {
		f := &d.Features[i]
		limits := m.normalise(i, Interval{f.Min, f.Max})
		f.Min, f.Max, f.Observed, f.Whole = limits.Min, limits.Max, Interval{}, false
		for k, v := range f.Values {
			f.Values[k] = m.normalise(i, Interval{v, v}).Min
		}
	}
	f, err := nnetFile(m.nnet, true)
	if err != nil {
		return nil, err
	}
	return newModel(f, d, m.Origin, m.SHA256)
}

// holds reports whether every value lies within the header, or next to it. Values has a list for each feature.
func (f file) holds(values func(i int) []float64) bool {
	for i := range f.nnet.Min {
		limits := f.header(i)
		room := 1e-6 * (limits.Max - limits.Min)
		if slices.ContainsFunc(values(i), func(v float64) bool { return v < limits.Min-room || v > limits.Max+room }) {
			return false
		}
	}
	return true
}

var errOtherUnits = errors.New("the samples fit the .nnet header only in its other units")

// checkUnits refuses samples that are plainly in the file's other units.
func (f file) checkUnits(samples [][]float64) error {
	other, values := f, func(i int) []float64 { return column(samples, i) }
	if other.normalised = !f.normalised; f.nnet == nil || f.holds(values) || !other.holds(values) {
		return nil
	}
	return fmt.Errorf(`%w, %s: convert them, or put "units": %[2]q in the description`, errOtherUnits, unitsName(other.normalised))
}

func unitsName(normalised bool) string {
	if normalised {
		return "normalised"
	}
	return "raw"
}
