package samples

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/uintlab/uintlab/internal/support/slice"
	"github.com/uintlab/uintlab/internal/support/words"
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

// A chooser finds the columns of a model's inputs.
type chooser struct {
	*Frame
	categories categorySet
	leftOut    []string
}

func (f *Frame) byName() map[string][]int {
	byName := map[string][]int{}
	for column, heading := range f.Headings {
		byName[plain(heading)] = append(byName[plain(heading)], column)
	}
	return byName
}

// only returns the one among some columns of a like heading that has the name, or -1.
func (f *Frame) only(name string, alike []int) int {
	if len(alike) > 1 {
		alike = slices.DeleteFunc(slices.Clone(alike), func(column int) bool { return f.Headings[column] != name })
	}
	if len(alike) != 1 || name == "" {
		return -1
	}
	return alike[0]
}

// Column returns the column with a heading, whatever its letter case and punctuation, or else at a position. One below zero counts from the end.
func (f *Frame) Column(name string) (int, error) {
	alike := f.byName()[plain(name)]
	at, err := strconv.Atoi(name)
	switch column := f.only(name, alike); {
	case column >= 0 && (err != nil || f.Headings[column] == name):
		return column, nil
	case err == nil && -f.Width <= at && at < f.Width:
		return (at + f.Width) % f.Width, nil
	case len(alike) > 1 && plain(name) != "":
		return 0, fmt.Errorf("%d columns are named %q: rename one", len(alike), name)
	case f.Headings == nil:
		return 0, fmt.Errorf("there is no column %q, as the columns have no names: give a position from 0 to %d", name, f.Width-1)
	}
	return 0, fmt.Errorf("there is no column %q; %s", name, words.Suggest(name, slices.DeleteFunc(slices.Clone(f.Headings), func(h string) bool { return h == "" })))
}

func (c *chooser) choose(want Columns) ([]int, error) {
	if c.Inputs != nil && len(c.Inputs) != len(want) {
		return nil, fmt.Errorf("%s, but each sample needs %d values", c.inputsAre, len(want))
	} else if c.Inputs != nil {
		return c.Inputs, nil
	}
	byName, columns, taken := c.byName(), make([]int, len(want)), map[int]bool{c.Label: true, c.Weight: true}
	var unnamed []int
	inOrder := slices.ContainsFunc(want, func(input Column) bool { return input.Optional && byName[plain(input.Name)] == nil })
	for i, input := range want {
		if input.Name == "" || c.Headings == nil || input.Optional && inOrder {
			unnamed = append(unnamed, i)
		} else if columns[i] = c.only(input.Name, byName[plain(input.Name)]); columns[i] >= 0 {
			taken[columns[i]] = true
		} else {
			return nil, fmt.Errorf("%s needs one column %q, and has %d: rename one, or %w", c.headedBy, input.Name, len(byName[plain(input.Name)]), ErrWhichColumns)
		}
	}
	inputs, err := c.inputsAmong(slices.DeleteFunc(slice.Span(0, c.Width), func(column int) bool { return taken[column] }), len(unnamed))
	for k, column := range inputs {
		columns[unnamed[k]] = column
	}
	return columns, err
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

func (c *chooser) kindOf(column int) kind {
	if column == 0 && c.indexed {
		return rowNumbers
	}
	var dates, filled int
	distinct := map[string]bool{}
	for row := range min(c.Len, 1000) {
		cell := c.Text(row, column)
		switch {
		case c.categories.has(cell), isValue(cell) && !dateOrTime.MatchString(cell):
			return values
		case isMissing(cell):
			continue
		case dateOrTime.MatchString(cell):
			dates++
		}
		filled, distinct[cell] = filled+1, true
	}
	switch {
	case filled == 0 && c.heading(column) == "" && c.Blank(column):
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

// Blank reports whether a column has nothing at all in it.
func (f *Frame) Blank(column int) bool {
	for row := range f.Len {
		if f.Text(row, column) != "" {
			return false
		}
	}
	return true
}

// HoldsText reports whether a column has names or dates, and not numbers.
func (f *Frame) HoldsText(column int) bool { return (&chooser{Frame: f}).kindOf(column) >= times }

// inputsAmong returns the columns that are read for so many inputs, and notes the others.
// It never lets a later column fill in for one that it could not read.
func (c *chooser) inputsAmong(columns []int, count int) (inputs []int, _ error) {
	var texts []int
	for _, column := range columns {
		if k := c.kindOf(column); k == values && count > 0 {
			inputs = append(inputs, column)
		} else if k == categories || k == identifiers && len(inputs) > 0 {
			texts = append(texts, column)
		}
	}
	isClock := func(column int) bool { return clockHeading.MatchString(plain(c.heading(column))) }
	if len(inputs) > count {
		if fewer := slices.DeleteFunc(slices.Clone(inputs), isClock); len(fewer) == count {
			inputs = fewer
		}
	}
	if len(inputs) != count {
		return nil, fmt.Errorf("there are %d columns of numbers (%s), but the network has %d inputs for them: %w", len(inputs), c.titles(inputs), count, ErrWhichColumns)
	}
	others := slices.DeleteFunc(slices.Clone(columns), func(column int) bool {
		_, read := slices.BinarySearch(inputs, column)
		return read || c.kindOf(column) == nothing || c.kindOf(column) == rowNumbers
	})
	for _, column := range inputs {
		if len(texts) > 0 && (texts[0] < column || isClock(column)) {
			return nil, fmt.Errorf("column %s holds text, so it is not plain that column %s is an input: write the text as numbers, or %w",
				c.Title(texts[0]), c.Title(column), ErrWhichColumns)
		} else if labelHeading.MatchString(plain(c.heading(column))) {
			return nil, fmt.Errorf("column %s would be read as an input, but is named like an answer: %w", c.Title(column), ErrWhichColumns)
		}
	}
	if len(others) == 1 {
		c.leftOut = append(c.leftOut, "column "+c.titles(others))
	} else if len(others) > 1 {
		c.leftOut = append(c.leftOut, "columns "+c.titles(others))
	}
	return inputs, nil
}
