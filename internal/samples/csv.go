package samples

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/infile"
)

// A record is a line of a table that is not blank.
type record struct {
	line  int
	cells []string // trimmed, and without empty ones at the end
}

func (r record) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func readCSV(data []byte, width int, names []string) (Table, error) {
	if err := measure(data); err != nil {
		return Table{}, err
	}
	text, err := infile.Text(data, infile.Table)
	if err != nil {
		return Table{}, err
	}
	records, err := split(text)
	if err != nil {
		return Table{}, err
	}
	l, err := layOut(records, width, names)
	if err != nil {
		return Table{}, err
	}
	return l.table()
}

// mostColumns is twice the inputs that a network may have.
const mostColumns = 1 << 22

// measure counts the cells before any memory is spent on them, whatever their separator.
func measure(data []byte) error {
	count := func(marks ...string) (most int) {
		for _, mark := range marks {
			most = max(most, bytes.Count(data, []byte(mark)))
		}
		return most
	}
	const cellBytes, rowBytes = 32, 128
	rows := count("\n", "\r") + 1
	cells := count(",", ";", "\t", " ") + rows
	if cells/rows > mostColumns {
		return fmt.Errorf("its lines have %d cells on average, and the limit is %d", cells/rows, mostColumns)
	}
	return makeRoom(cells, cellBytes, rows, rowBytes)
}

// split tries the separators from the least to the most likely to occur inside a cell.
func split(text string) ([]record, error) {
	lines := strings.Split(text, "\n")
	for _, separator := range "\t;," {
		used, filled := 0, 0
		for _, line := range lines {
			if strings.ContainsRune(line, separator) {
				used++
			}
			if strings.TrimSpace(line) != "" {
				filled++
			}
		}
		if 2*used > filled {
			return splitAt(text, separator)
		}
	}
	var records []record
	for i, line := range lines {
		// NumPy's savetxt separates by spaces, and starts its header with #.
		if cells := strings.Fields(strings.TrimPrefix(line, "#")); len(cells) > 0 {
			records = append(records, record{i + 1, cells})
		}
	}
	return records, nil
}

func splitAt(text string, separator rune) ([]record, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	var records []record
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return nil, err
		}
		filled := 0
		for i := range cells {
			if cells[i] = strings.TrimSpace(cells[i]); cells[i] != "" {
				filled = i + 1
			}
		}
		if line, _ := reader.FieldPos(0); filled > 0 {
			records = append(records, record{line, cells[:filled]})
		}
	}
}

// thousands matches a number whose comma may as well separate thousands.
var thousands = regexp.MustCompile(`^[-+\x{2212}]?[1-9]\d{0,2},\d{3}$`)

// decimalComma reports whether the numbers show beyond doubt that a comma is their decimal mark.
func (l layout) decimalComma() bool {
	sure := false
	for _, r := range l.body {
		for _, column := range l.columns {
			cell := r.cell(column)
			if strings.Contains(cell, ".") {
				return false
			}
			sure = sure || strings.Count(cell, ",") == 1 && !thousands.MatchString(cell)
		}
	}
	return sure
}

func (l layout) table() (Table, error) {
	table, comma := Table{Names: l.names()}, l.decimalComma()
	for _, r := range l.body {
		if l.header != nil && len(r.cells) > len(l.header.cells) {
			return Table{}, fmt.Errorf("line %d has %d cells, but the header has %d", r.line, len(r.cells), len(l.header.cells))
		}
		row := make([]float64, len(l.columns))
		for i, column := range l.columns {
			var err error
			if row[i], err = number(r.cell(column), comma); err != nil {
				return Table{}, fmt.Errorf("line %d, column %s: %w", r.line, l.label(column), err)
			}
		}
		table.Rows = append(table.Rows, row)
	}
	return table, nil
}

const typesetMinus = "\u2212"

func number(cell string, decimalComma bool) (float64, error) {
	spelt := strings.Replace(cell, typesetMinus, "-", 1)
	if decimalComma {
		spelt = strings.Replace(spelt, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(spelt, 64)
	switch {
	case cell == "":
		return 0, errors.New("the cell is empty: fill it or drop the row")
	case err != nil && looksNumeric(cell):
		return 0, fmt.Errorf("%q cannot be read for sure: write all numbers like 1234.5, with no mark between thousands", cell)
	case err != nil || math.IsNaN(v) || math.IsInf(v, 0):
		return 0, fmt.Errorf("%.40q is not a finite number", cell)
	}
	return v, nil
}

var numeric = regexp.MustCompile(`^[-+\x{2212}]?[.,]?\d[\d.,\p{Zs}]*([eE][-+]?\d+)?$`)

func looksNumeric(cell string) bool { return numeric.MatchString(cell) }

func (r record) hasNumber() bool { return slices.ContainsFunc(r.cells, looksNumeric) }
