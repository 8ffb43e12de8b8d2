// Package samples reads a table of network inputs from a CSV or NumPy file.
package samples

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Limit is the size of the largest file that is read.
const Limit = 256 << 20

// Table is a list of inputs.
type Table struct {
	Names []string // of the columns that were read; nil if the file has no header
	Rows  [][]float64
}

// Read returns the inputs in a file, each of the given width. If the file has a
// header and names is not nil, those columns are read in that order, whatever their
// letter case and punctuation. Otherwise it must have just that many columns of numbers.
func Read(path string, width int, names []string) (Table, error) {
	table, err := read(path, width, names)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return Table{}, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

func read(path string, width int, names []string) (Table, error) {
	file, err := os.Open(path)
	if err != nil {
		return Table{}, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, Limit+1))
	switch {
	case err != nil:
		return Table{}, err
	case len(data) > Limit:
		return Table{}, errors.New("the file is over the limit of 256 MiB: use a part of the data")
	case bytes.HasPrefix(data, []byte(npyMagic)):
		rows, err := readNPY(data, width)
		return Table{Rows: rows}, err
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return Table{}, errors.New("this is a zip archive, such as an Excel workbook or an .npz file: save the table as CSV or .npy")
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return Table{}, errors.New("this is a gzip archive: unpack it first")
	}
	return readCSV(data, width, names)
}
