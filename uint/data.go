package uint

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/uintlab/uintlab/internal/engine"
	"github.com/uintlab/uintlab/internal/formats/samples"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/progress"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// Data is rows of a table, which may have a label and a weight each. It belongs to no model: a question finds
// each feature's column as [Model.WithData] does. No call changes it, and its parts share its memory.
type Data struct {
	file  string // for messages
	name  string // with how its rows were chosen
	frame *samples.Frame
	rows  []int32 // of the frame, in its order
}

const (
	optLabel   optionKind = "Label"
	optWeight  optionKind = "Weight"
	optColumns optionKind = "Columns"
)

// Label names the column of [Data] that has the right answers: by its heading, or by its position from 0.
// In a .npz file it names an array, and beside a .npy file it may be the path of another.
func Label(column string) Option { return Option{kind: optLabel, names: []string{column}} }

// Weight is like [Label], for the column that says how much each row counts.
func Weight(column string) Option { return Option{kind: optWeight, names: []string{column}} }

// Columns names the columns or arrays of [Data] that are a model's inputs, in its order.
func Columns(columns ...string) Option { return Option{kind: optColumns, names: slices.Clone(columns)} }

// ReadData reads a CSV, .npy or .npz file. The options are [Label], [Weight], [Columns] and [Context].
func ReadData(path string, options ...Option) (d *Data, err error) {
	s := settings(flattened(options))
	roles, err := s.roles("ReadData")
	if err != nil {
		return nil, err
	}
	ctx := progress.Context()
	if o, ok := s.option(optContext); ok {
		ctx = o.ctx
	}
	var frame *samples.Frame
	err = engine.Guard(func() (err error) {
		frame, err = files.Await(ctx, func() (*samples.Frame, error) { return samples.ReadFrame(path, roles) })
		return err
	})
	if stopped(err) {
		return nil, fmt.Errorf("%s: the reading was stopped: %w", path, err)
	} else if err != nil {
		return nil, whichColumns(err, "with the option Columns or with --columns")
	}
	return &Data{path, filepath.Base(path), frame, slice.Span[int32](0, frame.Len)}, nil
}

// NewData copies rows of numbers, whose columns may have no names. The options are [Label], [Weight] and [Columns].
func NewData(columns []string, rows [][]float64, options ...Option) (*Data, error) {
	const name = "the data"
	roles, err := settings(flattened(options)).roles("NewData")
	if err != nil {
		return nil, err
	}
	frame, err := samples.NewFrame(columns, rows, roles)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Data{name, name, frame, slice.Span[int32](0, frame.Len)}, nil
}

func (s settings) roles(function string) (roles samples.Roles, _ error) {
	for _, o := range s {
		if err := o.check(function, []optionKind{optLabel, optWeight, optColumns}); err != nil {
			return roles, err
		}
		switch o.kind { //nolint:exhaustive // the others are refused
		case optLabel:
			roles.Label = o.names[0]
		case optWeight:
			roles.Weight = o.names[0]
		case optColumns:
			roles.Inputs = append(roles.Inputs, o.names...)
		case optContext:
		default:
			return roles, fmt.Errorf("the option %s is of no use to %s", o.kind, function)
		}
	}
	return roles, nil
}

// whichColumns says how to name the columns, if err asks for that.
func whichColumns(err error, how string) error {
	if errors.Is(err, samples.ErrWhichColumns) {
		return fmt.Errorf("%w, %s", err, how)
	}
	return err
}

func (d *Data) check() error {
	if d == nil || d.frame == nil {
		return errors.New("the data is empty: make it with uint.ReadData or uint.NewData")
	}
	return nil
}

// fault says that err is about d's file.
func (d *Data) fault(err error) error {
	if errors.Is(err, samples.ErrEmptyCell) {
		err = fmt.Errorf("%w: fill it, or drop such rows, as the data's method Complete does", err)
	}
	return fmt.Errorf("%s: %w", d.file, whichColumns(err, "with ReadData's option Columns or with --columns"))
}

// Len returns the number of rows.
func (d *Data) Len() int {
	if d == nil {
		return 0
	}
	return len(d.rows)
}

// Inputs returns the rows as inputs of m.
func (d *Data) Inputs(m *Model) ([][]float64, error) {
	_, inputs, err := d.inputs(m)
	return inputs, err
}

func (d *Data) inputs(m *Model) (*samples.Selection, [][]float64, error) {
	if err := errors.Join(m.check(), d.check()); err != nil {
		return nil, nil, err
	}
	var inputs [][]float64
	s, err := d.frame.Choose(m.columns(nil))
	if err == nil {
		inputs, err = s.Rows(d.rows)
	}
	if err != nil {
		return nil, nil, d.fault(err)
	}
	return s, inputs, nil
}

// Column returns the numbers in a column.
func (d *Data) Column(name string) ([]float64, error) {
	if err := d.check(); err != nil {
		return nil, err
	}
	column, err := d.column(name)
	if err != nil {
		return nil, d.fault(err)
	}
	return d.numbers(column)
}

func (d *Data) numbers(column int) ([]float64, error) {
	values := make([]float64, len(d.rows))
	s, err := d.frame.Select([]int{column}, nil)
	for k := 0; err == nil && k < len(values); k++ {
		err = s.Read(int(d.rows[k]), values[k:k+1])
	}
	if err != nil {
		return nil, d.fault(err)
	}
	return values, nil
}

// heading is a column's own, or else x0, x1, … by its position.
func (d *Data) heading(column int) string {
	if headings := d.frame.Headings; headings != nil && headings[column] != "" {
		return headings[column]
	}
	return defaultName("x", column)
}

func (d *Data) column(name string) (int, error) {
	column, err := d.frame.Column(name)
	for other := 0; err != nil && other < d.frame.Width; other++ {
		if d.heading(other) == name {
			return other, nil
		}
	}
	return column, err
}

// part returns some of d's rows, which were chosen as the words say.
func (d *Data) part(rows []int32, how string) *Data {
	return &Data{d.file, d.name + how, d.frame, rows}
}

// Sample returns n of the rows, drawn evenly by the seed, in their order and with their weights. If d has no more than n, it returns d.
func (d *Data) Sample(n int, seed int) (*Data, error) {
	if err := d.check(); err != nil {
		return nil, err
	} else if n < 1 {
		return nil, fmt.Errorf("a sample needs at least one row, not %d", n)
	} else if n >= len(d.rows) {
		return d, nil
	}
	return d.part(slice.Pick(d.rows, drawn(n, len(d.rows), seed)), fmt.Sprintf(", sampled with seed %d", seed)), nil
}

// drawn returns n of the positions below total, in order. It uses only the generator's own numbers, which no release of Go changes.
func drawn(n, total, seed int) (positions []int) {
	source := rand.NewPCG(uint64(seed), 0)
	for k := 0; k < total && len(positions) < n; k++ {
		if source.Uint64()%uint64(total-k) < uint64(n-len(positions)) {
			positions = append(positions, k)
		}
	}
	return positions
}
