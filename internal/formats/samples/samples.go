// Package samples reads a table of network inputs, with any labels and weights, from a CSV or NumPy file.
package samples

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Table is a list of inputs.
type Table struct {
	Names []string // of the columns that were read; nil if the file has no header
	Rows  [][]float64
	// LeftOut says which columns and lines were passed over, and why.
	LeftOut []string
	// Gaps has the positions, among all rows, of those that were left out for an empty cell.
	Gaps []int
}

// Read returns the inputs in a file, which may be gzipped. An array, or a table without a header, has them in order.
func Read(path string, want Columns) (Table, error) {
	f, err := open(path, want, Roles{})
	if err != nil {
		return Table{}, err
	}
	table, err := f.consume(want)
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// open reads a file. The wanted columns and the roles help to find its header, or its arrays.
func open(path string, want Columns, roles Roles) (f *Frame, err error) {
	if strings.EqualFold(filepath.Ext(path), ".npz") {
		f, err = readNPZ(path, want, roles)
	} else {
		var file *files.File
		if file, err = files.Open(path, files.Table); err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		f, err = decode(file, want, roles)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func decode(r io.Reader, want Columns, roles Roles) (*Frame, error) {
	content := bufio.NewReaderSize(r, 1<<16)
	if start, _ := content.Peek(len(npyMagic)); string(start) == npyMagic {
		return readNPY(content, len(want), roles)
	}
	f, err := readCSV(content, append(roles.columns(), want...))
	if err != nil {
		return nil, err
	}
	return f, f.assign(roles)
}

// consume turns the frame into a table in its own memory, and leaves out the few rows that have an empty cell.
func (f *Frame) consume(want Columns) (Table, error) {
	s, err := f.Choose(want)
	if err != nil {
		return Table{}, err
	}
	table, x := Table{Names: s.Names(), Rows: make([][]float64, 0, f.Len)}, make([]float64, len(want))
	var room []float64
	for row := range f.Len {
		if row%f.blockRows == 0 {
			if room = f.blocks[row/f.blockRows]; len(x) > f.Width {
				room = make([]float64, f.blockRows*len(x))
			}
		}
		switch err := s.Read(row, x); {
		case err == nil:
			copy(room, x)
			table.Rows, room = append(table.Rows, room[:len(x):len(x)]), room[len(x):]
		case !errors.Is(err, ErrEmptyCell):
			return Table{}, err
		// If blanks separate the cells, a missing one shifts the later ones into the wrong columns.
		case 2*(len(table.Gaps)+1) > f.Len, f.separator == ' ' && slices.ContainsFunc(s.columns, func(column int) bool { return f.Text(row, column) == "" }):
			return Table{}, fmt.Errorf("%w: fill the empty cells, or drop their rows", err)
		default:
			table.Gaps = append(table.Gaps, row)
		}
	}
	if table.Gaps != nil {
		s.leftOut = append(s.leftOut, f.places(table.Gaps)+", for an empty cell")
	}
	if table.LeftOut = s.Notes(); slices.Contains(table.Gaps, f.Len-1) {
		return table, nil
	}
	return table, s.checkTotal(table.Rows)
}

// places names a few rows.
func (f *Frame) places(rows []int) string {
	if len(rows) == 1 {
		return f.Place(rows[0])
	} else if f.lines == nil {
		return "rows " + words.First(len(rows), 5, func(k int) string { return strconv.Itoa(rows[k]) })
	}
	return "lines " + words.First(len(rows), 5, func(k int) string { return strconv.Itoa(f.Line(rows[k])) })
}
