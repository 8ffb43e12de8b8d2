package samples

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/uintlab/uintlab/internal/formats/delimited"
	"github.com/uintlab/uintlab/internal/support/resource"
	"github.com/uintlab/uintlab/internal/support/slice"
)

// ErrEmptyCell is wrapped by the error for a cell that has no value.
var ErrEmptyCell = errors.New("the cell is empty")

// Selection reads some columns of a frame as numbers. It is for one goroutine.
type Selection struct {
	frame    *Frame
	columns  []int
	lookups  []*lookup // for each column; nil unless it has categories
	spelling delimited.Spelling
	leftOut  []string
}

// Choose finds the columns of a model's inputs.
func (f *Frame) Choose(want Columns) (*Selection, error) {
	c := chooser{Frame: f, categories: want.categories()}
	columns, err := c.choose(want)
	if err != nil {
		return nil, err
	}
	s, err := f.Select(columns, slice.Map(want, func(input Column) Categories { return input.Categories }))
	s.leftOut = c.leftOut
	return s, err
}

// Select takes the given columns, each with its categories, if it has any. It refuses numbers that cannot be read for sure.
func (f *Frame) Select(columns []int, categories []Categories) (*Selection, error) {
	s := &Selection{frame: f, columns: columns, lookups: make([]*lookup, len(columns))}
	for i, c := range categories {
		s.lookups[i] = lookupOf(c)
	}
	// The label and the weight are spelt as the inputs are, and they as those.
	telling := slices.DeleteFunc(slices.Concat([]int{f.Label, f.Weight}, f.Inputs), func(column int) bool { return column < 0 })
	for i, column := range columns {
		if s.lookups[i] == nil {
			telling = append(telling, column)
		}
	}
	if f.separator == ';' && len(columns) < 2 {
		telling = slice.Span(0, f.Width) // one column alone may not tell
	}
	s.spelling = delimited.Table{Separator: f.separator}.SpellingOf(func(yield func(string) bool) {
		for _, column := range telling {
			for _, e := range f.examples[column] {
				if digits, _ := cutPercent(e.text); !yield(digits) {
					return
				}
			}
		}
	})
	for i, column := range columns {
		if s.lookups[i] == nil {
			if err := s.checkSpelling(column); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// checkSpelling also refuses a column in which only some numbers are percentages, since the rest could be either.
func (s *Selection) checkSpelling(column int) error {
	f, examples := s.frame, s.frame.examples[column]
	for _, e := range examples {
		if _, err := value(e.text, s.spelling); err != nil {
			return f.At(e.row, column, err)
		}
	}
	with, without := slices.IndexFunc(examples, func(e example) bool { return e.percent }), slices.IndexFunc(examples, func(e example) bool { return !e.percent })
	if with >= 0 && without >= 0 {
		return fmt.Errorf("column %s has a percentage on %s, and a plain number on %s: write them alike", f.Title(column), f.Place(examples[with].row), f.Place(examples[without].row))
	}
	return nil
}

// Names returns the headings of the columns, or nil if the file has none for them.
func (s *Selection) Names() []string {
	if names := slice.Map(s.columns, s.frame.heading); slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		return names
	}
	return nil
}

// Read fills x with the values of a row. An empty cell comes before any other fault. A word such as None may be a category.
func (s *Selection) Read(row int, x []float64) (fault error) {
	f := s.frame
	cells := f.blocks[row/f.blockRows][row%f.blockRows*f.Width:]
	for i, column := range s.columns {
		if x[i] = f.valueOf(cells[column]); s.lookups[i] == nil && !math.IsNaN(x[i]) {
			continue
		}
		var err error
		if x[i], err = s.spelt(row, i); errors.Is(err, ErrEmptyCell) {
			return f.At(row, column, err)
		} else if err != nil && fault == nil {
			fault = f.At(row, column, err)
		}
	}
	return fault
}

// spelt reads a cell by its text.
func (s *Selection) spelt(row, i int) (float64, error) {
	f, from := s.frame, s.lookups[i]
	cell, text := f.cell(row, s.columns[i]), f.Text(row, s.columns[i])
	switch {
	case !math.IsNaN(cell) && f.lines == nil: // an array of numbers has the positions of categories
		return cell, nil
	case math.IsNaN(cell) && wordOf(cell) == lostWord:
		return 0, fmt.Errorf("the column has over %d different texts, which is the limit", mostTexts)
	case isMissing(text) && !from.names(text):
		return 0, ErrEmptyCell
	}
	v, err := from.value(text, s.spelling)
	if err != nil && from == nil && dateOrTime.MatchString(text) {
		err = fmt.Errorf("%.40q is a date or a time: write it as the number that the model is given, such as seconds since 1970", text)
	}
	return v, err
}

// Rows returns the values of the given rows, which lie end to end in memory.
func (s *Selection) Rows(rows []int32) ([][]float64, error) {
	const rowBytes = 24
	if !resource.MemoryFits(len(rows) * (8*len(s.columns) + rowBytes)) {
		return nil, resource.ErrOutOfMemory
	}
	all := slices.AppendSeq(make([][]float64, 0, len(rows)), slices.Chunk(make([]float64, len(rows)*len(s.columns)), len(s.columns)))
	for k, row := range rows {
		if err := s.Read(int(row), all[k]); err != nil {
			return nil, err
		}
	}
	if len(rows) == s.frame.Len {
		return all, s.checkTotal(all)
	}
	return all, nil
}

// Readable yields the values of every row of the frame that can be read. Each lasts only until the next.
func (s *Selection) Readable(yield func([]float64) bool) {
	x := make([]float64, len(s.columns))
	for row := range s.frame.Len {
		if s.Read(row, x) == nil && !yield(x) {
			return
		}
	}
}

// Notes says which columns and lines were passed over, and which of the names that were read are unknown.
func (s *Selection) Notes() []string {
	return slices.Concat(s.frame.LeftOut, s.leftOut, s.noteUnlisted())
}

// checkTotal refuses a text whose last row is the sum of the others, in too many columns for chance.
func (s *Selection) checkTotal(rows [][]float64) error {
	if len(rows) < 4 || s.frame.lines == nil {
		return nil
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
			return nil
		} else if terms >= 3 {
			evidence++
		}
	}
	if evidence < 2 {
		return nil
	}
	return fmt.Errorf("%s is the sum of the rows above it: delete it if it is a total, or else move it up", s.frame.Place(s.frame.Len-1))
}
