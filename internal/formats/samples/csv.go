package samples

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/files"
	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
)

func readCSV(data []byte, want Columns) (Table, error) {
	if err := measure(data); err != nil {
		return Table{}, err
	}
	text, err := files.Text(data, files.Table)
	if err != nil {
		return Table{}, err
	}
	l, err := layOut(delimited.Split(text), want)
	if err != nil {
		return Table{}, err
	}
	return l.read()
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
	cells := count(",", ";", "\t", "|", " ") + rows
	if cells/rows > mostColumns {
		return fmt.Errorf("its lines have %d cells on average, and the limit is %d", cells/rows, mostColumns)
	}
	return makeRoom(cells, cellBytes, rows, rowBytes)
}

// cells yields the cells that are read, without any sign for percent.
func (l *layout) cells(yield func(string) bool) {
	for _, r := range l.body {
		for i, column := range l.columns {
			if digits, _ := cutPercent(r.Cell(column)); l.lookups[i] == nil && !yield(digits) {
				return
			}
		}
	}
}

func (l *layout) read() (Table, error) {
	table, spelling := Table{Names: l.names()}, l.table.SpellingOf(l.cells)
	var gaps []int // lines
	for _, r := range l.body {
		if l.header != nil && len(r.Cells) > len(l.header.Cells) {
			return Table{}, fmt.Errorf("line %d has %d cells, but the header has %d", r.Line, len(r.Cells), len(l.header.Cells))
		}
		if empty := l.firstEmpty(r); empty >= 0 {
			// If blanks separate the cells, a missing one shifts the later ones into the wrong columns.
			gaps = append(gaps, r.Line)
			if 2*len(gaps) > len(l.body) || l.table.Separator == ' ' && r.Cell(l.columns[empty]) == "" {
				return Table{}, fmt.Errorf("line %d, column %s: the cell is empty: fill the empty cells, or drop their rows", r.Line, l.label(l.columns[empty]))
			}
			table.Gaps = append(table.Gaps, len(table.Rows)+len(table.Gaps))
			continue
		}
		row, err := l.row(r, spelling)
		if err != nil {
			return Table{}, err
		}
		table.Rows = append(table.Rows, row)
	}
	if last := l.body[len(l.body)-1]; !slices.Contains(gaps, last.Line) && sumsUp(table.Rows) {
		return Table{}, fmt.Errorf("line %d is the sum of the rows above it: delete it if it is a total, or else move it up", last.Line)
	}
	if gaps != nil {
		l.leftOut = append(l.leftOut, lines(gaps)+", for an empty cell")
	}
	l.noteUnlisted()
	table.LeftOut = l.leftOut
	return table, l.checkPercentages()
}

// firstEmpty returns the first input that has no value in a row, or -1. A word such as None may be a category.
func (l *layout) firstEmpty(r delimited.Row) int {
	for i, column := range l.columns {
		if cell := r.Cell(column); isMissing(cell) && !l.lookups[i].names(cell) {
			return i
		}
	}
	return -1
}

func (l *layout) row(r delimited.Row, spelling delimited.Spelling) (row []float64, err error) {
	row = make([]float64, len(l.columns))
	for i, column := range l.columns {
		cell := r.Cell(column)
		row[i], err = l.lookups[i].value(cell, spelling)
		if err != nil && l.lookups[i] == nil && dateOrTime.MatchString(cell) {
			err = fmt.Errorf("%.40q is a date or a time: write it as the number that the model is given, such as seconds since 1970", cell)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d, column %s: %w", r.Line, l.label(column), err)
		}
	}
	return row, nil
}

// checkPercentages refuses a column in which only some numbers are percentages, since the rest could be either.
func (l *layout) checkPercentages() error {
	for input, column := range l.columns {
		if l.lookups[input] != nil {
			continue
		}
		var with, without *delimited.Row
		for i, r := range l.body {
			if cell := r.Cell(column); strings.HasSuffix(cell, "%") {
				with = &l.body[i]
			} else if !isMissing(cell) && cell != "0" {
				without = &l.body[i]
			}
		}
		if with != nil && without != nil {
			return fmt.Errorf("column %s has a percentage on line %d, and a plain number on line %d: write them alike", l.label(column), with.Line, without.Line)
		}
	}
	return nil
}

// sumsUp reports whether the last of several rows is the sum of the others, in too many columns for chance.
func sumsUp(rows [][]float64) bool {
	if len(rows) < 4 {
		return false
	}
	evidence := 0 // columns whose sum has at least three terms
	for i, total := range rows[len(rows)-1] {
		sum, terms := 0.0, 0
		for _, row := range rows[:len(rows)-1] {
			sum += row[i]
			if row[i] != 0 {
				terms++
			}
		}
		if math.Abs(sum-total) > 1e-9*math.Abs(total) {
			return false
		} else if terms >= 3 {
			evidence++
		}
	}
	return evidence >= 2
}

// lines names a few lines.
func lines(numbers []int) string {
	if len(numbers) == 1 {
		return fmt.Sprint("line ", numbers[0])
	}
	return "lines " + words.List(slice.Map(numbers, strconv.Itoa), 5)
}
