package uint

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/graph"
	"github.com/uintlab/uintlab/internal/memory"
	"github.com/uintlab/uintlab/internal/tensor"
)

// Description gives meaning to a network's inputs and outputs. Any part may be left out.
type Description struct {
	Name      string
	Features  []Feature // one for each input; unnamed ones become x0, x1, …
	Outputs   []Output  // one for each output; unnamed ones become y0, y1, …
	Rule      Rule
	Tolerance float64
	Samples   [][]float64
}

// Description returns a copy of what m was told, to be edited and given to [Model.Describe].
func (m *Model) Description() Description {
	if m == nil {
		return Description{}
	}
	d := Description{m.Name, slices.Clone(m.Features), slices.Clone(m.Outputs), m.Rule, m.Tolerance, cloneRows(m.Samples)}
	for i := range d.Features {
		d.Features[i].Values = slices.Clone(d.Features[i].Values)
	}
	return d
}

// Describe returns m's network with d in place of its description.
func (m *Model) Describe(d Description) (*Model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	d.Name = cmp.Or(d.Name, m.Name)
	return newModel(m.graph, d, m.Origin, m.SHA256)
}

// check refuses a model that no call of ours made, or whose lists were resized since.
func (m *Model) check() error {
	switch {
	case m == nil || m.graph == nil:
		return errors.New("the model is empty: make one with uint.Load or the package models")
	case len(m.Features) != m.graph.Inputs() || len(m.Outputs) != m.graph.Outputs():
		return fmt.Errorf("%s: its features or outputs no longer fit its network: change them with Describe", m.Name)
	}
	return nil
}

// mostFeatures bounds the memory that a small file can ask for by declaring a wide input or output.
const mostFeatures = tensor.MaxInputs

// featureBytes is about the memory that a feature takes while its model is being checked.
const featureBytes = 256

func newModel(g *graph.Graph, d Description, origin Origin, sha256 string) (*Model, error) {
	if g.Inputs()+g.Outputs() > mostFeatures {
		return nil, fmt.Errorf("%s: it has %s and %s; the limit is %d together",
			d.Name, count(g.Inputs(), "input"), count(g.Outputs(), "output"), mostFeatures)
	}
	if !memory.Fits(featureBytes*(g.Inputs()+g.Outputs()) + 8*len(d.Samples)*g.Inputs()) {
		return nil, fmt.Errorf("%s: %w", d.Name, memory.ErrExhausted)
	}
	m := &Model{
		Info:    Info{Name: d.Name, Origin: origin, SHA256: sha256, Rule: d.Rule, Tolerance: d.Tolerance},
		Samples: cloneRows(d.Samples),
		graph:   g,
	}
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
	n := m.graph.Inputs()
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
	m.Features = make([]Feature, n)
	copy(m.Features, given)
	for i := range m.Features {
		f := &m.Features[i]
		f.Name, f.Group = cmp.Or(strings.TrimSpace(f.Name), defaultName("x", i)), strings.TrimSpace(f.Group)
		if err := f.settleRange(column(m.Samples, i)); err != nil {
			return fmt.Errorf("feature %q: %w", f.Name, err)
		}
	}
	return nil
}

// settleRange orders the legal values and fills in a range that was left out.
func (f *Feature) settleRange(seen []float64) error {
	f.Values = slices.Compact(slices.Sorted(slices.Values(f.Values)))
	if slices.ContainsFunc(f.Values, notFinite) {
		return errors.New("a legal value is not a finite number")
	}
	if !(f.Min <= f.Max) || math.IsInf(f.Min, 1) || math.IsInf(f.Max, -1) {
		return fmt.Errorf("its range [%v, %v] is empty", f.Min, f.Max)
	}
	if leftOut := f.Min == 0 && f.Max == 0 || math.IsInf(f.Min, -1) && math.IsInf(f.Max, 1); !leftOut {
		return nil
	}
	switch {
	case len(f.Values) > 0:
		f.Min, f.Max = f.Values[0], f.Values[len(f.Values)-1]
	case len(seen) > 1: // one sample would shrink every region to a point
		f.Min, f.Max = slices.Min(seen), slices.Max(seen)
	default:
		f.Min, f.Max = math.Inf(-1), math.Inf(1)
	}
	return nil
}

func (m *Model) setOutputs(given []Output) error {
	n := m.graph.Outputs()
	if len(given) != 0 && len(given) != n {
		return fmt.Errorf("the description has %s, but the network has %d", count(len(given), "output"), n)
	}
	m.Outputs = make([]Output, n)
	copy(m.Outputs, given)
	for i := range m.Outputs {
		m.Outputs[i].Name = cmp.Or(strings.TrimSpace(m.Outputs[i].Name), defaultName("y", i))
	}
	if m.Rule == Automatic {
		m.Rule = Argmax
		if n == 1 || m.Tolerance > 0 {
			m.Rule = WithinTolerance
		}
	}
	switch {
	case m.Rule > WithinTolerance:
		return fmt.Errorf("the rule is %s", m.Rule)
	case m.Rule != WithinTolerance && n < 2:
		return fmt.Errorf("the rule %s needs several outputs, and the network has one", m.Rule)
	case notFinite(m.Tolerance) || m.Tolerance < 0:
		return fmt.Errorf("the tolerance is %v, and must be zero or more", m.Tolerance)
	}
	return nil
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
	values := make([]float64, len(rows))
	for r, row := range rows {
		values[r] = row[i]
	}
	return values
}

func cloneRows(rows [][]float64) [][]float64 {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i] = slices.Clone(rows[i])
	}
	return rows
}

func defaultName(prefix string, i int) string { return prefix + strconv.Itoa(i) }
