package card

import (
	"fmt"
	"reflect"
	"time"

	"github.com/uintlab/uintlab/internal/support/decimal"
	"github.com/uintlab/uintlab/internal/support/words"
)

// Rows is how many rows of a table a card in a notebook usually shows.
const Rows = 12

// A Table is rows of values under named columns. A nil or missing cell is blank.
type Table struct {
	Title, Note string
	Columns     []string
	Rows        [][]any
	Formats     map[string]Format // by the column's name

	Quiet    int    // so many of the last rows are features that tell nothing, and are only saved
	QuietAre string // why, in words that follow "3 features"
	Shown    int    // the most rows in a notebook, if not [Rows]

	// Whole has the card's Values, once the table is taken from it.
	Whole []Value

	// Lead is a line above the rows, in the text.
	Lead string
	// Phrase, if it is set, words a row for the text, which then needs no header.
	// It is a format whose arguments are the cells, such as "%[1]s\tis in %[3]s".
	Phrase string
}

// A Format says what the values of a column are, where that changes how they may be rounded.
type Format uint8

// The formats.
const (
	Plain      Format = iota
	Witness           // a value keeps every digit, or it might not replay
	Shortened         // a witness in print, which is marked if it has lost digits
	LowerBound        // a value rounds down
	Score             // a value has three digits, or as many as tell a percentage from 100
	Share             // a bracket is a percentage
	Proved            // an interval rounds inwards
)

// NewTable starts a table with no rows.
func NewTable(columns ...string) *Table {
	return &Table{Columns: columns, Formats: map[string]Format{}}
}

// With gives a format to some columns, and returns t.
func (t *Table) With(f Format, columns ...string) *Table {
	for _, name := range columns {
		t.Formats[name] = f
	}
	return t
}

// Add appends a row, and returns t.
func (t *Table) Add(cells ...any) *Table {
	t.Rows = append(t.Rows, cells)
	return t
}

// At returns an element of a row, or the zero value if the row is too short.
func At[T any](row []T, column int) (value T) {
	if column < len(row) {
		value = row[column]
	}
	return value
}

// Text prints a cell in its column's format.
func (t *Table) Text(row, column int) string {
	return t.Formats[At(t.Columns, column)].Text(At(t.Rows[row], column))
}

// Text prints a value.
func (f Format) Text(v any) string {
	switch v := v.(type) {
	case nil:
		return ""
	case float64:
		return f.number(v)
	case float32:
		return Plain.number(float64(v))
	case time.Duration:
		return words.Duration(v)
	}
	switch lower, upper, ok := ends(v); {
	case ok && f == Share:
		return decimal.Percent(lower, upper)
	case ok && f == Proved:
		return decimal.Inward(lower, upper)
	}
	return fmt.Sprint(v)
}

func (f Format) number(v float64) string {
	digits := decimal.Digits
	switch f {
	case Witness:
		return decimal.Exact(v)
	case Shortened:
		return decimal.Outward(v, v)
	case LowerBound:
		return decimal.Down(v, digits)
	case Score:
		digits = words.BriefDigits
		for v < 100 && decimal.Nearest(v, digits) == "100" {
			digits++
		}
	case Plain, Share, Proved:
	}
	return words.Number(v, digits)
}

// ends reads a bracket or an interval of package uint, which imports this one.
func ends(v any) (lower, upper float64, ok bool) {
	pair := reflect.ValueOf(v)
	if pair.Kind() != reflect.Struct || pair.NumField() != 2 || !pair.Field(0).CanFloat() || !pair.Field(1).CanFloat() {
		return 0, 0, false
	}
	return pair.Field(0).Float(), pair.Field(1).Float(), true
}
