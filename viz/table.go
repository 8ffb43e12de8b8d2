package viz

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// How much of a table is shown at once. Saving writes all of it.
const (
	tableRows    = 40
	cardRows     = 12
	tableColumns = 16
	cellLength   = 160
)

// Table is rows of values under named columns. A cell may hold anything that Go
// prints; numbers, uint.Bracket and uint.Interval keep all their digits in CSV.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]any
	Note    string // below the table, such as where its figures come from

	shown    int                // the rows that a card shows, if not the usual number
	meanings map[string]meaning // by column
}

// NewTable starts a table with no rows.
func NewTable(title string, columns ...string) *Table { return &Table{Title: title, Columns: columns} }

// Add appends a row and returns t, or a new table if t is nil. A nil or missing cell is blank.
func (t *Table) Add(cells ...any) *Table {
	if t == nil {
		t = &Table{}
	}
	t.Rows = append(t.Rows, slices.Clone(cells))
	return t
}

// String lays out as much of the table as fits a screen.
func (t *Table) String() string {
	if t == nil {
		return "<nil>"
	}
	return tableView(t).text()
}

func tableView(t *Table) view { return view{table: t} }

// A grid is a table as text, with rows of equal length.
type grid struct {
	header  []string
	rows    [][]string
	numeric []bool // for each column
	cut     string // says what was left out
}

func (t *Table) width() int {
	width := len(t.Columns)
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	return width
}

func cell[T any](row []T, column int) (value T) {
	if column < len(row) {
		value = row[column]
	}
	return value
}

func (t *Table) grid(rows, columns int, show func(string) string) grid {
	rows, columns = min(rows, len(t.Rows)), min(columns, t.width())
	g := grid{rows: make([][]string, rows)}
	for c := range columns {
		g.header = append(g.header, show(cell(t.Columns, c)))
		g.numeric = append(g.numeric, slices.ContainsFunc(t.Rows[:rows], func(row []any) bool { return isNumeric(cell(row, c)) }))
		for r := range rows {
			g.rows[r] = append(g.rows[r], show(t.meanings[cell(t.Columns, c)].text(cell(t.Rows[r], c))))
		}
	}
	var more []string
	if rows < len(t.Rows) {
		more = append(more, count(len(t.Rows)-rows, "more row"))
	}
	if columns < t.width() {
		more = append(more, count(t.width()-columns, "more column"))
	}
	if more != nil {
		g.cut = "… " + strings.Join(more, " and ") + "; viz.Save writes them all"
	}
	return g
}

func (t *Table) screen(rows int) grid {
	return t.grid(rows, tableColumns, func(text string) string { return clip(text, cellLength) })
}

// padded returns the header and the rows, with each column's cells equally long.
func (g grid) padded(least int) [][]string {
	lines := append([][]string{g.header}, g.rows...)
	out := make([][]string, len(lines))
	for c := range g.header {
		width := least
		for _, line := range lines {
			width = max(width, utf8.RuneCountInString(line[c]))
		}
		if !g.numeric[c] {
			width = -width
		}
		for r, line := range lines {
			out[r] = append(out[r], fmt.Sprintf("%*s", width, line[c]))
		}
	}
	return out
}

func (g grid) text() []string {
	var lines []string
	for _, row := range g.padded(0) {
		lines = append(lines, strings.TrimRight(strings.Join(row, "  "), " "))
	}
	return append(lines, g.cut)
}
