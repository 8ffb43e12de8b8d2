// Package samples reads a table of network inputs from a CSV or NumPy file.
package samples

import (
	"bytes"
	"fmt"

	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/resource"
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

// Read returns the inputs in a file, which may be gzipped. A .npy file, or a table without a header, has them in order.
func Read(path string, want Columns) (Table, error) {
	data, err := files.Read(path, files.Table)
	if err != nil {
		return Table{}, err
	}
	table, err := decode(data, want)
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func decode(data []byte, want Columns) (Table, error) {
	if bytes.HasPrefix(data, []byte(npyMagic)) {
		rows, err := readNPY(data, len(want))
		return Table{Rows: rows}, err
	}
	return readCSV(data, want)
}

// mostCells bounds the memory that a file within the limit on its size can ask for.
const mostCells = 1 << 26

// makeRoom checks that a table may be read whose cells, and rows, each take so many bytes.
func makeRoom(cells, cellBytes, rows, rowBytes int) error {
	if cells > mostCells {
		return fmt.Errorf("the table has %d cells, and the limit is %d: use a part of the data", cells, mostCells)
	}
	if !resource.MemoryFits(cells*cellBytes + rows*rowBytes) {
		return resource.ErrOutOfMemory
	}
	return nil
}
