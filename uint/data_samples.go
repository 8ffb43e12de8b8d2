package uint

import (
	"fmt"

	"github.com/uintlab/uintlab/internal/formats/samples"
)

// WithData returns m with the rows of a CSV, .npy or .npz file as its samples. They
// give a feature its range where none is declared, but never limit it.
//
// A CSV file's columns are matched to the features by name. If the features have
// no names yet, they take those of the file's numeric columns, in order, unless it is
// not plain which those are. To read other columns, list one for each feature.
// The model's LeftOut says what was passed over.
func (m *Model) WithData(path string, columns ...string) (*Model, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	if len(columns) > 0 && len(columns) != len(m.Features) {
		return nil, fmt.Errorf("%s named, but %s has %s", count(len(columns), "column"), m.Name, count(len(m.Features), "feature"))
	}
	table, err := samples.Read(path, m.columns(columns))
	if err != nil {
		return nil, whichColumns(err, "after the path in WithData or with --columns")
	}
	if m, err = m.withSamples(table, false); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// WithRows is [Model.WithData] for data that has been read already. Its label and its weight are no features.
func (m *Model) WithRows(d *Data) (*Model, error) {
	s, inputs, err := d.inputs(m)
	if err != nil {
		return nil, err
	}
	if m, err = m.withSamples(samples.Table{Names: s.Names(), Rows: inputs, LeftOut: s.Notes()}, false); err != nil {
		return nil, d.fault(err)
	}
	return m, nil
}

// withSamples keeps the table's own memory. Its names go to the features that have none.
func (m *Model) withSamples(table samples.Table, keepObserved bool) (*Model, error) {
	d := m.meaning()
	d.Samples = table.Rows
	for i := range d.Features {
		f := &d.Features[i]
		if table.Names != nil && f.Name == defaultName("x", i) {
			f.Name = table.Names[i]
		}
		if !keepObserved {
			f.Observed = Interval{}
		}
	}
	m, err := newModel(m.file, d, m.Origin, m.SHA256)
	if err == nil {
		m.LeftOut = LeftOut{table.LeftOut, table.Gaps}
	}
	return m, err
}

// columns says where each feature is read from: the given column, else that of its own name.
func (m *Model) columns(given []string) samples.Columns {
	want, inFile := make(samples.Columns, len(m.Features)), m.fileNames()
	for i, f := range m.Features {
		switch {
		case len(given) > 0:
			want[i].Name = given[i]
		case f.Name != defaultName("x", i):
			want[i].Name = f.Name
		case inFile[i] != "":
			want[i] = samples.Column{Name: inFile[i], Optional: len(m.InputTensors) == 1}
		default:
			want[i] = samples.Column{Name: f.Name, Optional: true}
		}
		choices := m.file.Network.Choices[i]
		want[i].Categories = samples.Categories{Names: f.Categories, OnlyByName: choices.Names != nil, Other: choices.Other}
	}
	return want
}
