package samples

import (
	"errors"
	"fmt"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/delimited"
)

// Columns says which column each input is read from.
type Columns []Column

// Column is the column of a header that has a name, whatever its letter case and punctuation.
// Inputs without a name take the columns that are left, in order, if it is plain which those are.
type Column struct {
	Name string
	// Optional names count only if the header has them all: x1, x2 and x3 do not stand for x0, x1 and x2 out of order.
	Optional   bool
	Categories Categories
}

// ErrWhichColumns is wrapped by the error for a table in which it is not plain which columns are the inputs.
var ErrWhichColumns = errors.New("name the columns to read")

func (l *layout) chooseColumns(want Columns) error {
	width := 0
	for _, r := range l.body {
		width = max(width, len(r.Cells))
	}
	byName := map[string][]int{}
	for column := 0; l.header != nil && column < len(l.header.Cells); column++ {
		byName[plain(l.header.Cells[column])] = append(byName[plain(l.header.Cells[column])], column)
	}
	l.columns = make([]int, len(want))
	var unnamed []int
	taken := map[int]bool{}
	inOrder := slices.ContainsFunc(want, func(input Column) bool { return input.Optional && byName[plain(input.Name)] == nil })
	for i, input := range want {
		found := slices.Clone(byName[plain(input.Name)])
		if input.Name == "" || l.header == nil || input.Optional && inOrder {
			unnamed = append(unnamed, i)
			continue
		} else if len(found) > 1 {
			found = slices.DeleteFunc(found, func(column int) bool { return l.header.Cells[column] != input.Name })
		}
		if len(found) != 1 {
			return fmt.Errorf("line %d: the header needs one column %q, and has %d: rename one, or %w", l.header.Line, input.Name, len(byName[plain(input.Name)]), ErrWhichColumns)
		}
		l.columns[i], taken[found[0]] = found[0], true
	}
	var rest []int
	for column := range width {
		if !taken[column] {
			rest = append(rest, column)
		}
	}
	inputs, err := l.inputsAmong(rest, len(unnamed))
	for k, column := range inputs {
		l.columns[unnamed[k]] = column
	}
	return err
}

// A kind is what a column holds.
type kind uint8

const (
	values kind = iota
	// A model is not trained on columns of these kinds, so they are never inputs.
	rowNumbers
	nothing
	times
	identifiers
	// These may be inputs that were encoded as numbers for the model.
	categories
)

func (l *layout) kindOf(column int) kind {
	var numbers, dates, filled int
	distinct := map[string]bool{}
	for _, r := range l.body[:min(len(l.body), 1000)] {
		cell := r.Cell(column)
		switch {
		case l.isCategory(cell):
			numbers++
		case isMissing(cell):
			continue
		case isValue(cell) && !dateOrTime.MatchString(cell):
			numbers++
		case dateOrTime.MatchString(cell):
			dates++
		}
		filled, distinct[cell] = filled+1, true
	}
	switch {
	case column == 0 && l.header != nil && slices.Contains([]string{"", "Unnamed: 0"}, l.header.Cells[0]):
		return rowNumbers
	case numbers > 0 || filled == 0 && l.heading(column) != "":
		return values
	case filled == 0 && !slices.ContainsFunc(l.body, func(r delimited.Row) bool { return r.Cell(column) != "" }):
		return nothing
	case filled == 0:
		return values
	case dates == filled:
		return times
	case len(distinct) == filled:
		return identifiers
	}
	return categories
}

// inputsAmong returns the columns that are read for so many inputs, and notes the others.
// It never lets a later column fill in for one that it could not read.
func (l *layout) inputsAmong(columns []int, count int) (inputs []int, _ error) {
	var texts []int
	for _, column := range columns {
		if k := l.kindOf(column); k == values && count > 0 {
			inputs = append(inputs, column)
		} else if k == categories || k == identifiers && len(inputs) > 0 {
			texts = append(texts, column)
		}
	}
	isClock := func(column int) bool { return clockHeading.MatchString(plain(l.heading(column))) }
	if len(inputs) > count {
		if fewer := slices.DeleteFunc(slices.Clone(inputs), isClock); len(fewer) == count {
			inputs = fewer
		}
	}
	if len(inputs) != count {
		return nil, fmt.Errorf("there are %d columns of numbers (%s), but the network has %d inputs for them: %w", len(inputs), l.labels(inputs), count, ErrWhichColumns)
	}
	others := slices.DeleteFunc(slices.Clone(columns), func(column int) bool {
		_, read := slices.BinarySearch(inputs, column)
		return read || l.kindOf(column) == nothing || l.kindOf(column) == rowNumbers
	})
	for _, column := range inputs {
		if len(texts) > 0 && (texts[0] < column || isClock(column)) {
			return nil, fmt.Errorf("column %s holds text, so it is not plain that column %s is an input: write the text as numbers, or %w",
				l.label(texts[0]), l.label(column), ErrWhichColumns)
		} else if labelHeading.MatchString(plain(l.heading(column))) {
			return nil, fmt.Errorf("column %s would be read as an input, but is named like an answer: %w", l.label(column), ErrWhichColumns)
		}
	}
	if len(others) == 1 {
		l.leftOut = append(l.leftOut, "column "+l.labels(others))
	} else if len(others) > 1 {
		l.leftOut = append(l.leftOut, "columns "+l.labels(others))
	}
	return inputs, nil
}
