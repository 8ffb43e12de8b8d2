package uint

import (
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/formula"
	"github.com/uintlab/uintlab/internal/formats/samples"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Where returns the rows that meet a formula over the columns' names, such as `load > 0.8 && op != "flush"`.
// See [Where] for the syntax. Columns without names are x0, x1, …
func (d *Data) Where(condition string) (*Data, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	names := map[int][]string{} // of the columns of text that the formula speaks of
	f, err := formula.Parse(condition, formula.Scope{
		Inputs: d.frame.Width,
		Resolve: func(name string) ([]int, error) {
			column, err := d.column(name)
			if _, known := names[column]; err == nil && !known && d.frame.HoldsText(column) {
				names[column] = d.frame.Names(column)
			}
			return []int{column}, err
		},
		Choice: func(string) (*formula.Classes, error) { return nil, nil },
		Categories: func(column int) *formula.Categories {
			if names[column] == nil {
				return nil
			}
			return &formula.Categories{Names: names[column], OnlyByName: true}
		},
	})
	if err != nil {
		return nil, fmt.Errorf("the formula %.200q: %w", condition, err)
	}
	columns := f.Variables()
	s, err := d.frame.Select(columns, slice.Map(columns, func(column int) samples.Categories {
		return samples.Categories{Names: names[column], OnlyByName: true}
	}))
	var rows []int32
	read, values := make([]float64, len(columns)), make([]float64, d.frame.Width)
	for k := 0; err == nil && k < len(d.rows); k++ {
		err = s.Read(int(d.rows[k]), read)
		for i, column := range columns {
			values[column] = read[i]
		}
		if err == nil && f.Holds(values) {
			rows = append(rows, d.rows[k])
		}
	}
	if err != nil {
		return nil, d.fault(err)
	}
	return d.part(rows, " where "+condition), nil
}

// Complete returns the rows that have no empty cell in the named columns, or with no names in any column.
func (d *Data) Complete(columns ...string) (*Data, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slice.Span(0, d.frame.Width), func(column int) bool { return len(columns) > 0 || d.frame.Blank(column) })
	for _, name := range columns {
		column, err := d.column(name)
		if err != nil {
			return nil, d.fault(err)
		}
		chosen = append(chosen, column)
	}
	rows := slices.Clone(d.rows)
	for _, column := range chosen {
		text := d.frame.HoldsText(column) // in which a word such as None may be a category
		rows = slices.DeleteFunc(rows, func(row int32) bool {
			return d.frame.Missing(int(row), column) && (!text || d.frame.Text(int(row), column) == "")
		})
	}
	if len(rows) == len(d.rows) {
		return d, nil
	}
	return d.part(rows, ", without "+count(len(d.rows)-len(rows), "incomplete row")), nil
}
