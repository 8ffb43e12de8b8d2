package uint

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats"
	"github.com/uintlab/uintlab/internal/formats/tensor"
	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Description gives meaning to a network's inputs and outputs. Any part may be left out.
type Description struct {
	Name      string
	Features  []Feature // one for each input; unnamed ones become x0, x1, …
	Outputs   []Output  // one for each output; unnamed ones become y0, y1, …
	Rule      Rule
	Tolerance float64
	Samples   [][]float64
	// Decider names the output tensor that decides, for a file that has several and no label.
	Decider string
	// Threshold is what the one score must exceed, for the rule AboveThreshold. For a sigmoid, zero stands for 0.5.
	Threshold float64
}

// Description returns a copy of what m was told, to be edited and given to [Model.Describe].
// An end of a range that came from data is infinite in it, and is kept as Observed.
func (m *Model) Description() Description {
	if m == nil {
		return Description{}
	}
	d := m.meaning()
	d.Samples = cloneRows(m.Samples)
	return d
}

// meaning is the description without the samples.
func (m *Model) meaning() Description {
	d := Description{m.Name, slices.Clone(m.Features), slices.Clone(m.Outputs), m.stated, m.Tolerance, nil, m.Decider, m.Threshold}
	for i, f := range d.Features {
		d.Features[i] = f.declared()
	}
	return d
}

// Describe returns m's network with d in place of its description.
func (m *Model) Describe(d Description) (*Model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if d.Name = cmp.Or(d.Name, m.Name); !resource.MemoryFits(8 * len(d.Samples) * len(m.Features)) {
		return nil, fmt.Errorf("%s: %w", d.Name, resource.ErrOutOfMemory)
	}
	d.Samples = cloneRows(d.Samples)
	described, err := newModel(m.file, d, m.Origin, m.SHA256)
	if err == nil && slices.EqualFunc(d.Samples, m.Samples, slices.Equal) {
		described.LeftOut = m.LeftOut
	}
	return described, err
}

// check refuses a model that no call of ours made, or whose lists were resized since.
func (m *Model) check() error {
	switch {
	case m == nil || m.file.Network == nil:
		return errors.New("the model is empty: make one with uint.Load or the package models")
	case len(m.Features) != m.file.Network.Graph.Inputs() || len(m.Outputs) != graph.Count(m.file.Network.Outputs),
		!slices.EqualFunc(m.OutputTensors, tensorsOf(m.file.Network.Outputs), func(a, b Tensor) bool { return slices.Equal(a.Indices, b.Indices) }):
		return fmt.Errorf("%s: its features or outputs no longer fit its network: change them with Describe", m.Name)
	}
	return nil
}

// mostFeatures bounds the memory that a small file can ask for by declaring a wide input or output.
const mostFeatures = tensor.MaxInputs

// featureBytes is about the memory that a feature takes while its model is being checked.
const featureBytes = 256

// newModel keeps the samples of d, and copies the rest.
func newModel(f formats.File, d Description, origin Origin, sha256 string) (*Model, error) {
	g := f.Network.Graph
	if g.Inputs()+g.Outputs() > mostFeatures {
		return nil, fmt.Errorf("%s: it has %s and %s; the limit is %d together",
			d.Name, count(g.Inputs(), "input"), count(g.Outputs(), "output"), mostFeatures)
	}
	if !resource.MemoryFits(featureBytes * (g.Inputs() + g.Outputs())) {
		return nil, fmt.Errorf("%s: %w", d.Name, resource.ErrOutOfMemory)
	}
	m := &Model{
		Info:    Info{Name: d.Name, Origin: origin, SHA256: sha256, Decider: d.Decider, Rule: d.Rule, Tolerance: d.Tolerance, Threshold: d.Threshold},
		Samples: d.Samples,
		file:    f,
		stated:  d.Rule,
	}
	m.InputTensors, m.OutputTensors = tensorsOf(f.Network.Inputs), tensorsOf(f.Network.Outputs)
	err := m.setFeatures(d.Features)
	if err == nil {
		err = m.setOutputs(d.Outputs)
	}
	if err == nil {
		err = m.checkNames()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Name, err)
	}
	return m, nil
}

func (m *Model) setFeatures(given []Feature) error {
	n := m.file.Network.Graph.Inputs()
	if len(given) != 0 && len(given) != n {
		return fmt.Errorf("the description has %s, but the network has %s", count(len(given), "feature"), count(n, "input"))
	}
	for i, x := range m.Samples {
		if len(x) != n {
			return fmt.Errorf("sample %d has %s, but the network has %s", i, count(len(x), "value"), count(n, "input"))
		}
		if at := slices.IndexFunc(x, notFinite); at >= 0 {
			return fmt.Errorf("value %d of sample %d is %v", at, i, x[at])
		}
	}
	if err := m.file.CheckUnits(func(i int) []float64 { return column(m.Samples, i) }); err != nil {
		return err
	}
	m.Features = make([]Feature, n)
	copy(m.Features, given)
	inFile, extremes := m.fileNames(), extremeRows(slices.Values(m.Samples))
	for i, t := range m.types {
		f := &m.Features[i]
		if f.Name = strings.TrimSpace(f.Name); f.Name == "" && len(m.InputTensors) > 1 {
			f.Name = inFile[i]
		}
		f.Name, f.Group, f.OneHot = cmp.Or(f.Name, defaultName("x", i)), strings.TrimSpace(f.Group), strings.TrimSpace(f.OneHot)
		lo, hi := m.file.Header(i)
		if err := cmp.Or(f.settleChoices(m.file.Network.Choices[i]), f.settle(column(extremes, i), Interval{lo, hi}, t)); err != nil {
			return fmt.Errorf("feature %q: %w", f.Name, err)
		}
	}
	for _, set := range m.oneHotSets() {
		if len(set.Indices) == 1 {
			return fmt.Errorf("the one-hot set %q has only one member", set.Name)
		}
	}
	return nil
}

func (m *Model) setOutputs(given []Output) error {
	n := graph.Count(m.file.Network.Outputs)
	if len(given) != 0 && len(given) != n {
		return fmt.Errorf("the description has %s, but the network has %d", count(len(given), "output"), n)
	}
	m.Outputs = make([]Output, n)
	copy(m.Outputs, given)
	for i := range m.Outputs {
		m.Outputs[i].Name = cmp.Or(strings.TrimSpace(m.Outputs[i].Name), defaultName("y", i))
	}
	return m.settleRule()
}

// checkNames makes sure that a name means one thing.
func (m *Model) checkNames() error {
	taken := map[string]bool{}
	for _, name := range append(m.featureNames(), m.outputNames()...) {
		if taken[name] {
			return fmt.Errorf("the name %q is used twice", name)
		}
		taken[name] = true
	}
	for _, g := range m.groups() {
		if taken[g.Name] && (len(g.Indices) > 1 || m.Features[g.Indices[0]].Name != g.Name) {
			return fmt.Errorf("the name %q is used for a group, and also for a feature or output", g.Name)
		}
	}
	return nil
}

func notFinite(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }

func column(rows [][]float64, i int) []float64 {
	return slice.Map(rows, func(row []float64) float64 { return row[i] })
}

// extremeRows returns the least values of some rows, and then the greatest. One row gives only itself, since it spans no range.
func extremeRows(rows iter.Seq[[]float64]) (extremes [][]float64) {
	for x := range rows {
		if len(extremes) < 2 {
			extremes = append(extremes, slices.Clone(x))
			if len(extremes) == 1 {
				continue
			}
			copy(extremes[1], extremes[0])
		}
		for i, v := range x {
			extremes[0][i], extremes[1][i] = min(extremes[0][i], v), max(extremes[1][i], v)
		}
	}
	return extremes
}

// cloneRows lays the copies end to end, so that a notebook keeps them as one block.
func cloneRows(rows [][]float64) [][]float64 {
	all, rows := slices.Concat(rows...), slices.Clone(rows)
	for i, x := range rows {
		if x != nil {
			rows[i], all = all[:len(x):len(x)], all[len(x):]
		}
	}
	return rows
}

func defaultName(prefix string, i int) string { return prefix + strconv.Itoa(i) }
